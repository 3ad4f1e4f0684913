-- Raises an alert for a user with three failed logins in one minute, even if no further login comes.
CREATE TOPIC IF NOT EXISTS logins;
CREATE TOPIC IF NOT EXISTS login_alerts;

CREATE STREAMING QUERY alert WITH (IDLE_ADVANCE = "PT30S") AS
DO BEGIN
  DECLARE $max_failures AS Uint64 = 2;

  INSERT INTO login_alerts
  SELECT user, HOP_END() AS until, COUNT(*) AS failures
  FROM logins WITH (FORMAT = json_each_row, SCHEMA (user String, ok Bool))
  WHERE NOT ok
  GROUP BY user, HOP(__ydb_write_time, "PT1M", "PT1M", "PT0S")
  HAVING COUNT(*) > $max_failures;
END DO;
