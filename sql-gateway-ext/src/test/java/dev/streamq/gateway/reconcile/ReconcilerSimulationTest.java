package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.graph.JobIds;
import dev.streamq.yql.plan.StoredJson;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The real reconciler against a fake world. Repeat one history with {@code -Dstreamq.seed=N}. */
class ReconcilerSimulationTest {
  private static final int HISTORIES = Integer.getInteger("streamq.histories", 3000);

  @Test
  void randomHistoriesEndWithOneJobAndNoMessageLostOrRepeated() {
    Long only = Long.getLong("streamq.seed");
    (only == null ? LongStream.range(0, HISTORIES) : LongStream.of(only))
        .forEach(
            seed -> {
              try {
                Simulation simulation = new Simulation(seed);
                simulation.runWithFaults(150);
                simulation.settleAndCheck();
              } catch (AssertionError e) {
                throw new AssertionError(
                    "Fails with -Dstreamq.seed=" + seed + ": " + e.getMessage(), e);
              }
            });
  }

  @Test
  void aCrashBeforeOrAfterAnyCallChangesNoOutcome() {
    int calls = lifeWithCrashAt(-1);

    assertThat(calls).isGreaterThan(500);
    IntStream.range(0, calls)
        .forEach(
            call ->
                assertThatCode(() -> lifeWithCrashAt(call))
                    .as("a crash at call %d", call)
                    .doesNotThrowAnyException());
  }

  @Test
  void anUnreachableClusterChangesNothing() {
    Simulation simulation = new Simulation(0);
    String id = simulation.create(true, false);
    simulation.settleAndCheck();
    Query before = simulation.store.rows.get(id);

    simulation.cluster.reachable = false;
    simulation.chance.advance(Duration.ofDays(1).toMillis());
    IntStream.range(0, 10).forEach(round -> simulation.step(id));

    assertThat(simulation.store.rows.get(id)).isEqualTo(before);
  }

  @Test
  void failuresBackOffFromASecondToAMinute() {
    Simulation simulation = new Simulation(0);
    String id = simulation.create(true, false);
    simulation.settleAndCheck();
    List<Long> waits = new ArrayList<>();

    for (int failure = 0; failure < 8; failure++) {
      simulation.cluster.restartJobManager();
      simulation.step(id);
      long wait = simulation.store.rows.get(id).trouble().retryAt() - simulation.chance.millis();
      waits.add(wait / 1000);
      simulation.chance.advance(wait - 1);
      IntStream.range(0, 3).forEach(round -> simulation.step(id));
      assertThat(simulation.cluster.live(id)).isEmpty();
      simulation.chance.advance(1);
      simulation.step(id);
    }

    assertThat(waits).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L);
    assertThat(simulation.store.rows.get(id).trouble().restarts()).isEqualTo(8);
  }

  @Test
  void theCleanerRemovesAJobAndItsFilesOnlyIfItsQueryWasDropped() {
    Simulation simulation = new Simulation(0);
    String kept = simulation.create(true, false);
    String stray = simulation.create(true, false);
    simulation.settleAndCheck();
    Query record = simulation.store.rows.remove(stray);
    StrayCleaner cleaner =
        new StrayCleaner(
            stray.substring(0, 8), simulation.store, simulation.cluster, simulation.resources);

    cleaner.clean();
    simulation.cluster.tick();
    cleaner.clean();
    assertThat(simulation.cluster.live("")).hasSize(2);
    assertThat(cleaner.unknownQueries()).containsExactly(stray);
    simulation.cluster.restartJobManager();
    cleaner.clean();
    assertThat(simulation.resources.ledgers.get(stray).snapshots).isNotEmpty();
    assertThat(cleaner.unknownQueries()).containsExactly(stray);

    simulation.store.rows.put(stray, record);
    simulation.settleAndCheck();
    simulation.store.remove(stray);
    cleaner.clean();
    simulation.cluster.tick();
    cleaner.clean();

    assertThat(simulation.cluster.live(""))
        .extracting(job -> JobIds.queryId(job.id))
        .containsExactly(kept);
    assertThat(simulation.resources.ledgers.get(stray).snapshots).isEmpty();
  }

  @Test
  void theCleanerRemovesACopiedSnapshotOnlyLongAfterItsQueryShouldHaveBeenRecorded() {
    Simulation simulation = new Simulation(0);
    String id = simulation.create(true, false);
    simulation.settleAndCheck();
    simulation.store.rows.remove(id);
    simulation.cluster.restartJobManager();
    StrayCleaner cleaner =
        new StrayCleaner(
            id.substring(0, 8), simulation.store, simulation.cluster, simulation.resources);

    simulation.resources.copies.put(id, Instant.now().minus(Duration.ofDays(1)));
    cleaner.clean();
    assertThat(simulation.resources.ledgers.get(id).snapshots).isNotEmpty();
    assertThat(cleaner.unknownQueries()).isEmpty();

    simulation.resources.copies.put(id, Instant.now().minus(Duration.ofDays(3)));
    cleaner.clean();
    assertThat(simulation.resources.ledgers.get(id).snapshots).isEmpty();
  }

  @Test
  void theJobsOfAnEarlierReleaseRestartOneAtATime() {
    Simulation simulation = new Simulation(0);
    IntStream.range(0, 3).forEach(query -> simulation.create(true, false));
    simulation.settleAndCheck();
    simulation.store.rows.replaceAll(
        (id, query) ->
            StoredJson.read(
                StoredJson.write(query).replace(",\"format\":" + Job.FORMAT, ""),
                Query.class,
                "a record"));

    for (int round = 0; round < 60; round++) {
      simulation.cluster.tick();
      for (Query query : simulation.store.all()) {
        simulation.step(query.id());
        assertThat(simulation.store.all())
            .filteredOn(other -> other.job() == null || other.job().phase() != Job.Phase.RUNNING)
            .hasSizeLessThan(2);
      }
    }
    simulation.settleAndCheck();
    assertThat(simulation.store.all())
        .extracting(query -> query.execution().attempts(), query -> query.trouble().restarts())
        .containsOnly(tuple(2, 0));
  }

  @Test
  void aRegistryFromABackupEndsALaterJobBeforeItTouchesItsFiles() {
    Simulation simulation = new Simulation(0);
    String id = simulation.create(true, false);
    simulation.settleAndCheck();
    Query backup = simulation.store.rows.get(id);
    simulation.alter(id, true, false, false, false);
    simulation.settleAndCheck();

    simulation.store.rows.put(id, backup);
    simulation.settleAndCheck();
    assertThat(simulation.store.rows.get(id).execution().attempts()).isEqualTo(3);
  }

  /** Returns the number of calls made. */
  private static int lifeWithCrashAt(int call) {
    Simulation simulation = new Simulation(0);
    simulation.chance.crashAtCall = call;
    String id = simulation.create(true, false);
    List<Runnable> statements =
        List.of(
            () -> {},
            () -> simulation.alter(id, true, true, false, false),
            () -> simulation.alter(id, true, true, false, true),
            // A replay that works, one that fails in its warm-up, and one that fails after it.
            () -> simulation.alter(id, true, true, true, false),
            () -> simulation.alter(id, true, true, true, true),
            () -> simulation.alter(id, true, false, false, false),
            () -> simulation.alter(id, true, true, true, true),
            () -> simulation.alter(id, false, false, false, false),
            () -> simulation.drop(id));
    List<Integer> revisions = new ArrayList<>();
    for (Runnable statement : statements) {
      statement.run();
      simulation.settleAndCheck();
      simulation.store.all().forEach(query -> revisions.add(query.revision().number()));
    }
    assertThat(revisions).containsExactly(1, 2, 2, 3, 3, 4, 4, 5);
    return simulation.chance.calls;
  }
}
