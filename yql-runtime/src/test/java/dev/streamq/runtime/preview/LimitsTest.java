package dev.streamq.runtime.preview;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.BadRowException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the text, the compiler answers or refuses. The timeout only ends a test that hangs. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
  private static final Pattern TOKEN =
      Pattern.compile("\"[^\"]*\"|'[^']*'|\\$?\\w+|::|\\|\\||\\?\\?|->|<\\||\\|>|\\S");
  private static final String WINDOW =
      "$e = SELECT p.*, __ydb_write_time AS w FROM t WITH (FORMAT = json_each_row, SCHEMA = (k String NOT NULL, n Int32, l List<Struct<a:Double?>>),"
          + " WATERMARK = __ydb_write_time - Interval('PT1S')) AS p FLATTEN LIST BY (l AS i);"
          + " $w = SELECT k, m, HOP_END() AS e, MAX_BY(i.a, n) AS x, COUNT(DISTINCT n) AS c FROM $e WHERE n IN (1, 2)"
          + " GROUP BY k, n % 2 AS m, HoppingWindow(w, 'PT1S', 'PT2S') HAVING SUM(n) > 0;"
          + " SELECT * FROM $w UNION ALL SELECT Data AS k FROM u";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "( # )",
        "ABS( # )",
        "1 + (2 * # )",
        "[ # ]",
        "CASE WHEN TRUE THEN # ELSE 0 END",
        "<|a: # |>",
        "~ # ''",
        "CAST( # AS Int64)"
      })
  void nestingIsAllowedUpToItsLimit(String opening, String closing) {
    IntFunction<String> nested =
        depth -> "SELECT " + (opening + " ").repeat(depth) + "1" + (" " + closing).repeat(depth);
    assertThat(Yql.rows(nested.apply(opening.contains("*") ? 199 : 200))).hasSize(1);
    for (int depth : List.of(201, 20_000)) {
      assertThatThrownBy(() -> Yql.rows(nested.apply(depth)))
          .hasMessageContaining("nested deeper than the limit of 200");
    }
  }

  @Test
  void subqueriesAndTypesHaveTheSameLimit() {
    assertThat(Yql.rows("SELECT a + 1 AS a FROM (".repeat(200) + "SELECT 0 AS a" + ")".repeat(200)))
        .containsExactly("{\"a\":200}");
    assertThatThrownBy(() -> Yql.rows("SELECT * FROM (".repeat(201) + "SELECT 0" + ")".repeat(201)))
        .hasMessageContaining("limit of 200");
    assertThatThrownBy(() -> Yql.rows("SELECT CAST(NULL AS " + "List<".repeat(50_000) + "Int32)"))
        .hasMessageContaining("limit of 200");
    assertThatThrownBy(() -> Yql.rows("SELECT " + "CASE WHEN end THEN ".repeat(20_000)))
        .hasMessageContaining("limit of 200");
  }

  @Test
  void aLongChainIsNotNesting() {
    String numbers = IntStream.range(0, 20_000).mapToObj(Integer::toString).collect(joining(", "));
    assertThat(
            Yql.rows(
                "SELECT 19999 IN ("
                    + numbers
                    + ") AS a, "
                    + "LEN(Data) = 0 OR ".repeat(5000)
                    + "TRUE AS b FROM t",
                "x"))
        .containsExactly("{\"a\":true,\"b\":true}");
    assertThat(Yql.rows("SELECT " + "1 + ".repeat(399) + "1 AS a")).containsExactly("{\"a\":400}");
    assertThatThrownBy(() -> Yql.rows("SELECT " + "1 + ".repeat(50_000) + "1"))
        .hasMessageContaining("limit of 400 operators");
  }

  @Test
  void aStatementHasAtMostOneMebibyte() {
    assertThat(Yql.rows("SELECT LEN('" + "x".repeat(1_000_000) + "') AS n"))
        .containsExactly("{\"n\":1000000}");
    assertThatThrownBy(() -> Yql.rows("SELECT '" + "é".repeat(530_000) + "'"))
        .hasMessageContaining("limit of 1 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "$a = 1;                      # $a = $a + $a;                                    # SELECT $a",
        "$f = ($x) -> (($x, $x));     # $f = ($x) -> ($f($f($x)));                       # SELECT $f(1)",
        "$f = ($f) -> ($f($f));       # $g = 1;                                          # SELECT $f($f)",
        "$r = SELECT Data AS x FROM t; # $r = SELECT (x, x) AS x FROM $r;                # SELECT * FROM $r",
        "$r = SELECT * FROM t;        # $r = SELECT * FROM $r UNION ALL SELECT * FROM $r; # SELECT * FROM $r",
        "$r = SELECT __ydb_write_time AS x FROM t; # $r = SELECT x ?? x AS x FROM $r;    # SELECT 1 FROM $r GROUP BY HOP(x, \"P1D\", \"P1D\", \"P1D\")"
      })
  void aShortTextThatStandsForAHugeOneIsRefused(String first, String doubling, String last) {
    assertThatThrownBy(() -> Yql.rows(first + doubling.repeat(80) + last))
        .isInstanceOf(StreamQException.class)
        .hasMessageStartingWith("At line 1");
  }

  @Test
  void aggregatesAndConstantsAreBoundedToo() {
    String sums =
        IntStream.range(0, 100)
            .mapToObj(
                i -> "SUM(" + "$d(".repeat(17) + "LEN(Data)" + ")".repeat(17) + " + " + i + ")")
            .collect(joining(","));
    assertThatThrownBy(
            () ->
                Yql.rows(
                    "$d = ($x) -> ($x + $x); SELECT "
                        + sums
                        + " FROM t GROUP BY HOP(__ydb_write_time, 'P1D', 'P1D', 'P1D')"))
        .hasMessageContaining("exceeds a limit");
    assertThatThrownBy(
            () ->
                Yql.rows(
                    "$p = String::LeftPad('', 60000000); $n = CAST(ListLength(["
                        + "$p,".repeat(99)
                        + "]) AS String); SELECT * FROM $n"))
        .hasMessageContaining("limit of 128 MiB");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ListLength(ListMap(ListFromRange(0, 1000000), ($x) -> (String::LeftPad(CAST($x AS String), 900000))))",
        "ListLength(ListSort(ListFromRange(0, 1000000), ($x) -> (String::LeftPad(CAST($x AS String), 900000))))",
        "ListLength(ListMap(ListFromRange(0, 1000000), ($x) -> (ListFromRange(0, 1000000))))",
        "ListLength(ListMap(ListFromRange(0, 1000), ($x) -> ($big)))",
        "ListLength(ListZip($list, $list, $list, $list, $list, $list))",
        "LEN(ListHead([$big, $big, $big, $big]))",
        "$big AS a, $big AS b, $big AS c, $big AS d",
        "x AS a, x AS b, x AS c, x AS d FROM (SELECT $big AS x FROM t) --"
      })
  void oneRowHasOneBudget(String columns) {
    assertThatThrownBy(
            () ->
                Yql.rows(
                    "$big = String::LeftPad('', 40000000); $list = ListFromRange(0, 1000000); SELECT "
                        + columns.replace("$big AS", "($big || Data) AS")
                        + " FROM t",
                    "x"))
        .hasMessageContaining("limit of 128 MiB");
  }

  @Test
  void valuesThatAreNoLongerHeldDoNotCount() {
    String length = "LEN(String::LeftPad(Data, 10000000))";
    assertThat(
            Yql.rows(
                "SELECT "
                    + (length + " + ").repeat(20)
                    + "0 AS a, ListSum(ListMap(ListFromRange(0, 20), ($x) -> ("
                    + length
                    + "))) AS b, LEN(ListFold(ListFromRange(0, 20), '', ($x, $s) -> (String::LeftPad(Data, 10000000)))) AS c FROM t",
                "x",
                "y"))
        .hasSize(2)
        .containsOnly("{\"a\":200000000,\"b\":200000000,\"c\":10000000}");
  }

  @Test
  void aMutatedStatementRunsOrGetsOurOwnError() throws IOException {
    Random random = new Random(Long.getLong("streamq.seed", 1));
    List<List<String>> seeds = new ArrayList<>();
    ExpressionsTest.lines()
        .forEach(line -> seeds.add(tokens("SELECT " + line.split(" => | !! ")[0] + " FROM t")));
    List<String> vocabulary =
        Stream.concat(seeds.stream().flatMap(List::stream), tokens(WINDOW).stream())
            .distinct()
            .toList();
    seeds.addAll(Collections.nCopies(100, tokens(WINDOW)));
    int ran = 0;
    for (int round = 0; round < Integer.getInteger("streamq.mutations", 6000); round++) {
      String text =
          String.join(" ", mutated(seeds.get(random.nextInt(seeds.size())), vocabulary, random));
      try {
        Yql.rows(text, "{\"k\": \"a\", \"n\": 1, \"l\": [{\"a\": 1}]}");
        ran++;
      } catch (StreamQException e) {
        assertThat(e)
            .as("%s", text)
            .hasMessageStartingWith("At line ")
            .hasMessageNotContaining("dev.streamq");
      } catch (BadRowException | BadValueException | UncheckedIOException e) {
        assertThat(e).as("%s", text).hasMessageNotContaining("java.");
      } catch (RuntimeException e) {
        throw new AssertionError(text, e);
      }
    }
    assertThat(ran).as("mutations that are valid").isGreaterThan(200);
  }

  private static List<String> tokens(String text) {
    return TOKEN.matcher(text).results().map(MatchResult::group).toList();
  }

  private static List<String> mutated(List<String> seed, List<String> vocabulary, Random random) {
    List<String> tokens = new ArrayList<>(seed);
    int at = random.nextInt(tokens.size());
    String other = vocabulary.get(random.nextInt(vocabulary.size()));
    switch (random.nextInt(6)) {
      case 0 -> tokens.remove(at);
      case 1 -> tokens.add(at, other);
      case 2 -> Collections.swap(tokens, at, random.nextInt(tokens.size()));
      case 3 ->
          tokens.set(
              at,
              List.of("NULL", "Data", "[]", "-1", "18446744073709551615", "''")
                  .get(random.nextInt(6)));
      default -> tokens.set(at, other);
    }
    return tokens;
  }
}
