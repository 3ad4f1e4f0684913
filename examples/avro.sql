-- Turns JSON into Avro behind a schema registry, and reads that Avro without declaring its columns.
-- Start the servers with: bin/streamq up --schema-registry URL
-- Then run it with:       bin/streamq sql -f examples/avro.sql

CREATE TOPIC IF NOT EXISTS payments_json;
CREATE TOPIC IF NOT EXISTS payments;
CREATE TOPIC IF NOT EXISTS large_payments;

-- This registers the subjects payments-value and payments-key.
CREATE OR REPLACE STREAMING QUERY payments_to_avro AS
DO BEGIN
  INSERT INTO payments WITH (FORMAT = avro, KEY_FORMAT = avro)
  SELECT account AS __key, paid_at AS __timestamp, amount, paid_at
  FROM payments_json WITH (
    FORMAT = json_each_row,
    SCHEMA (account Int64 NOT NULL, amount Decimal(12, 2), paid_at Timestamp),
    `data.timestamp.format_name` = "UNIX_TIME_MILLISECONDS");
END DO;

CREATE OR REPLACE STREAMING QUERY find_large_payments AS
DO BEGIN
  INSERT INTO large_payments
  SELECT __key AS account, amount, AddTimezone(paid_at, "Europe/Berlin") AS paid_at
  FROM payments WITH (FORMAT = avro, KEY_FORMAT = avro)
  WHERE amount >= 1000;
END DO;

INSERT INTO TOPIC payments_json VALUES
  ('{"account":7,"amount":12.5,"paid_at":1767225600000}'),
  ('{"account":8,"amount":2400.75,"paid_at":1767229200000}');

PREVIEW SELECT Data FROM large_payments;
-- {"account":8,"amount":2400.75,"paid_at":"2026-01-01T02:00:00,Europe/Berlin"}
