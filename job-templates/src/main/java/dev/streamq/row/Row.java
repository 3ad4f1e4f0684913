package dev.streamq.row;

import dev.streamq.connector.format.TopicMessage;
import org.jspecify.annotations.Nullable;

/**
 * One row. It is never changed, so operators may share it.
 *
 * @param time its event time in milliseconds, {@link #NO_TIME} or {@link #FUTURE_TIME}
 */
@SuppressWarnings("ArrayRecordComponent") // A copy for each row would cost more than it protects.
public record Row(@Nullable Object[] values, long time, Origin origin) {
  public static final long NO_TIME = Long.MIN_VALUE;

  /** Its time was too far ahead of its message's write time to be believed. */
  public static final long FUTURE_TIME = Long.MIN_VALUE + 1;

  /** What expressions without columns are evaluated on. */
  public static final Row EMPTY = of(new Object[0]);

  /** A row that stems from no message. */
  public static Row of(@Nullable Object[] values) {
    return new Row(values, NO_TIME, Origin.NONE);
  }

  public Row with(@Nullable Object[] newValues) {
    return new Row(newValues, time, origin);
  }

  public boolean hasTime() {
    return time > FUTURE_TIME;
  }

  /** The message that it stems from, if it stems from just one and has not entered a window. */
  public @Nullable TopicMessage message() {
    return origin instanceof Origin.Message source ? source.message() : null;
  }
}
