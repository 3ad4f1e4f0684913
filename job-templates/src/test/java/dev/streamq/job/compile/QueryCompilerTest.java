package dev.streamq.job.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.job.state.handover.Advice;
import dev.streamq.job.state.handover.Change;
import dev.streamq.job.state.handover.Changes;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans from Flink's real planner: what they hold, and which of them may share state. */
class QueryCompilerTest {
  private static final String COUNT =
      "INSERT INTO b SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' SECOND)) WHERE v > 1.10 GROUP BY k, window_start, window_end";
  private static final Started RAN = new Started(1, true);
  private static final GivenOptions NO_OPTIONS =
      new GivenOptions(QueryOptions.DEFAULTS, null, false);

  private final FlinkSqlSession session = FlinkSqlSession.empty(new Configuration());
  private final QueryCompiler compiler =
      new QueryCompiler(
          new JobBuilder(new Configuration(), Directories.qualified("target/unused"), List.of()),
          new DataSources(
              "default.invalid:1",
              name -> Optional.of(new DataSource(name, "source.invalid:1", Map.of()))));

  @BeforeEach
  void defineTables() {
    session.define(
        "CREATE TABLE a (k STRING, v DOUBLE, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'kafka', 'data-source' = 's', 'topic' = 'a', 'format' = 'json', 'properties.group.id' = 'g')");
    session.define(
        "CREATE TABLE b (k STRING, n BIGINT) WITH ('connector' = 'topic', 'topic' = 'b', 'format' = 'json')");
  }

  @Test
  void aPlanNamesDataSourcesAndHoldsNoAddress() {
    QueryPlan plan = compile(COUNT);

    assertThat(plan.reads())
        .containsExactly(
            new TopicRead(
                "read:s:a:0", new KafkaCluster("s", Map.of("client.id", "g")), List.of("a")));
    assertThat(plan.toJson()).doesNotContain(".invalid").startsWith("{\"formatVersion\":2,");
    assertThat(compiler.checkJob(QueryPlan.fromJson(plan.toJson()), QueryOptions.DEFAULTS))
        .as("bounded")
        .isFalse();
  }

  @Test
  void theSameMeaningKeepsItsState() {
    QueryPlan stored = QueryPlan.fromJson(compile(COUNT).toJson());

    assertThat(compile(COUNT.replace("WHERE", "-- why\n where")).toJson())
        .isEqualTo(compile(COUNT).toJson());
    assertThat(
            StateFit.fits(
                stored,
                compile(
                    COUNT.replace(
                        "INTO b", "INTO b /*+ OPTIONS('properties.linger.ms' = '9') */"))))
        .isTrue();
  }

  @Test
  void aQueryWithNothingButOffsetsNeedsNoForceUnlessItGivesUpCheckpoints() {
    QueryPlan filter = compile("INSERT INTO b SELECT k, 1 FROM a WHERE v > 0");

    assertThat(
            after(
                new Lineage(1, ReadFrom.EARLIEST),
                RAN,
                filter,
                compile("INSERT INTO b SELECT k, 2 FROM a")))
        .extracting(Lineage::generation, Lineage::readFrom, Lineage::replays)
        .containsExactly(2, null, false);
    assertThat(after(new Lineage(1, ReadFrom.EARLIEST), Started.NEVER, compile(COUNT), filter))
        .extracting(Lineage::generation, Lineage::readFrom, Lineage::replays)
        .containsExactly(2, ReadFrom.EARLIEST, false);
    assertThatThrownBy(
            () ->
                after(
                    new Lineage(1, null),
                    RAN,
                    filter,
                    compile(
                        "DO BEGIN PRAGMA ydb.DisableCheckpoints; INSERT INTO x SELECT * FROM y END DO")))
        .hasMessageContaining("FORCE");
  }

  @Test
  void aPlanThatTookTheTimestampForNeverNullStillFitsItsText() {
    session.define(
        "CREATE TABLE w (k STRING, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts) WITH ('connector' = 'kafka', 'topic' = 'w', 'format' = 'json')");
    String body = "INSERT INTO b SELECT k, COUNT(*) OVER (ORDER BY ts) FROM w";
    Body parsed =
        ((QueryStatement.Create) Script.parse("CREATE STREAMING QUERY q AS " + body)).body();
    QueryPlan released =
        session.compile(
            (Body.FlinkSql) parsed,
            QueryOptions.DEFAULTS,
            new DataSources("default.invalid:1", name -> Optional.empty()),
            true);
    assertThat(StateFit.fits(released, compile(body))).isFalse();
    assertThat(compiler.compileAfter(released, parsed, QueryOptions.DEFAULTS, session).toJson())
        .isEqualTo(released.toJson());
  }

  @Test
  void aSessionWindowHoldsRowsEvenWithoutAnAggregate() {
    String rows =
        "INSERT INTO b SELECT CAST(window_end AS STRING), 1 FROM TABLE(%s, DESCRIPTOR(ts), INTERVAL '1' SECOND))";

    assertThat(compile(rows.formatted("SESSION(TABLE a PARTITION BY k")).stateHolders())
        .containsExactly("its window table function");
    assertThat(compile(rows.formatted("TUMBLE(TABLE a")).stateHolders()).isEmpty();
  }

  @Test
  void pragmasAreAppliedNotedOrRefused() {
    String body =
        "DO BEGIN PRAGMA ydb.MaxTasksPerStage = '2'; PRAGMA pq.Consumer = 'c'; PRAGMA %s = 'x'; INSERT INTO x SELECT * FROM s.y; INSERT INTO z SELECT Data FROM s.y END DO";
    QueryPlan plan = compile(body.formatted("ydb.OverridePlanner"));

    assertThat(plan.maxParallelism()).isEqualTo(2);
    assertThat(plan.reads())
        .extracting(TopicRead::uid, read -> read.cluster().properties())
        .containsExactly(tuple("read:s:y:0", Map.of("client.id", "c")));
    assertThat(plan.notes()).containsExactly("PRAGMA ydb.OverridePlanner has no effect.");
    assertThatThrownBy(() -> compile(body.formatted("ydb.Nonsense")))
        .hasMessageContaining("Unknown pragma ydb.Nonsense");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "'topic-pattern' = 'a.*' | either the option 'topic' or 'topic-pattern'",
        "'properties.auto.offset.reset' = 'middle' | must be 'earliest'",
        "'properties.isolation.level' = 'read_uncommitted' | only committed",
        "'properties.bootstrap.servers' = 'x:1' | both 'data-source'"
      })
  void optionsThatCannotBeHonouredAreRefused(String option, String reason) {
    assertThatThrownBy(
            () -> compile("INSERT INTO b SELECT k, 1 FROM a /*+ OPTIONS(" + option + ") */"))
        .hasMessageContaining(reason);
  }

  private QueryPlan compile(String body) {
    return compiler.compile(
        ((QueryStatement.Create) Script.parse("CREATE STREAMING QUERY q AS " + body)).body(),
        QueryOptions.DEFAULTS,
        session);
  }

  private static Lineage after(Lineage current, Started started, QueryPlan from, QueryPlan to) {
    Change change =
        new Changes(
                new DataSources(null, name -> Optional.empty()),
                () -> fail("No snapshot is needed"))
            .assess(current, started, from, to, NO_OPTIONS, 2);
    change.requireAccepted(false, Advice.STATEMENT);
    return change.lineage();
  }
}
