CREATE STREAMING QUERY per_minute AS
DO BEGIN
  INSERT INTO large_per_minute
  SELECT shop, HOP_END() AS until, SUM(amount) AS total
  FROM large_payments WITH (FORMAT = json_each_row, SCHEMA (ts Timestamp, shop String, amount Double))
  GROUP BY shop, HOP(ts, "PT1M", "PT1M", "PT0S");
END DO;
