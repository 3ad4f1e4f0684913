-- Sends each log line to a topic by its level. Lines that cannot be read are set aside.
CREATE TOPIC IF NOT EXISTS log_lines;
CREATE TOPIC IF NOT EXISTS log_errors;
CREATE TOPIC IF NOT EXISTS log_others;
CREATE TOPIC IF NOT EXISTS log_rejects;

CREATE STREAMING QUERY route WITH (ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = "log_rejects") AS
DO BEGIN
  $lines = SELECT * FROM log_lines WITH (FORMAT = json_each_row, SCHEMA (level String NOT NULL, text String));

  INSERT INTO log_errors SELECT * FROM $lines WHERE level = "error";
  INSERT INTO log_others SELECT * FROM $lines WHERE level != "error";
END DO;
