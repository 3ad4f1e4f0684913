-- Follows a database's table of orders through Debezium's change events, and reports each change of status.
-- Run it with: bin/streamq sql -f examples/cdc.sql

CREATE TOPIC IF NOT EXISTS `shop.public.orders`;
CREATE TOPIC IF NOT EXISTS status_changes;

-- __op is c for an insert, r for a row of the first snapshot, u for an update and d for a delete.
-- For __before, a PostgreSQL table needs REPLICA IDENTITY FULL.
CREATE OR REPLACE STREAMING QUERY order_status AS
DO BEGIN
  INSERT INTO status_changes
  SELECT CAST(id AS String) AS __key, id, __before.status AS was, IF(__op = "d", "deleted", status) AS now, total
  FROM `shop.public.orders` WITH (
    FORMAT = debezium_json,
    SCHEMA (id Int64 NOT NULL, status String, total Decimal(10, 2)))
  WHERE __op != "u" OR status != __before.status;
END DO;

-- Debezium would write these. With its `schema` wrapper around them, the query is the same.
INSERT INTO TOPIC `shop.public.orders` VALUES
  ('{"op":"c","before":null,"after":{"id":1,"status":"new","total":"19.90"}}'),
  ('{"op":"u","before":{"id":1,"status":"new","total":"19.90"},"after":{"id":1,"status":"new","total":"24.50"}}'),
  ('{"op":"u","before":{"id":1,"status":"new","total":"24.50"},"after":{"id":1,"status":"paid","total":"24.50"}}'),
  ('{"op":"d","before":{"id":1,"status":"paid","total":"24.50"},"after":null}');

PREVIEW SELECT Data FROM status_changes;
-- {"id":1,"was":null,"now":"new","total":19.9}
-- {"id":1,"was":"new","now":"paid","total":24.5}
-- {"id":1,"was":"paid","now":"deleted","total":24.5}
