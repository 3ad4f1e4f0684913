-- Keeps a total for each shop, with a GROUP BY that has no window. Each new total is written under the shop's key.
CREATE TOPIC IF NOT EXISTS shop_sales;
CREATE TOPIC IF NOT EXISTS shop_totals WITH ('cleanup.policy' = 'compact');

CREATE TABLE IF NOT EXISTS sales (shop STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'shop_sales', 'format' = 'json');

CREATE TABLE IF NOT EXISTS totals (shop STRING PRIMARY KEY NOT ENFORCED, cents BIGINT)
WITH ('connector' = 'upsert-kafka', 'topic' = 'shop_totals', 'key.format' = 'raw', 'value.format' = 'json');

CREATE OR REPLACE STREAMING QUERY sum_sales AS
INSERT INTO totals SELECT shop, SUM(cents) FROM sales GROUP BY shop;

INSERT INTO TOPIC shop_sales VALUES ('{"shop": "north", "cents": 450}'), ('{"shop": "north", "cents": 100}');

PREVIEW SELECT * FROM shop_totals;
-- {"shop":"north","cents":450}
-- {"shop":"north","cents":550}
