TEST "three failures raise an alert once the minute is over" ON alert WITH (START_TIME = "2026-01-01T09:00:00Z") AS DO BEGIN
  INSERT INTO TOPIC logins VALUES
    (@@{"user":"u1","ok":false}@@), (@@{"user":"u1","ok":false}@@), (@@{"user":"u1","ok":false}@@),
    (@@{"user":"u2","ok":false}@@), (@@{"user":"u2","ok":true}@@);
  WAIT "PT1M";
  ASSERT TOPIC login_alerts EMPTY;
  WAIT "PT30S";
  ASSERT TOPIC login_alerts VALUES (@@{"user":"u1","until":"2026-01-01T09:01:00Z","failures":3}@@);
END DO;
