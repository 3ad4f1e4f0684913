-- Adds up the orders of each minute.
CREATE TOPIC IF NOT EXISTS orders;
CREATE TOPIC IF NOT EXISTS totals;

CREATE STREAMING QUERY per_minute AS
DO BEGIN
  INSERT INTO totals
  SELECT HOP_END() AS until, SUM(sum) AS sum
  FROM orders WITH (FORMAT = json_each_row, SCHEMA (at Timestamp, sum Int64))
  GROUP BY HOP(at, "PT1M", "PT1M", "PT0S");
END DO;
