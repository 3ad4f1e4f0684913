package dev.streamq.it.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.it.harness.Postgres;
import dev.streamq.job.compile.SessionTables;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.runtime.row.RowSerializer;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.step.Stage;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.step.join.JoinOperator;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Row;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A join on a real PostgreSQL, with a clock that the test moves. */
@Tag("postgres")
class JoinOperatorTest {
  private static final String BY_KEY = "JOIN customers AS c ON e.id = c.id";
  private static final String COMPUTED = "JOIN customers AS c ON e.id = c.id + 0";

  private final Postgres postgres = Postgres.shared();
  private OneInputStreamOperatorTestHarness<Row, Row> join;
  private long checkpoints;

  @BeforeEach
  void createTable() {
    postgres.sql(
        """
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE customers (id int PRIMARY KEY, tier text, born date, mood mood);
        INSERT INTO customers VALUES (1, 'gold', '2001-02-03', 'glad');
        CREATE SEQUENCE queries;
        CREATE VIEW counted AS SELECT * FROM customers WHERE (SELECT nextval('queries')) > 0""");
  }

  @AfterEach
  void dropTable() throws Exception {
    postgres.sql("DROP TABLE customers CASCADE; DROP SEQUENCE queries; DROP TYPE mood");
    join.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        BY_KEY,
        COMPUTED,
        "JOIN /*+ streamlookup(TTL 45) */ customers AS c ON e.id = c.id"
      })
  void aNewRowIsSeenAtOnceAndAChangeWithinAMinute(String clause) throws Exception {
    open("c.tier", clause);
    assertThat(joined(1, 2)).containsExactly("1:gold");
    postgres.sql("INSERT INTO customers VALUES (2, 'new')");
    assertThat(joined(2)).containsExactly("2:new");

    postgres.sql(
        "UPDATE customers SET tier = 'banned' WHERE id = 1; DELETE FROM customers WHERE id = 2");
    pass(59_000);
    assertThat(joined(1, 2)).containsExactly("1:banned");
  }

  @ParameterizedTest
  @CsvSource({"LEFT, c.tier, 2:, 2:new", "LEFT SEMI, 0, , 2", "LEFT ONLY, 0, 2, "})
  void everyKindAsksBeforeItTakesARowForUnmatched(
      String kind, String column, String before, String after) throws Exception {
    open(column, kind + " " + BY_KEY);
    assertThat(joined(2)).isEqualTo(Stream.ofNullable(before).toList());
    postgres.sql("INSERT INTO customers VALUES (2, 'new')");
    assertThat(joined(2)).isEqualTo(Stream.ofNullable(after).toList());
  }

  @Test
  void aCrossJoinSeesNewRows() throws Exception {
    open("c.tier", "CROSS JOIN customers AS c");
    assertThat(joined(7)).containsExactly("7:gold");
    postgres.sql("INSERT INTO customers VALUES (2, 'new')");
    pass(59_000);
    assertThat(joined(7)).containsExactlyInAnyOrder("7:gold", "7:new");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        BY_KEY,
        COMPUTED,
        "JOIN /*+ streamlookup(TTL 45) */ customers AS c ON e.id = c.id"
      })
  void missesShareOneQueryAndHitsNeedNone(String clause) throws Exception {
    open("c.tier", clause);
    long before = queries();
    assertThat(joined(LongStream.range(0, 20_000).toArray())).containsExactly("1:gold");
    assertThat(joined(1, 1)).hasSize(2);
    assertThat(queries() - before).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      value = {
        "JOIN customers AS c ON e.id = c.id                                          | 1",
        "JOIN customers AS c ON CAST(e.id AS String) = CAST(c.id AS String)          | 1",
        "JOIN customers AS c ON '0' ++ CAST(e.id AS String) = CAST(c.id AS String)   |",
        "JOIN customers AS c ON e.id = c.id AND 'GOLD' = String::AsciiToUpper(c.tier) | 1",
        "JOIN customers AS c ON e.id = c.id AND 'gold' = String::AsciiToUpper(c.tier) |",
        "JOIN customers AS c ON IF(e.id = 1, 'gold', 'zero\\x00') = c.tier           | 1",
        "JOIN customers AS c ON IF(e.id = 1, 'glad', 'neither') = c.mood             | 1",
        "JOIN customers AS c ON IF(e.id = 1, Date('2001-02-03')) = c.born            | 1",
        "JOIN (SELECT tier, id AS k FROM customers WHERE id < 5) AS c ON e.id = c.k  | 1"
      })
  void plainKeysAreSoughtWithoutReadingOtherRows(String clause, String match) throws Exception {
    // The view fails on this row, so a join that reads the whole table fails.
    postgres.sql(
        """
        INSERT INTO customers VALUES (9, 'other', '2009-09-09', 'sad');
        CREATE OR REPLACE VIEW counted AS SELECT *, 1 / (9 - id) AS trap FROM customers""");
    open("c.tier", clause.replace("++", "||"), ", trap INT");
    assertThat(joined(1, 2, 3_000_000_000L))
        .containsExactlyElementsOf(match == null ? List.of() : List.of("1:gold"));
  }

  @Test
  void nothingOvertakesARowThatWaitsAndItLeavesInTime() throws Exception {
    open("c.tier", "LEFT " + BY_KEY);
    assertThat(joined(1)).containsExactly("1:gold");
    send(2);
    join.processWatermark(new Watermark(5));
    send(1);
    join.processWatermarkStatus(WatermarkStatus.IDLE);
    assertThat(output()).isEmpty();
    pass(10);
    assertThat(output()).containsExactly("2:", new Watermark(5), "1:gold", WatermarkStatus.IDLE);
  }

  @ParameterizedTest
  @ValueSource(strings = {BY_KEY, COMPUTED})
  void aTablesBadValueSpoilsOnlyTheRowsThatMatchIt(String clause) throws Exception {
    postgres.sql("INSERT INTO customers VALUES (2, 'old', '1965-01-01')");
    open("c.tier, c.born", clause);
    assertThat(joined(2, 1)).containsExactly("1:gold");
    assertThat(join.getSideOutput(Rejection.OUTPUT))
        .singleElement()
        .extracting(rejected -> rejected.getValue().doing() + ": " + rejected.getValue().reason())
        .asString()
        .contains("read the table customers", "1965-01-01");
  }

  @Test
  void aDatabaseThatIsAwayIsNeverNoMatch() throws Exception {
    open("c.tier", "LEFT " + BY_KEY);
    postgres.stop();
    try {
      assertThatThrownBy(() -> joined(1))
          .isInstanceOfSatisfying(
              StreamQException.class,
              e -> assertThat(e.code()).isEqualTo(StreamQException.Code.UNAVAILABLE))
          .hasMessageContaining("Cannot read the table customers");
      assertThat(output()).isEmpty();
    } finally {
      postgres.start();
    }
    assertThat(joined()).containsExactly("1:gold");
  }

  private void open(String columns, String clause) throws Exception {
    open(columns, clause, "");
  }

  private void open(String columns, String clause, String moreColumns) throws Exception {
    FlinkSqlSession session = FlinkSqlSession.empty(new Configuration());
    session.define(
        "CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, tier STRING, born DATE, mood STRING"
            + moreColumns
            + ") "
            + postgres.options("counted"));
    QueryStatement.Create create =
        (QueryStatement.Create)
            Script.parse(
                "CREATE STREAMING QUERY q AS DO BEGIN INSERT INTO results SELECT e.id, "
                    + columns
                    + " FROM events WITH (FORMAT = csv, SCHEMA (id Int64)) AS e "
                    + clause
                    + " END DO");
    QueryPlan plan =
        new YqlLowering(new SessionTables(session), TopicSchemas.NONE, Map.of())
            .lower((Body.Yql) create.body());
    Task task =
        Task.of(plan, InstantSource.system(), operation -> operation).stream()
            .filter(node -> node.operation() instanceof Operation.Join)
            .findFirst()
            .orElseThrow();
    join =
        new OneInputStreamOperatorTestHarness<>(
            new JoinOperator(
                new Stage(task, false, null), new Rejector("job", false, List.of(), List.of())));
    join.setup(RowSerializer.INSTANCE);
    join.open();
  }

  private void send(long id) throws Exception {
    join.processElement(new StreamRecord<>(Row.of(new Object[] {id})));
  }

  /** What has left by the next checkpoint. */
  private List<Object> joined(long... ids) throws Exception {
    for (long id : ids) {
      send(id);
    }
    join.prepareSnapshotPreBarrier(++checkpoints);
    return output();
  }

  private void pass(long millis) throws Exception {
    join.setProcessingTime(join.getProcessingTime() + millis);
  }

  private long queries() {
    return Long.parseLong(postgres.sql("SELECT last_value FROM queries").get(0));
  }

  /** A row stands as its id, and the text that was joined to it. */
  private List<Object> output() {
    List<Object> left =
        join.getOutput().stream()
            .map(
                element ->
                    element instanceof StreamRecord<?> record
                        ? text(((Row) record.getValue()).values())
                        : element)
            .toList();
    join.getOutput().clear();
    return left;
  }

  private static String text(Object[] values) {
    return values.length == 1
        ? values[0].toString()
        : Stream.of(values)
            .filter(byte[].class::isInstance)
            .limit(1)
            .map(bytes -> Texts.string((byte[]) bytes))
            .collect(joining("", values[0] + ":", ""));
  }
}
