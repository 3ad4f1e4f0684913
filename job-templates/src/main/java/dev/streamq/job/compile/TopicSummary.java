package dev.streamq.job.compile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.StoredMessages;
import dev.streamq.runtime.format.guess.FormatGuess;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What DESCRIBE TOPIC finds: the first way to read a topic that decodes its newest messages. */
public record TopicSummary(
    MessageFormat format, List<String> columns, String schema, String statement) {
  public static final int SAMPLE = 100;

  /** A larger topic's statement gets a LIMIT, which a preview needs. */
  private static final int SHOWN_WHOLE = 1000;

  public static TopicSummary of(TopicName topic, DataSources sources) {
    return of(
        topic,
        new StoredMessages(sources).sample(KafkaCluster.of(topic.source()), topic.name(), SAMPLE),
        sources);
  }

  public static TopicSummary of(
      TopicName topic, StoredMessages.Sample sample, DataSources sources) {
    KafkaCluster cluster = KafkaCluster.of(topic.source());
    List<byte[]> values =
        sample.newest().stream().map(ConsumerRecord::value).filter(Objects::nonNull).toList();
    FormatGuess guess =
        RegistrySchemas.ask(
            () -> FormatGuess.of(values, topic.name() + "-value", sources.registry(cluster)));
    Type columns = guess.decoding().schema();
    MessageFormat format = requireNonNull(guess.decoding().format());
    String schema =
        IntStream.range(0, columns.names().size())
            .mapToObj(
                i -> name(columns.names().get(i)) + " " + sql(columns.item(i).withOptional(false)))
            .collect(joining(", ", "(", ")"));
    String delimiter =
        format == MessageFormat.CSV_WITH_NAMES && !guess.decoding().delimiter().equals(",")
            ? ", csv_delimiter = " + Quoting.string(guess.decoding().delimiter())
            : "";
    // The prefix keeps a catalog table of the same name out of the way.
    String from =
        "topic:" + (topic.source() == null ? "" : name(topic.source()) + ".") + name(topic.name());
    return new TopicSummary(
        format,
        columns.names(),
        schema,
        "SELECT "
            + (format.isChange() ? "__op, " : "")
            + "* FROM "
            + from
            + " WITH (FORMAT = "
            + format.title()
            + ", SCHEMA = "
            + schema
            + delimiter
            + (guess.hasBadMessages() ? ", `skip.json.errors` = \"true\"" : "")
            + ")"
            + (sample.size() > SHOWN_WHOLE ? " LIMIT " + SAMPLE : ""));
  }

  private static String name(String name) {
    return Quoting.nameIfNeeded(name);
  }

  private static String sql(Type type) {
    String members =
        IntStream.range(0, type.items().size())
            .mapToObj(
                i ->
                    (type.names().isEmpty() ? "" : name(type.names().get(i)) + ": ")
                        + sql(type.item(i)))
            .collect(joining(", ", "<", ">"));
    return type.kind().isContainer()
        ? type.kind().title() + members + (type.optional() ? "?" : "")
        : type.toString();
  }
}
