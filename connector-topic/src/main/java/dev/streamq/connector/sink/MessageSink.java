package dev.streamq.connector.sink;

import dev.streamq.connector.config.ClientShutdown;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink's Kafka sink behind an {@link Outbox}. Closing it never throws: Flink's writer throws a
 * failed send again when it is closed, and Flink answers an exception from a failing task's
 * clean-up by ending the whole TaskManager. Nothing is hidden: every checkpoint, and the end of
 * input, flushes first.
 */
public final class MessageSink<T, S, C>
    implements TwoPhaseCommittingStatefulSink<T, S, C>, SupportsPostCommitTopology<C> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(MessageSink.class);

  /** A message has its timestamp by the time that it reaches Kafka's writer. */
  private static final SinkWriter.Context NO_TIME =
      new SinkWriter.Context() {
        @Override
        public long currentWatermark() {
          return Long.MIN_VALUE;
        }

        @Override
        public @Nullable Long timestamp() {
          return null;
        }
      };

  private final Outbox.Settings<T> settings;
  private final TwoPhaseCommittingStatefulSink<ProducerRecord<byte[], byte[]>, S, C> sink;

  MessageSink(
      Outbox.Settings<T> settings,
      TwoPhaseCommittingStatefulSink<ProducerRecord<byte[], byte[]>, S, C> sink) {
    this.settings = settings;
    this.sink = sink;
  }

  @Override
  public TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter<T, S, C> createWriter(
      WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter<T, S, C> restoreWriter(
      WriterInitContext context, Collection<S> state) throws IOException {
    ClientShutdown.holdOpen(context.getUserCodeClassLoader());
    SendFailures failures = new SendFailures(context);
    var writer = sink.restoreWriter(failures.watchedContext(), state);
    try {
      return new QuietWriter<>(
          new Outbox<>(settings, context, message -> writer.write(message, NO_TIME)),
          writer,
          failures);
    } catch (IOException | RuntimeException e) {
      closeQuietly(writer);
      throw e;
    }
  }

  @Override
  public Committer<C> createCommitter(CommitterInitContext context) throws IOException {
    Committer<C> committer = sink.createCommitter(context);
    CommitterGauge.ignoreRepeats(context.metricGroup());
    return new Committer<>() {
      @Override
      public void commit(Collection<Committer.CommitRequest<C>> requests)
          throws IOException, InterruptedException {
        committer.commit(requests);
      }

      @Override
      public void close() {
        closeQuietly(committer);
      }
    };
  }

  @Override
  public SimpleVersionedSerializer<C> getCommittableSerializer() {
    return sink.getCommittableSerializer();
  }

  @Override
  public SimpleVersionedSerializer<S> getWriterStateSerializer() {
    return sink.getWriterStateSerializer();
  }

  @Override
  @SuppressWarnings("unchecked") // A sink has one type of committable.
  public void addPostCommitTopology(DataStream<CommittableMessage<C>> committables) {
    if (sink instanceof SupportsPostCommitTopology<?> topology) {
      ((SupportsPostCommitTopology<C>) topology).addPostCommitTopology(committables);
    }
  }

  private static void closeQuietly(AutoCloseable part) {
    try {
      part.close();
    } catch (Exception | LinkageError e) {
      LOG.warn("The Kafka sink did not close cleanly", e);
    }
  }

  private record QuietWriter<T, S, C>(
      Outbox<T> outbox,
      TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter<
              ProducerRecord<byte[], byte[]>, S, C>
          writer,
      SendFailures failures)
      implements TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter<T, S, C> {
    @Override
    public void write(T element, SinkWriter.Context context)
        throws IOException, InterruptedException {
      try {
        outbox.write(element);
      } catch (IOException | RuntimeException e) {
        failures.inspect(e);
        throw e;
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
      try {
        outbox.flush();
        writer.flush(endOfInput);
      } catch (IOException | RuntimeException e) {
        failures.inspect(e);
        throw e;
      }
    }

    @Override
    public Collection<C> prepareCommit() throws IOException, InterruptedException {
      return writer.prepareCommit();
    }

    @Override
    public List<S> snapshotState(long checkpointId) throws IOException {
      return writer.snapshotState(checkpointId);
    }

    @Override
    public void close() {
      closeQuietly(writer);
    }
  }
}
