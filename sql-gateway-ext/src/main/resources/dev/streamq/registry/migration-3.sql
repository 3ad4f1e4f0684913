-- The gateway that reconciles. It raises `beat` for as long as it lives.
CREATE TABLE lease (
  holder TEXT NOT NULL, -- empty once given up
  site TEXT NOT NULL, -- its cluster and state directory
  beat BIGINT NOT NULL
);

INSERT INTO lease (holder, site, beat) VALUES ('', '', 0);

-- What the reconciler tells a waiting statement, which may be in another gateway.
CREATE TABLE outcomes (
  number BIGINT NOT NULL PRIMARY KEY,
  query_id TEXT NOT NULL,
  revision INTEGER NOT NULL, -- the one that was undone, or 0 for the offsets of a DROP
  content TEXT NOT NULL
);

CREATE TABLE catalog_objects (
  database_name TEXT NOT NULL,
  family TEXT NOT NULL, -- DATABASE, TABLE (views too) or FUNCTION
  name TEXT NOT NULL,
  definition TEXT NOT NULL,
  PRIMARY KEY (database_name, family, name)
);
