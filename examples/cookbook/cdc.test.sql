TEST "updates and deletions reach the table" ON copy_stock AS DO BEGIN
  INSERT INTO TOPIC stock_changes VALUES
    (@@{"op":"c","before":null,"after":{"sku":"tea","units":5}}@@),
    (@@{"op":"c","before":null,"after":{"sku":"pot","units":1}}@@),
    (@@{"op":"u","before":{"sku":"tea","units":5},"after":{"sku":"tea","units":4}}@@),
    (@@{"op":"d","before":{"sku":"pot","units":1},"after":null}@@);
  ASSERT TABLE stock VALUES (@@{"sku":"tea","units":4}@@);
END DO;
