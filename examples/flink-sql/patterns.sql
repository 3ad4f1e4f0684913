-- Finds a login that succeeds after three or more failures, with MATCH_RECOGNIZE.
CREATE TOPIC IF NOT EXISTS login_attempts;
CREATE TOPIC IF NOT EXISTS suspicious_logins;

CREATE TABLE IF NOT EXISTS attempts (account STRING, ok BOOLEAN, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'topic', 'topic' = 'login_attempts', 'format' = 'json');

CREATE TABLE IF NOT EXISTS suspicious (account STRING, failures BIGINT)
WITH ('connector' = 'topic', 'topic' = 'suspicious_logins', 'format' = 'json');

CREATE OR REPLACE STREAMING QUERY find_guessed_passwords AS
INSERT INTO suspicious
SELECT account, failures FROM attempts MATCH_RECOGNIZE (
  PARTITION BY account
  ORDER BY ts
  MEASURES COUNT(failure.ts) AS failures
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (failure{3,} success) WITHIN INTERVAL '10' MINUTE
  DEFINE failure AS NOT ok, success AS ok
);

INSERT INTO TOPIC login_attempts VALUES
  ('{"account": "a", "ok": false, "ts": "2026-01-31 12:00:01"}'),
  ('{"account": "a", "ok": false, "ts": "2026-01-31 12:00:02"}'),
  ('{"account": "a", "ok": false, "ts": "2026-01-31 12:00:03"}'),
  ('{"account": "a", "ok": true, "ts": "2026-01-31 12:00:04"}'),
  ('{"account": "b", "ok": true, "ts": "2026-01-31 12:00:05"}');

PREVIEW SELECT * FROM suspicious_logins;
-- {"account":"a","failures":3}
