package dev.streamq.job.cluster;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ApplicationID;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutorServiceLoader;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.concurrent.ScheduledExecutor;

/**
 * The cluster in whose JobManager this program runs, in Flink's application mode. The public
 * interface will not do: it allows no warm-up before the job, and does not tell whether Flink has
 * recovered a job.
 *
 * <p>With high availability, Flink requires job ids that count up from a fixed one. Jobs that write
 * take the even numbers, and warm-ups the odd ones.
 */
public final class ApplicationCluster implements JobSubmitter {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Configuration config;
  private final Predicate<String> isWarmUp;
  private final Duration timeout;
  private final DispatcherGateway dispatcher;
  private final ScheduledExecutor executor;
  private final ApplicationID application;
  private final JobID firstId;

  /** Flink ends the application when these jobs end. */
  private final Collection<JobID> awaited;

  /** Flink has recovered these, and holds them back until it is told to run them. */
  private final Collection<JobID> recovered;

  private final Set<JobID> taken = new HashSet<>();
  private final Map<String, JobID> submitted = new HashMap<>();

  public static boolean hosts(Configuration flink) {
    return EmbeddedExecutor.NAME.equals(flink.get(DeploymentOptions.TARGET));
  }

  /** {@code isWarmUp} takes one of StreamQ's own job ids. */
  public ApplicationCluster(
      StreamExecutionEnvironment context, Configuration flink, Predicate<String> isWarmUp) {
    Object loader = field(StreamExecutionEnvironment.class, "executorServiceLoader", context);
    Class<?> embedded = EmbeddedExecutorServiceLoader.class;
    this.config = flink;
    this.isWarmUp = isWarmUp;
    this.timeout = flink.get(ClientOptions.CLIENT_TIMEOUT);
    this.dispatcher = (DispatcherGateway) field(embedded, "dispatcherGateway", loader);
    this.executor = (ScheduledExecutor) field(embedded, "retryExecutor", loader);
    this.application =
        (ApplicationID) field(StreamContextEnvironment.class, "applicationId", context);
    this.firstId =
        flink
            .getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID)
            .map(JobID::fromHexString)
            .orElseGet(JobID::generate);
    this.awaited = jobs("applicationJobIds", loader);
    this.recovered = jobs("suspendedJobIds", loader);
    taken.addAll(recovered);
    taken.addAll(jobs("terminalJobIds", loader));
  }

  /**
   * Lets the job go on that wrote when the last JobManager died. Returns false if there is none.
   */
  public boolean resumeRecovered() {
    JobID job =
        recovered.stream()
            .filter(id -> (id.getLowerPart() - firstId.getLowerPart()) % 2 == 0)
            .findFirst()
            .orElse(null);
    if (job != null) {
      dispatcher.recoverJob(job, timeout).join();
      awaited.add(job);
    }
    return job != null;
  }

  /** Ends the jobs that Flink has recovered. Their checkpoints stay. */
  public void endRecovered() throws InterruptedException {
    for (JobID job : recovered) {
      dispatcher.recoverJob(job, timeout).join();
      dispatcher.cancelJob(job, timeout).join();
      while (!dispatcher.requestJobStatus(job, timeout).join().isGloballyTerminalState()) {
        Thread.sleep(POLL.toMillis());
      }
    }
  }

  @Override
  public boolean submit(StreamGraph job) {
    String own = job.getJobID().toHexString();
    boolean warmUp = isWarmUp.test(own);
    JobID id =
        LongStream.iterate(warmUp ? 1 : 0, number -> number + 2)
            .mapToObj(
                number ->
                    new JobID(firstId.getLowerPart() + number, firstId.getUpperPart() + number))
            .filter(taken::add)
            .findFirst()
            .orElseThrow();
    submitted.put(own, id);
    job.setJobId(id);
    job.setApplicationId(application);

    // The executor takes these from the configuration, whatever the job says.
    Configuration settings = new Configuration(config);
    settings.removeConfig(PipelineOptions.JARS);
    settings.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
    SavepointRestoreSettings.toConfiguration(job.getSavepointRestoreSettings(), settings);
    try {
      new EmbeddedExecutorServiceLoader(
              warmUp ? new ArrayList<>() : awaited, List.of(), List.of(), dispatcher, executor)
          .getExecutorFactory(settings)
          .getExecutor(settings)
          .execute(job, settings, ApplicationCluster.class.getClassLoader())
          .get();
      return true;
    } catch (Exception e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The cluster refused the job: " + Failures.describe(e),
          e);
    }
  }

  /**
   * A job never counts as waiting for slots, since its TaskManagers may start at any time after it.
   */
  @Override
  public JobView observe(String jobId) {
    JobID id = submitted.get(jobId);
    if (id == null) {
      return JobView.of(JobView.State.MISSING);
    }
    JobStatus status = dispatcher.requestJobStatus(id, timeout).join();
    if (status == JobStatus.FAILED) {
      return new JobView(
          JobView.State.FAILED,
          FailureTraces.ofResult(dispatcher.requestJobResult(id, timeout).join(), jobId));
    }
    return JobView.of(
        switch (status) {
          case RUNNING -> JobView.State.RUNNING;
          case FINISHED -> JobView.State.FINISHED;
          case CANCELED -> JobView.State.CANCELED;
          default -> JobView.State.STARTING;
        });
  }

  /** No other program submits jobs here. */
  @Override
  public Map<String, String> liveJobs() {
    return Map.of();
  }

  @Override
  public long recordedCheckpoint(String jobId) {
    CompletedCheckpointStats latest =
        dispatcher
            .requestCheckpointStats(submitted.get(jobId), timeout)
            .join()
            .getHistory()
            .getLatestCompletedCheckpoint();
    return latest == null ? 0 : latest.getCheckpointId();
  }

  @Override
  public void requestCheckpoint(String jobId) {
    // Nobody waits for this program, so the next regular one will do.
  }

  @Override
  public void cancel(String jobId) {
    if (observe(jobId).state().isLive()) {
      dispatcher.cancelJob(submitted.get(jobId), timeout).join();
    }
  }

  @Override
  public void close() {
    // The JobManager owns all that this uses.
  }

  @SuppressWarnings("unchecked")
  private static Collection<JobID> jobs(String name, Object loader) {
    return (Collection<JobID>) field(EmbeddedExecutorServiceLoader.class, name, loader);
  }

  private static Object field(Class<?> type, String name, Object owner) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID, "Application mode needs Flink 2.3.", e);
    }
  }
}
