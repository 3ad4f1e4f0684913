package dev.streamq.connector.sink;

import dev.streamq.connector.config.ClientShutdown;
import dev.streamq.connector.memory.MemoryCluster;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The sink that {@link TopicSink} builds. It has a committer under either guarantee, so that a
 * change of the guarantee keeps its operators.
 */
public final class MessageSink<T>
    implements Sink<T>,
        SupportsWriterState<T, WriterState>,
        SupportsCommitter<Committable>,
        SupportsPostCommitTopology<Committable> {
  private static final long serialVersionUID = 2L;

  private final Outbox.Settings<T> settings;
  private final @Nullable String transactionalIdPrefix;
  private @Nullable Long settledSnapshot;
  private @Nullable TakeOverCheck takeOverCheck;

  /** Throws if a writer must not take over the transactional ids. */
  public interface TakeOverCheck extends Serializable {
    void run();
  }

  MessageSink(Outbox.Settings<T> settings, @Nullable String transactionalIdPrefix) {
    this.settings = settings;
    this.transactionalIdPrefix = transactionalIdPrefix;
  }

  /**
   * Makes the job end for good if a transaction cannot be committed. It is for a caller that then
   * goes back to an earlier checkpoint.
   *
   * @param settled a snapshot whose transactions the caller has ended, so that the job does not ask
   *     for them; or 0
   */
  public void endJobOnLoss(long settled) {
    settledSnapshot = settled;
  }

  /**
   * Has each transactional writer run the check before it touches its ids. After that, the broker
   * can no longer tell what became of their last transactions.
   */
  public void checkBeforeTakeOver(Supplier<TakeOverCheck> check) {
    takeOverCheck = transactionalIdPrefix == null ? null : check.get();
  }

  @Override
  public StatefulSinkWriter<T, WriterState> createWriter(WriterInitContext context)
      throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, WriterState> restoreWriter(
      WriterInitContext context, Collection<WriterState> state) throws IOException {
    if (MemoryCluster.at(settings.properties()).isPresent()) {
      return memoryWriter(context.asSerializationSchemaInitializationContext());
    }
    if (takeOverCheck != null) {
      takeOverCheck.run();
    }
    ClientShutdown.holdOpen(context.getUserCodeClassLoader());
    return new MessageWriter<>(settings, transactionalIdPrefix, context, state);
  }

  /** For a sink whose address is that of a {@link MemoryCluster}. */
  public MemoryWriter<T> memoryWriter(SerializationSchema.InitializationContext context)
      throws IOException {
    return new MemoryWriter<>(settings, context);
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    CommitterGauge.ignoreRepeats(context.metricGroup());
    return new MessageCommitter(settings.properties(), settledSnapshot, context);
  }

  @Override
  public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
    return new Committable.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
    return new WriterStateSerializer();
  }

  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<Committable>> committed) {
    if (transactionalIdPrefix != null) {
      CommitSignals.keepTogether(committed.getTransformation(), transactionalIdPrefix);
    }
  }
}
