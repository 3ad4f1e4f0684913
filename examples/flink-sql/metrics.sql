-- Counts requests by host and minute, and writes the counts to a topic in InfluxDB's line protocol.
-- A collector such as Telegraf takes them from there to a metrics service.
CREATE TOPIC IF NOT EXISTS served_requests;
CREATE TOPIC IF NOT EXISTS request_metrics;

CREATE TABLE IF NOT EXISTS served (host STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'topic', 'topic' = 'served_requests', 'format' = 'json');

CREATE TABLE IF NOT EXISTS metric_lines (line STRING)
WITH ('connector' = 'topic', 'topic' = 'request_metrics', 'format' = 'raw');

CREATE OR REPLACE STREAMING QUERY count_requests AS
INSERT INTO metric_lines
SELECT 'requests,host=' || REGEXP_REPLACE(host, '[^A-Za-z0-9.-]', '_')
  || ' count=' || CAST(COUNT(*) AS STRING) || 'i ' || CAST(MIN(ms) / 60000 * 60000000000 AS STRING)
FROM TABLE(TUMBLE(TABLE served, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY host, window_start, window_end;

INSERT INTO TOPIC served_requests VALUES
  ('{"host": "web1", "ms": 1769860805000}'), ('{"host": "web1", "ms": 1769860806000}'), ('{"host": "web1", "ms": 1769860865000}');

PREVIEW SELECT * FROM request_metrics;
-- requests,host=web1 count=2i 1769860800000000000
