TEST "each line goes to one topic" ON route AS DO BEGIN
  INSERT INTO TOPIC log_lines VALUES
    (@@{"level":"error","text":"disk full"}@@), (@@{"level":"info","text":"started"}@@), ("no JSON");
  ASSERT TOPIC log_errors VALUES (@@{"level":"error","text":"disk full"}@@);
  ASSERT TOPIC log_others VALUES (@@{"level":"info","text":"started"}@@);
  ASSERT TOPIC log_rejects VALUES ("no JSON");
  ASSERT EVENTS BAD_RECORD 1;
END DO;
