TEST "a shop that is added later is found" ON enrich AS DO BEGIN
  INSERT INTO TABLE shops VALUES (@@{"id":1,"city":"Oslo"}@@);
  INSERT INTO TOPIC visits VALUES (@@{"shop":1}@@), (@@{"shop":2}@@);
  ASSERT TOPIC visits_with_city VALUES (@@{"shop":1,"city":"Oslo"}@@), (@@{"shop":2,"city":null}@@);

  INSERT INTO TABLE shops VALUES (@@{"id":2,"city":"Riga"}@@);
  INSERT INTO TOPIC visits VALUES (@@{"shop":2}@@);
  ASSERT TOPIC visits_with_city VALUES (@@{"shop":2,"city":"Riga"}@@);
END DO;
