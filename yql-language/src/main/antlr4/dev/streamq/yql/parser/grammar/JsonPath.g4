// The paths of JSON_VALUE, JSON_EXISTS and JSON_QUERY. JsonPath limits the tokens before these rules recurse.
grammar JsonPath;

path: (STRICT | LAX)? expr EOF;

expr
    : primary step*                                                                     # chain
    | op=('+' | '-' | '!') expr                                                         # unary
    | expr op=('*' | '/' | '%') expr                                                    # arithmetic
    | expr op=('+' | '-') expr                                                          # arithmetic
    | expr STARTS WITH expr                                                             # startsWith
    | expr LIKE_REGEX STRING (FLAG STRING)?                                             # likeRegex
    | expr op=('==' | '!=' | '<>' | '<' | '<=' | '>' | '>=') expr                       # comparison
    | expr op='&&' expr                                                                 # logical
    | expr op='||' expr                                                                 # logical
    ;

primary
    : ('$' | '@' | LAST | VARIABLE)                                                     # reference
    | (NUMBER | STRING | TRUE | FALSE | NULL)                                           # literal
    | EXISTS '(' expr ')'                                                               # exists
    | '(' expr ')' (IS UNKNOWN)?                                                        # parenthesised
    ;

step
    : '.' name '(' ')'                                                                  # method
    | '.' (name | STRING | '*')                                                         # member
    | '[' ('*' | range (',' range)*) ']'                                                # items
    | '?' '(' expr ')'                                                                  # filter
    ;
range: expr (TO expr)?;

name: WORD | EXISTS | FALSE | FLAG | IS | LAST | LAX | LIKE_REGEX | NULL | STARTS | STRICT | TO | TRUE | UNKNOWN | WITH;

EXISTS: 'exists';
FALSE: 'false';
FLAG: 'flag';
IS: 'is';
LAST: 'last';
LAX: 'lax';
LIKE_REGEX: 'like_regex';
NULL: 'null';
STARTS: 'starts';
STRICT: 'strict';
TO: 'to';
TRUE: 'true';
UNKNOWN: 'unknown';
WITH: 'with';

NUMBER: [0-9]+ ('.' [0-9]+)? ([eE] [+-]? [0-9]+)?;
WORD: [\p{L}_] [\p{L}\p{N}_$]*;
VARIABLE: '$' WORD;
STRING: '"' (~["\\] | '\\' .)* '"' | '\'' (~['\\] | '\\' .)* '\'';
BLANK: [ \t\r\n\f]+ -> skip;
OTHER: .;
