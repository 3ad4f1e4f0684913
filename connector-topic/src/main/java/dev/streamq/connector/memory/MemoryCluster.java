package dev.streamq.connector.memory;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.config.ClientProperties;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Utils;

/**
 * Stands in for a Kafka cluster, for the sources and sinks in this JVM that are given its {@link
 * #address}. No other process knows that address.
 */
public final class MemoryCluster implements AutoCloseable {
  /** Ends a query that feeds itself. */
  private static final int MAX_MESSAGES = 100_000;

  private static final Map<String, MemoryCluster> OPEN = new ConcurrentHashMap<>();

  /**
   * A running read. It does nothing until it is told to, so that a test has the same result each
   * time.
   */
  public interface Reader {
    /** Emits the messages that it has not yet read. The answer is whether there were any. */
    CompletableFuture<Boolean> catchUp();

    /** Does what a reader does once its input has been quiet for some seconds. */
    CompletableFuture<Void> settle();
  }

  private record Topic(
      Map<String, String> settings, List<List<ConsumerRecord<byte[], byte[]>>> partitions) {}

  private final String address = UUID.randomUUID() + ".invalid:1";
  private final InstantSource clock;
  private final Map<String, Topic> topics = new TreeMap<>();
  private final List<ConsumerRecord<byte[], byte[]>> written = new ArrayList<>();
  private final List<Reader> readers = new ArrayList<>();

  public MemoryCluster(InstantSource clock) {
    this.clock = clock;
    OPEN.put(address, this);
  }

  /** The cluster that a client with these properties would reach, if it is one in memory. */
  public static Optional<MemoryCluster> at(Map<String, String> properties) {
    return Optional.ofNullable(
        OPEN.get(properties.getOrDefault(ClientProperties.BOOTSTRAP_SERVERS, "")));
  }

  /** The time, for a job that reads with these properties. */
  public static InstantSource clockAt(Map<String, String> properties) {
    return at(properties).map(MemoryCluster::clock).orElse(InstantSource.system());
  }

  public String address() {
    return address;
  }

  public InstantSource clock() {
    return clock;
  }

  /** Leaves a topic that exists as it is. */
  public synchronized void create(String topic, int partitions, Map<String, String> settings) {
    topics.putIfAbsent(
        topic,
        new Topic(
            settings,
            Stream.<List<ConsumerRecord<byte[], byte[]>>>generate(ArrayList::new)
                .limit(partitions)
                .toList()));
  }

  public synchronized List<String> topics() {
    return List.copyOf(topics.keySet());
  }

  public synchronized int partitionCount(String topic) {
    return topic(topic).partitions().size();
  }

  public synchronized Map<String, String> settings(String topic) {
    return topic(topic).settings();
  }

  /**
   * A message with neither key nor partition goes to partition 0. One with a key goes where Kafka's
   * producer would send it.
   */
  public synchronized void append(ProducerRecord<byte[], byte[]> message) {
    List<List<ConsumerRecord<byte[], byte[]>>> partitions = topic(message.topic()).partitions();
    byte[] key = message.key();
    byte[] value = message.value();
    int partition =
        requireNonNullElse(
            message.partition(),
            key == null ? 0 : Utils.toPositive(Utils.murmur2(key)) % partitions.size());
    if (partition >= partitions.size()) {
      throw new BrokerException(
          "The topic '"
              + message.topic()
              + "' has no partition "
              + partition
              + ". Its last is "
              + (partitions.size() - 1)
              + ".",
          null);
    }
    if (written.size() == MAX_MESSAGES) {
      throw new BrokerException(
          "A test holds at most "
              + MAX_MESSAGES
              + " messages. Check whether a query reads its own output.",
          null);
    }
    ConsumerRecord<byte[], byte[]> stored =
        new ConsumerRecord<>(
            message.topic(),
            partition,
            partitions.get(partition).size(),
            requireNonNullElse(message.timestamp(), clock.millis()),
            TimestampType.CREATE_TIME,
            key == null ? -1 : key.length,
            value == null ? -1 : value.length,
            key,
            value,
            message.headers(),
            Optional.empty());
    partitions.get(partition).add(stored);
    written.add(stored);
  }

  /**
   * The messages of all topics in the order of their writing, without the {@code skipped} first.
   */
  public synchronized List<ConsumerRecord<byte[], byte[]>> after(int skipped) {
    return List.copyOf(written.subList(skipped, written.size()));
  }

  public synchronized ConsumerRecord<byte[], byte[]> message(
      TopicPartition partition, long offset) {
    return topic(partition.topic()).partitions().get(partition.partition()).get((int) offset);
  }

  public synchronized void add(Reader reader) {
    readers.add(reader);
  }

  /** Those that have been added since the last call. */
  public synchronized List<Reader> takeReaders() {
    List<Reader> taken = List.copyOf(readers);
    readers.clear();
    return taken;
  }

  private Topic topic(String name) {
    return Optional.ofNullable(topics.get(name))
        .orElseThrow(
            () ->
                new BrokerException(
                    "Topic '" + name + "' does not exist. Add a CREATE TOPIC to the folder.",
                    null));
  }

  @Override
  public void close() {
    OPEN.remove(address);
  }
}
