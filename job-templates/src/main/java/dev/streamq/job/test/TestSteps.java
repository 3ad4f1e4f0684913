package dev.streamq.job.test;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.Topics;
import dev.streamq.runtime.table.memory.MemoryTable;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TestCase;
import dev.streamq.yql.ast.TestCase.EventKind;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Carries out the statements of one test. */
final class TestSteps {
  private static final int MAX_REASONS = 5;

  private final List<CompiledQuery> compiled;
  private final Sandbox sandbox;
  private final TestedQueries queries;

  /** For each topic, by its source and name, how many of its messages have been asserted. */
  private final Map<String, Integer> asserted = new HashMap<>();

  private final Set<TestedQueries.Failed> expectedFailures = new HashSet<>();

  TestSteps(List<CompiledQuery> compiled, Sandbox sandbox, TestedQueries queries) {
    this.compiled = compiled;
    this.sandbox = sandbox;
    this.queries = queries;
  }

  /** Throws {@link TestFailure} unless the test passes. Returns {@link TestResult#notes}. */
  List<String> run(TestCase test) {
    queries.start(test.position());
    for (TestCase.Step step : test.steps()) {
      try {
        run(step.action(), step.position());
      } catch (StreamQException | BrokerException e) {
        String error = Failures.describe(e);
        throw new TestFailure(step.position().orNamedIn(error), error);
      }
    }
    for (TestedQueries.Failed failed : queries.failures()) {
      if (!expectedFailures.contains(failed)) {
        throw new TestFailure(
            failed.position(), failed.describe() + "\nIf it should, add ASSERT FAILED.");
      }
    }
    return describe(queries.skipped().stream().filter(range -> !isCounted(range, test))).toList();
  }

  private static boolean isCounted(SkippedRange range, TestCase test) {
    return test.steps().stream()
        .anyMatch(
            step ->
                step.action() instanceof TestCase.AssertEvents events
                    && events.kind() == kindOf(range));
  }

  private static Stream<String> describe(Stream<SkippedRange> skipped) {
    return skipped
        .limit(MAX_REASONS)
        .map(range -> (kindOf(range) + " " + range.count() + ". " + range.reason()).strip());
  }

  private void run(TestCase.Action action, SourcePosition at) {
    if (action instanceof TestCase.GiveMessages given) {
      require(
          given.topic(),
          query -> query.reads(given.topic()),
          "reads",
          query ->
              query.plan().reads().stream().flatMap(read -> names(read.cluster(), read.topics())));
      records(given.topic(), given.messages())
          .forEach(sandbox.cluster(given.topic().source())::append);
      queries.catchUp(at);
    } else if (action instanceof TestCase.GiveRows given) {
      MemoryTable table = table(given.table());
      given.rows().forEach(row -> table.write(rowOf(table, row)));
    } else {
      queries.settle(at);
      afterSettling(action, at);
    }
  }

  private void afterSettling(TestCase.Action action, SourcePosition at) {
    if (action instanceof TestCase.PassTime wait) {
      sandbox.pass(wait.time());
      queries.catchUp(at);
      queries.settle(at);
    } else if (action instanceof TestCase.AssertTopic topic) {
      assertTopic(topic.topic(), topic.messages(), at);
    } else if (action instanceof TestCase.AssertTable rows) {
      MemoryTable table = table(rows.table());
      requireSame(
          "The table " + rows.table() + " has other rows",
          rows.rows().stream()
              .map(row -> Comparison.ofRow(table.toJson(rowOf(table, row))))
              .toList(),
          table.rows().stream().map(Comparison::ofRow).toList(),
          at);
    } else if (action instanceof TestCase.AssertEvents events) {
      long count =
          queries.skipped().stream()
              .filter(range -> kindOf(range) == events.kind())
              .mapToLong(SkippedRange::count)
              .sum();
      if (count != events.count()) {
        throw failure(
            at,
            "The count of " + events.kind() + " is " + count + ", and not " + events.count() + ".");
      }
    } else {
      assertFailed(((TestCase.AssertFailed) action).text(), at);
    }
  }

  private void assertTopic(TopicName topic, Messages messages, SourcePosition at) {
    require(
        topic,
        query -> query.writes(topic),
        "writes",
        query -> query.writes().stream().flatMap(write -> names(write.cluster(), write.topics())));
    List<ProducerRecord<byte[], byte[]>> written =
        sandbox.cluster(topic.source()).after(0).stream()
            .filter(message -> message.topic().equals(topic.name()))
            .map(
                message ->
                    new ProducerRecord<>(
                        message.topic(),
                        message.partition(),
                        message.timestamp(),
                        message.key(),
                        message.value(),
                        message.headers()))
            .toList();
    int before =
        requireNonNullElse(asserted.put(topic.source() + "/" + topic.name(), written.size()), 0);
    Set<String> headers =
        messages.rows().stream()
            .flatMap(row -> row.headers().stream())
            .map(Messages.Header::name)
            .collect(toSet());
    Function<ProducerRecord<byte[], byte[]>, Comparison.Item> item =
        message -> Comparison.ofMessage(message, messages.parts(), headers);
    requireSame(
        "The topic " + topic + " got other messages",
        records(topic, messages).stream().map(item).toList(),
        written.stream().skip(before).map(item).toList(),
        at);
  }

  private void assertFailed(String text, SourcePosition at) {
    List<TestedQueries.Failed> found =
        queries.failures().stream().filter(failed -> failed.error().contains(text)).toList();
    expectedFailures.addAll(found);
    if (found.isEmpty()) {
      throw failure(
          at,
          "No query has failed"
              + (text.isEmpty() ? "." : " with " + Quoting.string(text) + " in its error."));
    }
  }

  private void requireSame(
      String subject,
      List<Comparison.Item> expected,
      List<Comparison.Item> actual,
      SourcePosition at) {
    List<String> lines = Comparison.differences(expected, actual);
    if (!lines.isEmpty()) {
      throw failure(
          at, subject + " than expected (- missing, + unexpected):\n" + String.join("\n", lines));
    }
  }

  /** Adds what may explain it. */
  private TestFailure failure(SourcePosition at, String message) {
    return new TestFailure(
        at,
        Stream.of(
                Stream.of(message),
                queries.failures().stream().map(TestedQueries.Failed::describe),
                describe(queries.skipped().stream()))
            .flatMap(lines -> lines)
            .collect(joining("\n")));
  }

  private static @Nullable EventKind kindOf(SkippedRange range) {
    return switch (range.kind()) {
      case UNDECODABLE, BAD_ROW -> EventKind.BAD_RECORD;
      case LATE -> EventKind.LATE;
      case TOMBSTONE -> EventKind.TOMBSTONE;
      case FUTURE -> EventKind.FUTURE_ROW;
      case EXPIRED, TOPIC_RECREATED, TRUNCATED, PARTIAL_WINDOW -> null;
    };
  }

  private List<ProducerRecord<byte[], byte[]>> records(TopicName topic, Messages messages) {
    return Topics.records(
        topic.name(),
        sandbox.cluster(topic.source()).partitionCount(topic.name()),
        messages,
        sandbox.clock().instant());
  }

  private void require(
      TopicName topic,
      Predicate<CompiledQuery> uses,
      String verb,
      Function<CompiledQuery, Stream<String>> used) {
    if (compiled.stream().noneMatch(uses)) {
      throw StreamQException.invalid(
          "No query of this test "
              + verb
              + " the topic "
              + topic
              + ". "
              + choices(compiled.stream().flatMap(used)));
    }
  }

  private static Stream<String> names(KafkaCluster cluster, List<String> topics) {
    return topics.stream()
        .map(
            topic ->
                (cluster.dataSource() == null
                        ? ""
                        : Quoting.nameIfNeeded(cluster.dataSource()) + ".")
                    + Quoting.nameIfNeeded(topic));
  }

  private MemoryTable table(String name) {
    return sandbox.table(
        compiled.stream()
            .flatMap(CompiledQuery::tables)
            .filter(table -> table.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    StreamQException.invalid(
                        "No query of this test uses a database's table "
                            + Quoting.name(name)
                            + ". For a table on Kafka, name its TOPIC. "
                            + choices(
                                compiled.stream()
                                    .flatMap(CompiledQuery::tables)
                                    .map(StoredTable::name)))));
  }

  private static String choices(Stream<String> names) {
    List<String> all = names.distinct().toList();
    return all.isEmpty() ? "" : "Name one of these: " + String.join(", ", all) + ".";
  }

  private static RowData rowOf(MemoryTable table, String row) {
    try {
      return table.fromJson(row);
    } catch (BadValueException e) {
      throw StreamQException.invalid(
          "Cannot read the row "
              + Texts.quote(row)
              + ". "
              + String.valueOf(e.getMessage()).replaceFirst("\\.?$", "."));
    }
  }
}
