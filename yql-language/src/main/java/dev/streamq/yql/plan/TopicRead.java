package dev.streamq.yql.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLEncoder;
import java.util.List;
import java.util.TreeSet;

/**
 * One read of Kafka topics.
 *
 * @param uid of its operator, under which checkpoints hold its offsets
 */
public record TopicRead(String uid, KafkaCluster cluster, List<String> topics) {
  public static final String UID_PREFIX = "read:";

  /**
   * Appends a read whose uid follows from what it reads and how many such reads precede it. Returns
   * its index.
   */
  public static int append(List<TopicRead> reads, KafkaCluster cluster, List<String> topics) {
    String stem = sourcePrefix(cluster) + String.join(",", new TreeSet<>(topics)) + ":";
    long ordinal = reads.stream().filter(read -> read.uid().startsWith(stem)).count();
    reads.add(new TopicRead(stem + ordinal, cluster, topics));
    return reads.size() - 1;
  }

  /** Whether the read with that uid, in this or an earlier plan, names the same data source. */
  public boolean sharesSourceWith(String otherUid) {
    return otherUid.startsWith(sourcePrefix(cluster));
  }

  /** Whether two uids name the same topics of the same data source. */
  public static boolean areSiblings(String uid, String other) {
    return other.startsWith(uid.substring(0, uid.lastIndexOf(':') + 1));
  }

  private static String sourcePrefix(KafkaCluster cluster) {
    return UID_PREFIX
        + URLEncoder.encode(requireNonNullElse(cluster.dataSource(), ""), UTF_8)
        + ":";
  }

  public TopicRead withUid(String other) {
    return new TopicRead(other, cluster, topics);
  }

  /** Another read of the same topics. */
  public TopicRead withOrdinal(int ordinal) {
    return withUid(uid.substring(0, uid.lastIndexOf(':') + 1) + ordinal);
  }
}
