-- Copies a topic: values, keys, headers and tombstones.
CREATE STREAMING QUERY copy AS
DO BEGIN
  DECLARE $input AS String;
  DECLARE $output AS String;

  INSERT INTO $output SELECT * FROM $input;
END DO
