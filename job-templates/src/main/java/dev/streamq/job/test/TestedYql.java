package dev.streamq.job.test;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.job.flinksql.SessionJars;
import dev.streamq.job.graph.Clocks;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.OnError;
import dev.streamq.job.options.Outputs;
import dev.streamq.runtime.preview.LocalJob;
import dev.streamq.runtime.skip.LocalLedger;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.skip.Skip;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.window.LateRows;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A YQL body, which runs in the test's own thread. */
final class TestedYql implements TestedJob, LocalJob.Bindings {
  private final CompiledQuery query;
  private final String jobId;
  private final InstantSource clock;
  private final DataSources sources;
  private final LocalLedger ledger;
  private final SessionJars jars;
  private final LocalJob job;

  TestedYql(CompiledQuery query, String jobId, Sandbox sandbox) {
    this.query = query;
    this.jobId = jobId;
    this.clock = sandbox.clock();
    this.sources = sandbox.sources();
    TopicWrite letters = new Outputs(query.plan(), query.options()).deadLetters().orElse(null);
    this.ledger =
        new LocalLedger(
            letters == null
                ? null
                : JobBuilder.deadLetters(query.name(), jobId, query.plan(), letters, sources),
            letter ->
                sandbox
                    .cluster(requireNonNull(letters).cluster().dataSource())
                    .append(MessageEncoder.raw().encode(letter.topic(), letter)));
    this.jars = new SessionJars(query.plan().body().jars(), TestedYql.class.getClassLoader());
    this.job = new LocalJob(query.plan(), this, jars.classLoader());
  }

  @Override
  public void start() throws Exception {
    job.open(Task.of(query.plan(), clock, sources.secrets()::reveal));
  }

  @Override
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    return sources.clientProperties(cluster);
  }

  @Override
  public @Nullable EventTime<Row> eventTime(int node) {
    return Clocks.eventTime(
        (YqlPlan) query.plan().body(), node, query.options(), Long.MAX_VALUE, jobId);
  }

  @Override
  public Rejector rejector() {
    return new Rejector(
        jobId, query.options().onError() == OnError.FAIL, List.of(), query.plan().inputTopics());
  }

  @Override
  public LateRows lateRows() {
    return query.options().lateRows();
  }

  @Override
  public void reject(Rejection rejection) {
    ledger.accept(rejection);
  }

  @Override
  public boolean catchUp() throws IOException {
    return job.catchUp();
  }

  @Override
  public void settle() {
    job.settle();
  }

  @Override
  public Stream<SkippedRange> skipped() {
    return Stream.concat(job.skippedByReads(), ledger.skips().stream().map(Skip::range));
  }

  @Override
  public void close() {
    job.close();
    jars.close();
  }
}
