package dev.streamq.job.state.replay;

import dev.streamq.connector.config.Position;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import java.util.Set;

/**
 * Which of a read's messages a replay needs.
 *
 * @param time the earliest event time of a needed row; {@link Cut#NEVER} if all are needed
 * @param enough if older messages are gone, those from this time on will do
 * @param lead how far a row's time can be ahead of its message's write time
 * @param holder what needs them, in words
 * @param findsOldKeys whether they serve only to find the keys that the old body wrote, so that
 *     missing ones lose no state
 */
public record Need(
    long time,
    long enough,
    long lead,
    WindowRole.Clock clock,
    String holder,
    Need.Use use,
    boolean findsOldKeys) {
  /** How the messages are used. */
  public enum Use {
    /** Each counts, from where the read began or is to begin. */
    STREAM,
    /**
     * As a stream that nothing has told where to begin, so that a new topic is read from its oldest
     * message.
     */
    WHOLE_STREAM,
    /** Only the last message of each key counts, so compaction loses nothing. */
    TABLE
  }

  /**
   * The earliest position that can hold a row with that time, judging by the messages' write times.
   */
  public Position writtenFrom(long from) {
    return from == Cut.NEVER ? Position.earliest() : new Position.AtTime(from - lead);
  }

  /** How far the scan's time can be ahead of a message's write time. */
  public static long leadOf(Operation.Scan scan) {
    boolean isWriteTime =
        scan.time() instanceof Expression.Call call
            && Set.of("__ydb_write_time", "__ydb_create_time").contains(call.function());
    return isWriteTime ? 0 : EventTime.MAX_AHEAD_MILLIS;
  }
}
