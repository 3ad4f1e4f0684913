-- Copies the JSON messages in which a field has a value.
CREATE STREAMING QUERY filter AS
DO BEGIN
  DECLARE $input AS String;
  DECLARE $output AS String;
  DECLARE $field AS String;   -- a key of the message's object
  DECLARE $value AS String;   -- compared as text, so 404 matches both 404 and "404"

  INSERT INTO $output
  SELECT Data FROM $input WITH (FORMAT = json_as_string, SCHEMA = (Data Json NOT NULL))
  WHERE Yson::LookupString(Data, $field, Yson::Options(TRUE AS AutoConvert)) = $value;
END DO
