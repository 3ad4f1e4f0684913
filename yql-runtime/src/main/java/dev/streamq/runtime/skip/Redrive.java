package dev.streamq.runtime.skip;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * Which dead letters a job is to feed through its body again. The query's record stores it.
 *
 * @param number counts the query's redrives
 * @param generation the one in which it runs
 * @param topic that of the dead letters, on {@code cluster}
 * @param from with {@code until}, exclusive, the offsets of the letters by partition
 * @param queryName finds the letters of an earlier release, which have no {@code queryId}
 */
public record Redrive(
    int number,
    int generation,
    KafkaCluster cluster,
    String topic,
    String topicId,
    Map<Integer, Long> from,
    Map<Integer, Long> until,
    String queryId,
    String queryName,
    List<Original> originals,
    List<Span> spans) {

  /** What becomes of a letter for some message. Records store these names. */
  public enum Use {
    FEED,
    /** A replay has put the message into the state, or the read has yet to reach it. */
    REPEAT,
    /** A replay may have put it into the state. */
    UNKNOWN
  }

  /** One read's partition. Each of the {@code uses} holds from its offset to the next one's. */
  public record Span(String read, Input topic, int partition, NavigableMap<Long, Use> uses) {
    Use useOf(long offset) {
      return requireNonNull(uses.floorEntry(offset)).getValue();
    }
  }

  /**
   * A query from whose state this one began. Its letters count for the messages that it had read by
   * then.
   *
   * @param offsets the next ones that it would have read, by topic and partition
   */
  public record Original(String queryId, Map<String, Map<Integer, Long>> offsets) {
    public static Original of(String queryId, List<PartitionSplit> splits) {
      return new Original(
          queryId,
          splits.stream()
              .collect(
                  groupingBy(
                      split -> split.partition().topic(),
                      toMap(
                          split -> split.partition().partition(),
                          PartitionSplit::firstUnseen,
                          Math::max))));
    }

    boolean hadRead(String topic, int partition, long offset) {
      return offset < offsets.getOrDefault(topic, Map.of()).getOrDefault(partition, 0L);
    }
  }

  List<Span> spansOf(String input, TopicId id, int partition) {
    return spans.stream()
        .filter(span -> span.partition() == partition && span.topic().mayBe(input, id))
        .toList();
  }

  /** Whether the job can have that message only from this redrive. */
  boolean hasFed(Input input, int partition, long offset) {
    return spansOf(input.topic(), TopicId.parse(input.id()), partition).stream()
        .anyMatch(span -> span.useOf(offset) == Use.FEED);
  }
}
