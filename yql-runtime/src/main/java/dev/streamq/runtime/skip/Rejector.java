package dev.streamq.runtime.skip;

import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.runtime.row.Origins;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import dev.streamq.yql.value.row.SourceMessage;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Applies ON_ERROR where a row fails.
 *
 * @param recordsToSkip the bad records that SKIP BAD RECORD has named
 * @param topics the topic of each of the plan's inputs
 * @param replays whether every row of the job has been processed before
 */
public record Rejector(
    String jobId, boolean fails, List<String> recordsToSkip, List<String> topics, boolean replays)
    implements Serializable {
  private static final Pattern QUOTES_AND_NUMBERS = Pattern.compile("\"[^\"]*\"|'[^']*'|[0-9]+");

  public Rejector(String jobId, boolean fails, List<String> recordsToSkip, List<String> topics) {
    this(jobId, fails, recordsToSkip, topics, false);
  }

  public Rejector skipping() {
    return new Rejector(jobId, false, recordsToSkip, topics, replays);
  }

  /** Throws if the query is to fail. */
  public Rejection undecodable(Row row, String reason) {
    return rejectOrThrow(
        SkippedRange.Kind.UNDECODABLE,
        row,
        "decode",
        reason,
        QUOTES_AND_NUMBERS.matcher(reason).replaceAll(""));
  }

  /** Throws if the query is to fail. */
  public Rejection failed(Row row, String doing, String reason) {
    return rejectOrThrow(SkippedRange.Kind.BAD_ROW, row, doing, reason, doing);
  }

  /**
   * Throws if the query is to fail. The failure may name another row, of a table that was joined.
   */
  public Rejection failed(Row row, BadRowException failure) {
    return rejectOrThrow(
        SkippedRange.Kind.BAD_ROW, row, failure.doing(), failure.reason(), failure.check());
  }

  public Rejection withoutTime(Row row) {
    String reason =
        row.time() == Row.NO_TIME
            ? "its time is NULL"
            : "its time is over 5 minutes ahead of its write time or of the clock. Check its producer's clock";
    return of(SkippedRange.Kind.BAD_ROW, row, "find a window for", reason, reason, false);
  }

  public Rejection late(Row row) {
    return late(
        row,
        "its time is " + Instant.ofEpochMilli(row.time()) + ", and all of its windows have closed");
  }

  public Rejection late(Row row, String why) {
    return of(SkippedRange.Kind.LATE, row, "count", "it is late: " + why, "", false);
  }

  /** Whether any bad record may have been passed over. */
  public boolean maySkip() {
    return !fails || !recordsToSkip.isEmpty();
  }

  private Rejection rejectOrThrow(
      SkippedRange.Kind kind, Row row, String doing, String reason, String check) {
    Rejection rejection =
        of(kind, row, doing, reason, check, fails && !isNamedToSkip(row.origin().describe(topics)));
    // A replayed row does not fail here: only the ledger knows whether it was skipped before.
    if (rejection.fatal() && !rejection.replayed()) {
      throw rejection.asException(jobId);
    }
    return rejection;
  }

  /** A window's name may be followed by the reason for which it failed. */
  private boolean isNamedToSkip(String place) {
    return recordsToSkip.stream()
        .anyMatch(name -> name.equals(place) || name.startsWith(place + ": "));
  }

  private Rejection of(
      SkippedRange.Kind kind, Row row, String doing, String reason, String check, boolean fatal) {
    String place = row.origin().describe(topics);
    String why = SkippedRange.shortened(reason);
    if (!(row.origin() instanceof Origin.Message source)) {
      return new Rejection(
          kind,
          Rejection.NO_INPUT,
          "",
          0,
          0,
          0,
          doing,
          place,
          why,
          check.hashCode(),
          null,
          replays || row.replayed(),
          fatal);
    }
    SourceMessage message = source.message();
    // RowSerializer replaces a message's value by an empty array, so an empty value may not be the
    // real one.
    boolean whole = message != null && (message.value() == null || message.value().length > 0);
    return new Rejection(
        kind,
        source.input(),
        source.topicAmong(topics),
        source.partition(),
        source.offset(),
        source.offset(),
        doing,
        place,
        why,
        check.hashCode(),
        message != null && whole ? Origins.inTopic(source.topicAmong(topics), message) : null,
        replays || row.replayed(),
        fatal);
  }
}
