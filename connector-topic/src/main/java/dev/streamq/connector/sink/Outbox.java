package dev.streamq.connector.sink;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.format.Outages;
import dev.streamq.connector.format.Reasons;
import dev.streamq.connector.memory.MemoryCluster;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One subtask's way from elements to Kafka's producer. */
final class Outbox<T> {
  /** All that a sink was built with. */
  record Settings<T>(
      String topic, Map<String, String> properties, MessageEncoder<T> encoder, Writing<T> writing)
      implements Serializable {}

  /** Hands a message to Kafka's producer. */
  @FunctionalInterface
  interface Sender {
    void send(ProducerRecord<byte[], byte[]> message) throws IOException, InterruptedException;
  }

  private final Settings<T> settings;
  private final Writing<T> writing;
  private final @Nullable ProcessingTimeService timers;
  private final Sender sender;
  private final Map<String, TopicLimits> limits = new HashMap<>();
  private final Map<String, int[]> partitions = new HashMap<>();
  private final Map<Map.Entry<String, ByteBuffer>, ProducerRecord<byte[], byte[]>> waiting =
      new LinkedHashMap<>();
  private boolean timerIsSet;

  Outbox(Settings<T> settings, WriterInitContext context, Sender sender) throws IOException {
    this(
        settings,
        context.asSerializationSchemaInitializationContext(),
        context.getProcessingTimeService(),
        sender);
    openPartitioner(
        context.getTaskInfo().getIndexOfThisSubtask(),
        context.getTaskInfo().getNumberOfParallelSubtasks());
  }

  /** For a single subtask that buffers nothing. */
  Outbox(Settings<T> settings, SerializationSchema.InitializationContext context, Sender sender)
      throws IOException {
    this(settings, context, null, sender);
    openPartitioner(0, 1);
  }

  private Outbox(
      Settings<T> settings,
      SerializationSchema.InitializationContext context,
      @Nullable ProcessingTimeService timers,
      Sender sender)
      throws IOException {
    this.settings = settings;
    this.writing = settings.writing();
    this.timers = timers;
    this.sender = sender;
    try {
      settings.encoder().open(context);
    } catch (Exception e) {
      throw new IOException("Cannot open the format of topic '" + settings.topic() + "'.", e);
    }
  }

  private void openPartitioner(int subtask, int subtasks) {
    if (writing.partitioner() != null) {
      writing.partitioner().open(subtask, subtasks);
    }
  }

  void write(T element) throws IOException, InterruptedException {
    ProducerRecord<byte[], byte[]> message =
        writing.checked() ? checked(element) : settings.encoder().encode(settings.topic(), element);
    if (writing.partitioner() != null) {
      message = partitioned(message, element, writing.partitioner());
    }
    if (timers == null || writing.bufferedKeys() == 0) {
      sender.send(message);
    } else {
      buffer(message, timers);
    }
  }

  private ProducerRecord<byte[], byte[]> checked(T element) {
    ProducerRecord<byte[], byte[]> message;
    try {
      message = settings.encoder().encode(settings.topic(), element);
    } catch (RuntimeException e) {
      throw Outages.explain(e) ? e : new RefusedMessageException(Reasons.of(e));
    }
    String refusal = refusal(message);
    if (refusal != null) {
      throw new RefusedMessageException(refusal);
    }
    return message;
  }

  private @Nullable String refusal(ProducerRecord<byte[], byte[]> message) {
    try {
      return limits
          .computeIfAbsent(message.topic(), topic -> new TopicLimits(settings.properties(), topic))
          .refusal(message);
    } catch (BrokerException e) {
      // Under a pattern it is the row that names the topic.
      if (e.missingTopic().isPresent() && TopicPatterns.isPattern(settings.topic())) {
        return "its topic '" + message.topic() + "' does not exist";
      }
      throw e;
    }
  }

  private ProducerRecord<byte[], byte[]> partitioned(
      ProducerRecord<byte[], byte[]> message, T element, KafkaPartitioner<T> partitioner) {
    String topic = message.topic();
    int partition =
        partitioner.partition(
            element,
            message.key(),
            message.value(),
            topic,
            partitions.computeIfAbsent(topic, this::partitionsOf));
    return new ProducerRecord<>(
        topic, partition, message.timestamp(), message.key(), message.value(), message.headers());
  }

  private int[] partitionsOf(String topic) {
    return IntStream.range(
            0,
            MemoryCluster.at(settings.properties())
                .map(memory -> memory.partitionCount(topic))
                .orElseGet(() -> askForPartitions(topic)))
        .toArray();
  }

  private int askForPartitions(String topic) {
    try (TopicAdmin admin = new TopicAdmin(settings.properties())) {
      return admin.describe(List.of(topic)).get(0).partitionCount();
    }
  }

  private void buffer(ProducerRecord<byte[], byte[]> message, ProcessingTimeService time)
      throws IOException, InterruptedException {
    waiting.put(Map.entry(message.topic(), ByteBuffer.wrap(message.key())), message);
    if (waiting.size() >= writing.bufferedKeys()) {
      flush();
    } else if (!timerIsSet) {
      timerIsSet = true;

      var unused =
          time.registerTimer(
              time.getCurrentProcessingTime() + writing.bufferInterval().toMillis(),
              now -> {
                timerIsSet = false;
                flush();
              });
    }
  }

  void flush() throws IOException, InterruptedException {
    // Sending can run the task's other actions, the timer among them.
    while (!waiting.isEmpty()) {
      sender.send(requireNonNull(waiting.remove(waiting.keySet().iterator().next())));
    }
  }
}
