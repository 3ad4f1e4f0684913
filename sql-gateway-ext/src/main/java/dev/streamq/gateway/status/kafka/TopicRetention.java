package dev.streamq.gateway.status.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.streamq.gateway.status.PartitionStatus;
import dev.streamq.gateway.status.Spans;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.ToDoubleFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Asks a broker how close one topic's retention is to the messages that a query has not read. */
public final class TopicRetention {
  /** The search for a message's age ends when the time left is known to within this part of it. */
  private static final int PRECISION = 50;

  private final Admin admin;
  private final List<PartitionStatus> behind;
  private final long maxMillis;
  private final long maxBytes;
  private final boolean tiered;

  /** {@code behind} are partitions of one topic, each with a lag. */
  public TopicRetention(Admin admin, List<PartitionStatus> behind)
      throws ExecutionException, InterruptedException {
    this.admin = admin;
    this.behind = behind;
    ConfigResource topic =
        new ConfigResource(ConfigResource.Type.TOPIC, behind.get(0).partition().topic());
    Config config = requireNonNull(admin.describeConfigs(List.of(topic)).all().get().get(topic));
    boolean deletes =
        setting(config, TopicConfig.CLEANUP_POLICY_CONFIG)
            .contains(TopicConfig.CLEANUP_POLICY_DELETE);
    maxMillis = deletes ? Long.parseLong(setting(config, TopicConfig.RETENTION_MS_CONFIG)) : -1;
    maxBytes = deletes ? Long.parseLong(setting(config, TopicConfig.RETENTION_BYTES_CONFIG)) : -1;
    tiered = Boolean.parseBoolean(setting(config, TopicConfig.REMOTE_LOG_STORAGE_ENABLE_CONFIG));
  }

  /** When retention may first delete an unread message, and by what rule. */
  public record Risk(PartitionStatus partition, Instant at, String rule) {}

  /**
   * Kafka deletes a log from its start, so a message lasts until all up to it are too old. This
   * searches for that time by asking for offsets by timestamp, and so fetches no message.
   *
   * @param share messages that have used less than this part of their time are at no risk
   */
  public Optional<Risk> byTime(Instant now, double share)
      throws ExecutionException, InterruptedException {
    long expiring = now.toEpochMilli() - maxMillis;
    long late = now.toEpochMilli() - (long) (maxMillis * share) + 1;
    PartitionStatus oldest = maxMillis < 0 || late < 0 ? null : unreadBefore(late);
    if (oldest == null) {
      return Optional.empty();
    }
    long early = Math.max(0, expiring);
    while (late - early > Math.max(1000, (late - expiring) / PRECISION)) {
      long middle = early + (late - early) / 2;
      PartitionStatus older = unreadBefore(middle);
      if (older == null) {
        early = middle;
      } else {
        late = middle;
        oldest = older;
      }
    }
    return Optional.of(
        new Risk(
            oldest,
            Instant.ofEpochMilli(early).plusMillis(maxMillis),
            "keeps messages for " + Spans.about(Duration.ofMillis(maxMillis))));
  }

  /** A partition whose first unread message, like all before it, is older than this. */
  private @Nullable PartitionStatus unreadBefore(long millis)
      throws ExecutionException, InterruptedException {
    ListOffsetsResult firstNewer =
        admin.listOffsets(
            behind.stream()
                .collect(
                    toMap(PartitionStatus::partition, row -> OffsetSpec.forTimestamp(millis))));
    for (PartitionStatus row : behind) {
      long offset = firstNewer.partitionResult(row.partition()).get().offset();
      if (offset < 0 || offset > requireNonNull(row.resumeOffset())) {
        return row;
      }
    }
    return null;
  }

  /**
   * When the unread messages alone would fill a partition, if they keep their average size.
   *
   * @param writeRate in offsets per second
   * @param share partitions that they fill less than this part of are at no risk
   */
  public Optional<Risk> bySize(
      Instant now, double share, ToDoubleFunction<PartitionStatus> writeRate)
      throws ExecutionException, InterruptedException {
    if (maxBytes < 0) {
      return Optional.empty();
    }
    Map<TopicPartition, Long> sizes = sizes();
    List<Risk> risks = new ArrayList<>();
    for (PartitionStatus row : behind) {
      double held = Math.max(1, requireNonNull(row.endOffset()) - firstOnDisk(row));
      double bytesEach = sizes.getOrDefault(row.partition(), 0L) / held;
      double unread = requireNonNull(row.lag()) * bytesEach;
      double growth = writeRate.applyAsDouble(row) * bytesEach;
      if (unread >= maxBytes || (unread >= maxBytes * share && growth > 0)) {
        double seconds =
            unread >= maxBytes ? 0 : Math.min((maxBytes - unread) / growth, Integer.MAX_VALUE);
        risks.add(new Risk(row, now.plusSeconds((long) seconds), "keeps " + maxBytes + " bytes"));
      }
    }
    return risks.stream().min(Comparator.comparing(Risk::at));
  }

  /**
   * Brokers tell only the size of what is on their own disks, and not of what is in tiered storage.
   */
  private long firstOnDisk(PartitionStatus row) throws ExecutionException, InterruptedException {
    return tiered
        ? admin
            .listOffsets(Map.of(row.partition(), OffsetSpec.earliestLocal()))
            .partitionResult(row.partition())
            .get()
            .offset()
        : requireNonNullElse(row.startOffset(), 0L);
  }

  private Map<TopicPartition, Long> sizes() throws ExecutionException, InterruptedException {
    List<Integer> brokers = admin.describeCluster().nodes().get().stream().map(Node::id).toList();
    return admin.describeLogDirs(brokers).allDescriptions().get().values().stream()
        .flatMap(directories -> directories.values().stream())
        .flatMap(directory -> directory.replicaInfos().entrySet().stream())
        .collect(toMap(Map.Entry::getKey, replica -> replica.getValue().size(), Math::max));
  }

  private static String setting(Config config, String key) {
    return Optional.ofNullable(config.get(key)).map(ConfigEntry::value).orElse("-1");
  }
}
