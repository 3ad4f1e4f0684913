-- Pairs each invoice with a receipt that comes within an hour. One without any is written when the hour is over.
CREATE TOPIC IF NOT EXISTS invoices;
CREATE TOPIC IF NOT EXISTS receipts;
CREATE TOPIC IF NOT EXISTS settled;

CREATE TEMPORARY TABLE invoices (id BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'topic', 'topic' = 'invoices', 'format' = 'json');

CREATE TEMPORARY TABLE receipts (invoice BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'topic', 'topic' = 'receipts', 'format' = 'json');

CREATE TEMPORARY TABLE settled (id BIGINT, paid BOOLEAN)
WITH ('connector' = 'topic', 'topic' = 'settled', 'format' = 'json');

CREATE STREAMING QUERY settle AS
INSERT INTO settled
SELECT i.id, r.invoice IS NOT NULL
FROM invoices i LEFT JOIN receipts r ON i.id = r.invoice AND r.ts BETWEEN i.ts AND i.ts + INTERVAL '1' HOUR;
