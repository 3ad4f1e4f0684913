package dev.streamq.job.graph;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlOperators;
import dev.streamq.job.flinksql.SessionJars;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.handover.Handover;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.jspecify.annotations.Nullable;

/** Builds the jobs of queries that keep their checkpoints under one directory. */
public final class JobBuilder {
  private static final String NO_JOB = "0".repeat(32);

  private final Configuration cluster;
  private final Path stateRoot;
  private final List<Path> jobJars;
  private final ClassLoader classLoader = JobBuilder.class.getClassLoader();

  /** {@code jobJars} go with each job, for a cluster that does not have StreamQ's classes. */
  public JobBuilder(Configuration cluster, Path stateRoot, List<Path> jobJars) {
    this.cluster = cluster;
    this.stateRoot = stateRoot;
    this.jobJars = List.copyOf(jobJars);
  }

  public QueryCheckpoints checkpoints(String queryId) {
    return new QueryCheckpoints(stateRoot, queryId);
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
    if (own == null) {
      return assemble(
          spec,
          new JobBindings(spec, sources, handover(spec, checkpoints, sources), read -> true),
          null);
    }
    Progress restored = checkpoints.verify(own);
    // A change that keeps the state may add a read.
    Handover handover =
        new Handover(
            spec.plan(),
            new Lineage(generation, null).withStarts(spec.lineage().starts()),
            restored,
            sources);
    return assemble(
        spec,
        new JobBindings(spec, sources, handover, read -> !restored.reads().containsKey(read.uid())),
        restored);
  }

  /** Builds a job only to see that it can be built. Nothing is read or written. */
  public BuiltJob dryRun(QueryPlan plan, QueryOptions options, DataSources sources) {
    JobSpec spec =
        new JobSpec(
            NO_JOB,
            "dry run",
            plan,
            options,
            new Lineage(1, null),
            Started.NEVER,
            List.of(),
            List::of);
    return assemble(
        spec,
        new JobBindings(
            spec, sources, new Handover(plan, spec.lineage(), null, sources), read -> false),
        null);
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
        spec.plan(), lineage, goesOn ? checkpoints.required(started.generation()) : null, sources);
  }

  private BuiltJob assemble(JobSpec spec, JobBindings bindings, @Nullable Progress restored) {
    Path directory =
        checkpoints(JobIds.queryId(spec.jobId())).directory(spec.lineage().generation());
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            JobSettings.of(cluster, spec, directory, restored), classLoader);

    if (!(spec.plan().body() instanceof FlinkSqlPlan body)) {
      SessionJars jars = new SessionJars(((YqlPlan) spec.plan().body()).jars(), classLoader);
      return built(
          env,
          spec,
          bindings,
          restored,
          () -> new YqlOperators(env, spec, bindings, jars.classLoader()).translate(),
          jars::localCopies,
          jars::close);
    }
    FlinkSqlOperators operators = new FlinkSqlOperators(env, body, classLoader);
    return built(
        env,
        spec,
        bindings,
        restored,
        () -> operators.translate(body, bindings),
        operators::jars,
        operators::close);
  }

  private BuiltJob built(
      StreamExecutionEnvironment env,
      JobSpec spec,
      JobBindings bindings,
      @Nullable Progress restored,
      Supplier<List<Transformation<?>>> translation,
      Supplier<Set<URL>> userJars,
      Runnable release) {
    try {
      List<Transformation<?>> sinks = new ArrayList<>(translation.get());
      var ledger = bindings.ledger(env, sinks);
      ledger.map(bindings::endOf).ifPresent(sinks::add);
      StreamGraph graph = env.generateStreamGraph(sinks);
      new Guards(graph, sinks, spec.plan(), bindings.rejector())
          .install(ledger.map(DataStream::getTransformation).orElse(null));
      complete(graph, sinks, spec, userJars.get());
      if (restored != null) {
        allowRemovedState(graph, restored, spec);
      }
      return new BuiltJob(
          graph, restored == null ? 0 : restored.snapshot().id(), isBounded(sinks), release);
    } catch (RuntimeException e) {
      release.run();
      throw e;
    }
  }

  private static void allowRemovedState(StreamGraph graph, Progress restored, JobSpec spec) {
    Set<String> unclaimed = new HashSet<>(restored.statefulUids());
    graph.getStreamNodes().forEach(node -> unclaimed.remove(node.getTransformationUID()));
    if (!unclaimed.isEmpty()) {
      UnclaimedState.requireRemoved(unclaimed, spec);
      SavepointRestoreSettings strict = graph.getSavepointRestoreSettings();
      graph.setSavepointRestoreSettings(
          SavepointRestoreSettings.forPath(
              strict.getRestorePath(), true, strict.getRecoveryClaimMode()));
    }
  }

  private void complete(
      StreamGraph graph, List<Transformation<?>> sinks, JobSpec spec, Set<URL> userJars) {
    graph.setJobId(JobID.fromHexString(spec.jobId()));
    graph.setJobName(spec.name());
    if (isBounded(sinks) && !spec.plan().checkpointsDisabled()) {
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

  private static boolean isBounded(List<Transformation<?>> sinks) {
    return sinks.stream()
        .flatMap(sink -> sink.getTransitivePredecessors().stream())
        .noneMatch(
            step ->
                step instanceof WithBoundedness source
                    && source.getBoundedness() != Boundedness.BOUNDED);
  }
}
