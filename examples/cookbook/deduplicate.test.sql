TEST "a repeat is dropped" ON deduplicate AS DO BEGIN
  INSERT INTO TOPIC payments_sent VALUES (@@{"id":"a","cents":5}@@), (@@{"id":"b","cents":7}@@), (@@{"id":"a","cents":5}@@);
  ASSERT TOPIC payments_once VALUES (@@{"id":"a","cents":5}@@), (@@{"id":"b","cents":7}@@);
END DO;
