package dev.streamq.connector.source.reader;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.EventTime;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls assigned partitions with a consumer that has no group, and so cannot commit. */
final class PartitionFetcher
    implements SplitReader<ConsumerRecord<byte[], byte[]>, PartitionSplit> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFetcher.class);

  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration POLL_WHILE_VERIFYING = Duration.ofMillis(10);
  private static final Duration OFFSET_LOOKUP = Duration.ofSeconds(5);
  private static final Duration METADATA_LOOKUP = Duration.ofMillis(100);

  /**
   * Also the time allowed for the lookup, so that one without an answer takes half of the time at
   * most.
   */
  private static final Duration PASS_OVER_PAUSE = Duration.ofSeconds(1);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicIdWatch topicIds;
  private final Set<String> topics = new HashSet<>();
  private final ReaderMetrics metrics;
  private final boolean timed;
  private final IntPredicate wanted;
  private final @Nullable Parking parking;
  private final Duration poll;
  private final FetchedBatch.Listener listener;
  private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();
  private boolean verifying;
  private boolean passesOver;
  private long passOverAt = System.nanoTime();

  PartitionFetcher(
      ReadSettings settings,
      int subtask,
      ReaderMetrics metrics,
      boolean timed,
      IntPredicate wanted,
      FetchedBatch.Listener listener) {
    this.wanted = wanted;
    Properties properties = ClientProperties.consumer(settings.properties());
    properties.computeIfPresent(
        ConsumerConfig.CLIENT_ID_CONFIG, (key, name) -> name + "-" + subtask);
    this.consumer = new KafkaConsumer<>(properties);
    this.topicIds = new TopicIdWatch(settings);

    this.metrics = metrics;
    this.timed = timed;
    this.parking = settings.parking();
    this.poll = timed ? EventTime.REPORT_INTERVAL : POLL;
    this.listener = listener;
  }

  @Override
  public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() {
    FetchedBatch batch = new FetchedBatch(listener);
    try {
      verify(topicIds.poll(topics, verifying), batch);
      // A batch with a jump carries no messages, so that no checkpoint pairs an offset of the new
      // topic with the id of the old topic.
      if (batch.jumps().isEmpty()) {
        poll(batch);
        passOver(batch);
      }
    } catch (WakeupException | org.apache.kafka.common.errors.TimeoutException e) {
      LOG.debug("Fetch cut short; the next one continues it", e);
    } catch (OffsetOutOfRangeException e) {
      handleOutOfRange(e);
    }
    finishAtStops(batch);
    return batch;
  }

  private void verify(Map<String, TopicId> currentIds, FetchedBatch batch) {
    if (currentIds.isEmpty()) {
      return;
    }
    for (PartitionCursor cursor : cursors.values()) {
      TopicPartition partition = cursor.partition();
      TopicId id = currentIds.get(partition.topic());
      if (id != null) {
        // Not before the topic is known to be the same, since epochs of another one mean nothing.
        cursor
            .takeRestoredEpoch(id)
            .ifPresent(
                epoch ->
                    consumer.seek(
                        partition,
                        new OffsetAndMetadata(cursor.position(), Optional.of(epoch), "")));
        cursor
            .verify(id, () -> oldestOffset(partition), System.currentTimeMillis())
            .ifPresent(
                jump -> {
                  consumer.seek(partition, jump.offset());
                  batch.add(jump);
                });
        batch.identify(partition, cursor.topicId());
      }
    }
    applyPauses();
  }

  private long oldestOffset(TopicPartition partition) {
    return requireNonNull(
        consumer.beginningOffsets(List.of(partition), OFFSET_LOOKUP).get(partition));
  }

  private void poll(FetchedBatch batch) {
    ConsumerRecords<byte[], byte[]> fetched =
        consumer.poll(verifying ? POLL_WHILE_VERIFYING : poll);
    fetched
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              PartitionCursor cursor = requireNonNull(cursors.get(partition));
              List<ConsumerRecord<byte[], byte[]>> messages =
                  cursor.advance(fetched.records(partition), next.offset());
              if (!cursor.isReadable()) {
                consumer.pause(List.of(partition));
              }
              OptionalLong lag = consumer.currentLag(partition);
              batch.add(
                  partition,
                  messages,
                  cursor.position() == next.offset()
                      ? next
                      : new OffsetAndMetadata(cursor.position()));
              if (timed) {
                batch.add(partition, cursor.recent().next(messages, lag.orElse(0) <= 0));
              }
              lag.ifPresent(behind -> metrics.fetched(partition, behind, messages));
            });
    pauseDeletedTopics();
  }

  /** Moves the partitions that are not wanted to their ends. */
  private void passOver(FetchedBatch batch) {
    if (!passesOver || System.nanoTime() - passOverAt < 0) {
      return;
    }
    List<TopicPartition> unwanted =
        cursors.values().stream()
            .filter(PartitionCursor::isToBePassedOver)
            .map(PartitionCursor::partition)
            .toList();
    if (unwanted.isEmpty()) {
      return;
    }
    try {
      consumer
          .endOffsets(unwanted, PASS_OVER_PAUSE)
          .forEach(
              (partition, end) -> {
                PartitionCursor cursor = requireNonNull(cursors.get(partition));
                cursor.advance(List.of(), Math.max(end, cursor.position()));
                batch.passOver(partition, cursor.position());
              });
    } finally {
      passOverAt = System.nanoTime() + PASS_OVER_PAUSE.toNanos();
    }
  }

  /**
   * The consumer would ask for a deleted topic thousands of times a second, and log each refusal.
   */
  private void pauseDeletedTopics() {
    for (String topic : topics) {
      List<PartitionCursor> reading =
          cursors.values().stream()
              .filter(cursor -> cursor.isTrusted() && cursor.partition().topic().equals(topic))
              .toList();
      // For a topic that exists, the consumer answers from memory.
      if (!reading.isEmpty() && consumer.partitionsFor(topic, METADATA_LOOKUP).isEmpty()) {
        LOG.warn("The topic '{}' does not exist any more. Its read waits until it does.", topic);
        reading.forEach(PartitionCursor::markTopicMissing);
        topicIds.askAgain();
        applyPauses();
      }
    }
  }

  private void handleOutOfRange(OffsetOutOfRangeException refusal) {
    Map<TopicPartition, OffsetAndMetadata> divergences =
        refusal instanceof LogTruncationException truncation
            ? truncation.divergentOffsets()
            : Map.of();
    for (TopicPartition partition : refusal.partitions()) {
      PartitionCursor cursor = requireNonNull(cursors.get(partition));
      OffsetAndMetadata divergence = divergences.get(partition);
      cursor.markOutOfRange(
          divergence == null ? OptionalLong.empty() : OptionalLong.of(divergence.offset()));
      // Clears the consumer's pending validation, which would raise the same error on each poll.
      consumer.seek(partition, cursor.position());
    }
    topicIds.askAgain();
    applyPauses();
  }

  private void finishAtStops(FetchedBatch batch) {
    List<TopicPartition> finished =
        cursors.values().stream()
            .filter(PartitionCursor::isFinished)
            .map(PartitionCursor::partition)
            .toList();
    if (!finished.isEmpty()) {
      for (TopicPartition partition : finished) {
        cursors.remove(partition);
        metrics.finished(partition);
        batch.finish(partition);
      }
      consumer.assign(Set.copyOf(cursors.keySet()));
    }
  }

  @Override
  public void handleSplitsChanges(SplitsChange<PartitionSplit> change) {
    if (!(change instanceof SplitsAddition)) {
      throw new UnsupportedOperationException("Partitions are only ever added: " + change);
    }
    change
        .splits()
        .forEach(
            split ->
                cursors.put(
                    split.partition(),
                    new PartitionCursor(
                        split, parking, wanted.test(split.partition().partition()))));
    change.splits().forEach(split -> topics.add(split.partition().topic()));
    consumer.assign(Set.copyOf(cursors.keySet()));
    change.splits().forEach(split -> consumer.seek(split.partition(), split.nextOffset()));
    topicIds.askAgain();
    applyPauses();
  }

  @Override
  public void pauseOrResumeSplits(
      Collection<PartitionSplit> pause, Collection<PartitionSplit> resume) {
    setPaused(pause, true);
    setPaused(resume, false);
    applyPauses();
  }

  private void setPaused(Collection<PartitionSplit> splits, boolean paused) {
    splits.stream()
        .map(split -> cursors.get(split.partition()))
        .filter(Objects::nonNull)
        .forEach(cursor -> cursor.setPausedByFlink(paused));
  }

  private void applyPauses() {
    verifying = false;
    for (PartitionCursor cursor : cursors.values()) {
      verifying |= !cursor.isTrusted();
      passesOver |= cursor.isToBePassedOver();
      if (cursor.isReadable()) {
        consumer.resume(List.of(cursor.partition()));
      } else {
        consumer.pause(List.of(cursor.partition()));
      }
    }
  }

  @Override
  public void wakeUp() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    try (topicIds) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
