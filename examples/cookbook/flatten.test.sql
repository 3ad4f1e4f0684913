TEST "each item is a message" ON items AS DO BEGIN
  INSERT INTO TOPIC baskets VALUES
    (@@{"id":7,"items":[{"sku":"tea","count":2},{"sku":"pot","count":1}]}@@), (@@{"id":8,"items":[]}@@);
  ASSERT TOPIC basket_items (Key, Data) VALUES
    ("tea", @@{"basket":7,"count":2}@@), ("pot", @@{"basket":7,"count":1}@@);
END DO;
