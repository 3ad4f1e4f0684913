package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.yql.ast.Quoting;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** The statements around queries: listing, history, data sources and topics. */
class StatementsTest extends EngineTest {
  @Test
  void showHasItsColumnsInOrderAndFiltersByPattern() {
    sql.run(
        create("RUN = FALSE", COPY)
            + "; CREATE STREAMING QUERY other WITH (RUN = FALSE) AS "
            + COPY);

    assertThat(sql.show("$q").keySet())
        .containsExactly(
            "name",
            "status",
            "job_id",
            "lag",
            "last_checkpoint_at",
            "restarts",
            "last_error",
            "note",
            "pending_revision",
            "replay_remaining");
    assertThat(sql.run("show streaming queries like 'o_h%'"))
        .extracting("name", "status")
        .containsExactly(tuple("other", "CREATED"));
  }

  @Test
  void aNameIsOnlyEverText() {
    String name = "../ü `x`; DROP TABLE queries --'%\n";
    sql.run("CREATE STREAMING QUERY " + Quoting.name(name) + " AS " + COPY);
    kafka.send(in, "m");

    awaitOutput("m");
    assertThat(sql.run("SHOW STREAMING QUERIES")).extracting("name").containsExactly(name);
    assertThat(engine.checkpoints().toFile().list())
        .singleElement()
        .asString()
        .matches("[0-9a-f]{24}");
    assertThat(sql.run("SHOW CREATE STREAMING QUERY " + Quoting.name(name)).get(0).get("statement"))
        .contains(Quoting.name(name));
  }

  @Test
  void anEarlierRevisionCanBeRunAgainWithoutRewinding() {
    String other = topic("$other", 1);
    kafka.send(in, "1");
    sql.run(
        create(
            "READ_FROM = EARLIEST, PARALLELISM = 2, 'execution.checkpointing.timeout' = '1 min'",
            COPY));
    awaitOutput("1");
    assertThat(statement(""))
        .contains("PARALLELISM = 2", "started once with READ_FROM = EARLIEST")
        .endsWith(sql.expand(COPY));
    sql.run(
        "ALTER STREAMING QUERY $q SET (PARALLELISM = 1) AS DO BEGIN INSERT INTO $other SELECT * FROM $in END DO");
    assertThat(statement("")).contains("PARALLELISM = 1", other);
    assertThat(sql.error("SHOW CREATE STREAMING QUERY $q REVISION 3")).contains("1 to 2");

    sql.run(statement("REVISION 1").replaceFirst("CREATE", "CREATE OR REPLACE"));
    kafka.send(in, "2");

    awaitOutput("1", "2");
    assertThat(statement("REVISION 3")).isEqualTo(statement("REVISION 1"));
  }

  @Test
  void aDataSourceCannotBeDroppedWhileAQueryUsesIt() {
    String definition = "$s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '" + kafka.address() + "')";
    sql.run(
        "CREATE EXTERNAL DATA SOURCE "
            + definition
            + "; CREATE EXTERNAL DATA SOURCE IF NOT EXISTS "
            + definition);
    sql.run(create("RUN = FALSE", "DO BEGIN INSERT INTO $out SELECT * FROM $s.$in END DO"));

    assertThat(sql.error("CREATE EXTERNAL DATA SOURCE " + definition)).contains("already exists");
    assertThat(sql.run("SHOW EXTERNAL DATA SOURCES"))
        .contains(
            Map.of("name", sql.expand("$s"), "source_type", "Kafka", "location", kafka.address()));
    assertThat(sql.error("DROP EXTERNAL DATA SOURCE $s"))
        .contains("is used by `" + sql.expand("$q"));
    sql.run(
        "ALTER STREAMING QUERY $q AS "
            + COPY
            + "; DROP EXTERNAL DATA SOURCE $s; DROP EXTERNAL DATA SOURCE IF EXISTS $s");
    assertThat(sql.run("SHOW EXTERNAL DATA SOURCES"))
        .extracting("name")
        .doesNotContain(sql.expand("$s"));
  }

  @Test
  void topicsCanBeMadeFilledPreviewedAndDropped() {
    String topic = sql.expand("$t");
    sql.run(
        "CREATE TOPIC $t (CONSUMER a, CONSUMER b WITH (important = true)) WITH (partition_count_limit = 9, min_active_partitions = 3, retention_period = Interval('PT2H')); CREATE TOPIC IF NOT EXISTS $t");
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    assertThat(
            kafka
                .ask(admin -> admin.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get("retention.ms")
                .value())
        .isEqualTo("7200000");
    assertThat(sql.run("SHOW TOPICS")).contains(Map.of("name", topic, "partitions", "3"));

    sql.run(
        "INSERT INTO TOPIC $in VALUES (\"a;\\\"b\\n\"), (NULL), (@@{\"k\":\"\\\"}@@), ('\\xff')");
    assertThat(kafka.messages(in))
        .extracting(ConsumerRecord::value)
        .containsExactly(
            Kafka.bytes("a;\"b\n"), null, Kafka.bytes("{\"k\":\"\\\"}"), new byte[] {(byte) 0xff});
    assertThat(sql.run("PREVIEW SELECT Data FROM $in LIMIT 2"))
        .extracting("Data")
        .containsExactly("a;\"b\n", null);
    assertThat(sql.run("PREVIEW SELECT * FROM $t")).isEmpty();

    sql.run("DROP TOPIC $t; DROP TOPIC IF EXISTS $t");
    assertThat(kafka.topics()).doesNotContain(topic);
  }

  @Test
  void numbersAreShownWithAllTheirDigits() {
    assertThat(sql.run("PREVIEW SELECT 120ul AS n")).containsExactly(Map.of("n", "120"));
    assertThat(sql.run("SELECT CAST(100 AS DECIMAL(5, 2)) AS a, CAST(0 AS DECIMAL(10, 8)) AS b"))
        .extracting("a", "b")
        .containsExactly(tuple("100.00", "0.00000000"));
  }

  @Test
  void aPreviewThatWouldBeCutShortIsRefused() {
    kafka.send(in, 0, Kafka.numbers(0, 10_000));

    assertThat(sql.error("PREVIEW SELECT * FROM $in")).contains("Add LIMIT");
    assertThat(sql.run("PREVIEW SELECT * FROM $in LIMIT " + 10_000)).hasSize(10_000);
  }

  @Test
  void theStockJdbcDriverRunsOurStatements() throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:flink://" + engine.gateway().getAuthority());
        java.sql.Statement jdbc = connection.createStatement()) {
      jdbc.execute(
          sql.expand(
              "CREATE STREAMING QUERY $q AS DO BEGIN\n  INSERT INTO $out\n  SELECT * FROM $in;\nEND DO;"));
      assertThat(jdbc.execute("SHOW STREAMING QUERIES")).isTrue();
      java.sql.ResultSet rows = jdbc.getResultSet();

      assertThat(rows.next()).isTrue();
      assertThat(
              List.of(
                  rows.getString("name"),
                  rows.getString("status"),
                  rows.getLong("lag"),
                  rows.getInt("restarts")))
          .containsExactly(sql.expand("$q"), "RUNNING", 0L, 0);
      assertThatThrownBy(() -> jdbc.execute("DROP STREAMING QUERY other"))
          .hasStackTraceContaining("`other` does not exist");
    }
  }

  private String statement(String revision) {
    return sql.run("SHOW CREATE STREAMING QUERY $q " + revision).get(0).get("statement");
  }
}
