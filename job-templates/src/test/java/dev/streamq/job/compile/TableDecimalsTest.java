package dev.streamq.job.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.runtime.preview.Yql;
import dev.streamq.runtime.table.TableDecimals;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.FunctionHint;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The DECIMAL of catalog tables and functions, and plans from before it was a Decimal. */
class TableDecimalsTest {
  private final FlinkSqlSession session = FlinkSqlSession.empty(new Configuration());
  private final Catalog catalog = new SessionTables(session);

  private void defineTable(String columns, String format) {
    session.define(
        "CREATE TABLE payments ("
            + columns
            + ") WITH ('connector' = 'topic', 'topic' = 'payments', 'format' = "
            + format
            + ")");
  }

  private List<String> rows(String select, String message) {
    return Yql.rowsOf(select, catalog, List.of(Texts.bytes(message)));
  }

  /** Written by the last release whose plans had format 1. */
  private static QueryPlan stored(String name) throws IOException {
    try (InputStream in =
        TableDecimalsTest.class.getResourceAsStream(
            "/yql/decimals-in-format-1/" + name + ".json")) {
      return QueryPlan.fromJson(Texts.string(in.readAllBytes()));
    }
  }

  @Test
  void aTablesDecimalKeepsItsDigitsAtAnyDepth() {
    defineTable(
        "a DECIMAL(19, 2), b ROW<c ARRAY<DECIMAL(38, 18)>, d MAP<STRING, DECIMAL(20, 0)>>",
        "'json'");
    String row =
        "{\"a\":90071992547409.93,\"b\":{\"c\":[1.123456789012345678,null],\"d\":{\"k\":-99999999999999999999}}}";

    assertThat(rows("SELECT * FROM payments", row)).containsExactly(row);
    assertThat(rows("SELECT a * 1.1 AS r FROM payments", "{\"a\":\"0.10\"}"))
        .containsExactly("{\"r\":0.11}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"json|{\"a\":1.005}", "json|{\"a\":1000}", "csv|1.005", "csv|1000"})
  void aValueThatItsColumnCannotHoldIsNeitherRoundedNorNull(String format, String message) {
    defineTable("a DECIMAL(5, 2)", "'" + format + "'");
    assertThatThrownBy(() -> rows("SELECT a FROM payments", message))
        .hasMessageContainingAll("`a`", "no DECIMAL(5, 2)");
  }

  @Test
  void aTableThatIgnoresErrorsHasNullForSuchAValue() {
    defineTable("a DECIMAL(5, 2)", "'json', 'json.ignore-parse-errors' = 'true'");
    assertThat(rows("SELECT a FROM payments", "{\"a\":1.005}")).containsExactly("{\"a\":null}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          (n & 6, ~n, 1 << n, id >> 60)            => [6,-8,128,15]
          (Interval("PT1S") * n, Interval("PT7S") / n) => ["PT7S","PT1S"]
          (Yson::ParseJson("[0,1,2,3,4,5,6,70]")[n], ListFromRange(0, 9)[n]) => [70,7]
          (Math::Mod(n, 4), SUBSTRING("abcdefgh", n)) => [3,"h"]
          (DateTime::FromSeconds(n), CAST(n AS Date)) => ["1970-01-01T00:00:07Z","1970-01-08"]
          (CAST(id AS Uint64), CAST(n AS Int64) / 2, n / 2) => [18446744073709551615,3,4]
          (NANVL(a, 0), a ?? 0.0, Math::Pow(a, 2), Math::IsNaN(a)) => [1.5,1.5,2.25,false]
          (a IN [1.5, 2.0], ListHas([1.5], a), n IN [7, 8], ListHas([a], 1.5)) => [true,true,true,true]
          ({7: "x"}[n], {1.5: "y"}[a], DictContains({7: "x"}, n)) => ["x","y",true]
          ListFold([a, a], 0.0, ($x, $sum) -> ($sum + $x)) => 3
          ListFold([n, n], 0l, ($x, $sum) -> ($sum + $x)) => 14
          CASE a WHEN 1.5 THEN "yes" ELSE "no" END => "yes"
          """)
  void aDecimalServesWhereAnotherNumberIsWanted(String expression, String result) {
    defineTable("n DECIMAL(10, 0), id DECIMAL(20, 0), a DECIMAL(10, 2)", "'csv'");
    assertThat(rows("SELECT " + expression + " AS r FROM payments", "7,18446744073709551615,1.50"))
        .containsExactly("{\"r\":" + result + "}");
  }

  @Test
  void aDecimalThatIsTooLargeForAnIntegerOperatorFailsItsRow() {
    defineTable("n DECIMAL(30, 0)", "'csv'");
    assertThatThrownBy(() -> rows("SELECT n & 1 FROM payments", "9".repeat(30)))
        .hasMessageContaining("would lose digits as Int64");
  }

  @Test
  void aDecimalWithPlacesIsRefusedForAnIntegerColumn() {
    defineTable("n BIGINT", "'csv'");
    assertThatThrownBy(
            () ->
                Yql.plan(
                    "INSERT INTO payments SELECT CAST(Data AS Decimal(5, 2)) AS n FROM t",
                    catalog,
                    Map.of()))
        .hasMessageContaining("is Int64, not Decimal(5, 2). Convert it with CAST");
  }

  @ParameterizedTest
  @CsvSource({"scan, true", "join, true", "whole, false", "write, false"})
  void aStoredPlanSaysWhetherItRoundsDecimals(String name, boolean rounds) throws IOException {
    assertThat(TableDecimals.areRoundedBy(stored(name))).isEqualTo(rounds);
    assertThat(TableDecimals.areRoundedBy(QueryPlan.fromJson(stored(name).toJson())))
        .isEqualTo(rounds);
  }

  @Test
  void aNewPlanRoundsNone() {
    defineTable("amount DECIMAL(19, 2)", "'json'");
    QueryPlan plan =
        Yql.plan("INSERT INTO out SELECT amount, 1 AS n FROM payments", catalog, Map.of());
    assertThat(TableDecimals.areRoundedBy(QueryPlan.fromJson(plan.toJson()))).isFalse();
  }

  @Test
  void aStoredPlanRunsWithTheTypesThatItHas() throws IOException {
    assertThat(
            Yql.run(
                stored("scan"),
                Type.tuple(List.of(Type.DOUBLE, Type.UINT64)),
                List.of(Texts.bytes("{\"amount\":90071992547409.93,\"id\":7}"))))
        .containsExactly("[90071992547409.94,3]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          taxed(Decimal("90071992547409.93", 19, 2)) => 99079191802150.92
          taxed(10)                                  => 11
          either(Decimal("1.50", 5, 2))              => "decimal 1.50"
          either(18446744073709551615)               => "double 1.8446744073709552E19"
          third(Decimal("1", 5, 0))                  => 0.3333
          """)
  void functionsTakeAndReturnDecimals(String call, String result) {
    defineFunctions();
    assertThat(rows("SELECT " + call + " AS r", "")).containsExactly("{\"r\":" + result + "}");
  }

  @Test
  void aNumberThatAFunctionCannotTakeOrReturnFailsTheRow() {
    defineFunctions();
    assertThatThrownBy(() -> rows("SELECT taxed(Decimal('1e30', 38, 0))", ""))
        .hasMessageContaining("too large for Decimal(19, 2)");
    assertThatThrownBy(() -> rows("SELECT third(18446744073709551615)", ""))
        .hasMessageContaining("18446744073709551615 is no Int64");
  }

  private void defineFunctions() {
    for (Class<?> function : List.of(Taxed.class, Either.class, Third.class)) {
      session.define(
          "CREATE TEMPORARY FUNCTION "
              + function.getSimpleName()
              + " AS '"
              + function.getName()
              + "'");
    }
  }

  /** Declares its result on the method. */
  public static final class Taxed extends ScalarFunction {
    public @DataTypeHint("DECIMAL(19, 2)") BigDecimal eval(
        @DataTypeHint("DECIMAL(19, 2)") BigDecimal net) {
      return net.multiply(new BigDecimal("1.1"));
    }
  }

  /** Says which method was chosen. */
  public static final class Either extends ScalarFunction {
    public String eval(double number) {
      return "double " + number;
    }

    public String eval(@DataTypeHint("DECIMAL(5, 2)") BigDecimal number) {
      return "decimal " + number;
    }
  }

  /** Declares its result on the class. */
  @FunctionHint(output = @DataTypeHint("DECIMAL(30, 4)"))
  public static final class Third extends ScalarFunction {
    public BigDecimal eval(long number) {
      return BigDecimal.valueOf(number).divide(BigDecimal.valueOf(3), 9, RoundingMode.DOWN);
    }
  }
}
