-- Counts JSON messages by a key in hopping windows, and sums up a field of theirs.
CREATE STREAMING QUERY hop_aggregate AS
DO BEGIN
  DECLARE $input AS String;
  DECLARE $output AS String;
  DECLARE $window AS Interval;   -- such as PT1M
  DECLARE $hop AS Interval?;     -- by default as long as the window
  DECLARE $delay AS Interval?;   -- how long to wait for late messages; by default not at all
  DECLARE $key AS String?;       -- the field to group by
  DECLARE $value AS String?;     -- the field to sum up
  DECLARE $time AS String?;      -- a field with an ISO 8601 time; by default the write time

  $convert = Yson::Options(TRUE AS AutoConvert);

  $events =
    SELECT
      IF($time IS NULL, __ydb_write_time, CAST(Yson::LookupString(Data, $time, $convert) AS Timestamp)) AS time,
      Yson::LookupString(Data, $key, $convert) AS key,
      Yson::LookupDouble(Data, $value, $convert) AS value
    FROM $input WITH (FORMAT = json_as_string, SCHEMA = (Data Json NOT NULL));

  INSERT INTO $output
  SELECT
    key,
    HOP_START() AS window_start,
    HOP_END() AS window_end,
    COUNT(*) AS count,
    SUM(value) AS sum,
    MIN(value) AS min,
    MAX(value) AS max,
    AVG(value) AS avg
  FROM $events
  GROUP BY key, HOP(time, $hop ?? $window, $window, $delay ?? Interval("PT0S"));
END DO
