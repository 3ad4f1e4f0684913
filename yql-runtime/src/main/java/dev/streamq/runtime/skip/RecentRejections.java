package dev.streamq.runtime.skip;

import dev.streamq.connector.source.split.SkippedRange;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a rejected row is the first of its message, so that a message with several is
 * reported once.
 */
final class RecentRejections {
  /** A message's rows arrive close together, and between the same two checkpoints. */
  private static final int REMEMBERED = 20_000;

  /**
   * What is to be done for a row.
   *
   * @param counts whether the ledger counts it. That counts late rows, but bad messages
   * @param isFirst whether no other row of its message was rejected
   */
  record Standing(boolean counts, boolean isFirst) {}

  private record Message(Input topic, int partition, long offset, boolean late) {}

  private final Set<Message> messages = new LinkedHashSet<>();

  /** {@code topic} is null for a row that stems from no single message. */
  Standing add(@Nullable Input topic, Rejection rejection) {
    if (topic == null) {
      return new Standing(true, true);
    }
    if (messages.size() > REMEMBERED) {
      messages.remove(messages.iterator().next());
    }
    boolean isLate = rejection.kind() == SkippedRange.Kind.LATE;
    boolean firstOfKind =
        messages.add(new Message(topic, rejection.partition(), rejection.offset(), isLate));
    return new Standing(
        firstOfKind || isLate,
        firstOfKind
            && !messages.contains(
                new Message(topic, rejection.partition(), rejection.offset(), !isLate)));
  }
}
