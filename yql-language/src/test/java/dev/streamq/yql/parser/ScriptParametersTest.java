package dev.streamq.yql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TopicStatement;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScriptParametersTest {
  private static final String HOSTILE = "x\"'`; DROP TOPIC t; -- \\\n@@ $other";

  private static String bind(String script) {
    return new ScriptParameters(Map.of("p", HOSTILE)).bind(script);
  }

  @Test
  void aValueStaysOneNameOrOneString() {
    assertThat(Script.parse(bind("CREATE TOPIC $p WITH (cleanup_policy = $p)")))
        .isInstanceOfSatisfying(
            TopicStatement.Create.class,
            create -> {
              assertThat(create.topic().name()).isEqualTo(HOSTILE);
              assertThat(create.options())
                  .singleElement()
                  .extracting(Option::text)
                  .isEqualTo(HOSTILE);
            });
  }

  @Test
  void aBodyGetsAValueOnlyThroughItsDeclare() {
    QueryStatement.Create create =
        (QueryStatement.Create)
            Script.parse(
                bind(
                    "CREATE STREAMING QUERY q AS DO BEGIN DECLARE $p AS String = 'default'; $own = 1; INSERT INTO u SELECT $p FROM t END DO"));
    assertThat(((Body.Yql) create.body()).steps().get(0))
        .isInstanceOfSatisfying(
            Body.Declare.class, declare -> assertThat(declare.value()).isEqualTo(HOSTILE));
    assertThat(create.body().text()).contains("$own = 1", "SELECT $p FROM");
  }

  @Test
  void flinkSqlGetsAStringInItsOwnQuoting() {
    assertThat(bind("CREATE TABLE t (`$p` INT, EXPR$p INT) WITH ('topic' = $p) -- $p"))
        .isEqualTo(
            "CREATE TABLE t (`$p` INT, EXPR$p INT) WITH ('topic' = "
                + Quoting.flinkString(HOSTILE)
                + ");");
  }

  @Test
  void aMissingValueIsAnErrorAtItsPlaceAndAnUnusedOneIsListed() {
    ScriptParameters parameters = new ScriptParameters(Map.of("typo", "1"));
    assertThatThrownBy(() -> parameters.bind("SHOW TOPICS;\n  CREATE TOPIC $name"))
        .hasMessageContainingAll("line 2, column 16", "--param name=");
    assertThat(parameters.unused()).containsExactly("typo");
  }

  @Test
  void statementsStayOnTheirLines() {
    assertThat(
            Script.split(
                bind("-- one\n\nSHOW TOPICS; CREATE TOPIC a WITH (\nb = $p);\n\nSHOW TOPICS")))
        .extracting(statement -> statement.position().line())
        .containsExactly(3, 3, 6);
  }
}
