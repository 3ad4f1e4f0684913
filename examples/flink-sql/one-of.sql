-- Reads events that are one of several kinds. A ROW has a member for each kind, and all but one are NULL.
CREATE TOPIC IF NOT EXISTS till_events;
CREATE TOPIC IF NOT EXISTS till_changes;

CREATE TABLE IF NOT EXISTS till (event ROW<payment ROW<cents BIGINT>, refund ROW<cents BIGINT, reason STRING>>)
WITH ('connector' = 'topic', 'topic' = 'till_events', 'format' = 'json');

CREATE TABLE IF NOT EXISTS balance_changes (kind STRING, cents BIGINT)
WITH ('connector' = 'topic', 'topic' = 'till_changes', 'format' = 'json');

CREATE OR REPLACE STREAMING QUERY follow_till AS
INSERT INTO balance_changes
SELECT IF(event.payment IS NULL, 'refund', 'payment'), COALESCE(event.payment.cents, -event.refund.cents) FROM till;

INSERT INTO TOPIC till_events VALUES
  ('{"event": {"payment": {"cents": 450}}}'), ('{"event": {"refund": {"cents": 100, "reason": "damaged"}}}');

PREVIEW SELECT * FROM till_changes;
-- {"kind":"payment","cents":450}
-- {"kind":"refund","cents":-100}
