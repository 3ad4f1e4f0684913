package dev.streamq.runtime.skip;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.yql.value.row.BadRowException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * A bad or late row, on its way to the {@link LedgerOperator}.
 *
 * @param input an index into the plan's inputs, or {@link #NO_INPUT} for a row that stems from no
 *     single message
 * @param topic the message's, which differs from the input's only under a pattern
 * @param lastOffset equal to {@code offset}, except for a partial window, whose start and end times
 *     are in these two components
 * @param doing and {@code reason} are those of a {@link BadRowException}
 * @param cause equal for rows that failed in the same way, whatever their values
 * @param message null if the row no longer carries the message's bytes
 * @param fatal whether it fails the query, unless it turns out to have been reported before
 */
public record Rejection(
    SkippedRange.Kind kind,
    int input,
    String topic,
    int partition,
    long offset,
    long lastOffset,
    String doing,
    String place,
    String reason,
    int cause,
    @Nullable TopicMessage message,
    boolean replayed,
    boolean fatal) {
  public static final OutputTag<Rejection> OUTPUT =
      new OutputTag<>("rejected", TypeInformation.of(Rejection.class));

  static final int NO_INPUT = -1;

  /** Notes a window that is written though it may lack messages. */
  public static Rejection partialWindow(long start, long end) {
    return new Rejection(
        SkippedRange.Kind.PARTIAL_WINDOW,
        NO_INPUT,
        "",
        0,
        start,
        end,
        "",
        "",
        "",
        0,
        null,
        false,
        false);
  }

  FailureException asException(String jobId) {
    Failure.Kind failure =
        doing.startsWith(BadRowException.WRITING)
            ? Failure.Kind.REFUSED_OUTPUT
            : Failure.Kind.BAD_RECORD;
    return new FailureException(jobId, new Failure(failure, describe(), place), null);
  }

  String describe() {
    return String.valueOf(new BadRowException(doing, place, reason, doing).getMessage());
  }

  Rejection withoutMessage() {
    return new Rejection(
        kind,
        input,
        topic,
        partition,
        offset,
        lastOffset,
        doing,
        place,
        reason,
        cause,
        null,
        replayed,
        fatal);
  }
}
