TEST "a late order is set aside" ON per_minute AS DO BEGIN
  INSERT INTO TOPIC orders VALUES (@@{"at":"2026-01-01T00:00:10Z","sum":5}@@), (@@{"at":"2026-01-01T00:02:00Z","sum":1}@@);
  ASSERT TOPIC totals VALUES (@@{"until":"2026-01-01T00:01:00Z","sum":5}@@);
  INSERT INTO TOPIC orders VALUES (@@{"at":"2026-01-01T00:00:20Z","sum":7}@@);
  ASSERT EVENTS LATE 1;
END DO;
