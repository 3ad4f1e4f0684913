package dev.streamq.gateway.status;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.WarmUp;
import dev.streamq.job.state.checkpoint.Progress;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay is, in messages.
 *
 * @param secondsLeft at the speed so far; null until that is known
 */
public record ReplayProgress(long remaining, long total, @Nullable Long secondsLeft) {
  /** {@code newest} is the warm-up's newest snapshot. */
  static ReplayProgress of(WarmUp warmUp, @Nullable Progress newest, Instant now) {
    long remaining = newest == null ? warmUp.messages() : newest.replayLeft();
    long total = Math.max(remaining, warmUp.messages());
    double seconds = (now.toEpochMilli() - warmUp.began()) / 1000.0;
    return new ReplayProgress(
        remaining,
        total,
        remaining == total
            ? null
            : (Long) (long) Math.ceil(seconds * remaining / (total - remaining)));
  }

  String note(Query query) {
    return "Replay for revision "
        + query.latestRevision().number()
        + ": "
        + remaining
        + " messages are left to read again"
        + (secondsLeft == null
            ? ""
            : ", which takes " + Spans.about(Duration.ofSeconds(secondsLeft)))
        + (query.intent().upcoming() == null
            ? ". Nothing is written until then."
            : ". Revision " + query.revision().number() + " writes meanwhile.");
  }
}
