lexer grammar StreamQLexer;

options { caseInsensitive = true; }

// A whole Flink SQL body. StatementScanner makes it out of the tokens of mode FLINK.
tokens { FLINK_BODY }

ALTER: 'ALTER';
AS: 'AS';
BEGIN: 'BEGIN';
CREATE: 'CREATE';
DATA: 'DATA';
DESCRIBE: 'DESCRIBE';
DO: 'DO';
DROP: 'DROP';
END: 'END';
EXISTS: 'EXISTS';
EXTERNAL: 'EXTERNAL';
FROM: 'FROM';
IF: 'IF';
INSERT: 'INSERT';
INTO: 'INTO';
LIKE: 'LIKE';
LIMIT: 'LIMIT';
NOT: 'NOT';
NULL: 'NULL';
OR: 'OR';
PRAGMA: 'PRAGMA';
PREVIEW: 'PREVIEW';
QUERIES: 'QUERIES';
QUERY: 'QUERY';
REPLACE: 'REPLACE';
REVISION: 'REVISION';
SELECT: 'SELECT';
SET: 'SET';
SHOW: 'SHOW';
SOURCE: 'SOURCE';
SOURCES: 'SOURCES';
STREAMING: 'STREAMING';
TOPIC: 'TOPIC';
TOPICS: 'TOPICS';
VALUES: 'VALUES';
WITH: 'WITH';

SEMICOLON: ';';
COMMA: ',';
DOT: '.';
OPEN: '(';
CLOSE: ')';
EQUALS: '=';
STAR: '*';

NUMBER: '-'? [0-9]+ ('.' [0-9]+)?;
WORD: Letter (Letter | [0-9])*;
QUOTED_NAME: QuotedName;
STRING
    : '"' (~["\\] | '\\' . | '""')* '"'
    | '\'' (~['\\] | '\\' . | '\'\'')* '\''
    | '@@' (~'@' | '@' ~'@' | '@@@@')* '@@'
    ;
BLANK: Blank -> skip;
UNCLOSED: ["'`] | '@@' | '/*';
OTHER: .;

fragment Letter options { caseInsensitive = false; }: [\p{L}_];
fragment QuotedName: '`' (~'`' | '``')* '`';
fragment Blank: [ \t\r\n\f\u00A0\u200B\uFEFF]+ | '--' ~[\r\n]* | '/*' .*? '*/';

// Flink's text, of which only the end is looked for. Here a backslash escapes nothing.
mode FLINK;

FLINK_SEMICOLON: ';' -> type(SEMICOLON);
FLINK_WORD: Letter (Letter | [0-9])* -> type(WORD);
FLINK_NAME: QuotedName -> type(QUOTED_NAME);
FLINK_STRING: ('\'' ~'\''* '\'' | '"' ~'"'* '"') -> type(STRING);
FLINK_HINT: '/*+' .*? '*/'; // looks like a comment, but is part of the statement
FLINK_BLANK: (Blank | '//' ~[\r\n]*) -> skip;
FLINK_UNCLOSED: (["'`] | '/*') -> type(UNCLOSED);
FLINK_OTHER: . -> type(OTHER);
