package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON tables through a real job. {@code TableFormatsTest} has the single values. */
class JsonTablesTest extends TablesTest {
  private static final String COLUMNS =
      "id INT, net DECIMAL(6, 2), crates INT, paid BOOLEAN, lit_at TIMESTAMP(3)";

  @ParameterizedTest
  @ValueSource(strings = {"topic", "kafka"})
  void aValueThatDoesNotFitIsADeadLetterThatNamesItsField(String connector) {
    sql.run(
        (table("kilns", COLUMNS, "$in", "'format' = 'json'")
                + ";"
                + table("copies", COLUMNS, "$out", "'format' = 'json'"))
            .replace("= 'topic'", "= '" + connector + "'"));
    sql.run(create(DEAD_LETTERS, "INSERT INTO copies SELECT * FROM kilns"));
    Map<String, String> bad =
        Map.of("net", "123456.75", "crates", "2.9", "paid", "\"yes\"", "lit_at", "\"early\"");
    List<String> messages =
        bad.entrySet().stream()
            .map(field -> "{\"%s\":%s}".formatted(field.getKey(), field.getValue()))
            .toList();
    kafka.send(in, 0, messages);
    kafka.send(
        in,
        "{\"id\":4,\"net\":10,\"crates\":2,\"paid\":true,\"lit_at\":\"2026-05-01T08:00:00+02:00\"}");
    awaitOutput(
        "{\"id\":4,\"net\":10.00,\"crates\":2,\"paid\":true,\"lit_at\":\"2026-05-01 06:00:00\"}");
    awaitDeadLetters(messages.toArray(String[]::new));
    assertThat(kafka.messages(dead))
        .allSatisfy(
            letter ->
                assertThat(Kafka.header(letter, "streamq.error"))
                    .contains("`" + Kafka.text(letter.value()).split("\"")[1] + "` is "));
  }

  @Test
  void aKeyKeepsTheBytesThatFlinkGivesIt() {
    sql.run(
        table(
            "prices",
            "price DECIMAL(6, 2) PRIMARY KEY NOT ENFORCED, n BIGINT",
            "$out",
            "'key.format' = 'json', 'value.format' = 'json'"));
    sql.run(
        create(
            OFTEN,
            "INSERT INTO prices SELECT CAST(v AS DECIMAL(6, 2)), COUNT(*) FROM a GROUP BY CAST(v AS DECIMAL(6, 2))"));
    kafka.send(in, "a,1,10");
    awaitOutput("{\"price\":10.00,\"n\":1}");
    assertThat(Kafka.text(kafka.messages(out).get(0).key())).isEqualTo("{\"price\":1E+1}");
  }

  @Test
  void aColumnThatIsNotNullMustBeThere() {
    sql.run(
        table("needy", "k STRING, n BIGINT NOT NULL", "$in", "'format' = 'json'")
            + ";"
            + create(OFTEN, "INSERT INTO b SELECT * FROM needy"));
    kafka.send(in, "{\"k\":\"a\"}");
    awaitError("`n` is null or missing", "offset 0");
  }
}
