package dev.streamq.connector.sink;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.transaction.IdPool;
import dev.streamq.connector.transaction.TransactionAdmin;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subtask of a {@link MessageSink}. A snapshot is taken only after the brokers have
 * acknowledged every message before it.
 */
final class MessageWriter<T>
    implements CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, WriterState> {
  private static final Logger LOG = LoggerFactory.getLogger(MessageWriter.class);

  private final WriterInitContext context;
  private final Map<String, String> properties;
  private final OutputWatch watch;
  private final ProducerMetrics metrics;
  private final Outbox<T> outbox;
  private final Producers producers;
  private final Callback answered = this::answered;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private volatile @Nullable KafkaProducer<byte[], byte[]> sender;
  private volatile boolean closed;

  MessageWriter(
      Outbox.Settings<T> settings,
      @Nullable String prefix,
      WriterInitContext context,
      Collection<WriterState> restored)
      throws IOException {
    this.context = context;
    this.properties = settings.properties();
    this.watch = new OutputWatch(restored);
    this.metrics = new ProducerMetrics(context.metricGroup());
    this.outbox = new Outbox<>(settings, context, this::send);
    this.producers =
        prefix == null ? new Producers.Plain(newProducer(null)) : transactional(prefix, restored);
  }

  private Producers transactional(String prefix, Collection<WriterState> restored) {
    var task = context.getTaskInfo();
    TransactionalProducers pool =
        new TransactionalProducers(
            IdPool.of(prefix, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask()),
            context.getRestoredCheckpointId().orElse(0),
            this::newProducer);
    try (TransactionAdmin admin = new TransactionAdmin(properties)) {
      pool.takeOver(
          restored.stream().flatMap(state -> Stream.ofNullable(state.transactions())).toList(),
          admin);
      return pool;
    } catch (RuntimeException e) {
      closeQuietly(pool);
      throw e;
    }
  }

  private KafkaProducer<byte[], byte[]> newProducer(@Nullable String transactionalId) {
    Properties config = ClientProperties.producer(properties);
    if (transactionalId != null) {
      config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
      config.putIfAbsent(
          ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
          Long.toString(TopicSink.DEFAULT_TRANSACTION_TIMEOUT.toMillis()));
    }
    return ProducerInternals.create(
        config,
        new ProducerInternals.TopicListener() {
          @Override
          public void exists(String topic, TopicId id) {
            watch.identify(topic, id);
          }

          @Override
          public void missing(String topic) {
            // Under exactly once, it may be another of the subtask's producers that has seen it.
            if (!watch.hasSeen(topic)) {
              return;
            }
            fail(
                new BrokerException(
                    "The output topic '"
                        + topic
                        + "' was deleted. Writing goes on when it exists again.",
                    null));
            // The task may be waiting for messages that the producer would retry for minutes.
            Optional.ofNullable(sender).ifPresent(producer -> producer.close(Duration.ZERO));
          }
        });
  }

  @Override
  public void write(T element, SinkWriter.Context unused) throws IOException, InterruptedException {
    outbox.write(element);
  }

  private void send(ProducerRecord<byte[], byte[]> message) throws IOException {
    requireNoFailure();
    try {
      KafkaProducer<byte[], byte[]> producer = producers.forSending();
      if (producer != sender) {
        sender = producer;
      }
      metrics.sending(producer, message);
      var unused = producer.send(message, answered);
    } catch (RuntimeException e) {
      // The first failure is the cause of this one.
      requireNoFailure();
      throw e;
    }
  }

  private void answered(RecordMetadata message, @Nullable Exception problem) {
    if (problem == null) {
      watch.acknowledged(message);
    } else {
      fail(problem);
    }
  }

  private void fail(Exception cause) {
    if (!closed && failure.compareAndSet(null, cause)) {
      context.getMailboxExecutor().execute(this::requireNoFailure, "Report a failed send");
    }
  }

  private void requireNoFailure() throws IOException {
    Exception cause = failure.get();
    if (cause == null) {
      return;
    }
    metrics.failed();
    if (cause instanceof RecordTooLargeException) {
      throw new FailureException(
          context.metricGroup(),
          new Failure(
              Failure.Kind.TOO_LARGE,
              "A message is too large for its topic. " + cause.getMessage()),
          cause);
    }
    throw new IOException("Cannot write to Kafka.", cause);
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    outbox.flush();
    requireNoFailure();
    producers.flush();
    requireNoFailure();
    watch.flushed();
  }

  @Override
  public Collection<Committable> prepareCommit() {
    return producers.seal().stream().toList();
  }

  @Override
  public List<WriterState> snapshotState(long snapshot) {
    return List.of(watch.snapshot(producers.snapshot(snapshot)));
  }

  @Override
  public void close() {
    closed = true;
    closeQuietly(producers);
  }

  /** Flink answers an exception from a failing task's clean-up by ending the whole TaskManager. */
  private static void closeQuietly(Producers producers) {
    try {
      producers.close();
    } catch (RuntimeException | LinkageError e) {
      LOG.info("The Kafka producers did not close cleanly: {}", e.toString());
    }
  }
}
