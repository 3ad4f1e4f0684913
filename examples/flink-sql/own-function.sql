-- Calls a function of your own, written in Java. A YQL body can call it too.
-- First build its jar, with the lib directory of StreamQ's tarball or of Flink:
--   javac -proc:none -cp 'lib/*' -d /tmp/streamq-examples examples/flink-sql/Initials.java
--   jar cf /tmp/streamq-examples/initials.jar -C /tmp/streamq-examples Initials.class
CREATE TOPIC IF NOT EXISTS team_names;
CREATE TOPIC IF NOT EXISTS team_initials;

CREATE FUNCTION IF NOT EXISTS initials AS 'Initials' USING JAR 'file:///tmp/streamq-examples/initials.jar';

CREATE TABLE IF NOT EXISTS teams (name STRING) WITH ('connector' = 'topic', 'topic' = 'team_names', 'format' = 'raw');
CREATE TABLE IF NOT EXISTS short_names (name STRING) WITH ('connector' = 'topic', 'topic' = 'team_initials', 'format' = 'raw');

CREATE OR REPLACE STREAMING QUERY shorten_names AS
INSERT INTO short_names SELECT initials(name) FROM teams;

INSERT INTO TOPIC team_names VALUES ('Site Reliability Engineering');

PREVIEW SELECT * FROM team_initials;
-- SRE
