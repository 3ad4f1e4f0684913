lexer grammar StreamQLexer;

options { caseInsensitive = true; }

// A whole Flink SQL body. StatementScanner makes it out of the tokens of mode FLINK.
tokens { FLINK_BODY }

ALL: 'ALL';
ALTER: 'ALTER';
AND: 'AND';
ANY: 'ANY';
AS: 'AS';
ASC: 'ASC';
BAD: 'BAD';
BEGIN: 'BEGIN';
BETWEEN: 'BETWEEN';
BY: 'BY';
CANCEL: 'CANCEL';
CASE: 'CASE';
CAST: 'CAST';
CHANGE: 'CHANGE';
CHECKPOINTS: 'CHECKPOINTS';
COLUMNS: 'COLUMNS';
CREATE: 'CREATE';
CROSS: 'CROSS';
DATA: 'DATA';
DEAD: 'DEAD';
DECLARE: 'DECLARE';
DEFAULT: 'DEFAULT';
DESC: 'DESC';
DESCRIBE: 'DESCRIBE';
DICT: 'DICT';
DISTINCT: 'DISTINCT';
DO: 'DO';
DROP: 'DROP';
ELSE: 'ELSE';
EMPTY: 'EMPTY';
END: 'END';
ERROR: 'ERROR';
ESCAPE: 'ESCAPE';
EVENTS: 'EVENTS';
EXCLUSION: 'EXCLUSION';
EXISTS: 'EXISTS';
EXPLAIN: 'EXPLAIN';
EXTERNAL: 'EXTERNAL';
FALSE: 'FALSE';
FLATTEN: 'FLATTEN';
FROM: 'FROM';
FULL: 'FULL';
GROUP: 'GROUP';
HAVING: 'HAVING';
IF: 'IF';
ILIKE: 'ILIKE';
IN: 'IN';
INNER: 'INNER';
INSERT: 'INSERT';
INTO: 'INTO';
IS: 'IS';
JOIN: 'JOIN';
KEY_SCHEMA: 'KEY_SCHEMA';
JSON_EXISTS: 'JSON_EXISTS';
JSON_QUERY: 'JSON_QUERY';
JSON_VALUE: 'JSON_VALUE';
LEFT: 'LEFT';
LETTERS: 'LETTERS';
LIKE: 'LIKE';
LIMIT: 'LIMIT';
LIST: 'LIST';
MATCH: 'MATCH';
NOT: 'NOT';
NULL: 'NULL';
ON: 'ON';
ONLY: 'ONLY';
OPTIONAL: 'OPTIONAL';
OR: 'OR';
ORDER: 'ORDER';
OUTER: 'OUTER';
PRAGMA: 'PRAGMA';
PREVIEW: 'PREVIEW';
QUERIES: 'QUERIES';
QUERY: 'QUERY';
RECORD: 'RECORD';
REDRIVE: 'REDRIVE';
REGEXP: 'REGEXP';
RENAME: 'RENAME';
REPLACE: 'REPLACE';
RETURN: 'RETURN';
RETURNING: 'RETURNING';
REVISION: 'REVISION';
RIGHT: 'RIGHT';
RLIKE: 'RLIKE';
SCHEMA: 'SCHEMA';
SELECT: 'SELECT';
SEMI: 'SEMI';
SET: 'SET';
SHOW: 'SHOW';
SKIP_WORD: 'SKIP';
SOURCE: 'SOURCE';
SOURCES: 'SOURCES';
STATE: 'STATE';
STREAMING: 'STREAMING';
STRUCT: 'STRUCT';
THEN: 'THEN';
TO: 'TO';
TOPIC: 'TOPIC';
TOPICS: 'TOPICS';
TRUE: 'TRUE';
TUPLE: 'TUPLE';
UNION: 'UNION';
UPSERT: 'UPSERT';
USING: 'USING';
VALUES: 'VALUES';
WATERMARK: 'WATERMARK';
WHEN: 'WHEN';
WHERE: 'WHERE';
WITH: 'WITH';
WITHOUT: 'WITHOUT';
XOR: 'XOR';

SEMICOLON: ';';
COMMA: ',';
DOT: '.';
OPEN: '(';
CLOSE: ')';
EQUALS: '=';
STAR: '*';
PLUS: '+';
MINUS: '-';
SLASH: '/';
PERCENT: '%';
CONCAT: '||';
COALESCE: '??';
QUESTION: '?';
SAME: '==';
DIFFERENT: '!=' | '<>';
LESS: '<';
GREATER: '>'; // there is no >>, which would end two types at once
AT_MOST: '<=';
AT_LEAST: '>=';
SHIFT_LEFT: '<<';
AMPERSAND: '&';
PIPE: '|';
CARET: '^';
TILDE: '~';
ARROW: '->';
NAMESPACE: '::';
COLON: ':';
OPEN_LIST: '[';
CLOSE_LIST: ']';
OPEN_BRACE: '{';
CLOSE_BRACE: '}';
OPEN_STRUCT: '<|';
CLOSE_STRUCT: '|>';

NUMBER: ([0-9]+ | '0X' [0-9A-F]+ | '0O' [0-7]+ | '0B' [01]+) 'U'? [LST]?;
REAL: [0-9]+ ('.' [0-9]* Exponent? 'F'? | Exponent 'F'? | 'F');
WORD: Letter (Letter | [0-9])*;
VARIABLE: '$' Letter (Letter | [0-9])*;
QUOTED_NAME: QuotedName;
STRING: String;
TYPED_STRING: String [SUYJ];
LOOKUP_HINT: '/*+' [ \t\r\n]* 'STREAMLOOKUP' (~'*' | '*'+ ~[*/])* '*'+ '/';
BLANK: Blank -> skip;
UNCLOSED: ["'`] | '@@' | '/*';
OTHER: .;

fragment String
    : '"' (~["\\] | '\\' . | '""')* '"'
    | '\'' (~['\\] | '\\' . | '\'\'')* '\''
    | '@@' (~'@' | '@' ~'@' | '@@@@')* '@@'
    ;
fragment Exponent: 'E' [+-]? [0-9]+;
fragment Letter options { caseInsensitive = false; }: [\p{L}_];
fragment QuotedName: '`' (~'`' | '``')* '`';
fragment Blank: [ \t\r\n\f\uFEFF]+ | '--' ~[\r\n]* | '/*' .*? '*/';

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
