package dev.streamq.job.test;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.folder.Folder;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.kafka.TopicDefinition;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.TestCase;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.YqlPlan;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** Runs tests against the queries of one folder. */
public final class TestRunner {
  private static final String START = "START_TIME";

  private final Folder folder;
  private final FolderQueries compiler;
  private final JobBuilder jobs;
  private final Supplier<MiniCluster> flink;

  /**
   * Throws if a script has a mistake.
   *
   * @param scripts the folder's texts by their names, without its tests
   * @param scratch a directory for checkpoints
   * @param flink is asked only for a Flink SQL body
   */
  public TestRunner(Map<String, String> scripts, URI scratch, Supplier<MiniCluster> flink) {
    this.folder = new Folder(scripts);
    if (!folder.errors.isEmpty()) {
      throw StreamQException.invalid(String.join("\nError: ", folder.errors));
    }
    this.jobs = new JobBuilder(new Configuration(), new Path(scratch), List.of());
    this.compiler = new FolderQueries(folder, jobs);
    this.flink = flink;
  }

  /** Gives {@code results} that of each statement of the file, as soon as it is known. */
  public void run(String file, String text, Consumer<TestResult> results) {
    for (ScriptStatement statement : Script.split(text)) {
      long start = System.nanoTime();
      String title = String.join(" ", statement.firstWords(2));
      int line = statement.position().line();
      String failure = null;
      List<String> notes = List.of();
      try {
        if (!statement.isTest()) {
          throw StreamQException.invalid(
              "A file of tests holds only TEST statements. Move this one to another file.");
        }
        TestCase test = statement.parseTest();
        title = test.title();
        notes = run(test);
      } catch (TestFailure e) {
        line = e.line;
        failure = e.getMessage();
      } catch (StreamQException e) {
        failure = Failures.describe(e);
        line = statement.position().orNamedIn(failure).line();
      }
      results.accept(
          new TestResult(
              file, line, title, Duration.ofNanos(System.nanoTime() - start), failure, notes));
    }
  }

  private List<String> run(TestCase test) {
    List<CompiledQuery> compiled = test.queries().stream().map(compiler::named).distinct().toList();
    try (Sandbox sandbox = new Sandbox(startOf(test));
        TestedQueries queries = new TestedQueries()) {
      createTopics(test, compiled, sandbox);
      for (CompiledQuery query : compiled) {
        String jobId = JobIds.jobId(JobIds.newQueryId(JobIds.newInstallationId()), 1);
        queries.add(
            query.name(),
            jobId,
            query.plan().body() instanceof YqlPlan
                ? new TestedYql(query, jobId, sandbox)
                : new TestedFlinkSql(query, jobId, sandbox, jobs, flink.get()));
      }
      return new TestSteps(compiled, sandbox, queries).run(test);
    }
  }

  private static Instant startOf(TestCase test) {
    Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    for (Option option : test.options()) {
      if (!option.key().equals(START)) {
        throw option.unknown(START);
      }
      start = option.timestamp(start);
      if (start.isBefore(Instant.EPOCH)) {
        throw option.expected("in 1970 or later");
      }
    }
    return start;
  }

  /** A topic that the folder does not create has as many partitions as the test names. */
  private void createTopics(TestCase test, List<CompiledQuery> compiled, Sandbox sandbox) {
    for (Folder.Entry<TopicStatement.Create> entry : folder.topics) {
      TopicDefinition topic = TopicDefinition.of(entry.parsed().options());
      sandbox
          .cluster(entry.parsed().topic().source())
          .create(
              entry.parsed().topic().name(),
              requireNonNullElse(topic.partitions(), 1),
              topic.settings());
    }
    test.steps().stream()
        .flatMap(step -> partitionsNamedBy(step.action()))
        .sorted(Map.Entry.<TopicName, Integer>comparingByValue().reversed())
        .forEach(
            named ->
                sandbox
                    .cluster(named.getKey().source())
                    .create(named.getKey().name(), named.getValue() + 1, Map.of()));
    for (CompiledQuery query : compiled) {
      query.plan().reads().forEach(read -> create(sandbox, read.cluster(), read.topics()));
      query.writes().forEach(write -> create(sandbox, write.cluster(), write.topics()));
    }
  }

  private static Stream<Map.Entry<TopicName, Integer>> partitionsNamedBy(TestCase.Action action) {
    if (action instanceof TestCase.GiveMessages given) {
      return Stream.of(Map.entry(given.topic(), lastPartition(given.messages())));
    }
    return action instanceof TestCase.AssertTopic expected
        ? Stream.of(Map.entry(expected.topic(), lastPartition(expected.messages())))
        : Stream.empty();
  }

  private static int lastPartition(Messages messages) {
    return messages.rows().stream()
        .mapToInt(row -> requireNonNullElse(row.partition(), 0))
        .max()
        .orElse(0);
  }

  private static void create(Sandbox sandbox, KafkaCluster cluster, List<String> topics) {
    MemoryCluster memory = sandbox.cluster(cluster.dataSource());
    topics.stream()
        .filter(topic -> !TopicPatterns.isPattern(topic))
        .forEach(topic -> memory.create(topic, 1, Map.of()));
  }
}
