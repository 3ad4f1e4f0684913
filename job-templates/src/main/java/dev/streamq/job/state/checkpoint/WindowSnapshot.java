package dev.streamq.job.state.checkpoint;

import dev.streamq.runtime.window.HopWindows;
import dev.streamq.runtime.window.KeyedStore;
import dev.streamq.runtime.window.WindowMemory;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.row.Row;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.functions.SerializerFactory;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.DefaultKeyedStateStore;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.UncompressedStreamCompressionDecorator;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.state.rocksdb.PredefinedOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackendBuilder;
import org.apache.flink.state.rocksdb.RocksDBPriorityQueueConfig;
import org.apache.flink.state.rocksdb.RocksDBResourceContainer;
import org.rocksdb.RocksDB;

/** Opens the state of a YQL window outside any job, in a RocksDB of its own. */
public final class WindowSnapshot {
  private static final WindowMemory MEMORY = new WindowMemory(8 << 20, null);

  private final OperatorState operator;
  private final File scratch;

  private WindowSnapshot(OperatorState operator, File scratch) {
    this.operator = operator;
    this.scratch = scratch;
  }

  /**
   * Empty if the snapshot has no operator with that uid.
   *
   * @param scratch a local directory, which holds the state of one subtask at a time
   */
  public static Optional<WindowSnapshot> of(Snapshot snapshot, String uid, File scratch) {
    return QueryCheckpoints.reading(snapshot, SnapshotReader::metadata).getOperatorStates().stream()
        .filter(operator -> operator.getOperatorUid().equals(Optional.of(uid)))
        .findFirst()
        .map(operator -> new WindowSnapshot(operator, scratch));
  }

  /** Gives a row for each key and open window, as the window would emit it if it closed now. */
  public void read(Operation.Window shape, BooleanSupplier wanted, Consumer<Row> out)
      throws Exception {
    RocksDB.loadLibrary();
    for (OperatorSubtaskState subtask : operator.getStates()) {
      for (KeyedStateHandle handle : subtask.getManagedKeyedState()) {
        if (wanted.getAsBoolean()) {
          read(handle, shape, wanted, out);
        }
      }
    }
  }

  private void read(
      KeyedStateHandle handle, Operation.Window shape, BooleanSupplier wanted, Consumer<Row> out)
      throws Exception {
    RocksDBKeyedStateBackend<String> backend = restore(handle);
    try {
      KeyedStore store =
          new KeyedStore(
              backend,
              new DefaultKeyedStateStore(backend, new Serializers()),
              operator.getMaxParallelism());
      HopWindows.of(shape, store, MEMORY, out)
          .emitOpen(() -> wanted.getAsBoolean() && !Thread.currentThread().isInterrupted());
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    } finally {
      backend.close();
      backend.dispose();
    }
  }

  /** The backend closes the options, and deletes its directory. */
  private RocksDBKeyedStateBackend<String> restore(KeyedStateHandle handle)
      throws BackendBuildingException {
    File directory = new File(scratch, UUID.randomUUID().toString());
    Configuration config = new Configuration();
    // Otherwise RocksDB leaves a log beside the process's own each time.
    config.set(RocksDBConfigurableOptions.LOG_DIR, scratch.toString());
    RocksDBResourceContainer options =
        new RocksDBResourceContainer(
            config, PredefinedOptions.DEFAULT, null, null, directory, false);
    return new RocksDBKeyedStateBackendBuilder<>(
            "window",
            WindowSnapshot.class.getClassLoader(),
            directory,
            options,
            name -> options.getColumnOptions(),
            null,
            StringSerializer.INSTANCE,
            operator.getMaxParallelism(),
            handle.getKeyGroupRange(),
            new ExecutionConfig(),
            LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED,
            RocksDBPriorityQueueConfig.buildWithPriorityQueueType(
                EmbeddedRocksDBStateBackend.PriorityQueueStateType.ROCKSDB),
            TtlTimeProvider.DEFAULT,
            LatencyTrackingStateConfig.disabled(),
            SizeTrackingStateConfig.disabled(),
            new UnregisteredMetricsGroup(),
            (name, value) -> {},
            List.of(handle),
            UncompressedStreamCompressionDecorator.INSTANCE,
            new CloseableRegistry())
        .build();
  }

  private static final class Serializers implements SerializerFactory {
    @Override
    public <T> TypeSerializer<T> createSerializer(TypeInformation<T> type) {
      return type.createSerializer(new SerializerConfigImpl());
    }
  }
}
