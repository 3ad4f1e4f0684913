-- Writes an account's balance after each transfer.
CREATE TOPIC IF NOT EXISTS transfers;
CREATE TOPIC IF NOT EXISTS balances WITH (cleanup_policy = "compact");

CREATE TEMPORARY TABLE transfers (account STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'transfers', 'format' = 'json');

CREATE TEMPORARY TABLE balances (account STRING PRIMARY KEY NOT ENFORCED, cents BIGINT)
WITH ('connector' = 'upsert-kafka', 'topic' = 'balances', 'key.format' = 'raw', 'value.format' = 'json');

CREATE STREAMING QUERY running_total AS
INSERT INTO balances SELECT account, SUM(cents) FROM transfers GROUP BY account;
