TEST "the third song is left out" ON top_songs AS DO BEGIN
  INSERT INTO TOPIC plays VALUES
    (@@{"song":"a","ts":"2026-01-01 09:01:00"}@@), (@@{"song":"b","ts":"2026-01-01 09:02:00"}@@),
    (@@{"song":"c","ts":"2026-01-01 09:03:00"}@@), (@@{"song":"c","ts":"2026-01-01 09:04:00"}@@),
    (@@{"song":"a","ts":"2026-01-01 10:01:00"}@@);
  ASSERT TOPIC charts VALUES (@@{"place":1,"song":"c","times":2}@@), (@@{"place":2,"song":"a","times":1}@@);
END DO;
