TEST "an older reading changes nothing" ON latest AS DO BEGIN
  INSERT INTO TOPIC readings VALUES (@@{"sensor":"roof","version":2,"degrees":19.5}@@), (@@{"sensor":"roof","version":1,"degrees":4}@@);
  ASSERT TOPIC latest_readings (Key, Data) VALUES ("roof", @@{"sensor":"roof","degrees":19.5}@@);
  INSERT INTO TOPIC readings VALUES (@@{"sensor":"roof","version":3,"degrees":21}@@);
  ASSERT TOPIC latest_readings (Key, Data) VALUES ("roof", @@{"sensor":"roof","degrees":21}@@);
END DO;
