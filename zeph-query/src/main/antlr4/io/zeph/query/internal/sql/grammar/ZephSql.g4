// Zeph's query language. One token of lookahead decides every choice, which keeps errors exact.
grammar ZephSql;

options { caseInsensitive = true; }

script : statement? (';' statement?)* EOF ;

statement
  : query                      # queryStatement
  | EXPLAIN query              # explain
  | (SHOW | LIST) what=(STREAMS | QUERIES) # show
  | DESCRIBE name              # describe
  | TERMINATE name             # terminate
  ;

query : (CREATE (STREAM | TABLE) name fieldNames? with? AS)? SELECT item (',' item)* clause* ;

fieldNames : '(' name (',' name)* ')' ;

// In any order: the paper puts WINDOW before FROM, and ksqlDB after it.
clause : from | window | where | groupBy | with | emit ;

from : FROM name (BETWEEN low=NUMBER AND high=NUMBER)? ;

window : WINDOW TUMBLING '(' SIZE size=duration (',' GRACE PERIOD grace=duration)? ')' ;

duration : NUMBER IDENTIFIER ;

where : WHERE disjunction ;

groupBy : GROUP BY name (',' name)* ;

with : WITH '(' property (',' property)* ')' ;

property : name '=' value ;

emit : EMIT (FINAL | CHANGES) ;

item : '*' | name call? alias? ;

alias : AS name | IDENTIFIER | QUOTED ;

call : '(' argument (',' argument)* (BY by=name)? buckets? ')' filter? ;

argument : '*' | NUMBER | name ;

buckets : BUCKETS ('(' NUMBER (',' NUMBER)* ')' | WIDTH NUMBER) ;

filter : FILTER '(' WHERE name ')' ;

disjunction : conjunction (OR conjunction)* ;

conjunction : negation (AND negation)* ;

negation : NOT* ('(' disjunction ')' | test) ;

test
  : name
    ( operator=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') value
    | IS NOT? NULL
    | NOT? (IN '(' value (',' value)* ')' | BETWEEN value AND value)
    )
  ;

value : STRING | NUMBER | name ;

name
  : IDENTIFIER | QUOTED
  | BUCKETS | CHANGES | DESCRIBE | EXPLAIN | FINAL | GRACE | LIST | PERIOD | QUERIES | SHOW | SIZE
  | STREAM | STREAMS | TABLE | TERMINATE | TUMBLING | WIDTH
  ;

AND : 'AND' ;
AS : 'AS' ;
BETWEEN : 'BETWEEN' ;
BUCKETS : 'BUCKETS' ;
BY : 'BY' ;
CHANGES : 'CHANGES' ;
CREATE : 'CREATE' ;
DESCRIBE : 'DESCRIBE' ;
EMIT : 'EMIT' ;
EXPLAIN : 'EXPLAIN' ;
FILTER : 'FILTER' ;
FINAL : 'FINAL' ;
FROM : 'FROM' ;
GRACE : 'GRACE' ;
GROUP : 'GROUP' ;
IN : 'IN' ;
IS : 'IS' ;
LIST : 'LIST' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OR : 'OR' ;
PERIOD : 'PERIOD' ;
QUERIES : 'QUERIES' ;
SELECT : 'SELECT' ;
SHOW : 'SHOW' ;
SIZE : 'SIZE' ;
STREAM : 'STREAM' ;
STREAMS : 'STREAMS' ;
TABLE : 'TABLE' ;
TERMINATE : 'TERMINATE' ;
TUMBLING : 'TUMBLING' ;
WHERE : 'WHERE' ;
WIDTH : 'WIDTH' ;
WINDOW : 'WINDOW' ;
WITH : 'WITH' ;

SEMICOLON : ';' ;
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
