parser grammar StreamQParser;

options { tokenVocab = StreamQLexer; }

import Yql;

single: statement EOF;

wholeTest: TEST STRING ON name (COMMA name)* (WITH optionList)? AS DO BEGIN testSteps END DO EOF;
testSteps: SEMICOLON* (testStep (SEMICOLON+ testStep)* SEMICOLON*)?;
testStep
    : INSERT INTO TOPIC topic messages                                                  # giveMessages
    | INSERT INTO TABLE name rows                                                       # giveRows
    | WAIT scalar                                                                       # passTime
    | ASSERT TOPIC topic (messages | EMPTY)                                             # assertTopic
    | ASSERT TABLE name (rows | EMPTY)                                                  # assertTable
    | ASSERT EVENTS name NUMBER                                                         # assertEvents
    | ASSERT FAILED STRING?                                                             # assertFailed
    ;
rows: VALUES OPEN STRING CLOSE (COMMA OPEN STRING CLOSE)*;

statement
    : change                                                                            # changeQuery
    | ALTER STREAMING QUERY ifExists? name SKIP_WORD BAD RECORD                         # skipBadRecord
    | ALTER STREAMING QUERY ifExists? name CANCEL CHANGE                                # cancelChange
    | ALTER STREAMING QUERY ifExists? name RENAME TO name                               # renameQuery
    | ALTER STREAMING QUERY ifExists? name REDRIVE DEAD LETTERS                         # redrive
    | EXPLAIN change                                                                    # explain
    | DROP STREAMING QUERY ifExists? name                                               # dropQuery
    | SHOW STREAMING QUERIES (LIKE STRING)?                                             # showQueries
    | SHOW CREATE STREAMING QUERY name (REVISION NUMBER)?                               # showCreate
    | SHOW STREAMING QUERY EVENTS name                                                  # showEvents
    | SHOW STREAMING QUERY CHECKPOINTS name                                             # showCheckpoints
    | SHOW STREAMING QUERY STATE name (WHERE expr)? (LIMIT NUMBER)?                     # showState
    | DESCRIBE STREAMING QUERY name                                                     # describeQuery
    | CREATE (OR REPLACE)? EXTERNAL DATA SOURCE ifNotExists? name WITH optionList       # createSource
    | ALTER EXTERNAL DATA SOURCE name SET optionList                                    # alterSource
    | DROP EXTERNAL DATA SOURCE ifExists? name                                          # dropSource
    | SHOW EXTERNAL DATA SOURCES                                                        # showSources
    | CREATE TOPIC ifNotExists? topic consumers? (WITH optionList)?                     # createTopic
    | ALTER TOPIC topic SET optionList                                                  # alterTopic
    | DROP TOPIC ifExists? topic                                                        # dropTopic
    | DESCRIBE TOPIC topic                                                              # describeTopic
    | SHOW TOPICS (FROM name)?                                                          # showTopics
    | newMessages                                                                       # insertMessages
    | PREVIEW (query | block)                                                           # preview
    | query                                                                             # viewQuery
    ;

change
    : CREATE (OR REPLACE)? STREAMING QUERY ifNotExists? name (WITH optionList)? AS body # createQuery
    | ALTER STREAMING QUERY ifExists? name (SET optionList (AS body)? | AS body)        # alterQuery
    ;

ifExists: IF EXISTS;
ifNotExists: IF NOT EXISTS;
newMessages: INSERT INTO (TOPIC topic messages | topic OPEN DATA CLOSE VALUES message (COMMA message)*);
messages: nameList? VALUES message (COMMA message)*;
message: OPEN cell (COMMA cell)* CLOSE;
cell: NULL | sum | OPEN_BRACE (header (COMMA header)*)? CLOSE_BRACE;
header: STRING COLON (STRING | NULL);

body: FLINK_BODY | block;

optionList: OPEN option (COMMA option)* COMMA? CLOSE;
option: (name | STRING) EQUALS (sum | OPEN name EQUALS sum CLOSE);
sum: scalar (signs+=(PLUS | MINUS) scalar)*;
scalar: STRING | MINUS? (NUMBER | REAL) | name (OPEN STRING? CLOSE | DOT name)?;

topic: (name DOT)? name;

// Kafka's consumers need no declaration, so these are only read.
consumers: OPEN consumer (COMMA consumer)* CLOSE;

consumer: CONSUMER name (WITH optionList)?;

name: columnName | CASE | DISTINCT | FALSE | TRUE | WHEN;

// Most keywords are names too.
columnName
    : WORD | QUOTED_NAME
    | ALL | ALTER | AND | ANY | BEGIN | BETWEEN | BY | CAST | COLUMNS | CREATE | CROSS | DATA
    | DECLARE | DEFAULT | DESCRIBE | DICT | DO | DROP | ELSE | EMPTY | END | ERROR | ESCAPE
    | EXCLUSION | EXTERNAL | FLATTEN | FULL | GROUP | HAVING | ILIKE | IN | INNER | INSERT | IS
    | JOIN | JSON_EXISTS | JSON_QUERY | JSON_VALUE | LEFT | LIKE | LIMIT | LIST | MATCH | ON
    | ONLY | OPTIONAL | OUTER | PRAGMA | PREVIEW | QUERIES | QUERY | REGEXP | REPLACE | RETURN
    | RETURNING | REVISION | RIGHT | RLIKE | SCHEMA | SEMI | SET | SHOW | SOURCE | SOURCES
    | STREAMING | STRUCT | THEN | TOPIC | TOPICS | TUPLE | UNION | UPSERT | USING | WATERMARK
    | WHERE | WITHOUT | XOR | ASC | DESC | ORDER | aliasWord
    ;

// These can be an alias without AS too. A new keyword belongs here, so that it breaks no query.
aliasWord
    : ACTION | BAD | CANCEL | CHANGE | CHECKPOINTS | COMPACT | CONSUMER | DEAD | DEFINE | EVENTS
    | EXPLAIN | KEY_SCHEMA | LETTERS | RECORD | REDRIVE | RENAME | SKIP_WORD | STATE | SUBQUERY | TO
    | AS_TABLE | EMPTY_ACTION | ARRAY | CONDITIONAL | OBJECT | PASSING | UNCONDITIONAL | UNKNOWN | WRAPPER
    | ASSERT | FAILED | TABLE | TEST | WAIT
    ;
