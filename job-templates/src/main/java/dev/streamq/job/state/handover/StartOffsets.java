package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.admin.ConsumerGroup;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Position;
import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.OffsetList;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Fixes the start of the reads that begin at a consumer group's offsets, or at given ones. A group
 * is asked only once.
 */
public final class StartOffsets {
  private static final int MAX_NAMED = 5;

  private final DataSources sources;
  private final BiPredicate<KafkaCluster, String> planned;

  /** The topics that are {@code planned} do not exist yet. */
  public StartOffsets(DataSources sources, BiPredicate<KafkaCluster, String> planned) {
    this.sources = sources;
    this.planned = planned;
  }

  /** For a query that has no earlier revision to continue from. */
  public Lineage pinned(Lineage fresh, QueryPlan plan) {
    return pinned(fresh, Map.of(), Started.NEVER, null, plan);
  }

  /**
   * Adds the starts of the plan's reads to a lineage.
   *
   * @param earlier starts that an earlier statement has fixed, and that still hold
   * @param from the plan of the revision before
   */
  public Lineage pinned(
      Lineage next,
      Map<String, String> earlier,
      Started started,
      @Nullable QueryPlan from,
      QueryPlan plan) {
    ReadFrom given = next.generation() == started.generation() ? null : next.readFrom();
    Map<String, String> starts = new HashMap<>();
    Set<TopicPartition> used = new HashSet<>();
    for (TopicRead read : plan.reads()) {
      Optional<KafkaTable> table = tableOf(plan, read);
      if (earlier.containsKey(read.uid())) {
        starts.put(read.uid(), earlier.get(read.uid()));
      } else if (given != null || !(started.checkpointed() && reads(from, read))) {
        offsets(read, table, given)
            .ifPresent(
                offsets -> {
                  starts.put(read.uid(), OffsetList.text(offsets));
                  used.addAll(offsets.keySet());
                });
      }
    }
    if (given != null && earlier.isEmpty()) {
      given.offsets().ifPresent(offsets -> requireAllUsed(offsets.keySet(), used));
    }
    return next.withStarts(starts);
  }

  private static boolean reads(@Nullable QueryPlan plan, TopicRead read) {
    return plan == null
        || plan.reads().stream()
            .filter(other -> read.sharesSourceWith(other.uid()))
            .flatMap(other -> other.topics().stream())
            .collect(toSet())
            .containsAll(read.topics());
  }

  private static Optional<KafkaTable> tableOf(QueryPlan plan, TopicRead read) {
    Stream<Map<String, String>> options =
        plan.body() instanceof YqlPlan yql
            ? yql.nodes().stream()
                .filter(node -> read.uid().equals(node.uid()))
                .flatMap(
                    node ->
                        Stream.ofNullable(((Operation.Scan) node.operation()).decoding().table()))
                .map(StoredTable::options)
            : FlinkSqlTable.allOf((FlinkSqlPlan) plan.body()).stream()
                .filter(
                    table ->
                        !table.isWritten()
                            && Integer.toString(plan.reads().indexOf(read))
                                .equals(table.options().get(KafkaTable.INDEX)))
                .map(FlinkSqlTable::options);
    return options.findFirst().map(KafkaTable::new);
  }

  private Optional<Map<TopicPartition, Long>> offsets(
      TopicRead read, Optional<KafkaTable> table, @Nullable ReadFrom given) {
    Optional<String> group = given == null ? table.flatMap(KafkaTable::group) : given.group();
    if (group.isEmpty() && (given == null || given.offsets().isEmpty())) {
      return Optional.empty();
    }
    try (TopicAdmin admin = sources.admin(read.cluster())) {
      List<TopicInfo> topics =
          admin.describe(
              read.topics().stream()
                  .filter(topic -> !planned.test(read.cluster(), topic))
                  .toList());
      if (group.isEmpty()) {
        return Optional.of(
            checked(
                admin,
                topics,
                requireNonNull(given).offsets().orElseThrow(),
                Optional.empty(),
                "READ_FROM",
                "Add it, with the offset 0 to read all of it."));
      }
      Optional<ConsumerGroup> found = admin.group(group.get());
      // A table that only has a group's name does not insist on the group.
      if (found.isEmpty() && given == null && !table.orElseThrow().namesGroupOffsets()) {
        return Optional.empty();
      }
      return Optional.of(
          committed(admin, topics, group.get(), found, table.flatMap(KafkaTable::offsetReset)));
    }
  }

  private static Map<TopicPartition, Long> committed(
      TopicAdmin admin,
      List<TopicInfo> topics,
      String name,
      Optional<ConsumerGroup> group,
      Optional<Position> reset) {
    String subject = "The consumer group '" + name + "'";
    if (group.isPresent() && group.get().members() > 0) {
      throw StreamQException.invalid(
          subject
              + " is still active, so its offsets are still moving. Stop its consumers first, or give another READ_FROM.");
    }
    return checked(
        admin,
        topics,
        group.map(ConsumerGroup::offsets).orElse(Map.of()),
        reset,
        subject + (group.isEmpty() ? " does not exist, and so" : ""),
        "Give another READ_FROM, or read through a table whose 'properties.auto.offset.reset' says where to start.");
  }

  /** One offset for each partition of the topics. */
  private static Map<TopicPartition, Long> checked(
      TopicAdmin admin,
      List<TopicInfo> topics,
      Map<TopicPartition, Long> given,
      Optional<Position> reset,
      String subject,
      String advice) {
    List<TopicPartition> partitions =
        topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    Map<TopicPartition, Long> offsets =
        new HashMap<>(
            reset.map(position -> admin.resolve(topics, position).offsets()).orElse(Map.of()));
    offsets.putAll(given);
    offsets.keySet().retainAll(Set.copyOf(partitions));
    List<TopicPartition> missing =
        partitions.stream().filter(partition -> !offsets.containsKey(partition)).toList();
    if (!missing.isEmpty()) {
      throw StreamQException.invalid(
          subject + " has no offset for " + names(missing) + ". " + advice);
    }
    Map<TopicPartition, Long> ends = admin.logEnds(partitions);
    List<TopicPartition> beyond =
        partitions.stream()
            .filter(
                partition -> offsets.getOrDefault(partition, 0L) > ends.getOrDefault(partition, 0L))
            .toList();
    if (!beyond.isEmpty()) {
      throw StreamQException.invalid(
          subject
              + " has an offset beyond the end of "
              + names(beyond)
              + ". It may be from another cluster, or from a topic that has been deleted since.");
    }
    return offsets;
  }

  private static void requireAllUsed(Set<TopicPartition> given, Set<TopicPartition> used) {
    List<TopicPartition> unused =
        given.stream().filter(partition -> !used.contains(partition)).toList();
    if (!unused.isEmpty()) {
      throw StreamQException.invalid(
          "READ_FROM has an offset for "
              + names(unused)
              + ", which the query does not read. Remove it.");
    }
  }

  private static String names(List<TopicPartition> partitions) {
    return partitions.stream()
            .limit(MAX_NAMED)
            .map(
                partition ->
                    "partition " + partition.partition() + " of topic '" + partition.topic() + "'")
            .collect(joining(", "))
        + (partitions.size() > MAX_NAMED
            ? " and " + (partitions.size() - MAX_NAMED) + " more"
            : "");
  }
}
