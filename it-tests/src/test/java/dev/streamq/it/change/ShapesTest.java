package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For each shape of query: up to the cut, what the old body gives, and after it what the new body
 * would give had it run from the start.
 */
@Tag("replays")
@Tag("slow")
class ShapesTest extends ChangeWhileWriting {
  private static final String TOTALS =
      "INSERT INTO b SELECT :body, k, MIN(ms), COUNT(*), SUM(v) FROM TABLE(%s) GROUP BY k, window_start, window_end";

  /** A body, and what it gives for the events of the two topics. */
  private record Shape(
      String name,
      String insert,
      BiFunction<List<Event>, List<Event>, List<Oracle.Result>> results) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static String span(long millis) {
    return "INTERVAL '" + BigDecimal.valueOf(millis, 3) + "' SECOND";
  }

  private static String tumbling(String table, long length) {
    return "TUMBLE(TABLE " + table + ", DESCRIPTOR(ts), " + span(length) + ")";
  }

  private static Shape tumble(long length) {
    return new Shape(
        "tumble " + length,
        TOTALS.formatted(tumbling("a", length)),
        (a, c) -> Oracle.hopping(a, length, length));
  }

  private static Shape hop(long step, long length) {
    return new Shape(
        "hop " + length,
        TOTALS.formatted("HOP(TABLE a, DESCRIPTOR(ts), " + span(step) + ", " + span(length) + ")"),
        (a, c) -> Oracle.hopping(a, step, length));
  }

  private static Shape cumulate(long step, long length) {
    return new Shape(
        "cumulate " + length,
        TOTALS.formatted(
            "CUMULATE(TABLE a, DESCRIPTOR(ts), " + span(step) + ", " + span(length) + ")"),
        (a, c) -> Oracle.cumulating(a, step, length));
  }

  private static Shape yql(long step, long length) {
    return new Shape(
        "YQL " + length,
        """
        --yql
        INSERT INTO $out SELECT :body || ',' || k || ',' || CAST(MIN(ms) AS String) || ',' || CAST(COUNT(*) AS String) || ',' || CAST(SUM(v) AS String)
        FROM `$in` WITH (FORMAT = csv, SCHEMA (k String, ms Int64, v Int32))
        GROUP BY k, HOP(DateTime::FromMilliseconds(ms), '%s', '%s', '%s')"""
            .formatted(
                Duration.ofMillis(step),
                Duration.ofMillis(length),
                Duration.ofMillis(Math.max(step, 2000))),
        (a, c) -> Oracle.hopping(a, step, length));
  }

  private static Shape session(long gap) {
    return new Shape(
        "session " + gap,
        TOTALS.formatted("SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), " + span(gap) + ")"),
        (a, c) -> Oracle.sessions(a, gap));
  }

  private static Shape peaks(long shortLength, long longLength) {
    return new Shape(
        "peaks " + shortLength,
        "INSERT INTO b WITH counts AS (SELECT COUNT(*) AS n, window_time AS t FROM TABLE("
            + tumbling("a", shortLength)
            + ") GROUP BY k, window_start, window_end, window_time) SELECT :body, 'peak', MAX(n), 0, 0 FROM TABLE(TUMBLE(TABLE counts, DESCRIPTOR(t), "
            + span(longLength)
            + ")) GROUP BY window_start, window_end",
        (a, c) -> Oracle.peaks(a, shortLength, longLength));
  }

  private static Shape windowJoin(long length) {
    return new Shape(
        "window join " + length,
        "INSERT INTO b SELECT :body, x.k, x.ms, y.ms, 0 FROM TABLE("
            + tumbling("a", length)
            + ") x JOIN TABLE("
            + tumbling("c", length)
            + ") y ON x.k = y.k AND x.window_start = y.window_start AND x.window_end = y.window_end",
        (a, c) ->
            Oracle.pairs(
                a,
                c,
                (x, y) -> x.ms() / length == y.ms() / length,
                x -> (x.ms() / length + 1) * length - 1));
  }

  private static Shape temporalJoin(int least) {
    return new Shape(
        "temporal join " + least,
        "INSERT INTO b SELECT :body, a.k, a.ms, versions.v, 0 FROM (SELECT * FROM a WHERE v >= "
            + least
            + ") a JOIN versions FOR SYSTEM_TIME AS OF a.ts ON a.k = versions.k",
        (a, c) -> Oracle.withVersions(a, c, least));
  }

  private static Shape firsts(int modulus) {
    return new Shape(
        "deduplication " + modulus,
        "INSERT INTO b SELECT :body, k, ms, v, 0 FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, MOD(v, "
            + modulus
            + ") ORDER BY ts) AS r FROM a) WHERE r = 1",
        (a, c) -> Oracle.firsts(a, modulus));
  }

  private static Shape over(long range) {
    return new Shape(
        "over " + range,
        "INSERT INTO b SELECT :body, k, ms, SUM(v) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN "
            + (range == Long.MAX_VALUE ? "UNBOUNDED" : span(range))
            + " PRECEDING AND CURRENT ROW), 0 FROM a",
        (a, c) -> Oracle.runningSums(a, range));
  }

  private static Shape rises(int rise) {
    return new Shape(
        "match " + rise,
        "INSERT INTO b SELECT :body, k, x, y, 0 FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES P.ms AS x, Q.ms AS y AFTER MATCH SKIP PAST LAST ROW PATTERN (P Q) WITHIN INTERVAL '3' SECOND DEFINE Q AS Q.v > P.v + "
            + rise
            + ")",
        (a, c) -> Oracle.rises(a, rise, 3000));
  }

  private static Shape intervalJoin(String kind, long bound) {
    return new Shape(
        kind + " interval join " + bound,
        "INSERT INTO b SELECT :body, a.k, a.ms, COALESCE(c.ms, 0), 0 FROM a "
            + kind
            + " JOIN c ON a.k = c.k AND c.ts BETWEEN a.ts AND a.ts + "
            + span(bound),
        (a, c) ->
            Oracle.pairs(a, c, (x, y) -> y.ms() >= x.ms() && y.ms() <= x.ms() + bound, Event::ms));
  }

  private static Shape regularJoin(int modulus) {
    return new Shape(
        "join " + modulus,
        "INSERT INTO b SELECT :body, a.k, a.ms, c.ms, 0 FROM a JOIN c ON a.k = c.k AND MOD(a.v, "
            + modulus
            + ") = MOD(c.v, "
            + modulus
            + ")",
        (a, c) -> Oracle.pairs(a, c, (x, y) -> x.v() % modulus == y.v() % modulus, Event::ms));
  }

  static Stream<Arguments> windows() {
    return sample(
        arguments(tumble(20_000), tumble(2000)),
        arguments(tumble(2000), tumble(20_000)),
        arguments(hop(5000, 20_000), hop(1000, 4000)),
        arguments(hop(1000, 4000), hop(5000, 20_000)),
        arguments(cumulate(5000, 20_000), cumulate(1000, 4000)),
        arguments(cumulate(1000, 4000), cumulate(5000, 20_000)),
        arguments(windowJoin(5000), windowJoin(1000)),
        arguments(peaks(1000, 10_000), peaks(5000, 20_000)),
        arguments(yql(10_000, 20_000), yql(1000, 3000)),
        arguments(yql(10_000, 20_000), tumble(2000)),
        arguments(tumble(20_000), yql(1000, 3000)));
  }

  @ParameterizedTest
  @MethodSource
  void windows(Shape before, Shape after) {
    change(before.insert(), after.insert());

    List<Oracle.Result> olds =
        before.results().apply(left, right).stream()
            .sorted(Comparator.comparingLong(Oracle.Result::time))
            .toList();
    long cut = olds.get(written(OLD).size() - 1).time();
    assertWritten(OLD, olds.stream().filter(result -> result.time() <= cut));
    assertWritten(
        NEW, after.results().apply(left, right).stream().filter(result -> result.time() > cut));
  }

  /** Each change takes ten seconds, so only the long run has them all. */
  private static Stream<Arguments> sample(Arguments... changes) {
    return IntStream.range(0, changes.length)
        .filter(i -> Workspace.LONG_RUN || i % 3 == 0)
        .mapToObj(i -> changes[i]);
  }

  static Stream<Arguments> rowsInOrderOfTime() {
    return sample(
        arguments(session(400), session(900)),
        arguments(temporalJoin(0), temporalJoin(20)),
        arguments(firsts(99), firsts(100)),
        arguments(over(2000), over(9000)),
        arguments(over(2000), over(Long.MAX_VALUE)),
        arguments(rises(30), rises(0)));
  }

  /**
   * The cut is a watermark, which lies somewhere between the last result of the old body and its
   * next.
   */
  @ParameterizedTest
  @MethodSource
  void rowsInOrderOfTime(Shape before, Shape after) {
    rightInOrder = true;
    sql.run(
        "CREATE VIEW versions AS SELECT k, v, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS r FROM c) WHERE r = 1");
    change(before.insert(), after.insert());

    List<Oracle.Result> olds =
        before.results().apply(left, right).stream()
            .sorted(Comparator.comparingLong(Oracle.Result::time))
            .toList();
    int count = written(OLD).size();
    assertWritten(OLD, olds.stream().limit(count));
    List<Oracle.Result> news = after.results().apply(left, right);
    List<List<String>> possible =
        LongStream.range(olds.get(count - 1).time(), olds.get(count).time())
            .mapToObj(cut -> texts(news.stream().filter(result -> result.time() > cut)))
            .distinct()
            .toList();
    eventually(() -> assertThat(possible).contains(written(NEW).stream().sorted().toList()));
  }

  @Test
  void withAShorterGapEachRowIsStillInExactlyOneSession() {
    change(session(1200).insert(), session(300).insert());

    Set<String> olds = Set.copyOf(written(OLD));
    List<List<Event>> closed =
        Oracle.sessionsOf(left, 1200).stream()
            .filter(rows -> olds.contains(Oracle.ofSession(rows, 1200).text()))
            .toList();
    assertWritten(OLD, closed.stream().map(rows -> Oracle.ofSession(rows, 1200)));
    Set<Event> counted = closed.stream().flatMap(List::stream).collect(toSet());
    assertWritten(
        NEW,
        Oracle.sessions(left.stream().filter(event -> !counted.contains(event)).toList(), 300)
            .stream());
  }

  static Stream<Arguments> joins() {
    return Stream.of(
        arguments(intervalJoin("INNER", 1000), intervalJoin("INNER", 9000)),
        arguments(regularJoin(100), regularJoin(50)));
  }

  @ParameterizedTest
  @MethodSource
  void joins(Shape before, Shape after) {
    change(before.insert(), after.insert());

    assertWritten(OLD, before.results().apply(beforeCut(left), beforeCut(right)).stream());
    assertWritten(NEW, pairsAfterCut(after));
  }

  private Stream<Oracle.Result> pairsAfterCut(Shape join) {
    Set<Oracle.Result> earlier =
        Set.copyOf(join.results().apply(beforeCut(left), beforeCut(right)));
    return join.results().apply(left, right).stream().filter(pair -> !earlier.contains(pair));
  }

  @ParameterizedTest
  @CsvSource({"6000, 500", "500, 1500"})
  void anOuterJoinWritesEachRowWithoutAPartnerOnce(long oldBound, long newBound) {
    Shape before = intervalJoin("LEFT", oldBound);
    Shape after = intervalJoin("LEFT", newBound);
    change(before.insert(), after.insert());

    // The old body has decided about the rows up to some time, and the new one decides about the
    // rest.
    long watermark = beforeCut(left).stream().mapToLong(Event::ms).max().orElseThrow() - 2000;
    Set<List<List<String>>> possible = new HashSet<>();
    for (long decided = watermark - oldBound - 6000;
        decided <= watermark - oldBound;
        decided += 10) {
      long until = decided;
      possible.add(
          List.of(
              texts(unmatched(before).filter(row -> row.time() <= until)),
              texts(unmatched(after).filter(row -> row.time() > until))));
    }
    eventually(
        () ->
            assertThat(possible)
                .contains(
                    Stream.of(OLD, NEW)
                        .map(
                            body ->
                                written(body).stream()
                                    .filter(line -> line.endsWith(",0,0"))
                                    .sorted()
                                    .toList())
                        .toList()));
    assertThat(written(NEW))
        .filteredOn(line -> !line.endsWith(",0,0"))
        .containsExactlyInAnyOrderElementsOf(texts(pairsAfterCut(after)));
  }

  private final Map<Shape, List<Oracle.Result>> unmatched = new HashMap<>();

  private Stream<Oracle.Result> unmatched(Shape join) {
    return unmatched
        .computeIfAbsent(
            join,
            any -> {
              Set<Long> matched =
                  join.results().apply(left, right).stream()
                      .map(Oracle.Result::time)
                      .collect(toSet());
              return left.stream()
                  .filter(row -> !matched.contains(row.ms()))
                  .map(row -> new Oracle.Result(row.ms(), row.k() + "," + row.ms() + ",0,0"))
                  .toList();
            })
        .stream();
  }

  @Test
  void aTotalIsWrittenOnceForEachKeyAndKeysThatAreGoneAreDeleted() {
    change(
        "INSERT INTO u SELECT k, COUNT(*), :body FROM a GROUP BY k",
        "INSERT INTO u SELECT k, SUM(v), :body FROM a WHERE k NOT IN ('k0', 'last') GROUP BY k");

    List<Event> counted = left.stream().filter(event -> !event.k().equals("k0")).toList();
    assertTable(counted.stream().collect(toMap(Event::k, event -> (long) event.v(), Long::sum)));
    assertThat(kafka.values(out))
        .as("the keys at the cut, and a message for each later event")
        .filteredOn(line -> line != null && line.endsWith(NEW))
        .hasSizeLessThanOrEqualTo(5 + counted.size() - beforeCut(counted).size());
  }

  @Test
  void aShorterTopListLosesItsLastPlaces() {
    String top =
        "INSERT INTO u SELECT CONCAT(k, '/', CAST(r AS STRING)), ms, :body FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY %s) AS r FROM a WHERE k <> 'last') WHERE r <= %d ON CONFLICT DO DEDUPLICATE";
    change(top.formatted("ms", 3), top.formatted("v DESC, ms", 2));

    Map<String, Long> places = new HashMap<>();
    left.stream()
        .sorted(Comparator.comparingInt(Event::v).reversed().thenComparingLong(Event::ms))
        .forEach(
            event ->
                places.putIfAbsent(
                    event.k() + (places.containsKey(event.k() + "/1") ? "/2" : "/1"), event.ms()));
    assertTable(places);
  }

  private void assertTable(Map<String, Long> expected) {
    eventually(
        () -> {
          Map<String, String> table = new HashMap<>();
          kafka
              .messages(out)
              .forEach(
                  message ->
                      table.compute(
                          Kafka.text(message.key()), (key, old) -> Kafka.text(message.value())));
          assertThat(table.values())
              .containsExactlyInAnyOrderElementsOf(
                  expected.entrySet().stream()
                      .map(row -> row.getKey() + "," + row.getValue() + "," + NEW)
                      .toList());
        });
  }
}
