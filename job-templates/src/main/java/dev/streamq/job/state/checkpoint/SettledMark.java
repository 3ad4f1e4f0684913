package dev.streamq.job.state.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.StreamQException;
import java.util.Optional;

/**
 * A file beside a snapshot, which says that its transactions have been ended. Kafka cannot be asked
 * for that later, since it forgets their ids, and the next job uses them again.
 *
 * @param report what users are to be told, if the outcome is not {@code COMMITTED}
 */
public record SettledMark(Outcome outcome, String report) {
  public static final SettledMark COMMITTED = new SettledMark(Outcome.COMMITTED, "");

  static final String PREFIX = "_settled-";
  private static final String VERSION = "1";

  /** The files store these names. */
  public enum Outcome {
    COMMITTED,
    /**
     * Newer snapshots were given up for this one, since their transactions were not all committed.
     */
    WENT_BACK,
    /** Some may not have been committed, and there was no snapshot to go back to. */
    POSSIBLE_LOSS
  }

  byte[] toBytes() {
    return String.join("\n", VERSION, outcome.name(), report, "").getBytes(UTF_8);
  }

  /** Empty for a file that a crash has cut short. */
  static Optional<SettledMark> of(byte[] bytes) {
    String[] lines = new String(bytes, UTF_8).split("\n", -1);
    if (lines.length < 4) {
      return Optional.empty();
    }
    if (!lines[0].equals(VERSION)) {
      throw new StreamQException(
          StreamQException.Code.UNREADABLE,
          "A file "
              + PREFIX
              + "* has version "
              + lines[0]
              + ", and this release reads "
              + VERSION
              + ".");
    }
    return Optional.of(new SettledMark(Outcome.valueOf(lines[1]), lines[2]));
  }
}
