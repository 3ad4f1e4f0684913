package dev.streamq.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to run a query's body, in the form in which it is stored.
 *
 * @param maxParallelism a cap that the body sets
 * @param stateHolders the parts that keep more in checkpoints than topic offsets, in words
 * @param notes what the query's status should always say
 */
public record QueryPlan(
    PlanBody body,
    List<TopicRead> reads,
    List<TopicWrite> writes,
    boolean checkpointsDisabled,
    @Nullable Integer maxParallelism,
    List<String> stateHolders,
    List<String> notes) {
  private static final int FORMAT_VERSION = 1;

  public QueryPlan {
    requireNonNull(body, "body");
    reads = List.copyOf(reads);
    writes = List.copyOf(writes);
    stateHolders = List.copyOf(stateHolders);
    notes = List.copyOf(notes);
  }

  public static QueryPlan fromJson(String json) {
    return StoredJson.readVersioned(json, QueryPlan.class, FORMAT_VERSION, "the stored plan");
  }

  public String toJson() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION);
  }

  /**
   * Whether a checkpoint of {@code other} restores into this plan, each piece into the operator
   * that wrote it.
   */
  public boolean fitsStateOf(QueryPlan other) {
    return stateIdentity().equals(other.stateIdentity());
  }

  /** The index of the read that a scan decodes. */
  public int indexOfRead(YqlPlan.Node scan) {
    return reads.stream().map(TopicRead::uid).toList().indexOf(scan.uid());
  }

  public Set<String> dataSources() {
    return Stream.concat(
            reads.stream().map(TopicRead::cluster), writes.stream().map(TopicWrite::cluster))
        .flatMap(cluster -> Stream.ofNullable(cluster.dataSource()))
        .collect(toSet());
  }

  /** The clusters on which a job of this plan opens transactions. */
  public List<KafkaCluster> transactionalClusters(QueryOptions options) {
    return writes.stream()
        .filter(write -> write.isExactlyOnce(options))
        .map(TopicWrite::cluster)
        .distinct()
        .toList();
  }

  private List<Object> stateIdentity() {
    return List.of(
        body.stateIdentity(),
        checkpointsDisabled,
        reads.stream().map(TopicRead::uid).toList(),
        writes.stream()
            .map(
                write -> List.of(Optional.ofNullable(write.cluster().dataSource()), write.topics()))
            .toList());
  }
}
