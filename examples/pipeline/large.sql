CREATE STREAMING QUERY large WITH (READ_FROM = EARLIEST) AS
DO BEGIN
  INSERT INTO large_payments
  SELECT ts, shop, amount
  FROM payments WITH (FORMAT = json_each_row, SCHEMA (ts Timestamp, shop String, amount Double))
  WHERE amount >= 100;
END DO;
