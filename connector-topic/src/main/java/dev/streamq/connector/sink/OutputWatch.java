package dev.streamq.connector.sink;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.transaction.TransactionLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that output is gone, because its topic was created again or its log was cut back. */
final class OutputWatch {
  private static final Logger LOG = LoggerFactory.getLogger(OutputWatch.class);
  private static final int MAX_REPORTS = 100;
  private static final TopicId UNKNOWN = TopicId.parse("");

  private final Map<String, WriterState.Written> written = new TreeMap<>();
  private final List<GoneOutput> gone = new ArrayList<>();
  private final Map<String, TopicId> currentIds = new ConcurrentHashMap<>();

  // The sending producer's thread fills these, and the task reads them only after a flush.
  private final Map<TopicPartition, Span> sinceFlush = new HashMap<>();
  private @Nullable Span latest;

  /** The offsets that one partition has given to messages. */
  private static final class Span {
    final TopicPartition partition;
    long first = Long.MAX_VALUE;
    long last;

    Span(TopicPartition partition) {
      this.partition = partition;
    }
  }

  OutputWatch(Collection<WriterState> restored) {
    for (WriterState state : restored) {
      gone.addAll(state.gone());
      state
          .topics()
          .forEach(
              (topic, before) -> {
                WriterState.Written known =
                    written.computeIfAbsent(
                        topic, name -> new WriterState.Written(before.id(), new TreeMap<>()));
                if (known.id().equals(before.id())) {
                  before
                      .ends()
                      .forEach((partition, end) -> known.ends().merge(partition, end, Math::max));
                }
              });
    }
  }

  /** Any thread may call it. */
  void identify(String topic, TopicId id) {
    currentIds.put(topic, id);
  }

  /** Any thread may call it. */
  boolean hasSeen(String topic) {
    return currentIds.containsKey(topic);
  }

  void acknowledged(RecordMetadata message) {
    if (!message.hasOffset()) {
      return;
    }
    Span span = latest;
    if (span == null
        || span.partition.partition() != message.partition()
        || !span.partition.topic().equals(message.topic())) {
      span =
          sinceFlush.computeIfAbsent(
              new TopicPartition(message.topic(), message.partition()), Span::new);
      latest = span;
    }
    span.first = Math.min(span.first, message.offset());
    span.last = Math.max(span.last, message.offset());
  }

  /**
   * Answers may come out of order, but a message is always stored after those of an earlier flush.
   */
  void flushed() {
    sinceFlush.values().forEach(this::check);
    sinceFlush.clear();
    latest = null;
  }

  private void check(Span span) {
    String topic = span.partition.topic();
    int partition = span.partition.partition();
    TopicId id = currentIds.getOrDefault(topic, UNKNOWN);
    if (gone.stream()
        .anyMatch(old -> old.partition() == GoneOutput.WHOLE_TOPIC && old.id().isSurely(id))) {
      // The id is from a broker that was behind the others.
      return;
    }
    WriterState.Written before = written.get(topic);
    if (before != null && id.isSurelyNot(before.id())) {
      report(
          new GoneOutput(
              topic, before.id(), GoneOutput.WHOLE_TOPIC, 0, 0, System.currentTimeMillis()));
      before = null;
    }
    Map<Integer, Long> ends = before == null ? new TreeMap<>() : before.ends();
    long end = ends.getOrDefault(partition, 0L);
    if (span.first < end) {
      report(new GoneOutput(topic, id, partition, span.first, end - 1, System.currentTimeMillis()));
    }
    ends.put(partition, span.last + 1);
    written.put(
        topic, new WriterState.Written(before == null ? id : id.completedBy(before.id()), ends));
  }

  private void report(GoneOutput output) {
    LOG.warn(output.describe());
    gone.add(output);
    gone.subList(0, Math.max(0, gone.size() - MAX_REPORTS)).clear();
  }

  WriterState snapshot(@Nullable TransactionLog transactions) {
    Map<String, WriterState.Written> copy = new TreeMap<>();
    written.forEach(
        (topic, own) ->
            copy.put(topic, new WriterState.Written(own.id(), new TreeMap<>(own.ends()))));
    return new WriterState(transactions, copy, List.copyOf(gone));
  }
}
