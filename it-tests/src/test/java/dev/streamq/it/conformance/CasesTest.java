package dev.streamq.it.conformance;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Examples;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** YDB's streaming queries, unchanged, through the gateway; and the examples. */
class CasesTest extends EngineTest {
  private static final Path CASES = Workspace.ROOT.resolve("it-tests/src/test/resources/cases");
  private static final Path EXAMPLES = Workspace.ROOT.resolve("examples/yql");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  static Stream<String> cases() {
    return Stream.of(CASES.toFile().list()).filter(name -> name.endsWith(".json")).sorted();
  }

  static Stream<String> examples() {
    return Stream.concat(
        Stream.of("cdc.sql"),
        Stream.of(EXAMPLES.toFile().list()).sorted().map(file -> "yql/" + file));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aCase(String file) throws IOException {
    JsonNode spec = JSON.readTree(CASES.resolve(file).toFile());
    sql.run(
        "DROP EXTERNAL DATA SOURCE IF EXISTS ydb_source; CREATE EXTERNAL DATA SOURCE ydb_source WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "')");
    spec.get("topics")
        .properties()
        .forEach(topic -> kafka.create(topic.getKey(), topic.getValue().asInt()));
    try {
      if (spec.has("error_contains")) {
        Throwable refusal = catchThrowable(() -> sql.runAsWritten(spec.get("query").asText()));
        spec.get("error_contains")
            .forEach(
                words -> assertThat(refusal.getMessage()).containsIgnoringCase(words.asText()));
        assertNoQueries();
      } else {
        sql.runAsWritten(spec.get("query").asText());
        try (Kafka writer = new Kafka(kafka.address())) {
          spec.get("send").forEach(message -> writer.send(List.of(message(message))));
        }
        eventually(() -> assertOutput(spec));
        // A clean stop flushes everything, so nothing else can still be on its way.
        sql.run("ALTER STREAMING QUERY q SET (RUN = FALSE)");
        assertOutput(spec);
      }
    } finally {
      sql.run("DROP STREAMING QUERY IF EXISTS q; DROP EXTERNAL DATA SOURCE ydb_source");
      spec.get("topics").fieldNames().forEachRemaining(kafka::delete);
    }
  }

  private static ProducerRecord<byte[], byte[]> message(JsonNode message) {
    return new ProducerRecord<>(
        message.get("topic").asText(),
        message.path("partition").asInt(0),
        message.has("timestamp_ms") ? message.get("timestamp_ms").asLong() : null,
        null,
        Kafka.bytes(message.get("value").asText()));
  }

  private void assertOutput(JsonNode spec) {
    Function<String, Object> meaning =
        spec.get("compare").asText().equals("json")
            ? text -> normalised(Workspace.unchecked(() -> JSON.readTree(text)))
            : text -> text;
    for (Map.Entry<String, JsonNode> topic : spec.get("expect").properties()) {
      assertThat(kafka.values(topic.getKey()).stream().map(meaning))
          .containsExactlyInAnyOrderElementsOf(
              topic.getValue().valueStream().map(JsonNode::asText).map(meaning).toList());
    }
  }

  private static Object normalised(JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .collect(toMap(Map.Entry::getKey, member -> normalised(member.getValue())));
    }
    if (node.isArray()) {
      return node.valueStream().map(CasesTest::normalised).toList();
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros() : node;
  }

  @ParameterizedTest
  @MethodSource("examples")
  void anExampleShowsWhatItSays(String file) throws IOException {
    Examples.check(sql, file);
  }
}
