package dev.streamq.connector.transaction;

/**
 * The transactional ids that one subtask uses in turn: the stem, followed by 0, 1, 2 and so on.
 *
 * @param size how many it is known to have used. It may have used more since.
 */
public record IdPool(String stem, int size) {
  /** The parallelism is part of it, since a change of that gives the state to other subtasks. */
  public static IdPool of(String prefix, int parallelism, int subtask) {
    return new IdPool(prefix + "-" + parallelism + "-" + subtask + "-", 0);
  }

  public String id(int index) {
    return stem + index;
  }
}
