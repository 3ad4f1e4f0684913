-- The snapshot from which a query's skipped ranges were last taken.
ALTER TABLE queries ADD COLUMN events_generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE queries ADD COLUMN events_snapshot BIGINT NOT NULL DEFAULT 0;

CREATE TABLE events (
  query_id TEXT NOT NULL REFERENCES queries (id) ON DELETE CASCADE,
  number BIGINT NOT NULL,
  holder TEXT, -- the generation and operator whose state has this range, while one does
  happened_at BIGINT NOT NULL,
  kind TEXT NOT NULL,
  topic TEXT,
  part INTEGER,
  first_offset BIGINT,
  last_offset BIGINT,
  amount BIGINT,
  message TEXT NOT NULL,
  PRIMARY KEY (query_id, number)
);
