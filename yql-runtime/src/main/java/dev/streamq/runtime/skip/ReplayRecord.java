package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Which messages a generation's replay has put into its state: those from a read's start to the end
 * of the replay, apart from the ones that it skipped. A redrive must not feed them again.
 */
public record ReplayRecord(List<Start> starts, List<Skipped> skipped) {
  public static final String STATE = "replay";
  public static final ReplayRecord NONE = new ReplayRecord(List.of(), List.of());

  private static final int FORMAT_VERSION = 1;

  /** Where one read began to replay a partition. */
  public record Start(String read, String topic, int partition, long offset) {}

  /**
   * The skipped offsets of one partition.
   *
   * @param ranges the end of each, exclusive, by its first offset
   * @param unknownFrom from this offset on, there were too many ranges to keep
   */
  public record Skipped(
      Input topic, int partition, NavigableMap<Long, Long> ranges, long unknownFrom) {}

  public static ReplayRecord of(byte[] stored) {
    return StoredJson.readVersioned(
        new String(stored, UTF_8), ReplayRecord.class, FORMAT_VERSION, "the record of the replay");
  }

  byte[] toBytes() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION).getBytes(UTF_8);
  }

  /** What a redrive is to do with each message of a partition that the read has got to. */
  public Redrive.Span spanOf(String read, PartitionSplit split) {
    String topic = split.partition().topic();
    int partition = split.partition().partition();
    Optional<Long> start =
        starts.stream()
            .filter(one -> one.equals(new Start(read, topic, partition, one.offset())))
            .map(Start::offset)
            .findFirst();
    NavigableMap<Long, Redrive.Use> uses = new TreeMap<>(Map.of(0L, Redrive.Use.FEED));
    uses.put(start.orElse(0L), start.isPresent() ? Redrive.Use.REPEAT : Redrive.Use.UNKNOWN);
    for (Skipped offsets : skipped) {
      if (start.isPresent()
          && offsets.partition() == partition
          && offsets.topic().mayBe(topic, split.topicId())) {
        offsets
            .ranges()
            .forEach(
                (first, end) -> {
                  // Another read of the topic may have begun earlier.
                  if (end > start.get()) {
                    uses.put(Math.max(first, start.get()), Redrive.Use.FEED);
                    uses.put(end, Redrive.Use.REPEAT);
                  }
                });
        from(offsets.unknownFrom(), Redrive.Use.UNKNOWN, uses);
      }
    }
    from(split.history().seenUntil(), Redrive.Use.FEED, uses);
    from(split.firstUnseen(), Redrive.Use.REPEAT, uses);
    return new Redrive.Span(read, new Input(topic, split.topicId().text()), partition, uses);
  }

  private static void from(long offset, Redrive.Use use, NavigableMap<Long, Redrive.Use> uses) {
    uses.tailMap(offset, true).clear();
    uses.put(offset, use);
  }
}
