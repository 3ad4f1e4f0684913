package dev.streamq.job.state.checkpoint;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.sink.WriterState;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.transaction.TransactionLog;
import dev.streamq.runtime.guard.TimeMark;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.Skip;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.runtime.window.WindowMark;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a snapshot says the topics were read.
 *
 * @param reads by the uid of each read
 * @param statefulUids of the operators that have any state in it
 * @param timeMarks by the uid of each of Flink SQL's operators that keeps its watermark
 * @param unreleased the uids of the operators that still hold current values from a replay
 * @param parked whether it is a warm-up's, and all of its reads had arrived
 * @param writes the state of each subtask, by the uid of each sink
 * @param redrives by the uid of each operator that takes part in a redrive
 * @param limits how many rows each LIMIT has passed, by its uid
 * @param skips null if the job had no operator that records skipped rows
 */
public record Progress(
    Snapshot snapshot,
    Map<String, List<PartitionSplit>> reads,
    @Nullable SkipRecord skips,
    List<WindowMark> windows,
    Map<String, TimeMark> timeMarks,
    Set<String> statefulUids,
    Set<String> unreleased,
    boolean parked,
    Map<String, List<WriterState>> writes,
    Map<String, RedriveMark> redrives,
    Map<String, Long> limits) {
  public List<TransactionLog> transactions() {
    return writes.values().stream()
        .flatMap(List::stream)
        .flatMap(writer -> Stream.ofNullable(writer.transactions()))
        .toList();
  }

  /**
   * How many offsets a replay has yet to read again. Those that several reads have before them
   * count once.
   */
  public long replayLeft() {
    return partitions().stream()
        .collect(
            toMap(
                split -> List.of(split.partition(), split.topicId().topic()),
                split -> split.firstUnseen() - split.nextOffset(),
                Math::max))
        .values()
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /** All skipped ranges, by the uid of the operator that holds them. */
  public Map<String, List<Skip>> skipsByHolder() {
    Map<String, List<Skip>> all = new TreeMap<>();
    reads.forEach(
        (uid, splits) ->
            all.put(
                uid,
                splits.stream()
                    .flatMap(
                        split ->
                            split.skipped().stream()
                                .map(
                                    range ->
                                        new Skip(
                                            split.partition().topic(),
                                            split.topicId().text(),
                                            split.partition().partition(),
                                            range)))
                    .toList()));
    if (skips != null) {
      all.put(SkipRecord.UID, skips.skips());
    }
    return all;
  }

  /** The names that stand for more than one topic. */
  public Set<String> namesOnSeveralClusters() {
    Map<String, TopicId> first = new HashMap<>();
    return partitions().stream()
        .filter(
            split ->
                first
                    .computeIfAbsent(split.partition().topic(), name -> split.topicId())
                    .isOnAnotherClusterThan(split.topicId()))
        .map(split -> split.partition().topic())
        .collect(toSet());
  }

  /** One entry for each partition of each read, in the order of topics and partitions. */
  public List<PartitionSplit> partitions() {
    return reads.values().stream()
        .flatMap(List::stream)
        .sorted(
            Comparator.comparing((PartitionSplit split) -> split.partition().topic())
                .thenComparingInt(split -> split.partition().partition()))
        .toList();
  }
}
