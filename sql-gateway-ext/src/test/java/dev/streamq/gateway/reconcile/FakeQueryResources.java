package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.yql.plan.KafkaCluster;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Files and transactions, kept in each query's {@link Ledger}. */
final class FakeQueryResources implements QueryResources {
  /**
   * Where a job starts that knows of no earlier one: far ahead, so that the ledger notices if there
   * was one.
   */
  private static final long TOPIC_END = 1_000_000;

  final Map<String, Ledger> ledgers = new TreeMap<>();
  final Map<String, Instant> copies = new TreeMap<>();
  private final Chance chance;
  private final FakeCluster cluster;

  FakeQueryResources(Chance chance, FakeCluster cluster) {
    this.chance = chance;
    this.cluster = cluster;
  }

  @Override
  public QueryResources.Launch build(Query query, String jobId) {
    Ledger ledger = ledgers.get(query.id());
    Ledger.Snapshot start =
        chance.call(
            () -> {
              needBroker();
              return start(query, ledger);
            });
    return launchOf(new FakeCluster.FakeJob(jobId, query.revision(), ledger, start), start);
  }

  @Override
  public QueryResources.Launch buildWarmUp(
      Query query, Revision revision, String jobId, boolean last) {
    Ledger ledger = ledgers.get(query.id());
    return chance.call(
        () -> {
          needBroker();
          Ledger.WarmUp own = ledger.warmUps.get(revision.generation());
          if (own != null) {
            assertThat(own.revision())
                .as("the revision whose state is restored")
                .isEqualTo(revision);
          }
          Ledger.Snapshot start = own == null ? new Ledger.Snapshot(0, 0) : own.snapshot();
          FakeCluster.FakeJob job = new FakeCluster.FakeJob(jobId, revision, ledger, start);
          job.parksAt = afterLastGeneration(query, ledger);
          assertThat(start.offset())
              .as("how far the warm-up has read")
              .isLessThanOrEqualTo(last ? job.parksAt : Long.MAX_VALUE);
          return launchOf(job, start);
        });
  }

  @Override
  public Optional<QueryResources.WarmUpSnapshot> newestOfWarmUp(String queryId, int generation) {
    return chance.call(
        () ->
            Optional.ofNullable(ledgers.get(queryId).warmUps.get(generation))
                .map(
                    newest ->
                        new QueryResources.WarmUpSnapshot(
                            newest.snapshot().id(), newest.parked())));
  }

  @Override
  public void deleteWarmUp(String queryId, int generation) {
    chance.run(
        () -> {
          assertThat(cluster.live(queryId))
              .as("live jobs while a warm-up's files are deleted")
              .noneMatch(job -> job.revision.generation() == generation);
          ledgers.get(queryId).warmUps.remove(generation);
        });
  }

  @Override
  public int slotsOf(Query query, Revision revision) {
    return 1;
  }

  private QueryResources.Launch launchOf(FakeCluster.FakeJob job, Ledger.Snapshot start) {
    return new QueryResources.Launch() {
      @Override
      public long messagesToReplay() {
        return 0;
      }

      @Override
      public long restoredSnapshot() {
        return start.id();
      }

      @Override
      public boolean submit() {
        return cluster.submit(job);
      }

      @Override
      public void close() {
        // Holds nothing.
      }
    };
  }

  private Ledger.Snapshot start(Query query, Ledger ledger) {
    Ledger.Snapshot own = ledger.snapshots.get(query.revision().generation());
    if (own != null) {
      return own;
    }
    if (query.revision().lineage().needsWarmUp(query.execution().started())) {
      Ledger.WarmUp warmUp = ledger.warmUps.get(query.revision().generation());
      assertThat(warmUp)
          .as("the warm-up that is taken over")
          .isEqualTo(new Ledger.WarmUp(query.revision(), warmUp.snapshot(), true));
      return warmUp.snapshot();
    }
    return new Ledger.Snapshot(0, afterLastGeneration(query, ledger));
  }

  private long afterLastGeneration(Query query, Ledger ledger) {
    if (!query.execution().started().checkpointed()) {
      return TOPIC_END * (1 + query.execution().attempts());
    }
    assertThat(ledger.snapshots)
        .as("the checkpoint that the record points to")
        .containsKey(query.execution().started().generation());
    return ledger.snapshots.get(query.execution().started().generation()).offset();
  }

  @Override
  public long newestSnapshot(Query query, int generation) {
    boolean away = query.execution().started().checkpointed() && query.isKept() && chance.fault(8);
    return chance.call(
        () ->
            away
                ? UNSEEN
                : ledgers
                    .get(query.id())
                    .snapshots
                    .getOrDefault(generation, new Ledger.Snapshot(0, 0))
                    .id());
  }

  @Override
  public boolean hasFinished(String queryId, Job job) {
    return false;
  }

  @Override
  public Failure explain(String queryId, Job job, Failure failure) {
    return failure;
  }

  @Override
  public boolean secretsChanged(String queryId) {
    return chance.fault(5);
  }

  @Override
  public String snapshotDirectory(String queryId, int generation) {
    return queryId + "/" + generation;
  }

  @Override
  public void sweep(String queryId, int generation) {
    chance.run(() -> requireNoJob(queryId));
  }

  @Override
  public void retireOlderSnapshots(String queryId, int generation) {
    chance.run(
        () -> {
          assertThat(ledgers.get(queryId).snapshots).containsKey(generation);
          assertThat(cluster.live(queryId))
              .as("jobs that Flink may restart from a snapshot that is retired")
              .allMatch(job -> job.parksAt != null || job.hasRecorded);
        });
  }

  @Override
  public void keepOnly(String queryId, List<Integer> generations) {
    chance.run(
        () -> {
          ledgers.get(queryId).snapshots.keySet().retainAll(generations);
          ledgers.get(queryId).warmUps.keySet().retainAll(generations);
        });
  }

  @Override
  public List<PartitionSplit> offsets(Query query) {
    return List.of();
  }

  @Override
  public void deleteFiles(String queryId) {
    chance.run(
        () -> {
          assertThat(cluster.live(queryId)).as("live jobs while files are deleted").isEmpty();
          ledgers.get(queryId).snapshots.clear();
          ledgers.get(queryId).warmUps.clear();
        });
  }

  @Override
  public List<String> directories() {
    return List.copyOf(ledgers.keySet());
  }

  @Override
  public Optional<Instant> copyingSince(String queryId) {
    return Optional.ofNullable(copies.get(queryId));
  }

  @Override
  public RedriveMark progressOf(Query query, Redrive redrive) {
    return RedriveMark.startOf(redrive);
  }

  @Override
  public boolean hasAnySnapshot(String queryId) {
    return !ledgers.get(queryId).snapshots.isEmpty();
  }

  @Override
  public SettledMark settle(
      String queryId, int generation, List<KafkaCluster> clusters, long seenSnapshot) {
    return chance.call(
        () -> {
          needBroker();
          requireNoJob(queryId);
          return ledgers.get(queryId).settle(generation, chance.fault(3));
        });
  }

  private void requireNoJob(String queryId) {
    assertThat(cluster.live(queryId))
        .filteredOn(job -> job.parksAt == null)
        .as("live jobs while files or transactions are tended")
        .isEmpty();
  }

  private void needBroker() {
    if (chance.fault(10)) {
      throw new StreamQException(StreamQException.Code.UNAVAILABLE, "the broker is away");
    }
  }

  @Override
  public void absorbSkips(Query query) {
    // The simulation has no messages.
  }

  @Override
  public void absorbLastSkips(String queryId, Job job) {
    // Nor has it any skips.
  }
}
