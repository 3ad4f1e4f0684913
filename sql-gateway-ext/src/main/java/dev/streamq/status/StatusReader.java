package dev.streamq.status;

import static java.util.stream.Collectors.joining;

import dev.streamq.checkpoint.Progress;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.JobBuilder;
import dev.streamq.plan.QueryPlan;
import dev.streamq.query.Query;
import dev.streamq.reconcile.Sightings;
import dev.streamq.registry.Registry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * Gathers a query's report from the registry, its newest checkpoint and the brokers. Whatever
 * cannot be read becomes a note.
 */
public final class StatusReader {
  private static final int MAX_RANGES_NAMED = 5;

  private final Registry registry;
  private final JobBuilder jobs;
  private final Sightings sightings;

  public StatusReader(Registry registry, JobBuilder jobs, Sightings sightings) {
    this.registry = registry;
    this.jobs = jobs;
    this.sightings = sightings;
  }

  public QueryReport read(Query query, EndOffsets ends) {
    Status status = Status.of(query, sightings);
    List<String> notes = new ArrayList<>(intentNotes(query));
    Progress progress = null;
    List<PartitionStatus> partitions = List.of();
    try {
      QueryPlan plan = registry.definition(query).plan();
      notes.addAll(plan.notes());
      progress = jobs.checkpoints(query.id()).progress(query.started().generation()).orElse(null);
      partitions = PartitionStatus.of(plan, progress, ends);
    } catch (StreamQException e) {
      notes.add(Failures.describe(e));
    }
    if (progress != null) {
      notes.addAll(skipNotes(progress));
    }
    return new QueryReport(
        query,
        status,
        progress == null ? null : progress.snapshot().completedAt(),
        partitions,
        notes);
  }

  private static List<String> intentNotes(Query query) {
    List<String> notes = new ArrayList<>();
    Optional.ofNullable(query.possibleLoss()).ifPresent(notes::add);
    if (query.fate() != Query.Fate.KEPT) {
      notes.add("The query is being dropped.");
    } else if (query.isPending()) {
      notes.add(
          "Revision "
              + query.revision().number()
              + " is being "
              + (query.rejection() == null ? "applied." : "undone."));
    }
    if (query.transactions() != null) {
      notes.add("The last job's transactions are still to be settled.");
    }
    return notes;
  }

  private static List<String> skipNotes(Progress progress) {
    Map<SkippedRange.Kind, List<Skip>> byKind = new EnumMap<>(SkippedRange.Kind.class);
    progress
        .partitions()
        .forEach(
            split ->
                split
                    .skipped()
                    .forEach(
                        range ->
                            byKind
                                .computeIfAbsent(range.kind(), kind -> new ArrayList<>())
                                .add(new Skip(split.partition(), range))));
    return byKind.entrySet().stream()
        .map(
            kind ->
                headline(
                        kind.getKey(),
                        kind.getValue().stream().mapToLong(skip -> skip.range().count()).sum())
                    + places(kind.getValue()))
        .toList();
  }

  private static String headline(SkippedRange.Kind kind, long count) {
    return switch (kind) {
      case EXPIRED -> "Data loss: " + count + " offsets expired before they were read";
      case TOPIC_RECREATED ->
          "Data loss: the topic was created again, and whatever the old one held from here on is gone";
      case TRUNCATED -> "Data loss: the broker's log was cut back";
      case UNDECODABLE, BAD_ROW, LATE -> "Skipped " + count + " messages that could not be decoded";
      case TOMBSTONE -> "Skipped " + count + " tombstones, which the format cannot express";
    };
  }

  private static String places(List<Skip> skips) {
    return skips.stream()
        .sorted(Comparator.comparingLong((Skip skip) -> skip.range().atMillis()).reversed())
        .limit(MAX_RANGES_NAMED)
        .map(
            skip ->
                skip.partition().topic()
                    + " partition "
                    + skip.partition().partition()
                    + " offsets "
                    + skip.range().firstOffset()
                    + " to "
                    + skip.range().lastOffset())
        .collect(
            joining(
                "; ",
                " (",
                skips.size() > MAX_RANGES_NAMED
                    ? "; and " + (skips.size() - MAX_RANGES_NAMED) + " earlier ranges)."
                    : ")."));
  }

  private record Skip(TopicPartition partition, SkippedRange range) {}
}
