package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.status.Status;
import dev.streamq.job.options.Lineage;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One history: statements, faults and reconciler steps in an order that the seed decides. */
final class Simulation {
  private static final String INSTALLATION = "0000abcd";
  private static final int CALM_ROUNDS = 70;

  final Chance chance;
  final FakeStore store;
  final FakeCluster cluster;
  final FakeQueryResources resources;
  private final Set<String> dropped = new HashSet<>();
  private Reconciler reconciler;
  private ObservedJobs observedJobs;

  Simulation(long seed) {
    chance = new Chance(seed);
    store = new FakeStore(chance);
    cluster = new FakeCluster(chance);
    resources = new FakeQueryResources(chance, cluster);
    restartGateway();
  }

  void runWithFaults(int events) {
    chance.faults = true;
    chance.meanwhile = this::event;
    for (int i = 0; i < events; i++) {
      event();
      store.all().stream().filter(query -> !chance.oneIn(4)).forEach(query -> step(query.id()));
    }
    chance.faults = false;
    cluster.reachable = true;
  }

  /**
   * Runs without faults for longer than any back-off, and checks that the cluster then is what the
   * registry says.
   */
  void settleAndCheck() {
    for (int round = 0; round < CALM_ROUNDS; round++) {
      cluster.deliverLateSubmissions();
      chance.advance(round % 4 == 0 ? 20_000 : 2000);
      cluster.tick();
      store.all().forEach(query -> step(query.id()));
    }
    // A gateway that has just crashed knows no status until it has looked again.
    store
        .all()
        .forEach(
            query -> {
              while (!step(query.id())) {
                chance.advance(1);
              }
            });
    resources.ledgers.forEach(this::check);
  }

  String create(boolean run, boolean broken) {
    String id = INSTALLATION + String.format("%016x", resources.ledgers.size());
    resources.ledgers.put(id, new Ledger());
    store.rows.put(id, Query.create(id, id, revision(id, 1, new Lineage(1, null), run, broken)));
    return id;
  }

  void alter(String id, boolean run, boolean newPlan, boolean replays, boolean broken) {
    Query found = store.rows.get(id);
    if (found != null && found.takesStatements()) {
      Query query = found.beforeReplay();
      int number = query.nextRevision();
      Lineage lineage =
          newPlan ? new Lineage(number, null, replays, null) : query.latestRevision().lineage();
      store.rows.put(id, query.asking(revision(id, number, lineage, run, broken)));
    }
  }

  void cancelChange(String id) {
    store.rows.computeIfPresent(
        id,
        (key, query) ->
            query.pendingRevision() == null ? query : query.cancellingChange("cancelled"));
  }

  void drop(String id) {
    dropped.add(id);
    store.rows.computeIfPresent(
        id,
        (key, query) ->
            query.isKept() ? query.edit(next -> next.fate = Query.Fate.DROPPING) : query);
  }

  /** Returns false if the gateway crashed. */
  boolean step(String id) {
    try {
      reconciler.step(id);
      return true;
    } catch (Chance.Crash crash) {
      restartGateway();
      return false;
    }
  }

  private void event() {
    List<Query> queries = store.all();
    String id = queries.isEmpty() ? null : queries.get(chance.below(queries.size())).id();
    int roll = chance.below(100);
    if (id == null || (roll < 2 && queries.size() < 3)) {
      create(!chance.oneIn(5), chance.oneIn(6));
    } else if (roll < 12) {
      alter(id, !chance.oneIn(4), chance.oneIn(2), chance.oneIn(2), chance.oneIn(5));
    } else if (roll < 13) {
      drop(id);
    } else if (roll < 15) {
      store.rows.put(id, store.rows.get(id).edit(next -> next.restartRequests++));
    } else if (roll < 17) {
      cluster.restartJobManager();
    } else if (roll < 18) {
      cancelChange(id);
    } else if (roll < 25) {
      cluster.reachable = !cluster.reachable || !chance.oneIn(3);
    } else if (roll < 60) {
      cluster.tick();
    } else {
      chance.advance(chance.below(2000));
      cluster.deliverLateSubmissions();
    }
  }

  private Revision revision(String id, int number, Lineage lineage, boolean run, boolean broken) {
    Set<Integer> brokenRevisions = resources.ledgers.get(id).brokenRevisions;
    brokenRevisions.remove(number);
    if (broken && run) {
      brokenRevisions.add(number);
    }
    return new Revision(number, lineage, run, true, false, List.of(KafkaCluster.of(null)));
  }

  private void restartGateway() {
    observedJobs = new ObservedJobs();
    reconciler = new Reconciler(store, cluster, resources, observedJobs, chance, Timeouts.DEFAULTS);
  }

  private void check(String id, Ledger ledger) {
    Query query = store.rows.get(id);
    if (query == null || !query.revision().run()) {
      assertThat(cluster.live(id)).as("jobs of a stopped or dropped query").isEmpty();
      assertThat(ledger.hasOpenTransactions()).as("transactions without a job").isFalse();
    }
    if (query == null) {
      assertThat(ledger.snapshots).as("files of a dropped query").isEmpty();
      return;
    }
    assertThat(dropped).doesNotContain(id);
    assertThat(query.pendingRevision())
        .as("a change that neither came into force nor was undone")
        .isNull();
    assertThat(query.warmUp()).isNull();
    assertThat(ledger.brokenRevisions).doesNotContain(query.revision().number());
    if (query.revision().run()) {
      assertThat(Status.of(query, observedJobs)).isEqualTo(Status.RUNNING);
      assertThat(cluster.live(id))
          .extracting(job -> job.id, job -> job.revision)
          .containsExactly(tuple(query.job().id(), query.revision()));
      assertThat(query.job().restartRequests()).isEqualTo(query.intent().restartRequests());
    }
  }
}
