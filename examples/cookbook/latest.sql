-- Keeps the newest reading of each sensor in a compacted topic, whatever the order in which readings come.
CREATE TOPIC IF NOT EXISTS readings;
CREATE TOPIC IF NOT EXISTS latest_readings WITH (cleanup_policy = "compact");

CREATE TEMPORARY TABLE readings (sensor STRING, version BIGINT, degrees DOUBLE)
WITH ('connector' = 'topic', 'topic' = 'readings', 'format' = 'json');

CREATE TEMPORARY TABLE latest_readings (sensor STRING PRIMARY KEY NOT ENFORCED, degrees DOUBLE)
WITH ('connector' = 'upsert-kafka', 'topic' = 'latest_readings', 'key.format' = 'raw', 'value.format' = 'json');

CREATE STREAMING QUERY latest AS
INSERT INTO latest_readings
SELECT sensor, degrees
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY sensor ORDER BY version DESC) AS place FROM readings)
WHERE place = 1;
