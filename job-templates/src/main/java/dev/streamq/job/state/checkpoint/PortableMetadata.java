package dev.streamq.job.state.checkpoint;

import dev.streamq.error.StreamQException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.OperatorStreamStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.RelativeFileStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/**
 * A snapshot's metadata, changed so that it names each file relative to its own directory, as that
 * of a savepoint does.
 */
final class PortableMetadata {
  private final Map<Path, Long> files = new LinkedHashMap<>();
  private final CheckpointMetadata metadata;

  /** Only the operators whose uids are {@code kept} stay in it. */
  PortableMetadata(CheckpointMetadata original, Predicate<String> kept) {
    metadata =
        new CheckpointMetadata(
            original.getCheckpointId(),
            original.getOperatorStates().stream()
                .filter(operator -> kept.test(operator.getOperatorUid().orElse("")))
                .map(this::portable)
                .toList(),
            original.getMasterStates(),
            CheckpointProperties.forSavepoint(false, SavepointFormatType.NATIVE));
  }

  /** Where its files are now, with their sizes. Each is to lie beside it under the same name. */
  Map<Path, Long> files() {
    return files;
  }

  byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      Checkpoints.storeCheckpointMetadata(metadata, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private OperatorState portable(OperatorState operator) {
    if (operator.isFullyFinished()) {
      return operator;
    }
    OperatorState copy =
        new OperatorState(
            operator.getOperatorName().orElse(null),
            operator.getOperatorUid().orElse(null),
            operator.getOperatorID(),
            operator.getParallelism(),
            operator.getMaxParallelism());
    copy.setCoordinatorState(operator.getCoordinatorState());
    operator
        .getSubtaskStates()
        .forEach((index, subtask) -> copy.putState(index, portable(subtask)));
    return copy;
  }

  private OperatorSubtaskState portable(OperatorSubtaskState subtask) {
    return subtask.isFinished()
        ? subtask
        : subtask.toBuilder()
            .setManagedKeyedState(each(subtask.getManagedKeyedState(), this::keyed))
            .setRawKeyedState(each(subtask.getRawKeyedState(), this::keyed))
            .setManagedOperatorState(each(subtask.getManagedOperatorState(), this::lists))
            .setRawOperatorState(each(subtask.getRawOperatorState(), this::lists))
            .build();
  }

  private static <T extends StateObject> StateObjectCollection<T> each(
      StateObjectCollection<T> handles, UnaryOperator<T> change) {
    return new StateObjectCollection<>(handles.stream().map(change).toList());
  }

  private KeyedStateHandle keyed(KeyedStateHandle handle) {
    if (handle instanceof IncrementalRemoteKeyedStateHandle rocks) {
      return new IncrementalRemoteKeyedStateHandle(
          rocks.getBackendIdentifier(),
          rocks.getKeyGroupRange(),
          rocks.getCheckpointId(),
          rocksFiles(rocks.getSharedState()),
          rocksFiles(rocks.getPrivateState()),
          stream(rocks.getMetaDataStateHandle()));
    }
    if (handle instanceof KeyGroupsStateHandle groups) {
      StreamStateHandle stream = stream(groups.getDelegateStateHandle());
      return groups instanceof KeyGroupsSavepointStateHandle
          ? new KeyGroupsSavepointStateHandle(groups.getGroupRangeOffsets(), stream)
          : new KeyGroupsStateHandle(groups.getGroupRangeOffsets(), stream);
    }
    throw unknown(handle);
  }

  private List<HandleAndLocalPath> rocksFiles(List<HandleAndLocalPath> all) {
    return all.stream()
        .map(file -> HandleAndLocalPath.of(stream(file.getHandle()), file.getLocalPath()))
        .toList();
  }

  private OperatorStateHandle lists(OperatorStateHandle handle) {
    return new OperatorStreamStateHandle(
        handle.getStateNameToPartitionOffsets(), stream(handle.getDelegateStateHandle()));
  }

  private StreamStateHandle stream(StreamStateHandle handle) {
    if (handle instanceof ByteStreamStateHandle) {
      return handle;
    }
    if (!(handle instanceof FileStateHandle file)) {
      throw unknown(handle);
    }
    files.put(file.getFilePath(), file.getStateSize());
    return new RelativeFileStateHandle(
        file.getFilePath(), file.getFilePath().getName(), file.getStateSize());
  }

  private static StreamQException unknown(StateObject handle) {
    return new StreamQException(
        StreamQException.Code.UNREADABLE,
        "The checkpoint holds state of a kind that cannot be copied: "
            + handle.getClass().getSimpleName()
            + ".");
  }
}
