package dev.streamq.connector.sink;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.transaction.TransactionLog;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot holds for one subtask of a sink.
 *
 * @param transactions null if it writes at least once
 * @param topics where its output ended, by topic
 * @param gone the output that it has found to be no longer there
 */
public record WriterState(
    @Nullable TransactionLog transactions, Map<String, Written> topics, List<GoneOutput> gone) {
  /** {@code ends} has the offset after the last message, by partition. */
  public record Written(TopicId id, Map<Integer, Long> ends) {}
}
