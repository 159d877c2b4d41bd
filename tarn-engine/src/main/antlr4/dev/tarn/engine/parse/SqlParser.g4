// Tarn's own statements. Queries and expressions are only delimited here: DuckDB parses them.
parser grammar SqlParser;

options {
  tokenVocab = SqlLexer;
}

single: statement EOF;

statement
  : CREATE (OR REPLACE)? EXTERNAL? TABLE ifNotExists? qualifiedName
      ('(' tableElement (',' tableElement)* ','? ')')? clause* (AS query)?        #createTable
  | ALTER TABLE qualifiedName alteration                                          #alterTable
  | DROP TABLE ifExists? qualifiedName dropBehavior?                              #dropTable
  | TRUNCATE TABLE? ifExists? qualifiedName                                       #truncate
  | CREATE (SCHEMA | DATABASE) ifNotExists? name                                  #createSchema
  | DROP (SCHEMA | DATABASE) ifExists? name dropBehavior?                         #dropSchema
  | CREATE (OR REPLACE)? VIEW ifNotExists? qualifiedName columnList? AS query     #createView
  | DROP VIEW ifExists? qualifiedName dropBehavior?                               #dropView

  | CREATE ANALYTICAL VIEW ifNotExists? qualifiedName clause* AS query            #createAnalyticalView
  | DROP ANALYTICAL VIEW ifExists? qualifiedName dropBehavior?                    #dropAnalyticalView
  | REFRESH (FULL | INCREMENTAL)? ANALYTICAL VIEW qualifiedName sequenceBounds    #refreshView
  | REFRESH (FULL | INCREMENTAL)? ALL? ANALYTICAL VIEWS pattern? sequenceBounds   #refreshViews
  | RECOMMEND ANALYTICAL VIEWS                                                    #recommend

  | with? (INSERT (OR REPLACE)? | UPSERT) INTO TABLE? qualifiedName
      ('(' name (',' name)* ')' | BY NAME)? (DEFAULT VALUES | query)              #insert
  | with? UPDATE qualifiedName (AS? name)? SET assignment (',' assignment)*
      (FROM relations)? where? returning?                                         #update
  | with? DELETE FROM qualifiedName (AS? name)?
      (USING relations)? where? returning?                                        #delete

  | CHECKPOINT qualifiedName?                                                     #checkpoint
  | OPTIMIZE TABLE? qualifiedName (DELETES (WITH properties)?)?                   #optimize
  | VACUUM TABLE? qualifiedName?                                                  #vacuum

  | SHOW (SCHEMAS | DATABASES)                                                    #showSchemas
  | SHOW (ALL TABLES | TABLES ((FROM | IN) name)?) pattern?                       #showTables
  | SHOW ANALYTICAL VIEWS pattern?                                                #showAnalyticalViews
  | SHOW CREATE (TABLE | ANALYTICAL? VIEW) qualifiedName                          #showCreate
  | SHOW RANGE? PARTITIONS qualifiedName                                          #showPartitions
  | ((DESCRIBE | DESC) TABLE? | SHOW COLUMNS (FROM | IN)) qualifiedName           #describe
  | (DESCRIBE | DESC) query                                                       #describeQuery
  | EXPLAIN ANALYZE? query                                                        #explain

  | USE name                                                                      #use
  | SET SESSION? (TIME ZONE | name ('=' | TO)) (DEFAULT | settingValue)           #set
  | RESET (TIME ZONE | name)                                                      #reset
  | SHOW (ALL | TIME ZONE | name)                                                 #showSetting
  ;

ifExists: IF EXISTS;
ifNotExists: IF NOT EXISTS;
dropBehavior: CASCADE | RESTRICT;
pattern: LIKE? string;
settingValue: string | name | '-'? NUMBER;

// Definitions

tableElement: primaryKey | columnDefinition;
columnDefinition: name type columnOption*;
primaryKey: (CONSTRAINT name)? (NON UNIQUE)? PRIMARY KEY columnList (NOT ENFORCED)?;
columnList: '(' expression (',' expression)* ')';

columnOption
  : NOT? NULL
  | PRIMARY KEY (NOT ENFORCED)?
  | DEFAULT constant
  | ignored = (ENCODING | COMPRESSION | BLOCK_SIZE | COMMENT) (string | name | NUMBER)
  ;

type
  : name ('<' type '>' | (PRECISION | VARYING)? ('(' nested* ')')? timeZone?) ('[' ']')*
  ;
timeZone: (WITH LOCAL? | WITHOUT) TIME ZONE;

// Arcadia's examples leave out PARTITION BY and the commas, and order the clauses freely.
clause
  : primaryKey
  | (PARTITION BY)? level (','? level)*
  | PARTITIONED BY '(' partitionField (',' partitionField)* ')'
  | SEQUENCE COLUMN (sequenceColumn = name | '(' sequenceColumn = name ')') (STEP SIZE NUMBER)?
  | STORED AS storage = name
  | (TBLPROPERTIES | WITH) properties
  | COMMENT comment = string
  | LOCATION string
  ;

level: hashLevel | rangeLevel;
hashLevel: HASH columnList? PARTITIONS NUMBER;
rangeLevel
  : RANGE '(' rangePartition (',' rangePartition)* ')'
  | RANGE (columnList ('(' (rangePartition (',' rangePartition)*)? ')')?)?
  ;
rangePartition
  : PARTITION
    ( VALUE '=' only = bound
    | (left = bound leftSign = comparison)? VALUES (rightSign = comparison right = bound)?
    ) hashLevel*
  ;
comparison: '<' | '<=' | '>' | '>=';
bound: '(' expression (',' expression)* ')' | boundStart (boundStart | group)*;
boundStart: ~('(' | ')' | '[' | ']' | '{' | '}' | ',' | '<' | '<=' | '>' | '>=' | '=' | VALUE | VALUES | HASH | FROM | TO);
sequenceBounds: (FROM lowest = bound)? (TO highest = bound)?;

partitionField
  : column = name
  | transform = name '(' (NUMBER ',' column = name | column = name (',' NUMBER)?) ')'
  ;

properties: '(' (property (',' property)* ','?)? ')';
property: (key = string | name ('.' name)*) '=' settingValue;

alteration
  : ADD ifNotExists? RANGE rangePartition                                         #addRange
  | DROP ifExists? RANGE rangePartition                                           #dropRange
  | ADD COLUMN? ifNotExists? columnDefinition                                     #addColumn
  | ADD ifNotExists? COLUMNS '(' columnDefinition (',' columnDefinition)* ')'     #addColumns
  | DROP COLUMN? ifExists? name                                                   #dropColumn
  | RENAME TO qualifiedName                                                       #renameTable
  | RENAME COLUMN? name TO name                                                   #renameColumn
  | (ALTER COLUMN? name (SET DATA)? TYPE | MODIFY COLUMN? name) type              #widenColumn
  | SET TBLPROPERTIES? properties                                                 #setProperties
  ;

// Text for DuckDB

assignment: (name '.')? column = name '=' expression;
where: WHERE condition;
returning: RETURNING query;
with: WITH (group | ~('(' | ')' | '[' | ']' | '{' | '}' | INSERT | UPSERT | UPDATE | DELETE))+;
query: ~SEMICOLON+;
relations: (group | ~('(' | ')' | '[' | ']' | '{' | '}' | WHERE | RETURNING))+;
condition: (group | ~('(' | ')' | '[' | ']' | '{' | '}' | RETURNING))+;
expression
  : (group | DISTINCT FROM | ~('(' | ')' | '[' | ']' | '{' | '}' | ',' | DISTINCT | FROM | WHERE | RETURNING))+
  ;
constant
  : NULL constantPart*
  | constantPart+
  ;
constantPart
  : group
  | ~('(' | ')' | '[' | ']' | '{' | '}' | ',' | NOT | NULL | PRIMARY | UNIQUE | DEFAULT | ENCODING | COMPRESSION | BLOCK_SIZE | COMMENT)
  ;
group: '(' nested* ')' | '[' nested* ']' | '{' nested* '}';
nested: group | ~('(' | ')' | '[' | ']' | '{' | '}');

// Names and strings

qualifiedName: name ('.' name)*;
string: STRING | DOLLAR_STRING;
name
  : WORD | QUOTED_NAME | BACKTICK_NAME
  | ADD | ALL | ALTER | ANALYTICAL | ANALYZE | BLOCK_SIZE | BY | CASCADE | CHECKPOINT | COLUMN
  | COLUMNS | COMMENT | COMPRESSION | CREATE | DATA | DATABASE | DATABASES | DELETE | DELETES
  | DESC | DESCRIBE | DROP | ENCODING | ENFORCED | EXISTS | EXPLAIN | EXTERNAL | FULL | HASH
  | IF | IN | INCREMENTAL | INSERT | INTO | KEY | LIKE | LOCAL | LOCATION | MODIFY | NAME
  | NON | OPTIMIZE | OR | PARTITION | PARTITIONED | PARTITIONS | PRECISION | RANGE | RECOMMEND
  | REFRESH | RENAME | REPLACE | RESET | RESTRICT | SCHEMA | SCHEMAS | SEQUENCE | SESSION
  | SET | SHOW | SIZE | STEP | STORED | TABLES | TBLPROPERTIES | TIME | TO | TRUNCATE | TYPE
  | UPDATE | UPSERT | USE | VACUUM | VALUE | VALUES | VARYING | VIEW | VIEWS | WITHOUT | ZONE
  ;
