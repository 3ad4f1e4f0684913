package dev.streamq.gateway.statement.change;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.DraftSessions;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.runtime.table.TableDecimals;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recompiles plans from earlier releases that round their tables' DECIMAL values. Each query gets
 * an ordinary revision, unless that would lose state. Every gateway may try this, since only one
 * can record the revision.
 */
public final class PlanUpgrades implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PlanUpgrades.class);
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final Services services;
  private final DraftSessions sessions;
  private final ScheduledExecutorService retries =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("streamq-upgrade"));

  /** A revision that could not start is not tried again, since each try stops the job. */
  private final Set<String> decided = new HashSet<>();

  public PlanUpgrades(Services services, DraftSessions sessions) {
    this.services = services;
    this.sessions = sessions;
  }

  /**
   * Call this before the reconciler starts, so that no job is started for a plan that is about to
   * be replaced.
   */
  public void start() {
    if (!upgradeAll()) {
      retryLater();
    }
  }

  private void retryLater() {
    var unused = retries.schedule(this::start, RETRY.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Returns whether nothing is left to try again. */
  private boolean upgradeAll() {
    try {
      boolean done = true;
      for (Query query : services.registry().all()) {
        done &= !isDue(query) || upgrade(query);
      }
      return done;
    } catch (StreamQException e) {
      LOG.warn("Cannot look for plans to compile again: {}", e.getMessage());
      return false;
    }
  }

  private boolean isDue(Query query) {
    Definition definition = services.registry().definition(query);
    return query.isKept()
        && query.haltReason() != Halt.Reason.COMPLETED
        && !decided.contains(query.id())
        && CompiledQuery.of(definition)
            .filter(stored -> TableDecimals.areRoundedBy(stored.plan()))
            .isPresent();
  }

  private boolean upgrade(Query query) {
    if (query.pendingRevision() != null) {
      return false;
    }
    try {
      Proposal proposal = propose(query);
      if (proposal.change().losesState()) {
        LOG.warn("Query {} keeps its plan. {}", query.name(), proposal.change().reason());
      } else if (!services
          .registry()
          .revise(
              query,
              requireNonNull(proposal.next()),
              proposal.definition(),
              proposal.change().outcome())) {
        return false;
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot compile query {} again: {}", query.name(), Failures.describe(e));
      if (!(e instanceof StreamQException refusal
          && refusal.code() == StreamQException.Code.INVALID)) {
        return false;
      }
    }
    decided.add(query.id());
    return true;
  }

  private Proposal propose(Query query) {
    QueryCompiler compiler = new QueryCompiler(services.jobs(), services.sources());
    return sessions.with(
        services.registry().catalog(),
        session -> new Proposals(services, () -> session, compiler).recompile(query));
  }

  @Override
  public void close() {
    retries.shutdownNow();
  }
}
