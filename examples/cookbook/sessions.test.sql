TEST "a pause ends a session" ON sessions AS DO BEGIN
  INSERT INTO TOPIC page_views VALUES
    (@@{"visitor":"v1","ts":"2026-01-01 09:00:00"}@@), (@@{"visitor":"v1","ts":"2026-01-01 09:20:00"}@@);
  ASSERT TOPIC view_sessions EMPTY;
  INSERT INTO TOPIC page_views VALUES (@@{"visitor":"v1","ts":"2026-01-01 10:00:00"}@@);
  ASSERT TOPIC view_sessions VALUES (@@{"visitor":"v1","began":"2026-01-01 09:00:00","pages":2}@@);
END DO;
