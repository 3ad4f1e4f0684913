package dev.streamq.yql.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.List;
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
  private static final int FORMAT_VERSION = 2;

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
   * Whether it does what the other does. A new version of a schema that it reads makes no
   * difference by itself.
   */
  public boolean isSameAs(QueryPlan other) {
    return asWritten().toJson().equals(other.asWritten().toJson());
  }

  private QueryPlan asWritten() {
    return body instanceof YqlPlan yql ? with(yql.asWritten(), reads) : this;
  }

  /** The uids of a YQL body's windows. Empty for Flink SQL. */
  public List<String> windowUids() {
    return body instanceof YqlPlan yql ? yql.windowUids() : List.of();
  }

  /** The topics of all reads, one read after the other. A row's origin is an index into them. */
  public List<String> inputTopics() {
    return reads.stream().flatMap(read -> read.topics().stream()).toList();
  }

  public int firstInputOf(int read) {
    return reads.stream().limit(read).mapToInt(earlier -> earlier.topics().size()).sum();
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

  public QueryPlan with(PlanBody otherBody, List<TopicRead> otherReads) {
    return new QueryPlan(
        otherBody, otherReads, writes, checkpointsDisabled, maxParallelism, stateHolders, notes);
  }
}
