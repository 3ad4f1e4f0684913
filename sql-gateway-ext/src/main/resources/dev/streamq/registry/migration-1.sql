CREATE TABLE installation (
  id TEXT NOT NULL PRIMARY KEY
);

CREATE TABLE data_sources (
  name TEXT NOT NULL PRIMARY KEY,
  definition TEXT NOT NULL
);

-- `record` is the whole query as JSON. The other columns repeat parts of it, for constraints and
-- joins, and so that a query whose record is damaged can still be dropped.
CREATE TABLE queries (
  id TEXT NOT NULL PRIMARY KEY,
  name TEXT UNIQUE, -- NULL once dropped, while transactions remain to be settled
  version BIGINT NOT NULL,
  revision INTEGER NOT NULL,
  settled_revision INTEGER NOT NULL,
  record TEXT NOT NULL
);

CREATE TABLE revisions (
  query_id TEXT NOT NULL REFERENCES queries (id) ON DELETE CASCADE,
  revision INTEGER NOT NULL,
  body TEXT NOT NULL,
  options TEXT NOT NULL,
  plan TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (query_id, revision)
);

CREATE TABLE revision_sources (
  query_id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  source TEXT NOT NULL REFERENCES data_sources (name) ON DELETE CASCADE,
  PRIMARY KEY (query_id, revision, source),
  FOREIGN KEY (query_id, revision) REFERENCES revisions (query_id, revision) ON DELETE CASCADE
);
