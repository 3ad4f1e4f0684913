-- Writes a message for each item of a basket, with the product as its key.
CREATE TOPIC IF NOT EXISTS baskets;
CREATE TOPIC IF NOT EXISTS basket_items;

CREATE STREAMING QUERY items AS
DO BEGIN
  INSERT INTO basket_items
  SELECT item.sku AS __key, id AS basket, item.count AS count
  FROM baskets WITH (FORMAT = json_each_row, SCHEMA (id Int64, items List<Struct<sku:String, count:Int32>>))
  FLATTEN LIST BY items AS item;
END DO;
