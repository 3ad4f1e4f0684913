package dev.streamq.it.harness;

/** The queries that most tests run, from {@code $in} to {@code $out}. */
public final class Queries {
  public static final String COPY = "DO BEGIN INSERT INTO $out SELECT * FROM $in; END DO";

  /** For {@link #COUNT}. The watermark of each partition is its latest event time. */
  public static final String TABLES =
      """
      CREATE TABLE IF NOT EXISTS events (k STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'csv');
      CREATE TABLE IF NOT EXISTS counts (k STRING, window_ms BIGINT, n BIGINT)
        WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'csv');
      """;

  /**
   * Turns messages {@code key,millis} into {@code key,window start,count}, for windows of one
   * second.
   */
  public static final String COUNT =
      """
      INSERT INTO counts SELECT k, MIN(ms) / 1000 * 1000, COUNT(*)
      FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' SECOND))
      GROUP BY k, window_start, window_end""";

  /** As {@link #COUNT} in YQL, into {@code $hops}, for windows of three seconds by their ends. */
  public static final String HOP_COUNT =
      """
      DO BEGIN INSERT INTO $hops
      SELECT k || ',' || CAST(DateTime::ToMilliseconds(HOP_END()) AS String) || ',' || CAST(COUNT(*) AS String)
      FROM `$in` WITH (FORMAT = csv, SCHEMA (k String, ms Int64), WATERMARK_IDLE_TIMEOUT = 'P1D')
      GROUP BY k, HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT3S', 'PT0S') END DO""";

  /** Options for a test that waits for checkpoints. */
  public static final String OFTEN = "CHECKPOINT_INTERVAL = 'PT0.2S'";

  /** Options for a test in which only the first checkpoint may happen. */
  public static final String RARELY = "CHECKPOINT_INTERVAL = 'PT5M'";

  public static final String EXACTLY_ONCE = "DELIVERY_GUARANTEE = 'exactly_once'";

  private Queries() {}

  /** Creates {@code $q}. */
  public static String create(String options, String body) {
    return "CREATE STREAMING QUERY $q WITH (" + options + ") AS " + body;
  }

  public static String set(String options) {
    return "ALTER STREAMING QUERY $q SET (" + options + ")";
  }
}
