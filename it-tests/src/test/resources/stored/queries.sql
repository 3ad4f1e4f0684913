-- Between them, these queries have every kind of operator, plan node, expression and type.

SET 'table.local-time-zone' = 'UTC';
CREATE TABLE clicks (k STRING, v INT NOT NULL, tags ARRAY<STRING>, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'topic', 'topic' = 'clicks', 'format' = 'json');
CREATE TABLE `views` (k STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'kafka', 'data-source' = 'far away', 'topic' = 'views;more.views', 'format' = 'json');
CREATE TABLE counts (k STRING, n BIGINT) WITH ('connector' = 'topic', 'topic' = 'counts', 'format' = 'json');
CREATE TABLE latest (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT)
  WITH ('connector' = 'upsert-kafka', 'topic' = 'latest', 'key.format' = 'json', 'value.format' = 'json');
CREATE TABLE users (id INT PRIMARY KEY NOT ENFORCED, name STRING, active BOOLEAN)
  WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db.invalid/shop', 'table-name' = 'users');
CREATE TABLE totals (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT)
  WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db.invalid/shop', 'table-name' = 'totals');
CREATE FUNCTION shout AS 'dev.streamq.it.harness.Functions$Shout';

CREATE STREAMING QUERY copies WITH (DELIVERY_GUARANTEE = "exactly_once", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = "dead") AS
DO BEGIN
  INSERT INTO b SELECT * FROM a;
  INSERT INTO `far away`.b SELECT * FROM `far away`.a;
  INSERT INTO b SELECT k FROM a WITH (FORMAT = csv, SCHEMA (k String));
END DO;

CREATE STREAMING QUERY types AS
DO BEGIN
  INSERT INTO b SELECT COUNT(*) AS n, SOME(TableRow()) AS one
  FROM a WITH (FORMAT = json_each_row, SCHEMA (
    flag Bool NOT NULL, u8 Uint8, i8 Int8, u16 Uint16, i16 Int16, u32 Uint32, i32 Int32, u64 Uint64, i64 Int64,
    f Float, d Double, s String, `é "quoted"` Utf8, j Json, y Yson, id Uuid, day Date, second Datetime, ts Timestamp,
    span Interval, items List<Int32?>, pairs Dict<String, List<Utf8>>, fields Struct<a:Int32, b:String?>, pair Tuple<Bool, Double>))
  GROUP BY HOP(ts, "PT1S", "PT2S", "PT0S");
END DO;

CREATE STREAMING QUERY aggregates AS
DO BEGIN
  INSERT INTO b
  SELECT k, COUNT(*) AS a1, COUNT(DISTINCT x) AS a2, COUNT_IF(x > 1) AS a3, SUM(x) AS a4, SUM_IF(d, x > 1) AS a5, AVG(x) AS a6,
    MIN(k) AS a7, MAX(ts) AS a8, SOME(d) AS a9, MIN_BY(k, x) AS b1, MAX_BY(k, d) AS b2, AGG_LIST(x) AS b3, AGG_LIST(k, 3) AS b4,
    VARIANCE(d) AS b5, VAR_POP(d) AS b6, STDDEV(x) AS b7, STDDEV_POP(x) AS b8, MIN(x > 1) AS b9, MAX(x > 1) AS c1
  FROM a WITH (FORMAT = csv_with_names, csv_delimiter = ";", SCHEMA (k String, x Int64, d Double, ts Timestamp))
  GROUP BY k, x % 2 AS odd, HOP(ts, "PT10S", "PT1M", "PT20S");
END DO;

CREATE STREAMING QUERY expressions AS
DO BEGIN
  $rows = SELECT ts, k, ListMap(ListFilter(xs, ($x) -> ($x > 1ul)), ($x) -> ($x * 2.5f + 1e-3)) AS scaled,
            shout(k) AS loud, Yson::ConvertToString(j.name) AS name, JSON_VALUE(j, "$.n" RETURNING Int32) AS n
          FROM a WITH (FORMAT = json_list, `skip.json.errors` = "true", SCHEMA (ts Timestamp, k Utf8, xs List<Int32>, j Json))
          WHERE k NOT IN ("a\n\"\\\x01\xff/", "é😀"u) AND ts > Timestamp("2020-01-01T00:00:00Z") AND k LIKE "a%" AND (NULL ?? TRUE)
            AND CAST(k AS Double) BETWEEN -1 AND 0.1;
  INSERT INTO b SELECT key, SUM(item) AS total
  FROM $rows FLATTEN LIST BY (scaled AS item)
  GROUP BY CASE WHEN n > 0 THEN <|a: loud, b: [name]|> ELSE NULL END AS key, HOP(ts + Interval("PT1H"), "PT1S", "PT1S", "PT0S");
END DO;

CREATE STREAMING QUERY unions_and_nested_windows AS
DO BEGIN
  $both = SELECT Data, __ydb_write_time AS ts FROM a WITH (WATERMARK = __ydb_write_time - Interval("PT5S"))
          UNION ALL SELECT Data, __ydb_write_time AS ts FROM `far away`.c WITH (WATERMARK = __ydb_write_time - Interval("PT5S"));
  $seconds = SELECT Data, HOP_END() AS until, COUNT(*) AS n FROM $both GROUP BY Data, HoppingWindow(ts, "PT1S", "PT1S");
  INSERT INTO b SELECT MAX(n) AS most, HOP_END() AS until FROM $seconds GROUP BY HOP(until, "PT1M", "PT1M", "PT0S");
  INSERT INTO c SELECT MAX(n) AS most, HOP_END() AS until FROM $seconds GROUP BY HOP(until, "PT1M", "PT1M", "PT1M");
END DO;

CREATE STREAMING QUERY catalog_tables AS
DO BEGIN
  UPSERT INTO totals SELECT u.name AS k, COUNT(*) AS n
  FROM clicks AS c JOIN (SELECT id, name FROM users WHERE active) AS u ON c.v = u.id
  GROUP BY u.name, HOP(c.ts, "PT1S", "PT1S", "PT0S");
  INSERT INTO counts SELECT u.name AS k, COUNT(*) AS n
  FROM clicks AS c LEFT JOIN /*+ streamlookup(TTL 60 MaxCachedRows 1000) */ ANY users AS u ON c.v = u.id
  GROUP BY u.name, HOP(c.ts, "PT1S", "PT2S", "PT0S");
  UPSERT INTO latest SELECT k, 1 AS n FROM `views`;
END DO;

CREATE STREAMING QUERY flink_window WITH (DELIVERY_GUARANTEE = "exactly_once") AS
INSERT INTO counts SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND))
GROUP BY k, window_start, window_end;

CREATE STREAMING QUERY flink_joins WITH (ON_ERROR = SKIP) AS
EXECUTE STATEMENT SET BEGIN
  INSERT INTO latest SELECT c.k, COUNT(*) FROM clicks AS c JOIN `views` AS w ON c.k = w.k GROUP BY c.k;
  INSERT INTO counts SELECT c.k, c.v FROM clicks AS c LEFT JOIN `views` AS w ON c.k = w.k AND w.ts BETWEEN c.ts AND c.ts + INTERVAL '1' MINUTE;
  INSERT INTO totals SELECT k, v FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS place FROM clicks) WHERE place = 1;
END;
