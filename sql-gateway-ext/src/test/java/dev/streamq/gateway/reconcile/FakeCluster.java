package dev.streamq.gateway.reconcile;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.failure.Failure;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Revision;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.graph.JobIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A cluster that loses requests and replies, delivers submissions late, and forgets everything when
 * its JobManager restarts.
 */
final class FakeCluster implements Cluster {
  /** A job, and how far it has read. */
  static final class FakeJob {
    final String id;
    final Revision revision;
    final Ledger ledger;
    final boolean broken;

    /** For a warm-up, the offset at which it parks; otherwise null. */
    Long parksAt;

    final List<JobView.Failed> failures = new ArrayList<>();
    JobView.State state = JobView.State.STARTING;
    long snapshot;
    long offset;

    /** Whether Flink has recorded a checkpoint of the job, and so needs no earlier snapshot. */
    boolean hasRecorded;

    FakeJob(String id, Revision revision, Ledger ledger, Ledger.Snapshot start) {
      this.id = id;
      this.revision = revision;
      this.ledger = ledger;
      this.broken =
          ledger.brokenRevisions.contains(revision.number())
              && (!JobIds.isWarmUp(id) || revision.number() % 2 == 0);
      this.snapshot = start.id();
      this.offset = start.offset();
    }
  }

  private final Chance chance;
  private final Map<String, FakeJob> jobs = new TreeMap<>();
  private final List<FakeJob> onTheirWay = new ArrayList<>();
  private final Set<String> takenUp = new HashSet<>();
  private long failureClock;

  boolean reachable = true;

  FakeCluster(Chance chance) {
    this.chance = chance;
  }

  List<FakeJob> live(String queryId) {
    return jobs.values().stream()
        .filter(job -> job.id.startsWith(queryId) && job.state.isLive())
        .toList();
  }

  boolean submit(FakeJob job) {
    if (chance.fault(6)) {
      chance.run(() -> onTheirWay.add(job));
      throw chance.oneIn(2)
          ? unreachable()
          : new StreamQException(
              StreamQException.Code.UNAVAILABLE, "refused, though it may yet run");
    }
    return request(() -> accept(job));
  }

  /** Called whenever time passes. A submission can wait for a store for any length of time. */
  void deliverLateSubmissions() {
    List<FakeJob> arriving = onTheirWay.stream().filter(job -> chance.oneIn(8)).toList();
    onTheirWay.removeAll(arriving);
    arriving.forEach(this::accept);
  }

  void restartJobManager() {
    jobs.clear();
    takenUp.clear();
    onTheirWay.clear();
  }

  /** Lets each job get on a little. */
  void tick() {
    for (FakeJob job : live("")) {
      if (job.state == JobView.State.ENDING) {
        job.state = JobView.State.CANCELED;
      } else if (job.broken || chance.fault(25)) {
        job.failures.add(
            0,
            new JobView.Failed(++failureClock, new Failure(Failure.Kind.OTHER, "a task failed")));
        job.state =
            job.parksAt != null || chance.oneIn(4)
                ? JobView.State.FAILED
                : JobView.State.RESTARTING;
      } else if (chance.fault(50)) {
        job.state = JobView.State.ENDING;
      } else if (job.state == JobView.State.RUNNING) {
        snapshot(job);
      } else {
        job.state = JobView.State.RUNNING;
        if (job.parksAt == null) {
          job.ledger.commit(job.revision.generation(), job.snapshot);
        }
      }
    }
  }

  @Override
  public JobView observe(String jobId) {
    return request(
        () ->
            jobs.containsKey(jobId)
                ? new JobView(jobs.get(jobId).state, List.copyOf(jobs.get(jobId).failures))
                : JobView.of(JobView.State.MISSING));
  }

  @Override
  public Map<String, String> liveJobs() {
    return request(() -> live("").stream().collect(toMap(job -> job.id, job -> job.id)));
  }

  @Override
  public boolean takeUp(String jobId) {
    return request(
        () -> {
          if (!jobs.containsKey(jobId)) {
            takenUp.add(jobId);
          }
          return true;
        });
  }

  @Override
  public Map<Long, Long> checkpointMillis(String jobId) {
    return Map.of();
  }

  @Override
  public int freeSlots() {
    return request(() -> chance.fault(4) ? 0 : 1);
  }

  @Override
  public long recordedCheckpoint(String jobId) {
    return request(
        () ->
            jobs.containsKey(jobId) && jobs.get(jobId).hasRecorded ? jobs.get(jobId).snapshot : 0L);
  }

  @Override
  public void requestCheckpoint(String jobId) {
    checkpoint(jobId, Duration.ZERO);
  }

  @Override
  public boolean checkpoint(String jobId, Duration timeout) {
    return request(() -> snapshot(jobs.get(jobId)));
  }

  @Override
  public boolean stop(String jobId, String directory, Duration timeout) {
    return request(
        () -> {
          boolean stopped = snapshot(jobs.get(jobId));
          if (stopped) {
            jobs.get(jobId).state = JobView.State.FINISHED;
          }
          return stopped;
        });
  }

  @Override
  public void cancel(String jobId) {
    request(() -> live(jobId).stream().map(job -> job.state = JobView.State.ENDING).toList());
  }

  private boolean accept(FakeJob job) {
    boolean fresh = !takenUp.contains(job.id) && jobs.putIfAbsent(job.id, job) == null;
    List<FakeJob> live = live(JobIds.queryId(job.id));
    assertThat(live)
        .filteredOn(other -> other.parksAt == null)
        .as("jobs of one query that write")
        .hasSizeLessThan(2);
    assertThat(live)
        .extracting(other -> other.revision.generation())
        .as("generations whose files are in use")
        .doesNotHaveDuplicates();
    assertThat(live).hasSizeLessThan(3);
    return fresh;
  }

  private boolean snapshot(FakeJob job) {
    if (job == null || job.state != JobView.State.RUNNING || chance.fault(5)) {
      return false;
    }
    if (job.parksAt != null) {
      job.offset =
          Math.min(job.parksAt, Math.max(job.offset, job.parksAt - 20) + 1 + chance.below(40));
      job.ledger.warmUps.put(
          job.revision.generation(),
          new Ledger.WarmUp(
              job.revision,
              new Ledger.Snapshot(++job.snapshot, job.offset),
              job.offset == job.parksAt));
      return true;
    }
    long from = job.offset;
    job.offset += 1 + chance.below(5);
    job.ledger.snapshot(job.revision.generation(), ++job.snapshot, from, job.offset);
    job.ledger.hasUnsealedOutput = true;
    job.hasRecorded |= !chance.fault(4);
    if (job.hasRecorded && !chance.fault(2)) {
      job.ledger.commit(job.revision.generation(), job.snapshot);
    }
    return true;
  }

  private <T> T request(Supplier<T> effect) {
    return chance.call(
        () -> {
          if (!reachable || chance.fault(25)) {
            throw unreachable();
          }

          T reply = effect.get();
          if (chance.fault(15)) {
            throw unreachable();
          }
          return reply;
        });
  }

  private static ClusterUnreachableException unreachable() {
    return new ClusterUnreachableException("the simulation", null);
  }
}
