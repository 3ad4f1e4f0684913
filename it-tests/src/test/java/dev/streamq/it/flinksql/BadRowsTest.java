package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Queries;
import org.apache.flink.table.functions.AggregateFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that Flink SQL cannot compute, or that its sink will never take, is a bad record. */
class BadRowsTest extends TablesTest {
  private static final String CAST = "INSERT INTO b SELECT k, CAST(v AS BIGINT) FROM a";
  private static final String TOTALS =
      "CREATE TABLE totals (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = '$out', 'key.format' = 'raw', 'value.format' = 'csv')";

  /** Counts rows, and fails for the text "boom". */
  public static final class Fragile extends AggregateFunction<Long, long[]> {
    @Override
    public long[] createAccumulator() {
      return new long[1];
    }

    public void accumulate(long[] count, String text) {
      if (text.equals("boom")) {
        throw new IllegalStateException("It went boom");
      }
      count[0]++;
    }

    @Override
    public Long getValue(long[] count) {
      return count[0];
    }
  }

  @Test
  void aFailingExpressionNamesItsMessageWhichCanBeSkipped() {
    sql.run(create(OFTEN + ", " + Queries.EXACTLY_ONCE, CAST));
    kafka.send(in, "a,1,1", "b,1,two", "c,1,3");
    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("offset 1 of topic '" + in + "'", "two", "SKIP BAD RECORD");
    sql.run("ALTER STREAMING QUERY $q SKIP BAD RECORD");
    awaitOutput("a,1", "c,3");
    awaitRanges("BAD_RECORD", "1-1:1");
  }

  @Test
  void theOtherInsertsStillGetTheRowAlsoAfterAUnion() {
    String copies = topic("$copies", 1);
    sql.run(table("copies", "k STRING", "$copies", "'format' = 'raw'"));
    sql.run(
        create(
            DEAD_LETTERS + ", PARALLELISM = 2",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO b SELECT k, 10 / CAST(v AS BIGINT) FROM (SELECT k, v FROM a UNION ALL SELECT k, v FROM c);"
                + " INSERT INTO copies SELECT k FROM a; END"));
    kafka.send(in, "a,1,5", "b,1,0");
    kafka.send(other, "c,1,x", "d,1,2");
    awaitOutput("a,2", "d,5");
    awaitDeadLetters("b,1,0", "c,1,x");
    eventually(() -> assertThat(kafka.values(copies)).containsExactly("a", "b"));
  }

  @Test
  void anOutageInAFunctionSkipsNothing() {
    sql.run("CREATE TEMPORARY FUNCTION flaky AS '" + Functions.FailsOnce.class.getName() + "'");
    sql.run(create(DEAD_LETTERS, "INSERT INTO b SELECT flaky(k), ms FROM a"));
    kafka.send(in, in + ",1,1");
    awaitOutput(in + ",1");
    assertThat(kafka.values(dead)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"topic", "kafka"})
  void aMessageThatItsTopicWouldRefuseIsSetAside(String connector) {
    kafka.configure(out, "max.message.bytes", "1000");
    kafka.configure(out, "cleanup.policy", "compact");
    sql.run(
        table(
                "keyed",
                "k STRING, v STRING, written TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'",
                "$out",
                "'key.format' = 'raw', 'key.fields' = 'k', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY'")
            .replace("= 'topic'", "= '" + connector + "'"));
    sql.run(
        create(
            DEAD_LETTERS,
            "INSERT INTO keyed SELECT NULLIF(k, 'none'), REPEAT('x', CAST(v AS INT)), ts FROM a"));
    kafka.send(
        in, "large,1,2000", "none,1,1", "ahead,4070908800000,1", "negative,-5,1", "fine,1,3");
    awaitOutput("xxx");
    awaitDeadLetters("large,1,2000", "none,1,1", "ahead,4070908800000,1", "negative,-5,1");
    assertThat(kafka.messages(dead))
        .extracting(letter -> Kafka.header(letter, "streamq.error"))
        .satisfiesExactly(
            error -> assertThat(error).contains("to the table keyed", "too large"),
            error -> assertThat(error).contains("no key"),
            error -> assertThat(error).contains("message.timestamp.after.max.ms"),
            error -> assertThat(error).contains("timestamp"));
  }

  @Test
  void aTotalWithANullKeyIsNamedByItAndCanBeSkipped() {
    sql.run(
        TOTALS
            + ";"
            + create(
                OFTEN + ", " + Queries.EXACTLY_ONCE,
                "INSERT INTO totals SELECT NULLIF(k, 'none'), COUNT(*) FROM a GROUP BY NULLIF(k, 'none')"));
    kafka.send(in, "a,1,1", "none,1,1", "a,1,1", "none,1,1");
    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("the row with the key (NULL)", "NOT NULL")
        .doesNotContain("not-null-enforcer");
    sql.run("ALTER STREAMING QUERY $q SKIP BAD RECORD");
    awaitOutput("a,1", "a,2");
    eventually(
        () ->
            assertThat(events("BAD_RECORD"))
                .hasSize(2)
                .allSatisfy(event -> assertThat(event.get("topic")).isNull()));
  }

  @Test
  void aBufferedSinkWritesTheLastRowOfEachKey() {
    sql.run(
        TOTALS.replace(
            "'csv'",
            "'csv', 'sink.buffer-flush.max-rows' = '100', 'sink.buffer-flush.interval' = '1 h'"));
    kafka.send(in, "a,1,1", "a,1,1", "b,1,1");
    sql.run(
        create(
            OFTEN + ", READ_FROM = EARLIEST",
            "INSERT INTO totals SELECT k, COUNT(*) FROM a GROUP BY k"));
    awaitOutput("a,2", "b,1");
  }

  @Test
  void anExpressionAfterAnAggregateIsNamedByItsValues() {
    sql.run(
        TOTALS
            + ";"
            + create(
                DEAD_LETTERS,
                "INSERT INTO totals SELECT k, 10 / (COUNT(*) - 2) FROM a GROUP BY k"));
    kafka.send(in, "a,1,1", "a,1,1", "a,1,1");
    awaitOutput("a,-10", "a,10");
    eventually(
        () ->
            assertThat(events("BAD_RECORD"))
                .singleElement()
                .asString()
                .contains("the row (\"a\", 2)", "by zero"));
  }

  @Test
  void anOperatorThatAlwaysFailsIsNamedAndNotTriedForEver() {
    sql.run(TOTALS + "; CREATE TEMPORARY FUNCTION fragile AS '" + Fragile.class.getName() + "'");
    sql.run(create(DEAD_LETTERS, "INSERT INTO totals SELECT k, fragile(v) FROM a GROUP BY k"));
    kafka.send(in, "a,1,boom");
    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("GroupAggregate", "It went boom", "three times");
  }

  @Test
  void whatATableIgnoresIsStillReported() {
    sql.run("ALTER TABLE a SET ('csv.ignore-parse-errors' = 'true')");
    sql.run(create(OFTEN, "INSERT INTO b SELECT k, ms FROM a"));
    kafka.send(in, "a,one,1", "b,1,1,1,1", "c,2,1");
    awaitOutput("a,", "c,2");
    awaitRanges("BAD_RECORD", "1-1:1");
  }

  @Test
  void rowsOfAnotherConnectorAreNamedByTheirValues() {
    sql.run(
        "CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '1')");
    sql.run(create(DEAD_LETTERS, "INSERT INTO b SELECT 'a', 10 / n FROM numbers"));
    sql.awaitStatus("$q", "COMPLETED");
    awaitOutput("a,10");
    eventually(
        () ->
            assertThat(kafka.messages(dead))
                .singleElement()
                .satisfies(
                    letter ->
                        assertThat(Kafka.header(letter, "streamq.error")).contains("the row (0)")));
  }
}
