-- Passes on the first payment with each id. An id is remembered for a day.
CREATE TOPIC IF NOT EXISTS payments_sent;
CREATE TOPIC IF NOT EXISTS payments_once;

CREATE TEMPORARY TABLE payments_sent (id STRING, cents BIGINT, read_at AS PROCTIME())
WITH ('connector' = 'topic', 'topic' = 'payments_sent', 'format' = 'json');

CREATE TEMPORARY TABLE payments_once (id STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'payments_once', 'format' = 'json');

CREATE STREAMING QUERY deduplicate WITH ('table.exec.state.ttl' = '1 d') AS
INSERT INTO payments_once
SELECT id, cents
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY read_at) AS place FROM payments_sent)
WHERE place = 1;
