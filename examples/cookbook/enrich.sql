-- Adds the shop's city, from a table in PostgreSQL, to each visit.
CREATE TOPIC IF NOT EXISTS visits;
CREATE TOPIC IF NOT EXISTS visits_with_city;

CREATE TEMPORARY TABLE shops (id BIGINT PRIMARY KEY NOT ENFORCED, city STRING)
WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://127.0.0.1:5432/shop', 'table-name' = 'shops', 'username' = 'streamq');

CREATE STREAMING QUERY enrich AS
DO BEGIN
  INSERT INTO visits_with_city
  SELECT v.shop AS shop, s.city AS city
  FROM visits WITH (FORMAT = json_each_row, SCHEMA (shop Int64)) AS v
  LEFT JOIN shops AS s ON v.shop = s.id;
END DO;
