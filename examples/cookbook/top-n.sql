-- Writes the two songs that were played most in each hour.
CREATE TOPIC IF NOT EXISTS plays;
CREATE TOPIC IF NOT EXISTS charts;

CREATE TEMPORARY TABLE plays (song STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'topic', 'topic' = 'plays', 'format' = 'json');

CREATE TEMPORARY TABLE charts (place BIGINT, song STRING, times BIGINT)
WITH ('connector' = 'topic', 'topic' = 'charts', 'format' = 'json');

CREATE STREAMING QUERY top_songs AS
INSERT INTO charts
SELECT place, song, times
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY times DESC, song) AS place
  FROM (
    SELECT song, window_start, window_end, COUNT(*) AS times
    FROM TABLE(TUMBLE(TABLE plays, DESCRIPTOR(ts), INTERVAL '1' HOUR))
    GROUP BY song, window_start, window_end))
WHERE place <= 2;
