package dev.streamq.gateway.query;

import dev.streamq.connector.sink.GoneOutput;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.runtime.skip.Skip;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row of SHOW STREAMING QUERY EVENTS. The registry stores the names of the kinds.
 *
 * @param at in epoch milliseconds, when the first of the counted occurrences happened
 * @param count null where it cannot be known
 * @param author the name of the token whose statement caused it, if there is one
 */
public record Event(
    long at,
    Kind kind,
    @Nullable String topic,
    @Nullable Integer partition,
    @Nullable Long firstOffset,
    @Nullable Long lastOffset,
    @Nullable Long count,
    String message,
    @Nullable String author) {
  /** What happened. */
  public enum Kind {
    CREATED,
    CHANGED,
    UNDONE,
    REDRIVEN,
    STARTED,
    STOPPED,
    COMPLETED,
    /** The job failed, and is tried again. */
    FAILURE,
    FAILED,
    OUTPUT_LOSS,
    WENT_BACK,
    OUTPUT_GONE,
    DATA_LOSS,
    BAD_RECORD,
    LATE,
    TOMBSTONE,
    FUTURE_ROW,
    PARTIAL_WINDOW;

    public static final Set<Kind> SKIPS = Set.of(DATA_LOSS, BAD_RECORD, LATE, TOMBSTONE);

    /** The kinds of events that are read from checkpoints. */
    public static final Set<Kind> RANGES =
        Set.of(DATA_LOSS, BAD_RECORD, LATE, TOMBSTONE, FUTURE_ROW, PARTIAL_WINDOW, OUTPUT_GONE);
  }

  public Event by(@Nullable String name) {
    return new Event(at, kind, topic, partition, firstOffset, lastOffset, count, message, name);
  }

  public static Event of(long at, Kind kind, String message) {
    return new Event(at, kind, null, null, null, null, 1L, message, null);
  }

  /** With {@code nameCluster}, the message tells the topic from another of its name. */
  public static Event of(Skip skip, boolean nameCluster) {
    SkippedRange range = skip.range();
    Kind kind =
        switch (range.kind()) {
          case EXPIRED, TOPIC_RECREATED, TRUNCATED -> Kind.DATA_LOSS;
          case UNDECODABLE, BAD_ROW -> Kind.BAD_RECORD;
          case LATE -> Kind.LATE;
          case TOMBSTONE -> Kind.TOMBSTONE;
          case FUTURE -> Kind.FUTURE_ROW;
          case PARTIAL_WINDOW -> Kind.PARTIAL_WINDOW;
        };
    Long count = range.count() == 0 ? null : range.count();
    String cluster = skip.id().cluster();
    if (skip.topic() == null) {
      return new Event(
          range.atMillis(), kind, null, null, null, null, count, describe(range), null);
    }
    Long last = range.kind() == SkippedRange.Kind.TOPIC_RECREATED ? null : range.lastOffset();
    return new Event(
        range.atMillis(),
        kind,
        skip.topic(),
        skip.partition(),
        range.firstOffset(),
        last,
        count,
        describe(range)
            + (nameCluster && !cluster.isEmpty() ? " The cluster's id is " + cluster + "." : ""),
        null);
  }

  public static Event of(GoneOutput gone) {
    String message = gone.describe() + " To write it again, rewind the query.";
    return gone.partition() == GoneOutput.WHOLE_TOPIC
        ? new Event(
            gone.atMillis(), Kind.OUTPUT_GONE, gone.topic(), null, null, null, null, message, null)
        : new Event(
            gone.atMillis(),
            Kind.OUTPUT_GONE,
            gone.topic(),
            gone.partition(),
            gone.firstOffset(),
            gone.lastOffset(),
            null,
            message,
            null);
  }

  public Event withoutTime() {
    return new Event(0, kind, topic, partition, firstOffset, lastOffset, count, message, null);
  }

  private static String describe(SkippedRange range) {
    return switch (range.kind()) {
      case EXPIRED -> "These offsets expired before they were read.";
      case TOPIC_RECREATED ->
          "The topic was created again, and whatever the old one held from this offset on is gone.";
      case TRUNCATED ->
          "The broker's log was cut back, and no longer holds the same messages at these offsets.";
      case TOMBSTONE -> "Tombstones, which the format cannot express.";
      case PARTIAL_WINDOW ->
          "Windows between "
              + Instant.ofEpochMilli(range.firstOffset())
              + " and "
              + Instant.ofEpochMilli(range.lastOffset())
              + " may lack messages that the query did not read, and have the header streamq.partial. To write them again with all that the topic holds, ALTER the query with SET (OUTPUT_FROM = Timestamp(\""
              + Instant.ofEpochMilli(Math.max(0, range.firstOffset() + 1))
              + "\")).";
      case UNDECODABLE, BAD_ROW, LATE, FUTURE ->
          (range.count() > 1 ? "The first: " : "")
              + (range.reason().isEmpty() ? "It could not be decoded." : range.reason());
    };
  }
}
