-- Writes a topic to files, and joins another topic with those files.
-- The directory must exist: mkdir -p /tmp/streamq-examples/prices
-- For S3, give a path such as 's3://bucket/prices', on a cluster that has Flink's S3 plugin.
CREATE TOPIC IF NOT EXISTS new_prices;
CREATE TOPIC IF NOT EXISTS sold_items;
CREATE TOPIC IF NOT EXISTS priced_items;

CREATE TABLE IF NOT EXISTS price_changes (sku STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'new_prices', 'format' = 'json');

-- A file appears when it is closed and a checkpoint has completed. Real data wants longer intervals.
CREATE TABLE IF NOT EXISTS price_files (sku STRING, cents BIGINT) WITH (
  'connector' = 'filesystem', 'path' = 'file:///tmp/streamq-examples/prices', 'format' = 'json',
  'sink.rolling-policy.rollover-interval' = '1s', 'sink.rolling-policy.check-interval' = '1s',
  'source.monitor-interval' = '1s');

CREATE TABLE IF NOT EXISTS sold (sku STRING)
WITH ('connector' = 'topic', 'topic' = 'sold_items', 'format' = 'json');

CREATE TABLE IF NOT EXISTS priced (sku STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'priced_items', 'format' = 'json');

CREATE OR REPLACE STREAMING QUERY store_prices WITH (CHECKPOINT_INTERVAL = "PT1S") AS
INSERT INTO price_files SELECT * FROM price_changes;

-- The join keeps the rows of both sides in its state, here for a day.
CREATE OR REPLACE STREAMING QUERY price_items WITH ('table.exec.state.ttl' = '1 d') AS
INSERT INTO priced SELECT sold.sku, cents FROM sold JOIN price_files ON sold.sku = price_files.sku;

INSERT INTO TOPIC new_prices VALUES ('{"sku": "tea", "cents": 450}');
INSERT INTO TOPIC sold_items VALUES ('{"sku": "tea"}');

-- The row comes after a few seconds.
PREVIEW SELECT * FROM priced_items;
-- {"sku":"tea","cents":450}
