package dev.streamq.gateway.status;

import static java.util.stream.Collectors.toSet;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Event;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.WarmUp;
import dev.streamq.gateway.reconcile.ObservedJobs;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.gateway.status.flink.LiveJobs;
import dev.streamq.gateway.status.kafka.BrokerSurvey;
import dev.streamq.gateway.status.kafka.Brokers;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.runtime.table.TableDecimals;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers queries' reports from the registry, their newest checkpoints, the brokers and what was
 * last heard of their jobs. Whatever cannot be read becomes a note.
 */
public final class StatusReader implements AutoCloseable {
  /** How long a listing waits for brokers, so that it answers within a second without them. */
  private static final Duration LISTING_WAIT = Duration.ofMillis(700);

  /** Checkpoints may be in an object store, where each read is slow. */
  private static final int READERS = 8;

  private final Registry registry;
  private final JobBuilder jobs;
  private final ObservedJobs observedJobs;
  private final Brokers brokers;
  private final LiveJobs live;
  private final RetentionWatch retention;
  private final InstantSource clock;
  private final WatermarkDelays watermarkDelays = new WatermarkDelays();
  private final QuietInputs quietInputs = new QuietInputs();
  private final ThreadPoolExecutor readers =
      new ThreadPoolExecutor(
          READERS,
          READERS,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DaemonThreads("streamq-status"));

  public StatusReader(
      Registry registry,
      JobBuilder jobs,
      ObservedJobs observedJobs,
      Brokers brokers,
      LiveJobs live,
      RetentionWatch retention,
      InstantSource clock) {
    this.registry = registry;
    this.jobs = jobs;
    this.observedJobs = observedJobs;
    this.brokers = brokers;
    this.live = live;
    this.retention = retention;
    this.clock = clock;
    readers.prestartAllCoreThreads();
  }

  /** The reports of the queries whose names match, in the order of their names. */
  public List<QueryReport> list(Predicate<String> name) throws InterruptedException {
    long deadline = System.nanoTime() + LISTING_WAIT.toNanos();
    List<Query> all = registry.all();
    Set<String> jobIds =
        all.stream().flatMap(query -> Stream.ofNullable(query.job())).map(Job::id).collect(toSet());
    watermarkDelays.keepOnly(jobIds);
    quietInputs.keepOnly(jobIds);
    return read(
        all.stream()
            .filter(query -> query.intent().fate() != Query.Fate.DROPPED && name.test(query.name()))
            .toList(),
        deadline);
  }

  /** The query's events, including skipped ranges that so far are only in the newest checkpoint. */
  public List<Event> events(Query query) {
    Progress progress;
    try {
      progress = progressOf(query);
    } catch (StreamQException e) {
      // The stored events are still worth showing. The query's status tells of the checkpoint.
      progress = null;
    }
    return registry.events().of(query.id(), query.execution().started().generation(), progress);
  }

  /**
   * The time of the latest failure, or 0. An event keeps only the time of the first in a series of
   * equal failures, so the job's own time is considered too.
   */
  public long lastFailureAt(Query query) {
    return registry.events().of(query.id(), 0, null).stream()
        .filter(event -> event.kind() == Event.Kind.FAILURE || event.kind() == Event.Kind.FAILED)
        .mapToLong(Event::at)
        .reduce(query.job() == null ? 0 : query.job().lastFailureAt(), Math::max);
  }

  private @Nullable Progress progressOf(Query query) {
    return jobs.checkpoints(query.id())
        .progress(query.execution().started().generation())
        .orElse(null);
  }

  /** Gives the brokers longer than a listing does. */
  public QueryReport read(Query query) throws InterruptedException {
    return read(List.of(query), System.nanoTime() + Brokers.TIMEOUT.toNanos()).get(0);
  }

  private List<QueryReport> read(List<Query> queries, long deadline) throws InterruptedException {
    List<Stored> stored = queries.stream().map(Stored::new).toList();
    BrokerSurvey survey =
        new BrokerSurvey(
            brokers, stored.stream().flatMap(query -> query.reads().stream()).toList());
    List<CompletableFuture<Void>> loading =
        stored.stream()
            .map(query -> CompletableFuture.runAsync(query::loadProgress, readers))
            .toList();
    survey.await(deadline);
    try {
      CompletableFuture.allOf(loading.toArray(CompletableFuture<?>[]::new)).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("Cannot read the checkpoints.", e.getCause());
    }
    return stored.stream().map(query -> report(query, survey)).toList();
  }

  private QueryReport report(Stored stored, BrokerSurvey survey) {
    Query query = stored.query;
    Progress progress = stored.progress;
    Status status = Status.of(query, observedJobs);
    LiveJob job =
        status == Status.RUNNING || status == Status.SUSPENDED ? live.of(query) : LiveJob.UNKNOWN;
    // Flink keeps serving the last metrics of tasks that have failed.
    LiveJob seen =
        status == Status.RUNNING
            ? job
            : new LiveJob(
                null, List.of(), List.of(), List.of(), Map.of(), job.checkpoints(), Set.of());
    Skips skips = stored.skips;
    List<String> notes = new ArrayList<>(stored.notes);
    if (progress != null && progress.replayLeft() > 0) {
      notes.add(
          "Replay: "
              + progress.replayLeft()
              + " messages are left to read again, and no window closes until then.");
    }
    if (stored.replay != null) {
      notes.add(stored.replay.note(query));
    }
    notes.addAll(skips.notes());
    List<PartitionStatus> partitions = List.of();
    if (stored.plan != null) {
      PartitionTable table = new PartitionTable(stored.plan, progress, survey, seen);
      partitions = table.rows();
      notes.addAll(table.troubles());
      retention.note(query, status, partitions, clock.instant()).ifPresent(notes::add);
      notes.addAll(jobNotes(stored, stored.plan, status, seen, partitions));
    }
    return new QueryReport(
        query, status, progress, stored.reads(), partitions, skips, seen, stored.replay, notes);
  }

  private List<String> jobNotes(
      Stored stored,
      QueryPlan plan,
      Status status,
      LiveJob seen,
      List<PartitionStatus> partitions) {
    Job job = stored.query.job();
    if (job == null || job.phase() != Job.Phase.RUNNING || status == Status.UNKNOWN) {
      return List.of();
    }
    Instant now = clock.instant();
    List<String> notes = new ArrayList<>();
    if (stored.progress != null) {
      JobNotes.checkpoints(
              seen,
              stored.progress.snapshot(),
              stored.options.checkpointInterval(),
              Instant.ofEpochMilli(job.since()),
              now)
          .ifPresent(notes::add);
    }
    // The metrics that show back pressure are averages and stay high after it ends, so they are
    // ignored once there is no lag.
    if (partitions.isEmpty()
        || partitions.stream().anyMatch(row -> !Objects.equals(row.lag(), 0L))) {
      JobNotes.pressure(seen).ifPresent(notes::add);
    }
    JobNotes.unmatched(seen, plan).ifPresent(notes::add);
    List<WindowInput> windows = WindowInput.of(plan);
    Optional<String> quiet =
        quietInputs.note(job.id(), windows, partitions, stored.options.idleAdvance(), now);
    watermarkDelays
        .note(job.id(), windows, partitions, now)
        .or(() -> quiet.filter(any -> status == Status.RUNNING))
        .ifPresent(notes::add);
    return notes;
  }

  private static List<String> intentNotes(Query query) {
    List<String> notes = new ArrayList<>();
    Optional.ofNullable(query.trouble().possibleLoss()).ifPresent(notes::add);
    if (!query.isKept()) {
      notes.add("The query is being dropped.");
    } else if (query.isPending()) {
      notes.add(
          "Revision "
              + query.revision().number()
              + " is being "
              + (query.intent().rejection() == null ? "applied." : "undone."));
    }
    if (query.execution().transactions() != null) {
      notes.add("The last job's transactions have yet to be committed or aborted.");
    }
    return notes;
  }

  @Override
  public void close() {
    readers.shutdown();
  }

  /** What the registry and the files hold of a query, as far as it can be read. */
  private final class Stored {
    private final Query query;
    private final List<String> notes;
    private @Nullable QueryPlan plan;
    private QueryOptions options = QueryOptions.DEFAULTS;
    private @Nullable Progress progress;
    private @Nullable ReplayProgress replay;
    private Skips skips = new Skips(List.of(), false);

    Stored(Query query) {
      this.query = query;
      this.notes = intentNotes(query);
      try {
        Definition definition = registry.definition(query);
        QueryPlan readable = definition.plan();
        options = definition.options();
        notes.addAll(readable.notes());
        notes.addAll(options.notes());
        if (TableDecimals.areRoundedBy(readable)) {
          notes.add(
              "The plan is from an earlier release, and rounds its tables' DECIMAL. It could not be compiled again without a loss or an error. To make it exact, ALTER the query with its body; EXPLAIN says what that takes.");
        }
        plan = readable;
      } catch (StreamQException e) {
        notes.add(Failures.describe(e));
      }
    }

    List<TopicRead> reads() {
      return plan == null ? List.of() : plan.reads();
    }

    void loadProgress() {
      boolean complete = query.revision().checkpointed();
      try {
        progress = progressOf(query);
        WarmUp warmUp = query.warmUp();
        if (warmUp != null
            && query.replayingRevision() != null
            && query.replayingRevision().number() == warmUp.revision()
            && (warmUp.job() != null || warmUp.messages() > 0)) {
          replay =
              ReplayProgress.of(
                  warmUp,
                  jobs.checkpoints(query.id()).progressOfWarmUp(warmUp.generation()).orElse(null),
                  clock.instant());
        }
      } catch (StreamQException e) {
        notes.add(Failures.describe(e));
        complete = false;
      }
      skips =
          new Skips(
              registry
                  .events()
                  .skipsOf(query.id(), query.execution().started().generation(), progress),
              complete);
    }
  }
}
