// Zeph's query language. One token of lookahead decides nearly every choice, which keeps errors
// exact. Stored queries must still parse, so a new keyword goes into `unreserved`.
grammar ZephSql;

options { caseInsensitive = true; }

// These are names to the lexer. CaseWords marks those that make up a CASE.
tokens { CASE, WHEN, THEN, ELSE, END }

script : statement? (';' statement?)* EOF ;

statement
  : query                      # queryStatement
  | EXPLAIN query              # explain
  | (SHOW | LIST) what=(STREAMS | QUERIES) # show
  | DESCRIBE name              # describe
  | TERMINATE name             # terminate
  | RETRY name FROM since=STRING TO until=STRING # retry
  | (SET key=STRING '=' value | UNSET key=STRING) # setting
  ;

query : (create name fieldNames? with? AS)? SELECT item (',' item)* clause* ;

create : CREATE (OR REPLACE)? (STREAM | TABLE) (IF NOT EXISTS)? ;

fieldNames : '(' name (',' name)* ')' ;

// In any order: the paper puts WINDOW before FROM, and ksqlDB after it.
clause : from | window | where | groupBy | having | with | emit ;

from : FROM name alias? (BETWEEN low=NUMBER AND high=NUMBER)? ;

window
  : WINDOW (TUMBLING | HOPPING) '(' SIZE size=duration offset? (',' (advance | offset | retention | grace))* ')'
  ;

advance : ADVANCE BY duration ;

offset : OFFSET duration ;

retention : RETENTION duration ;

grace : GRACE PERIOD duration ;

duration : NUMBER IDENTIFIER ;

where : WHERE disjunction ;

groupBy : GROUP BY field (',' field)* ;

having : HAVING expression ;

with : WITH '(' property (',' property)* ')' ;

property : name '=' value ;

emit : EMIT (FINAL | CHANGES) ;

item : '*' | expression alias? ;

expression : allOf (OR allOf)* ;

allOf : inversion (AND inversion)* ;

inversion : NOT* comparison ;

comparison
  : sum
    ( operator=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') sum
    | IS NOT? NULL
    | NOT? (IN '(' sum (',' sum)* ')' | BETWEEN sum AND sum | like)
    )?
  ;

like : LIKE pattern=STRING (ESCAPE escape=STRING)? ;

sum : product addend* ;

// In `x -1` the sign is part of the number.
addend : ('+' | '-') product | NUMBER factor* ;

product : signed factor* ;

factor : ('*' | '/' | '%') signed ;

signed : ('+' | '-')* primary ;

primary : NUMBER | STRING | NULL | term | choice | '(' expression ')' ;

term : field call? ('[' index=NUMBER ']')? ;

choice : CASE subject=expression? branch+ (ELSE otherwise=expression)? END ;

branch : WHEN when=expression THEN then=expression ;

// Its name is its last token, which follows the schema's name or alias if there is a dot.
field : name ('.' (name | '*'))? ;

alias : AS name | IDENTIFIER | QUOTED | unreserved ;

call : '(' (argument (',' argument)* (BY by=field)? buckets?)? ')' filter? ;

argument : '*' | expression ;

buckets : BUCKETS ('(' NUMBER (',' NUMBER)* ')' | WIDTH NUMBER) ;

filter : FILTER '(' WHERE field ')' ;

disjunction : conjunction (OR conjunction)* ;

conjunction : negation (AND negation)* ;

negation : NOT* ('(' disjunction ')' | test) ;

test
  : field
    ( operator=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') value
    | IS NOT? NULL
    | NOT? (IN '(' value (',' value)* ')' | BETWEEN value AND value | like)
    )
  ;

value : STRING | NUMBER | name ;

name
  : IDENTIFIER | QUOTED
  | BUCKETS | CHANGES | DESCRIBE | EXPLAIN | FINAL | GRACE | LIST | PERIOD | QUERIES | SHOW | SIZE
  | STREAM | STREAMS | TABLE | TERMINATE | TUMBLING | WIDTH | unreserved
  ;

unreserved
  : ADVANCE | ESCAPE | EXISTS | HAVING | HOPPING | IF | LIKE | OFFSET | REPLACE | RETENTION | RETRY
  | SET | TO | UNSET
  ;

ADVANCE : 'ADVANCE' ;
AND : 'AND' ;
AS : 'AS' ;
BETWEEN : 'BETWEEN' ;
BUCKETS : 'BUCKETS' ;
BY : 'BY' ;
CHANGES : 'CHANGES' ;
CREATE : 'CREATE' ;
DESCRIBE : 'DESCRIBE' ;
EMIT : 'EMIT' ;
ESCAPE : 'ESCAPE' ;
EXISTS : 'EXISTS' ;
EXPLAIN : 'EXPLAIN' ;
FILTER : 'FILTER' ;
FINAL : 'FINAL' ;
FROM : 'FROM' ;
GRACE : 'GRACE' ;
GROUP : 'GROUP' ;
HAVING : 'HAVING' ;
HOPPING : 'HOPPING' ;
IF : 'IF' ;
IN : 'IN' ;
IS : 'IS' ;
LIKE : 'LIKE' ;
LIST : 'LIST' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OFFSET : 'OFFSET' ;
OR : 'OR' ;
PERIOD : 'PERIOD' ;
QUERIES : 'QUERIES' ;
REPLACE : 'REPLACE' ;
RETENTION : 'RETENTION' ;
RETRY : 'RETRY' ;
SELECT : 'SELECT' ;
SET : 'SET' ;
SHOW : 'SHOW' ;
SIZE : 'SIZE' ;
STREAM : 'STREAM' ;
STREAMS : 'STREAMS' ;
TABLE : 'TABLE' ;
TERMINATE : 'TERMINATE' ;
TO : 'TO' ;
TUMBLING : 'TUMBLING' ;
UNSET : 'UNSET' ;
WHERE : 'WHERE' ;
WIDTH : 'WIDTH' ;
WINDOW : 'WINDOW' ;
WITH : 'WITH' ;

SEMICOLON : ';' ;
COMMA : ',' ;
DOT : '.' ;
STAR : '*' ;
PLUS : '+' ;
MINUS : '-' ;
SLASH : '/' ;
PERCENT : '%' ;
OPEN : '(' ;
CLOSE : ')' ;
EQUAL : '=' ;
LESS : '<' ;
AT_MOST : '<=' ;
GREATER : '>' ;
AT_LEAST : '>=' ;

NUMBER : [+-]? ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ;

IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{M}\p{Nd}_]* ;

// Word processors curl the quotes of text that is pasted from them.
STRING : '\'' (~['\n] | '\'\'')* '\'' | [\u2018\u2019] ~[\u2018\u2019\n]* [\u2018\u2019] ;

QUOTED
  : '`' (~[`\n] | '``')* '`'
  | '"' (~["\n] | '""')* '"'
  | [\u201C\u201D\u201E] ~[\u201C\u201D\n]* [\u201C\u201D]
  ;

LINE_COMMENT : '--' ~[\n]* -> skip ;

BLOCK_COMMENT : '/*' .*? '*/' -> skip ;

SPACE options { caseInsensitive = false; } : [\p{White_Space}\u200B\uFEFF]+ -> skip ;

// No rule takes these, so the parser reports them in their place.
OPEN_COMMENT : '/*' ;
OPEN_QUOTE : ['"`\u2018\u2019\u201C\u201D\u201E] ;
UNEXPECTED : . ;
