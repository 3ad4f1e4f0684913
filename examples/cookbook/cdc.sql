-- Keeps a table in PostgreSQL equal to another database's, whose changes Debezium writes to a topic.
CREATE TOPIC IF NOT EXISTS stock_changes;

CREATE TEMPORARY TABLE stock_changes (sku STRING PRIMARY KEY NOT ENFORCED, units INT)
WITH ('connector' = 'topic', 'topic' = 'stock_changes', 'format' = 'debezium-json');

CREATE TEMPORARY TABLE stock (sku STRING PRIMARY KEY NOT ENFORCED, units INT)
WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://127.0.0.1:5432/shop', 'table-name' = 'stock', 'username' = 'streamq');

CREATE STREAMING QUERY copy_stock AS
INSERT INTO stock SELECT * FROM stock_changes;
