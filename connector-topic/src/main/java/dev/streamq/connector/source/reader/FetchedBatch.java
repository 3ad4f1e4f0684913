package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.WriteTimes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What one fetch hands from the fetcher thread to the task's thread. */
final class FetchedBatch implements RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> {
  private final Map<String, List<ConsumerRecord<byte[], byte[]>>> messages = new LinkedHashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
  private final Map<TopicPartition, WriteTimes> writeTimes = new HashMap<>();
  private final Map<TopicPartition, TopicId> topicIds = new HashMap<>();
  private final Map<TopicPartition, Long> passedOver = new HashMap<>();
  private final List<Jump> jumps = new ArrayList<>();
  private final Set<String> finished = new HashSet<>();
  private final Listener listener;

  private @Nullable Iterator<Map.Entry<String, List<ConsumerRecord<byte[], byte[]>>>> splits;
  private Iterator<ConsumerRecord<byte[], byte[]>> current = Collections.emptyIterator();

  /** Is called on the task's thread, before a batch's first message and after its last. */
  interface Listener {
    void batchBegins(FetchedBatch batch);

    void batchEmitted(FetchedBatch batch);
  }

  FetchedBatch(Listener listener) {
    this.listener = listener;
  }

  /**
   * {@code position} can lie beyond the last message: markers and aborted messages take offsets.
   */
  void add(
      TopicPartition partition,
      List<ConsumerRecord<byte[], byte[]>> fetched,
      OffsetAndMetadata position) {
    if (!fetched.isEmpty()) {
      messages.put(PartitionSplit.idOf(partition), fetched);
    }
    positions.put(partition, position);
  }

  void add(TopicPartition partition, WriteTimes times) {
    writeTimes.put(partition, times);
  }

  /** Records the topic's id as the broker gave it, which may be more complete than the split's. */
  void identify(TopicPartition partition, TopicId topicId) {
    topicIds.put(partition, topicId);
  }

  void passOver(TopicPartition partition, long offset) {
    passedOver.put(partition, offset);
  }

  Map<TopicPartition, Long> passedOver() {
    return passedOver;
  }

  void add(Jump jump) {
    jumps.add(jump);
  }

  void finish(TopicPartition partition) {
    finished.add(PartitionSplit.idOf(partition));
  }

  Map<TopicPartition, OffsetAndMetadata> positions() {
    return positions;
  }

  Map<TopicPartition, WriteTimes> writeTimes() {
    return writeTimes;
  }

  Map<TopicPartition, TopicId> topicIds() {
    return topicIds;
  }

  List<Jump> jumps() {
    return jumps;
  }

  @Override
  public @Nullable String nextSplit() {
    if (splits == null) {
      listener.batchBegins(this);
      splits = messages.entrySet().iterator();
    }
    if (!splits.hasNext()) {
      return null;
    }
    var split = splits.next();
    current = split.getValue().iterator();
    return split.getKey();
  }

  @Override
  public @Nullable ConsumerRecord<byte[], byte[]> nextRecordFromSplit() {
    return current.hasNext() ? current.next() : null;
  }

  @Override
  public Set<String> finishedSplits() {
    return finished;
  }

  @Override
  public void recycle() {
    listener.batchEmitted(this);
  }
}
