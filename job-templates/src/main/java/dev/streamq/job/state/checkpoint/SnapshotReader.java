package dev.streamq.job.state.checkpoint;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.sink.WriterState;
import dev.streamq.connector.sink.WriterStateSerializer;
import dev.streamq.connector.source.split.EnumeratorState;
import dev.streamq.connector.source.split.EnumeratorStateSerializer;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.PartitionSplitSerializer;
import dev.streamq.runtime.guard.TimeCut;
import dev.streamq.runtime.guard.TimeMark;
import dev.streamq.runtime.replay.ReleaseResult;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.ReplayRecord;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.runtime.step.LimitFunction;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.jspecify.annotations.Nullable;

/**
 * The one place that knows how Flink lays out a snapshot's metadata, and the state of a source and
 * a sink.
 */
final class SnapshotReader {
  private static final String READER_STATE = "SourceReaderState";
  private static final String WRITER_STATE = "writer_raw_states";

  private final Snapshot snapshot;
  private final CheckpointMetadata metadata;
  private final Collection<OperatorState> operators;

  SnapshotReader(Snapshot snapshot) throws IOException {
    this.snapshot = snapshot;
    try (DataInputStream in = open(snapshot.metadata())) {
      metadata =
          Checkpoints.loadCheckpointMetadata(
              in, SnapshotReader.class.getClassLoader(), snapshot.metadata().toString());
    }
    operators = metadata.getOperatorStates();
  }

  CheckpointMetadata metadata() {
    return metadata;
  }

  ReplayRecord replay() throws IOException {
    for (OperatorState operator : operators) {
      if (operator.getOperatorUid().equals(Optional.of(SkipRecord.UID))) {
        return list(operator, ReplayRecord.STATE).stream()
            .map(ReplayRecord::of)
            .findFirst()
            .orElse(ReplayRecord.NONE);
      }
    }
    return ReplayRecord.NONE;
  }

  /** The operators that have state, the largest first. */
  List<OperatorSize> sizes() {
    return operators.stream()
        .filter(operator -> operator.getStateSize() > 0)
        .map(
            operator ->
                new OperatorSize(
                    operator
                        .getOperatorName()
                        .or(operator::getOperatorUid)
                        .orElse(operator.getOperatorID().toHexString()),
                    operator.getOperatorUid().orElse(""),
                    operator.getStateSize()))
        .sorted(Comparator.comparingLong(OperatorSize::bytes).reversed())
        .toList();
  }

  /**
   * Whether the operator belongs to one of our sinks for topics, as its writer or its committer.
   */
  Predicate<String> topicSinks() throws IOException {
    Set<String> uids = new HashSet<>();
    for (OperatorState operator : operators) {
      if (!writersOf(list(operator, WRITER_STATE)).isEmpty()) {
        operator
            .getOperatorUid()
            .ifPresent(uid -> uids.addAll(List.of(uid, Snapshot.COMMITTER_PREFIX + uid)));
      }
    }
    return uids::contains;
  }

  /** Reads just the id, which a savepoint's directory name does not give. */
  static long id(Path metadata) throws IOException {
    try (DataInputStream in = open(metadata)) {
      if (in.readInt() != Checkpoints.HEADER_MAGIC_NUMBER) {
        throw new IOException(metadata + " is not the metadata of a snapshot");
      }
      in.readInt(); // the format's version
      return in.readLong();
    }
  }

  Progress progress() throws IOException {
    Map<String, List<PartitionSplit>> reads = new TreeMap<>();
    Map<String, WindowMark> windows = new TreeMap<>();
    SkipRecord skips = null;
    Map<String, TimeMark> timeMarks = new TreeMap<>();
    boolean parked = true;
    Set<String> unreleased = new HashSet<>();
    Map<String, List<WriterState>> writes = new TreeMap<>();
    Map<String, RedriveMark> redrives = new TreeMap<>();
    for (OperatorState operator : operators) {
      String uid = operator.getOperatorUid().orElse("");
      list(operator, RedriveMark.STATE).forEach(mark -> redrives.put(uid, RedriveMark.of(mark)));
      List<byte[]> writers = list(operator, WRITER_STATE);
      if (uid.startsWith(TopicRead.UID_PREFIX)) {
        EnumeratorState enumerator = enumerator(operator.getCoordinatorState());
        parked &= enumerator.parked();
        List<PartitionSplit> splits = new ArrayList<>(enumerator.unassigned());
        for (byte[] element : list(operator, READER_STATE)) {
          splits.add(
              SimpleVersionedSerialization.readVersionAndDeSerialize(
                  new PartitionSplitSerializer(), element));
        }
        reads.put(uid, splits);
      } else if (!writers.isEmpty()) {
        writes.put(uid, writersOf(writers));
      } else if (uid.equals(SkipRecord.UID)) {
        skips =
            list(operator, SkipRecord.STATE).stream().map(SkipRecord::of).findFirst().orElse(null);
      } else if (uid.startsWith(YqlPlan.WINDOW_UID_PREFIX)) {
        List<byte[]> marks = list(operator, WindowMark.STATE);
        if (!marks.isEmpty()) {
          windows.put(uid, WindowMark.of(marks));
        }
      } else if (!list(operator, ReleaseResult.UNRELEASED, LongSerializer.INSTANCE).isEmpty()) {
        unreleased.add(uid);
      } else {
        List<Long> watermarks = watermarksOf(operator);
        if (!watermarks.isEmpty()) {
          timeMarks.put(
              uid, TimeMark.of(watermarks, list(operator, TimeMark.CUT, LongSerializer.INSTANCE)));
        }
      }
    }
    return new Progress(
        snapshot,
        reads,
        skips,
        List.copyOf(windows.values()),
        timeMarks,
        operators.stream()
            .filter(
                operator ->
                    operator.getCoordinatorState() != null
                        || operator.getStates().stream().anyMatch(OperatorSubtaskState::hasState))
            .flatMap(operator -> operator.getOperatorUid().stream())
            .collect(toSet()),
        unreleased,
        parked,
        writes,
        redrives,
        limits());
  }

  private Map<String, Long> limits() throws IOException {
    Map<String, Long> counts = new TreeMap<>();
    for (OperatorState operator : operators) {
      String uid = operator.getOperatorUid().orElse("");
      if (uid.startsWith(YqlPlan.LIMIT_UID_PREFIX)) {
        list(operator, LimitFunction.STATE, LongSerializer.INSTANCE)
            .forEach(count -> counts.put(uid, count));
      }
    }
    return counts;
  }

  /** Empty for another connector's sink. */
  private static List<WriterState> writersOf(List<byte[]> elements) throws IOException {
    List<WriterState> writers = new ArrayList<>();
    for (byte[] element : elements) {
      if (WriterStateSerializer.isOwn(element)) {
        writers.add(
            SimpleVersionedSerialization.readVersionAndDeSerialize(
                new WriterStateSerializer(), element));
      }
    }
    return writers;
  }

  /**
   * A window aggregation also stores its watermark itself. Only that one is known for a job of the
   * first release, which may have believed a time in the future.
   */
  private static List<Long> watermarksOf(OperatorState operator) throws IOException {
    List<Long> ours = list(operator, TimeMark.WATERMARK, LongSerializer.INSTANCE);
    if (ours.stream().anyMatch(time -> time != TimeCut.NONE)
        || !operator.getOperatorUid().orElse("").endsWith("window-aggregate")) {
      return ours;
    }
    List<Long> own =
        list(operator, "watermark", LongSerializer.INSTANCE).stream()
            .map(time -> Math.min(time, System.currentTimeMillis()))
            .toList();
    return own.isEmpty() ? ours : own;
  }

  /** The files outside the metadata on which the snapshot depends, with their sizes. */
  Map<Path, Long> files() {
    return operators.stream()
        .flatMap(operator -> operator.getStates().stream())
        .flatMap(
            subtask ->
                Stream.of(
                    subtask.getManagedKeyedState(),
                    subtask.getRawKeyedState(),
                    subtask.getManagedOperatorState(),
                    subtask.getRawOperatorState()))
        .<StateObject>flatMap(Collection::stream)
        .flatMap(SnapshotReader::streams)
        .filter(FileStateHandle.class::isInstance)
        .map(FileStateHandle.class::cast)
        .collect(
            toMap(
                FileStateHandle::getFilePath,
                FileStateHandle::getStateSize,
                (first, again) -> first));
  }

  private static Stream<StreamStateHandle> streams(StateObject state) {
    if (state instanceof IncrementalRemoteKeyedStateHandle rocks) {
      return Stream.concat(
          Stream.of(rocks.getMetaDataStateHandle()),
          Stream.concat(rocks.getSharedState().stream(), rocks.getPrivateState().stream())
              .map(IncrementalKeyedStateHandle.HandleAndLocalPath::getHandle));
    }
    if (state instanceof KeyGroupsStateHandle keyGroups) {
      return Stream.of(keyGroups.getDelegateStateHandle());
    }
    return state instanceof OperatorStateHandle operator
        ? Stream.of(operator.getDelegateStateHandle())
        : Stream.empty();
  }

  private static EnumeratorState enumerator(@Nullable ByteStreamStateHandle coordinator)
      throws IOException {
    if (coordinator == null) {
      return new EnumeratorState(Set.of(), List.of(), false);
    }
    DataInputDeserializer in = new DataInputDeserializer(coordinator.getData());
    in.readInt(); // the version of the coordinator's own envelope
    return SimpleVersionedSerialization.readVersionAndDeSerialize(
        new EnumeratorStateSerializer(), in);
  }

  private static List<byte[]> list(OperatorState operator, String name) throws IOException {
    return list(operator, name, BytePrimitiveArraySerializer.INSTANCE);
  }

  /** The elements of an operator's list state, from all of its subtasks. */
  private static <T> List<T> list(OperatorState operator, String name, TypeSerializer<T> serializer)
      throws IOException {
    List<T> elements = new ArrayList<>();
    for (OperatorSubtaskState subtask : operator.getStates()) {
      for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
        OperatorStateHandle.StateMetaInfo list = handle.getStateNameToPartitionOffsets().get(name);
        if (list != null) {
          byte[] bytes = bytesOf(handle);
          for (long offset : list.getOffsets()) {
            elements.add(
                serializer.deserialize(
                    new DataInputDeserializer(bytes, (int) offset, bytes.length - (int) offset)));
          }
        }
      }
    }
    return elements;
  }

  private static byte[] bytesOf(OperatorStateHandle handle) {
    StreamStateHandle stream = handle.getDelegateStateHandle();
    return stream
        .asBytesIfInMemory()
        .orElseGet(() -> Directories.read(((FileStateHandle) stream).getFilePath()));
  }

  private static DataInputStream open(Path file) {
    return new DataInputStream(new ByteArrayInputStream(Directories.read(file)));
  }
}
