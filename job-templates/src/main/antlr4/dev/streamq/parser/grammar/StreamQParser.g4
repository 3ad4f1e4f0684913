// No rule is recursive, so no input can nest deeply enough to exhaust the stack.
parser grammar StreamQParser;

options { tokenVocab = StreamQLexer; }

single: statement EOF;

statement
    : CREATE (OR REPLACE)? STREAMING QUERY ifNotExists? name (WITH optionList)? AS body # createQuery
    | ALTER STREAMING QUERY ifExists? name (SET optionList (AS body)? | AS body)        # alterQuery
    | DROP STREAMING QUERY ifExists? name                                               # dropQuery
    | SHOW STREAMING QUERIES (LIKE STRING)?                                             # showQueries
    | SHOW CREATE STREAMING QUERY name (REVISION NUMBER)?                               # showCreate
    | DESCRIBE STREAMING QUERY name                                                     # describeQuery
    | CREATE EXTERNAL DATA SOURCE ifNotExists? name WITH optionList                     # createSource
    | ALTER EXTERNAL DATA SOURCE name SET optionList                                    # alterSource
    | DROP EXTERNAL DATA SOURCE ifExists? name                                          # dropSource
    | SHOW EXTERNAL DATA SOURCES                                                        # showSources
    | CREATE TOPIC ifNotExists? topic (WITH optionList)?                                # createTopic
    | DROP TOPIC ifExists? topic                                                        # dropTopic
    | SHOW TOPICS (FROM name)?                                                          # showTopics
    | INSERT INTO TOPIC topic VALUES message (COMMA message)*                           # insertMessages
    | PREVIEW select (LIMIT NUMBER)?                                                    # preview
    ;

ifExists: IF EXISTS;
ifNotExists: IF NOT EXISTS;
message: OPEN (STRING | NULL) CLOSE;

body: FLINK_BODY | DO BEGIN (pragma SEMICOLON+)* insert (SEMICOLON+ insert)* SEMICOLON* END DO;

pragma: PRAGMA name (DOT name)? (EQUALS scalar | OPEN scalar CLOSE)?;
insert: INSERT INTO topic (WITH optionList)? select;
select: SELECT (STAR | name) FROM topic;

optionList: OPEN option (COMMA option)* COMMA? CLOSE;
option: (name | STRING) EQUALS (scalar | OPEN name EQUALS scalar CLOSE);
scalar: STRING | NUMBER | name (OPEN STRING CLOSE)?;

topic: (name DOT)? name;

name
    : WORD | QUOTED_NAME
    | ALTER | BEGIN | CREATE | DATA | DESCRIBE | DO | DROP | END | EXTERNAL | INSERT | LIKE | LIMIT
    | PRAGMA | PREVIEW | QUERIES | QUERY | REPLACE | REVISION | SET | SHOW | SOURCE | SOURCES
    | STREAMING | TOPIC | TOPICS
    ;
