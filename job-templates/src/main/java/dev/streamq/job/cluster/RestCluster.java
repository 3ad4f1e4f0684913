package dev.streamq.job.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.ApplicationID;
import org.apache.flink.api.common.ApplicationState;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.messages.webmonitor.JobDetails;
import org.apache.flink.runtime.messages.webmonitor.MultipleJobsDetails;
import org.apache.flink.runtime.rest.messages.ApplicationMessageParameters;
import org.apache.flink.runtime.rest.messages.ClusterOverviewHeaders;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.JobsOverviewHeaders;
import org.apache.flink.runtime.rest.messages.MessageHeaders;
import org.apache.flink.runtime.rest.messages.MessageParameters;
import org.apache.flink.runtime.rest.messages.ResponseBody;
import org.apache.flink.runtime.rest.messages.application.ApplicationDetailsHeaders;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client of Flink's REST interface. */
public final class RestCluster implements Cluster, JobSubmitter {
  private static final Logger LOG = LoggerFactory.getLogger(RestCluster.class);
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration SUBMIT_TIMEOUT = Duration.ofSeconds(60);

  private final ClusterConnection connection;
  private final String address;
  private final Set<String> checkpointsRequested = ConcurrentHashMap.newKeySet();
  private final Map<String, FailureHistory> histories = new ConcurrentHashMap<>();

  /** By job, since when the cluster has called it running. */
  private final Map<String, Long> runningSince = new ConcurrentHashMap<>();

  private volatile TaskListing listing = new TaskListing(System.nanoTime(), Map.of());

  public RestCluster(Configuration flink) {
    connection = new ClusterConnection(flink);
    address = connection.client().getWebInterfaceURL();
  }

  @Override
  public boolean submit(StreamGraph job) {
    try {
      await(connection.client().submitJob(job), SUBMIT_TIMEOUT);
      return true;
    } catch (Refused e) {
      if (e.mentions("DuplicateJobSubmissionException")
          || e.mentions("DuplicateApplicationSubmissionException")) {
        return false;
      }
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The cluster refused the job: " + Failures.describe(e.answer),
          e);
    }
  }

  @Override
  public boolean takeUp(String jobId) {
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(new Configuration());
    environment
        .fromSequence(0, 0)
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
    StreamGraph nothing = environment.getStreamGraph();
    nothing.setJobId(JobID.fromHexString(jobId));
    nothing.setJobName("Placeholder for " + jobId);
    try {
      nothing.serializeUserDefinedInstances();
      return submit(nothing) || !hasLiveApplication(jobId);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (StreamQException e) {
      LOG.info("The cluster refuses even an empty job with the id {}", jobId, e);
      return true;
    }
  }

  /**
   * Flink records a submission as an application with the job's id, some time before it knows the
   * job.
   */
  private boolean hasLiveApplication(String jobId) {
    ApplicationMessageParameters application = new ApplicationMessageParameters();
    application.applicationPathParameter.resolve(ApplicationID.fromHexString(jobId));
    return get(ApplicationDetailsHeaders.getInstance(), application)
        .filter(
            details -> !ApplicationState.valueOf(details.getApplicationStatus()).isTerminalState())
        .isPresent();
  }

  @Override
  public JobView observe(String jobId) {
    try {
      // Only this route tells a job that is gone from one whose JobMaster is slow to answer.
      JobView.State state =
          state(
              jobId,
              await(connection.client().getJobStatus(JobID.fromHexString(jobId)), REQUEST_TIMEOUT));
      return new JobView(state, failures(jobId, state));
    } catch (Refused e) {
      // Flink sends this with status 500, and a bare 404 may come from any proxy on the way.
      if (!e.mentions("FlinkJobNotFoundException")) {
        throw new ClusterUnreachableException(address, e);
      }
      histories.remove(jobId);
      runningSince.remove(jobId);
      return JobView.of(JobView.State.MISSING);
    }
  }

  @Override
  public Map<String, String> liveJobs() {
    try {
      return list()
          .live()
          .collect(toMap(job -> job.getJobId().toHexString(), JobDetails::getJobName));
    } catch (Refused e) {
      throw new ClusterUnreachableException(address, e);
    }
  }

  @Override
  public int freeSlots() {
    return get(ClusterOverviewHeaders.getInstance(), EmptyMessageParameters.getInstance())
        .map(overview -> overview.getNumSlotsAvailable())
        .orElse(0);
  }

  private Optional<CheckpointingStatistics> checkpoints(String jobId) {
    JobMessageParameters job = new JobMessageParameters();
    job.jobPathParameter.resolve(JobID.fromHexString(jobId));
    return get(CheckpointingStatisticsHeaders.getInstance(), job);
  }

  @Override
  public Map<Long, Long> checkpointMillis(String jobId) {
    return checkpoints(jobId).stream()
        .flatMap(statistics -> statistics.getHistory().stream())
        .filter(CheckpointStatistics.CompletedCheckpointStatistics.class::isInstance)
        .collect(
            toMap(
                CheckpointStatistics::getId,
                CheckpointStatistics::getDuration,
                (first, again) -> first));
  }

  @Override
  public long recordedCheckpoint(String jobId) {
    return checkpoints(jobId)
        .map(CheckpointingStatistics::getLatestCheckpoints)
        .map(
            latest ->
                Math.max(
                    Optional.ofNullable(latest.getCompletedCheckpointStatistics())
                        .map(CheckpointStatistics::getId)
                        .orElse(0L),
                    Optional.ofNullable(latest.getRestoredCheckpointStatistics())
                        .map(CheckpointingStatistics.RestoredCheckpointStatistics::getId)
                        .orElse(0L)))
        .orElse(0L);
  }

  @Override
  public void requestCheckpoint(String jobId) {
    if (checkpointsRequested.add(jobId)) {
      var unused =
          connection
              .client()
              .triggerCheckpoint(JobID.fromHexString(jobId), CheckpointType.CONFIGURED)
              .whenComplete((id, failure) -> checkpointsRequested.remove(jobId));
    }
  }

  @Override
  public boolean checkpoint(String jobId, Duration timeout) {
    return succeeds(
        connection
            .client()
            .triggerCheckpoint(JobID.fromHexString(jobId), CheckpointType.CONFIGURED),
        timeout,
        "checkpoint " + jobId);
  }

  @Override
  public boolean stop(String jobId, String directory, Duration timeout) {
    return succeeds(
        connection
            .client()
            .stopWithSavepoint(
                JobID.fromHexString(jobId), false, directory, SavepointFormatType.NATIVE),
        timeout,
        "stop " + jobId);
  }

  /**
   * The elements of a list accumulator of a job that has finished. Empty if the cluster no longer
   * has its result.
   */
  public List<byte[]> accumulated(String jobId, String name) {
    try {
      List<byte[]> elements =
          await(connection.client().requestJobResult(JobID.fromHexString(jobId)), REQUEST_TIMEOUT)
              .toJobExecutionResult(RestCluster.class.getClassLoader())
              .getAccumulatorResult(name);
      return requireNonNullElse(elements, List.of());
    } catch (Refused | JobExecutionException | IOException | ClassNotFoundException e) {
      LOG.warn("Cannot read the result of job {}", jobId, e);
      return List.of();
    }
  }

  @Override
  public void cancel(String jobId) {
    try {
      await(connection.client().cancel(JobID.fromHexString(jobId)), REQUEST_TIMEOUT);
    } catch (Refused e) {
      LOG.debug("Job {} has ended or is gone already", jobId, e);
    }
  }

  /** Where the cluster's web UI is, as the gateway reaches it. */
  public String webAddress() {
    return address;
  }

  /** Empty if the cluster refuses, as it does for a job that it does not know. */
  public <U extends MessageParameters, P extends ResponseBody> Optional<P> get(
      MessageHeaders<EmptyRequestBody, P, U> route, U parameters) {
    try {
      return Optional.of(
          await(
              connection.client().sendRequest(route, parameters, EmptyRequestBody.getInstance()),
              REQUEST_TIMEOUT));
    } catch (Refused e) {
      LOG.debug("The cluster refused {}", route.getTargetRestEndpointURL(), e);
      return Optional.empty();
    }
  }

  private JobView.State state(String jobId, JobStatus status) throws Refused {
    if (status != JobStatus.RUNNING) {
      runningSince.remove(jobId);
    }
    return switch (status) {
      case RUNNING -> {
        TaskListing recent = listing;
        long since = runningSince.computeIfAbsent(jobId, id -> System.nanoTime());
        yield (recent.isCurrentFor(jobId, since) ? recent : list()).stateOf(jobId);
      }
      case RESTARTING -> JobView.State.RESTARTING;
      case FAILING, CANCELLING -> JobView.State.ENDING;
      case FINISHED -> JobView.State.FINISHED;
      case CANCELED -> JobView.State.CANCELED;
      case FAILED -> JobView.State.FAILED;
      case CREATED -> JobView.State.WAITING_FOR_SLOTS;
      case INITIALIZING, RECONCILING, SUSPENDED -> JobView.State.STARTING;
    };
  }

  private TaskListing list() throws Refused {
    long askedAt = System.nanoTime();
    MultipleJobsDetails jobs =
        await(
            connection
                .client()
                .sendRequest(
                    JobsOverviewHeaders.getInstance(),
                    EmptyMessageParameters.getInstance(),
                    EmptyRequestBody.getInstance()),
            REQUEST_TIMEOUT);
    TaskListing fresh =
        new TaskListing(
            askedAt,
            jobs.getJobs().stream()
                .collect(
                    toMap(
                        job -> job.getJobId().toHexString(),
                        job -> job,
                        (first, second) -> first)));
    listing = fresh;
    // A gateway that does not reconcile may never see a job end.
    Set<String> live = fresh.live().map(job -> job.getJobId().toHexString()).collect(toSet());
    histories.keySet().retainAll(live);
    runningSince.keySet().retainAll(live);
    return fresh;
  }

  private List<JobView.Failed> failures(String jobId, JobView.State state) throws Refused {
    if (!state.isLive()) {
      histories.remove(jobId);
      // The history is served from a cache, which may be older than the job's end. Its result is
      // not.
      return state != JobView.State.FAILED
          ? List.of()
          : FailureTraces.ofResult(
              await(
                  connection.client().requestJobResult(JobID.fromHexString(jobId)),
                  REQUEST_TIMEOUT),
              jobId);
    }
    FailureHistory history = histories.get(jobId);
    if (history == null || !history.isCurrentFor(state)) {
      JobExceptionsMessageParameters parameters = new JobExceptionsMessageParameters();
      parameters.jobPathParameter.resolve(JobID.fromHexString(jobId));
      history =
          FailureHistory.of(
              jobId,
              state,
              await(
                  connection
                      .client()
                      .sendRequest(
                          JobExceptionsHeaders.getInstance(),
                          parameters,
                          EmptyRequestBody.getInstance()),
                  REQUEST_TIMEOUT));
      histories.put(jobId, history);
    }
    return history.failures();
  }

  private boolean succeeds(Future<?> operation, Duration timeout, String what) {
    try {
      await(operation, timeout);
      return true;
    } catch (Refused | ClusterUnreachableException e) {
      LOG.warn("Cannot {}: {}", what, Failures.describe(requireNonNullElse(e.getCause(), e)));
      return false;
    }
  }

  private <T> T await(Future<T> answer, Duration timeout) throws Refused {
    try {
      return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      RestClientException refusal =
          ExceptionUtils.findThrowable(e, RestClientException.class).orElse(null);
      // 503 comes from a cluster that has no leader yet.
      if (refusal != null && refusal.getHttpResponseStatus().code() != 503) {
        throw new Refused(refusal);
      }
      if (ExceptionUtils.findThrowable(e, TimeoutException.class).isPresent()) {
        connection.foundNoLeader();
      }
      throw new ClusterUnreachableException(address, e);
    } catch (TimeoutException e) {
      answer.cancel(true);
      throw new ClusterUnreachableException(address, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClusterUnreachableException(address, e);
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  /** The cluster answered, with an error. */
  private static final class Refused extends Exception {
    private static final long serialVersionUID = 1L;
    private final RestClientException answer;

    Refused(RestClientException answer) {
      super(answer);
      this.answer = answer;
    }

    boolean mentions(String exceptionName) {
      return String.valueOf(answer.getMessage()).contains(exceptionName);
    }
  }
}
