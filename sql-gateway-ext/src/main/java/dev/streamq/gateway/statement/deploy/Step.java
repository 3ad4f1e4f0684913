package dev.streamq.gateway.statement.deploy;

import dev.streamq.job.folder.Declaration;
import java.util.List;

/**
 * What is to become of one object.
 *
 * @param kind as SQL calls it, in lower case
 * @param place the file and line that define it, or empty
 * @param verdict EXPLAIN's, or empty
 * @param before its definition now, or empty
 * @param statements to be run in a session of their own
 * @param revision that of the query when it was planned, or 0
 */
public record Step(
    Action action,
    String kind,
    String name,
    String place,
    String verdict,
    String remark,
    String before,
    String after,
    List<String> statements,
    int revision) {
  public static final String QUERY = "query";
  static final String TOPIC = "topic";

  /** What applying does. */
  public enum Action {
    CREATE,
    CHANGE,
    RENAME,
    DROP,
    KEEP,
    /** It would lose state, and the request does not allow that. */
    REFUSE
  }

  /** For anything but a query. {@code before} is empty if it does not exist. */
  static Step of(
      String kind,
      String name,
      Declaration declared,
      String before,
      String after,
      List<String> statements) {
    if (before.equals(after)) {
      return new Step(
          Action.KEEP, kind, name, declared.place(), "", "", before, after, List.of(), 0);
    }
    return new Step(
        before.isEmpty() ? Action.CREATE : Action.CHANGE,
        kind,
        name,
        declared.place(),
        "",
        "",
        before,
        after,
        statements,
        0);
  }
}
