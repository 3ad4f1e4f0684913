TEST "an invoice without a receipt is written after its hour" ON settle AS DO BEGIN
  INSERT INTO TOPIC invoices VALUES (@@{"id":1,"ts":"2026-01-01 09:00:00"}@@), (@@{"id":2,"ts":"2026-01-01 09:10:00"}@@);
  INSERT INTO TOPIC receipts VALUES (@@{"invoice":1,"ts":"2026-01-01 09:05:00"}@@);
  ASSERT TOPIC settled VALUES (@@{"id":1,"paid":true}@@);
  INSERT INTO TOPIC invoices VALUES (@@{"id":3,"ts":"2026-01-01 11:00:00"}@@);
  ASSERT TOPIC settled VALUES (@@{"id":2,"paid":false}@@);
END DO;
