// The YQL of bodies and previews. Nesting checks the depth of the tokens before these rules recurse.
parser grammar Yql;

block: DO BEGIN steps END DO;
steps: SEMICOLON* (step (SEMICOLON+ step)* SEMICOLON*)?;

step
    : PRAGMA name (DOT name)? (EQUALS scalar | OPEN scalar (COMMA scalar)* CLOSE)?      # pragma
    | DECLARE VARIABLE AS type (EQUALS scalar)?                                         # declare
    | VARIABLE EQUALS (query | compositeType | expr)                                    # define
    | verb=(INSERT | UPSERT | REPLACE) INTO path (WITH (optionList | option))? nameList? query # insert
    | query                                                                             # bareQuery
    | VARIABLE (COMMA VARIABLE)+ EQUALS expr                                            # unpack
    | DEFINE (ACTION | SUBQUERY) VARIABLE parameters AS steps END DEFINE                # defineBlock
    | DO blockCall                                                                      # doCall
    | block                                                                             # doBlock
    ;
parameters: OPEN (parameter (COMMA parameter)*)? CLOSE;
parameter: VARIABLE QUESTION?;
blockCall: (VARIABLE | AS_TABLE | EMPTY_ACTION) OPEN (expr (COMMA expr)*)? CLOSE;

query: term (UNION (ALL | DISTINCT)? term)* (ORDER BY sortKey (COMMA sortKey)*)? (LIMIT NUMBER)?;
sortKey: expr (ASC | DESC)?;
term: select | OPEN query CLOSE;

select
    : (selected (FROM source join*)? | FROM source join* selected)
      (WHERE where=expr)? (GROUP BY named (COMMA named)*)? (HAVING having=expr)?
    ;
selected: SELECT DISTINCT? item (COMMA item)* COMMA? (WITHOUT qualified (COMMA qualified)* COMMA?)?;
item: (name DOT)? STAR | named;
named: expr (AS anyName)?;

source: ANY? (blockCall | path | OPEN query CLOSE) hints? alias? hints? flatten?;
path: (TOPIC COLON)? (VARIABLE | (name DOT)? (name DOT)? name | name DOT VARIABLE);
alias: AS name | WORD | QUOTED_NAME | aliasWord;
hints: WITH (OPEN hint (COMMA hint)* COMMA? CLOSE | hint);
hint
    : (SCHEMA | KEY_SCHEMA) EQUALS? (OPEN column (COMMA column)* COMMA? CLOSE | compositeType) # schemaHint
    | WATERMARK (EQUALS | AS) expr                                                      # watermarkHint
    | (name | STRING) (EQUALS expr)?                                                    # otherHint
    ;
column: anyName type (NOT? NULL)?;
flatten
    : FLATTEN COLUMNS
    | FLATTEN what=(LIST | DICT | OPTIONAL)? BY (OPEN named (COMMA named)* COMMA? CLOSE | qualified (AS anyName)?)
    ;

join
    : (INNER | CROSS | EXCLUSION | (LEFT | RIGHT | FULL) (OUTER | SEMI | ONLY)?)? JOIN LOOKUP_HINT? source
      (ON expr | USING nameList)?
    ;
nameList: OPEN name (COMMA name)* CLOSE;
qualified: (name DOT)? name;

expr
    : value predicate?                                                                  # test
    | expr op=XOR expr                                                                  # logical
    | expr op=AND expr                                                                  # logical
    | expr op=OR expr                                                                   # logical
    ;

predicate
    : op=(EQUALS | SAME | DIFFERENT) value                                              # equality
    | IS NOT? DISTINCT FROM value                                                       # distinctness
    | (IS NOT? | NOT) NULL                                                              # nullness
    | NOT? op=(LIKE | ILIKE | REGEXP | RLIKE | MATCH) value (ESCAPE value)?             # match
    | NOT? BETWEEN value AND value                                                      # between
    | NOT? IN COMPACT? value                                                            # membership
    ;

// As in YQL, NOT binds tighter than any operator with two sides, and || tighter than *.
value
    : prefix* primary suffix*                                                           # unary
    | value op=CONCAT value                                                             # binary
    | value op=(STAR | SLASH | PERCENT) value                                           # binary
    | value op=(PLUS | MINUS) value                                                     # binary
    | value (op=(SHIFT_LEFT | AMPERSAND | PIPE | CARET) | op=GREATER GREATER PIPE? | op=PIPE SHIFT_LEFT) value # binary
    | value op=COALESCE value                                                           # binary
    | value op=(LESS | AT_MOST | GREATER | AT_LEAST) value                              # binary
    ;
prefix: PLUS | MINUS | TILDE | NOT;
suffix: DOT (anyName | NUMBER | REAL) | OPEN_LIST expr CLOSE_LIST | arguments;
arguments: OPEN (STAR | DISTINCT? argument (COMMA argument)* COMMA?)? CLOSE;
argument: compositeType QUESTION? | simpleType QUESTION | named;

primary
    : (NULL | TRUE | FALSE | NUMBER | REAL | STRING | TYPED_STRING)                     # literal
    | CAST OPEN expr AS (type | VARIABLE) CLOSE                                         # cast
    | CASE subject=expr? (WHEN expr THEN expr)+ (ELSE otherwise=expr)? END              # choice
    | op=(JSON_VALUE | JSON_EXISTS | JSON_QUERY) OPEN expr COMMA STRING (PASSING passed (COMMA passed)*)?
      (RETURNING type)? wrapper? jsonFallback* CLOSE                                    # json
    | parameters ARROW lambdaBody                                                       # lambda
    | OPEN (expr (COMMA expr)* COMMA?)? CLOSE                                           # parenthesised
    | OPEN select (LIMIT NUMBER)? CLOSE                                                 # subquery
    | OPEN_LIST (expr (COMMA expr)* COMMA?)? CLOSE_LIST                                 # listLiteral
    | OPEN_STRUCT (member (COMMA member)* COMMA?)? CLOSE_STRUCT                         # structLiteral
    | OPEN_BRACE (entry (COMMA entry)* COMMA?)? CLOSE_BRACE                             # dictLiteral
    | VARIABLE                                                                          # variable
    | (columnName NAMESPACE anyName | IF | columnName)                                  # identifier
    ;
passed: expr AS (anyName | STRING);
wrapper: (WITHOUT | WITH (CONDITIONAL | UNCONDITIONAL)?) ARRAY? WRAPPER;
jsonFallback: (ERROR | NULL | DEFAULT expr | TRUE | FALSE | UNKNOWN | EMPTY (ARRAY | OBJECT)) ON when=(EMPTY | ERROR);
lambdaBody: OPEN expr CLOSE | OPEN_BRACE (VARIABLE EQUALS expr SEMICOLON)* RETURN expr SEMICOLON? CLOSE_BRACE;
member: (anyName | STRING) COLON expr;
entry: expr (COLON expr)?;

// There is only one NULL, so T?? is T?.
type: (compositeType | simpleType) optional+=(QUESTION | COALESCE)*;
onlyType: type EOF;
simpleType: name (OPEN NUMBER (COMMA NUMBER)? CLOSE)?;
compositeType
    : kind=(LIST | OPTIONAL | DICT | TUPLE) LESS type (COMMA type)* COMMA? GREATER
    | kind=STRUCT LESS field (COMMA field)* COMMA? GREATER
    ;
field: (anyName | STRING) COLON type;

anyName: name | AS | EXISTS | FROM | IF | INTO | NOT | NULL | OR | SELECT | VALUES | WITH;
