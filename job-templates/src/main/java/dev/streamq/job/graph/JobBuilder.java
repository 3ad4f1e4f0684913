package dev.streamq.job.graph;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.sink.MessageSink;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlOperators;
import dev.streamq.job.flinksql.SessionJars;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.RevivalCheck;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.handover.Handover;
import dev.streamq.job.state.replay.Predecessor;
import dev.streamq.runtime.skip.DeadLetters;
import dev.streamq.runtime.step.LimitWatch;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/** Builds the jobs of queries that keep their checkpoints under one directory. */
public final class JobBuilder {
  private static final String NO_JOB = "0".repeat(32);

  private final Configuration cluster;
  private final Path stateRoot;
  private final List<Path> jobJars;
  private final ClassLoader classLoader = JobBuilder.class.getClassLoader();

  /** {@code jobJars} go with each job, for a cluster that does not have StreamQ's classes. */
  public JobBuilder(Configuration cluster, Path stateRoot, List<Path> jobJars) {
    String entropy = cluster.getString("s3.entropy.key", "");
    if (!entropy.isEmpty() && stateRoot.toString().contains(entropy)) {
      throw StreamQException.invalid(
          "The state directory "
              + stateRoot
              + " contains Flink's s3.entropy.key, '"
              + entropy
              + "'. Flink would scatter a query's files where StreamQ cannot find them. Remove that part.");
    }
    this.cluster = cluster;
    this.stateRoot = stateRoot;
    this.jobJars = List.copyOf(jobJars);
  }

  public QueryCheckpoints checkpoints(String queryId) {
    return new QueryCheckpoints(stateRoot, queryId);
  }

  public List<String> jobJars() {
    return jobJars.stream().map(Path::toString).toList();
  }

  public List<String> queryIdsWithFiles() {
    return Directories.list(stateRoot).stream().map(entry -> entry.getPath().getName()).toList();
  }

  /**
   * Builds the job that continues the query. It never starts empty if the query has had a
   * checkpoint.
   */
  public BuiltJob build(JobSpec spec, DataSources sources) {
    QueryCheckpoints checkpoints = checkpoints(JobIds.queryId(spec.jobId()));
    int generation = spec.lineage().generation();
    Snapshot own = checkpoints.newest(generation).orElse(null);
    if (own == null && !spec.lineage().needsWarmUp(spec.started())) {
      return assemble(
          new JobBindings(
              spec,
              Purpose.RUN,
              sources,
              handover(spec, checkpoints, sources),
              null,
              read -> true));
    }
    Progress restored =
        checkpoints.verify(
            own != null
                ? own
                : checkpoints
                    .newestOfWarmUp(generation)
                    .orElseThrow(
                        () ->
                            new StreamQException(
                                StreamQException.Code.UNAVAILABLE,
                                "The checkpoint of the replay is gone from "
                                    + checkpoints.warmUpDirectory(generation)
                                    + ".")));
    // A change that keeps the state may add a read.
    Handover handover =
        new Handover(
            spec.plan(),
            new Lineage(generation, null).withStarts(spec.lineage().starts()),
            new Predecessor(null, restored),
            sources);
    return assemble(
        new JobBindings(
            spec,
            own == null ? Purpose.CUT_OVER : Purpose.RUN,
            sources,
            handover,
            restored,
            read -> !restored.reads().containsKey(read.uid())));
  }

  /**
   * Builds a job that writes nothing, and brings the state of a replay up to the newest snapshot of
   * the job before. It goes on from the warm-up's own checkpoint if there is one.
   *
   * @param last whether that job has ended, so that {@link #build} is to follow
   */
  public BuiltJob buildWarmUp(JobSpec spec, DataSources sources, boolean last) {
    QueryCheckpoints checkpoints = checkpoints(JobIds.queryId(spec.jobId()));
    Handover handover = handover(spec, checkpoints, sources);
    // The old job may have moved its first late row since the change was judged.
    requireNonNull(handover.replay())
        .movedRows()
        .filter(any -> spec.lineage().whole())
        .ifPresent(
            loss -> {
              throw new StreamQException(
                  StreamQException.Code.CONFLICT,
                  "The replay would lose rows: "
                      + loss
                      + ". Try again later, or add FORCE = TRUE.");
            });
    Progress restored =
        checkpoints
            .newestOfWarmUp(spec.lineage().generation())
            .map(checkpoints::verify)
            .orElse(null);
    return assemble(
        new JobBindings(
            spec.withPlan(requireNonNull(handover.replay()).plan()),
            last ? Purpose.LAST_WARM_UP : Purpose.WARM_UP,
            sources,
            handover,
            restored,
            read -> restored == null));
  }

  /** The slots that a job of that plan takes. */
  public int parallelism(QueryPlan plan, QueryOptions options) {
    return JobSettings.parallelism(cluster, plan, options);
  }

  /** Builds a job only to see that it can be built. Nothing is read or written. */
  public BuiltJob dryRun(QueryPlan plan, QueryOptions options, DataSources sources) {
    return withoutStart(NO_JOB, "dry run", plan, options, sources);
  }

  /** Builds a query's first job, with its reads as their tables declare them. It asks no broker. */
  public BuiltJob withoutStart(
      String jobId, String name, QueryPlan plan, QueryOptions options, DataSources sources) {
    JobSpec spec =
        new JobSpec(
            jobId,
            name,
            plan,
            options,
            new Lineage(1, null),
            Started.NEVER,
            List.of(),
            null,
            List::of,
            Optional::empty);
    return assemble(
        new JobBindings(
            spec,
            Purpose.RUN,
            sources,
            new Handover(plan, spec.lineage(), null, sources),
            null,
            read -> false));
  }

  /** What makes the dead letters of a query's job, which go to {@code write}. */
  public static DeadLetters deadLetters(
      String query, String jobId, QueryPlan plan, TopicWrite write, DataSources sources) {
    return new DeadLetters(
        query,
        JobIds.queryId(jobId),
        write.topics().get(0),
        sources.clientProperties(write.cluster()),
        plan.reads().stream()
            .flatMap(
                read ->
                    read.topics().stream().map(topic -> sources.clientProperties(read.cluster())))
            .toList());
  }

  private static Handover handover(
      JobSpec spec, QueryCheckpoints checkpoints, DataSources sources) {
    Started started = spec.started();
    Lineage lineage = spec.lineage();
    if (started.generation() == lineage.generation()) {
      if (started.checkpointed()) {
        throw checkpoints.missing(started.generation());
      }
      return new Handover(
          spec.plan(), new Lineage(lineage.generation(), ReadFrom.LATEST), null, sources);
    }
    boolean goesOn = lineage.readFrom() == null && started.checkpointed();
    return new Handover(
        spec.plan(),
        lineage,
        goesOn
            ? new Predecessor(
                lineage.replays() ? spec.startedPlan().get().orElse(null) : null,
                checkpoints.required(started.generation()))
            : null,
        sources);
  }

  private BuiltJob assemble(JobBindings bindings) {
    JobSpec spec = bindings.spec();
    QueryCheckpoints checkpoints = checkpoints(JobIds.queryId(spec.jobId()));
    int generation = spec.lineage().generation();
    Path directory =
        bindings.purpose().warmsUp()
            ? checkpoints.warmUpDirectory(generation)
            : checkpoints.directory(generation);
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            JobSettings.of(cluster, spec, bindings.purpose(), directory, bindings.restored()),
            classLoader);

    if (!(spec.plan().body() instanceof FlinkSqlPlan body)) {
      SessionJars jars = new SessionJars(((YqlPlan) spec.plan().body()).jars(), classLoader);
      return built(
          env,
          bindings,
          () -> new YqlOperators(env, spec, bindings, jars.classLoader()).translate(),
          jars::localCopies,
          jars::close);
    }
    FlinkSqlOperators operators = new FlinkSqlOperators(env, body, classLoader);
    return built(
        env,
        bindings,
        () -> operators.translate(body, bindings),
        operators::jars,
        operators::close);
  }

  private BuiltJob built(
      StreamExecutionEnvironment env,
      JobBindings bindings,
      Supplier<List<Transformation<?>>> translation,
      Supplier<Set<URL>> userJars,
      Runnable release) {
    JobSpec spec = bindings.spec();
    Progress restored = bindings.restored();
    try {
      List<Transformation<?>> sinks = new ArrayList<>(translation.get());
      sinks.addAll(bindings.results().collectors());
      var ledger = bindings.ledger(env, sinks);
      ledger.map(bindings::endOf).ifPresent(sinks::add);
      guardTransactions(sinks, bindings);
      StreamGraph graph = env.generateStreamGraph(sinks);
      new Guards(graph, sinks, spec.plan(), bindings.rejector(), bindings.handover().replay())
          .install(ledger.map(DataStream::getTransformation).orElse(null));
      boolean bounded =
          isBounded(sinks)
              || (!bindings.purpose().warmsUp()
                  && spec.plan().body() instanceof YqlPlan body
                  && LimitWatch.ends(body));
      complete(graph, bounded, spec, userJars.get());
      graph.setJobName(spec.name() + (bindings.purpose().warmsUp() ? " (warm-up)" : ""));
      if (restored != null) {
        allowRemovedState(graph, restored, bindings);
      }
      return new BuiltJob(
          graph,
          restored == null ? 0 : restored.snapshot().id(),
          bounded,
          bindings.messagesToReplay(),
          release);
    } catch (RuntimeException e) {
      release.run();
      throw e;
    }
  }

  /**
   * The job can neither go back to an earlier checkpoint nor on to a stop's savepoint by itself.
   * Whoever starts the next one does.
   */
  private void guardTransactions(List<Transformation<?>> sinks, JobBindings bindings) {
    String jobId = bindings.spec().jobId();
    int generation = bindings.spec().lineage().generation();
    QueryCheckpoints checkpoints = checkpoints(JobIds.queryId(jobId));
    Progress restored = bindings.restored();
    Fallbacks snapshots = new Fallbacks(checkpoints, generation);
    long settled = restored != null && snapshots.isSettled(restored) ? restored.snapshot().id() : 0;
    for (Transformation<?> step : sinks) {
      if (step instanceof SinkTransformation<?, ?> write
          && write.getSink() instanceof MessageSink<?> sink) {
        sink.endJobOnLoss(settled);
        sink.checkBeforeTakeOver(() -> RevivalCheck.of(jobId, checkpoints.directory(generation)));
      }
    }
  }

  private static void allowRemovedState(
      StreamGraph graph, Progress restored, JobBindings bindings) {
    Set<String> unclaimed = new HashSet<>(restored.statefulUids());
    graph.getStreamNodes().forEach(node -> unclaimed.remove(node.getTransformationUID()));
    if (!unclaimed.isEmpty()) {
      // A warm-up has a copy of the old body, and always a ledger.
      if (bindings.purpose() != Purpose.CUT_OVER) {
        UnclaimedState.requireRemoved(unclaimed, bindings.spec());
      }
      SavepointRestoreSettings strict = graph.getSavepointRestoreSettings();
      graph.setSavepointRestoreSettings(
          SavepointRestoreSettings.forPath(
              strict.getRestorePath(), true, strict.getRecoveryClaimMode()));
    }
  }

  private void complete(StreamGraph graph, boolean bounded, JobSpec spec, Set<URL> userJars) {
    graph.setJobId(JobID.fromHexString(spec.jobId()));
    if (bounded && !spec.plan().checkpointsDisabled()) {
      new FinishMark(stateRoot, spec.jobId(), spec.lineage().generation()).addTo(graph);
    }
    for (Path jar : jobJars) {
      if (Directories.status(jar).isEmpty()) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE,
            "The jar " + jar + ", which goes with every job, does not exist.");
      }
      graph.addJar(jar);
    }
    userJars.forEach(jar -> graph.addJar(new Path(URI.create(jar.toString()))));
    try {
      graph.serializeUserDefinedInstances();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Whether the job may end by itself. Another connector's source can end although it calls itself
   * unbounded, as a sequence of {@code datagen} does.
   */
  private static boolean isBounded(List<Transformation<?>> sinks) {
    return sinks.stream()
        .flatMap(sink -> sink.getTransitivePredecessors().stream())
        .noneMatch(
            step ->
                step instanceof SourceTransformation<?, ?, ?> read
                    && read.getSource() instanceof TopicSource<?>
                    && read.getBoundedness() != Boundedness.BOUNDED);
  }
}
