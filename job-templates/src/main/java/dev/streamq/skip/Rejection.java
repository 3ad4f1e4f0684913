package dev.streamq.skip;

import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.row.BadRowException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * A row that goes no further, on its way to the {@link LedgerOperator}.
 *
 * @param input an index into the plan's inputs, or {@link #NO_INPUT} for a window's result
 * @param doing and {@code reason} are those of a {@link BadRowException}
 * @param cause equal for rows that failed in the same way, whatever their values
 * @param message null if its bytes are no longer at hand
 * @param fatal whether it fails the query, unless it turns out to have been reported before
 */
public record Rejection(
    SkippedRange.Kind kind,
    int input,
    int partition,
    long offset,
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

  BadRowException asException() {
    return new BadRowException(doing, place, reason, doing);
  }

  String describe() {
    return String.valueOf(asException().getMessage());
  }
}
