package dev.streamq.it.stored;

/** The bodies in a fixture that the tests give again, to see that they still mean the same. */
final class StoredQueries {
  /** Every kind of key, and every kind of aggregate over each kind of value that it takes. */
  static final String EVERY_AGGREGATE =
      """
      DO BEGIN INSERT INTO aggregates_out
      SELECT k, flag, i8, u64, f, text, id, day, second, moment, span, pair, items, fields, absent,
        COUNT(*) AS n, COUNT(x) AS xs, COUNT_IF(x > 1) AS large, COUNT(DISTINCT x) AS different,
        SUM(x) AS total, SUM(d) AS total_d, SUM(u64) AS total_u, SUM(span) AS total_span,
        SUM_IF(x, x > 1) AS total_if, SUM(DISTINCT x) AS total_different,
        AVG(x) AS mean, AVG(d) AS mean_d, AVG_IF(x, x > 1) AS mean_if,
        MIN(x) AS least, MAX(d) AS most, MIN(s) AS first, MAX(moment) AS latest, SOME(k) AS one,
        MIN_BY(s, d) AS at_least, MAX_BY(s, d) AS at_most,
        ListSort(AGGREGATE_LIST(s)) AS all_s, ListLength(AGG_LIST(s, 2)) AS two,
        ListSort(AGG_LIST(DISTINCT x)) AS all_x,
        VARIANCE(d) AS variance, STDDEV(d) AS deviation,
        VAR_POP(x) AS variance_pop, Math::Round(STDDEV_POP(x), -6) AS deviation_pop,
        MIN(x > 1) AS all_large, MAX(x > 1) AS any_large
      FROM aggregates_in WITH (FORMAT = json_each_row, WATERMARK_IDLE_TIMEOUT = "P1D", SCHEMA (
        ms Int64, k String, flag Bool, i8 Int8, u64 Uint64, f Double, text Utf8, id Uuid, day Date,
        second Datetime, moment Timestamp, items List<Int32>, absent Int32, x Int64, d Double, s String))
      GROUP BY k, flag, i8, u64, f, text, id, day, second, moment, Interval("PT1M") * i8 AS span,
        (k, i8) AS pair, items, <|a: k, b: f|> AS fields, absent,
        HOP(DateTime::FromMilliseconds(ms), "PT2S", "PT2S", "PT0S")
      END DO""";

  static final String JOIN =
      "INSERT INTO joined SELECT l.k, l.v, r.v FROM lefts AS l JOIN rights AS r ON l.k = r.k";

  private StoredQueries() {}

  /** A message for {@link #EVERY_AGGREGATE}. All have the same keys. */
  static String row(int millis, int x, double d, String s) {
    return """
        {"ms":%d,"k":"a","flag":true,"i8":-3,"u64":5000000000,"f":0.5,"text":"é",\
        "id":"0e984725-c51c-4bf4-9960-e1c80e27aba0","day":"2020-02-29","second":"2020-02-29T01:02:03Z",\
        "moment":"2020-02-29T01:02:03.456789Z","items":[1,2],"x":%d,"d":%s,"s":"%s"}"""
        .formatted(millis, x, d, s);
  }

  /** Counts messages {@code key,millis} of {@code <name>_in} by windows of so many seconds. */
  static String count(String name, int seconds) {
    return """
        DO BEGIN INSERT INTO %s_out SELECT k, DateTime::ToMilliseconds(HOP_END()) AS until, COUNT(*) AS n
        FROM %<s_in WITH (FORMAT = csv, SCHEMA (k String, ms Int64), WATERMARK_IDLE_TIMEOUT = "P1D")
        GROUP BY k, HOP(DateTime::FromMilliseconds(ms), "PT%dS", "PT%<dS", "PT0S") END DO"""
        .formatted(name, seconds);
  }
}
