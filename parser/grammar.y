/* Python, without `async` and `match`. Operators are told apart by precedence
 * and not by a ladder of rules, which would cost a dozen reductions for each leaf. */
%require "3.7"
%expect 0
%define api.pure full
%define api.prefix {grammar_}
%define api.value.type union
%define api.location.type {Location}
%define parse.error custom
%locations
%param {Parser *p}

%code requires {
#include "parser/parse.h"
}

%code {
#include <string.h>

#define YYMALLOC(size) arena_alloc_raw(p->arena, size)
#define YYFREE(memory) (void)(memory)
#define YYMAXDEPTH MAX_SYNTAX_DEPTH
#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
    ((whole).offset = (count) ? YYRHSLOC(parts, 1).offset : YYRHSLOC(parts, 0).end,                \
     (whole).end = YYRHSLOC(parts, count).end)

#define NO_NODES ((Nodes){0})
#define ONE(node) nodes_with(p, NO_NODES, node)
#define BINARY(op, where, a, b) node_operator(p, NODE_BINARY, op, where, a, b)
#define UNARY(op, where, a) node_operator(p, NODE_UNARY, op, where, a, NULL)

static int yylex(GRAMMAR_STYPE *value, Location *where, Parser *p)
{
    return next_token(p, &value->NAME, where);
}

/* Called only when the stack is full. */
static void yyerror(const Location *where, Parser *p, const char *message)
{
    (void)message;
    parse_fail(p, "limit", *where, "the input is nested more than %d deep", MAX_SYNTAX_DEPTH);
}

static PyOp update_op(const Parser *p, Location token);
}

%token YYEOF 0 "the end of the input"
%token <const Node *> NAME "a name" CONSTANT "a constant" ELLIPSIS "'...'" STRING "a string"
%token NEWLINE "the end of the line" INDENT "an indented block" DEDENT "the end of the block"
%token AND "'and'" AS "'as'" ASSERT "'assert'" BREAK "'break'" CLASS "'class'" CONTINUE "'continue'"
%token DEF "'def'" DEL "'del'" ELIF "'elif'" ELSE "'else'" EXCEPT "'except'" FINALLY "'finally'"
%token FOR "'for'" FROM "'from'" GLOBAL "'global'" IF "'if'" IMPORT "'import'" IN "'in'" IS "'is'"
%token IS_NOT "'is not'" LAMBDA "'lambda'" NONLOCAL "'nonlocal'" NOT "'not'" OR "'or'" PASS "'pass'"
%token RAISE "'raise'" RETURN "'return'" TRY "'try'" WHILE "'while'" WITH "'with'" YIELD "'yield'"
%token FLOORDIV "'//'" POWER "'**'" SHL "'<<'" SHR "'>>'" EQ "'=='" NE "'!='"
%token LE "'<='" GE "'>='" ARROW "'->'" WALRUS "':='" UPDATE "an assignment"
%token START_STATEMENTS START_EXPRESSION

%type <const Node *> simple compound suite elif_part else_part finally_part handler context result
%type <const Node *> param lambda_param module dotted_name alias
%type <const Node *> expr optional_expr tuple item star argument subscript pair yield assigned
%type <const Node *> assignment target targets primary_target for_clause
%type <Nodes> statements line simples contexts decorators type_params strings handlers bases
%type <Nodes> params param_list lambda_params lambda_param_list names aliases imported
%type <Nodes> items arguments subscripts pairs target_list clauses

%precedence LAMBDA
%right IF ELSE
%precedence CLAUSE /* the `if` after a comprehension's range is no conditional expression */
%left OR
%left AND
%right NOT
%left '<' '>' EQ NE LE GE IN IS IS_NOT
%left '|'
%left '^'
%left '&'
%left SHL SHR
%left '+' '-'
%left '*' '/' '%' '@' FLOORDIV
%precedence '~'
%right POWER
%precedence '.' '(' '['

%%

input: START_STATEMENTS statements { p->result = node_suite(p, $2); }
     | START_STATEMENTS            { p->result = node_suite(p, NO_NODES); }
     | START_EXPRESSION tuple      { p->result = $2; }

statements: line
          | statements line { $$ = nodes_joined(p, $1, $2); }

line: simples NEWLINE
    | simples ';' NEWLINE
    | compound { $$ = ONE($1); }

simples: simple             { $$ = ONE($1); }
       | simples ';' simple { $$ = nodes_with(p, $1, $3); }

simple: tuple                    { $$ = node_new(p, NODE_EXPRESSION, @$, $1, NULL, NULL); }
      | assignment
      | tuple ':' expr           { $$ = node_new(p, NODE_ASSIGN, @$, $1, NULL, $3); }
      | tuple ':' expr '=' tuple { $$ = node_new(p, NODE_ASSIGN, @$, $1, $5, $3); }
      | tuple UPDATE tuple       { $$ = node_operator(p, NODE_UPDATE, update_op(p, @2), @$, $1, $3); }
      | RETURN                   { $$ = node_new(p, NODE_RETURN, @$, NULL, NULL, NULL); }
      | RETURN tuple             { $$ = node_new(p, NODE_RETURN, @$, $2, NULL, NULL); }
      | ASSERT expr              { $$ = node_new(p, NODE_ASSERT, @$, $2, NULL, NULL); }
      | ASSERT expr ',' expr     { $$ = node_new(p, NODE_ASSERT, @$, $2, $4, NULL); }
      | PASS                     { $$ = node_new(p, NODE_PASS, @$, NULL, NULL, NULL); }
      | BREAK                    { $$ = node_new(p, NODE_BREAK, @$, NULL, NULL, NULL); }
      | CONTINUE                 { $$ = node_new(p, NODE_CONTINUE, @$, NULL, NULL, NULL); }
      | yield                    { $$ = node_new(p, NODE_EXPRESSION, @$, $1, NULL, NULL); }
      | RAISE optional_expr      { $$ = node_new(p, NODE_RAISE, @$, $2, NULL, NULL); }
      | RAISE expr FROM expr     { $$ = node_new(p, NODE_RAISE, @$, $2, $4, NULL); }
      | DEL tuple                { $$ = node_new(p, NODE_DELETE, @$, $2, NULL, NULL); }
      | GLOBAL names             { $$ = node_list(p, NODE_GLOBAL, @$, NULL, $2); }
      | NONLOCAL names           { $$ = node_list(p, NODE_NONLOCAL, @$, NULL, $2); }
      | IMPORT aliases           { $$ = node_list(p, NODE_IMPORT, @$, NULL, $2); }
      | FROM module IMPORT imported { $$ = node_called(node_list(p, NODE_IMPORT, @$, NULL, $4), $2); }

assignment: tuple '=' assigned      { $$ = node_new(p, NODE_ASSIGN, @$, $1, $3, NULL); }
          | assignment '=' assigned { $$ = node_assigned_on(p, @$, $1, $3); }

assigned: tuple | yield

yield: YIELD           { $$ = node_operator(p, NODE_YIELD, PY_ADD, @$, NULL, NULL); }
     | YIELD tuple     { $$ = node_operator(p, NODE_YIELD, PY_ADD, @$, $2, NULL); }
     | YIELD FROM expr { $$ = node_operator(p, NODE_YIELD, PY_MUL, @$, $3, NULL); }

names: NAME           { $$ = ONE($1); }
     | names ',' NAME { $$ = nodes_with(p, $1, $3); }

module: dotted_name
      | '.'        { $$ = node_dotted(p, @$, NULL, NULL); }
      | '.' module { $$ = node_dotted(p, @$, NULL, $2); }
      | ELLIPSIS   { $$ = node_dotted(p, @$, NULL, node_dotted(p, @$, NULL, node_dotted(p, @$, NULL, NULL))); }
      | ELLIPSIS module { $$ = node_dotted(p, @$, NULL, node_dotted(p, @$, NULL, node_dotted(p, @$, NULL, $2))); }

dotted_name: NAME
           | dotted_name '.' NAME { $$ = node_dotted(p, @$, $1, $3); }

imported: aliases
        | '(' aliases comma ')' { $$ = $2; }
        | '*'                   { $$ = NO_NODES; }

aliases: alias             { $$ = ONE($1); }
       | aliases ',' alias { $$ = nodes_with(p, $1, $3); }

alias: dotted_name         { $$ = node_new(p, NODE_PAIR, @$, $1, NULL, NULL); }
     | dotted_name AS NAME { $$ = node_new(p, NODE_PAIR, @$, $1, $3, NULL); }

compound: FOR targets IN tuple suite else_part { $$ = node_for(p, @$, $2, $4, $5, $6); }
        | WHILE expr suite else_part { $$ = node_new(p, NODE_WHILE, @$, $2, $3, $4); }
        | IF expr suite elif_part    { $$ = node_new(p, NODE_IF, @$, $2, $3, $4); }
        | WITH contexts suite        { $$ = node_with(p, @$, $2, $3); }
        | TRY suite FINALLY suite    { $$ = node_new(p, NODE_TRY, @$, $2, NULL, $4); }
        | TRY suite handlers else_part finally_part { $$ = node_try(p, @$, $2, $3, $4, $5); }
        | decorators DEF NAME type_params '(' params ')' result suite {
              const Node *generics = node_list(p, NODE_LIST, @4, NULL, $4);
              const Node *decorators = node_list(p, NODE_LIST, @1, generics, $1);
              $$ = node_def(p, NODE_DEF, (Location){@2.offset, @9.end}, decorators, $3, $6, $8, $9);
          }
        | decorators CLASS NAME bases suite {
              const Node *decorators = node_list(p, NODE_LIST, @1, NULL, $1);
              $$ = node_def(p, NODE_CLASS, (Location){@2.offset, @5.end}, decorators, $3, $4, NULL, $5);
          }

bases: %empty                  { $$ = NO_NODES; }
     | '(' ')'                 { $$ = NO_NODES; }
     | '(' arguments comma ')' { $$ = $2; }

handlers: handler          { $$ = ONE($1); }
        | handlers handler { $$ = nodes_with(p, $1, $2); }

handler: EXCEPT optional_expr suite { $$ = node_new(p, NODE_EXCEPT, @$, $2, $3, NULL); }
       | EXCEPT expr AS NAME suite  { $$ = node_named(p, NODE_EXCEPT, @$, $4, $2, $5); }

finally_part: %empty        { $$ = NULL; }
            | FINALLY suite { $$ = $2; }

suite: ':' simples NEWLINE                  { $$ = node_suite(p, $2); }
     | ':' simples ';' NEWLINE              { $$ = node_suite(p, $2); }
     | ':' NEWLINE INDENT statements DEDENT { $$ = node_suite(p, $4); }

else_part: %empty     { $$ = NULL; }
         | ELSE suite { $$ = $2; }

elif_part: else_part
         | ELIF expr suite elif_part { $$ = node_suite(p, ONE(node_new(p, NODE_IF, @$, $2, $3, $4))); }

contexts: context              { $$ = ONE($1); }
        | contexts ',' context { $$ = nodes_with(p, $1, $3); }

context: expr         { $$ = node_new(p, NODE_PAIR, @$, $1, NULL, NULL); }
       | expr AS expr { $$ = node_new(p, NODE_PAIR, @$, $1, $3, NULL); }

decorators: %empty                      { $$ = NO_NODES; }
          | decorators '@' expr NEWLINE { $$ = nodes_with(p, $1, $3); }

type_params: %empty         { $$ = NO_NODES; }
           | '[' params ']' { $$ = $2; }

result: %empty     { $$ = NULL; }
      | ARROW expr { $$ = $2; }

params: %empty { $$ = NO_NODES; }
      | param_list comma

param_list: param                { $$ = ONE($1); }
          | param_list ',' param { $$ = nodes_with(p, $1, $3); }

param: lambda_param
     | '*' NAME ':' expr      { $$ = node_rest_param(p, @$, PY_MUL, $2), (void)$4; }
     | POWER NAME ':' expr    { $$ = node_rest_param(p, @$, PY_POW, $2), (void)$4; }
     | NAME ':' expr          { $$ = node_named(p, NODE_PARAM, @$, $1, $3, NULL); }
     | NAME ':' expr '=' expr { $$ = node_named(p, NODE_PARAM, @$, $1, $3, $5); }

lambda_params: %empty { $$ = NO_NODES; }
             | lambda_param_list comma

lambda_param_list: lambda_param                       { $$ = ONE($1); }
                 | lambda_param_list ',' lambda_param { $$ = nodes_with(p, $1, $3); }

lambda_param: NAME          { $$ = node_named(p, NODE_PARAM, @$, $1, NULL, NULL); }
            | NAME '=' expr { $$ = node_named(p, NODE_PARAM, @$, $1, NULL, $3); }
            | '*' NAME      { $$ = node_rest_param(p, @$, PY_MUL, $2); }
            | '*'           { $$ = node_rest_param(p, @$, PY_MUL, NULL); }
            | POWER NAME    { $$ = node_rest_param(p, @$, PY_POW, $2); }
            | '/'           { $$ = node_rest_param(p, @$, PY_DIV, NULL); }

comma: %empty | ','

targets: target
       | target ','                   { $$ = node_list(p, NODE_TUPLE, @$, NULL, ONE($1)); }
       | target ',' target_list comma { $$ = node_list(p, NODE_TUPLE, @$, NULL, nodes_joined(p, ONE($1), $3)); }

target_list: target                 { $$ = ONE($1); }
           | target_list ',' target { $$ = nodes_with(p, $1, $3); }

target: primary_target
      | '*' NAME                  { $$ = node_new(p, NODE_STAR, @$, $2, NULL, NULL); }
      | '(' targets ')'           { $$ = $2; }
      | '[' target_list comma ']' { $$ = node_list(p, NODE_LIST, @$, NULL, $2); }

primary_target: NAME
              | primary_target '.' NAME           { $$ = node_named(p, NODE_ATTRIBUTE, @$, $3, $1, NULL); }
              | primary_target '[' subscripts ']' { $$ = node_index(p, @$, $1, $3, false); }

clauses: for_clause                   { $$ = ONE($1); }
       | clauses for_clause           { $$ = nodes_with(p, $1, $2); }
       | clauses IF expr %prec CLAUSE { $$ = nodes_with(p, $1, $3); }

for_clause: FOR targets IN expr %prec CLAUSE { $$ = node_new(p, NODE_FOR, @$, $2, $4, NULL); }

tuple: item
     | item ','             { $$ = node_list(p, NODE_TUPLE, @$, NULL, ONE($1)); }
     | item ',' items comma { $$ = node_list(p, NODE_TUPLE, @$, NULL, nodes_joined(p, ONE($1), $3)); }

/* The lists name `expr` themselves, to spare their most common item a reduction. */
items: expr           { $$ = ONE($1); }
     | star           { $$ = ONE($1); }
     | items ',' expr { $$ = nodes_with(p, $1, $3); }
     | items ',' star { $$ = nodes_with(p, $1, $3); }

item: expr | star

/* `as` is for the contexts of `with (a as b, c as d):`, which parse as a tuple. */
star: '*' expr     { $$ = node_new(p, NODE_STAR, @$, $2, NULL, NULL); }
    | expr AS expr { $$ = node_new(p, NODE_PAIR, @$, $1, $3, NULL); }

expr: NAME
    | CONSTANT
    | ELLIPSIS
    | STRING
    | strings                          { $$ = node_joined(p, @$, $1); }
    | '(' ')'                          { $$ = node_list(p, NODE_TUPLE, @$, NULL, NO_NODES); }
    | '(' tuple ')'                    { $$ = node_bracketed($2, @$); }
    | '[' ']'                          { $$ = node_list(p, NODE_LIST, @$, NULL, NO_NODES); }
    | '[' items comma ']'              { $$ = node_list(p, NODE_LIST, @$, NULL, $2); }
    | '(' yield ')'                    { $$ = $2; }
    | '[' expr clauses ']'             { $$ = node_comprehension(p, NODE_LIST, @$, $2, $3); }
    | '(' expr clauses ')'             { $$ = node_comprehension(p, NODE_YIELD, @$, $2, $3); }
    | '{' expr clauses '}'             { $$ = node_comprehension(p, NODE_SET, @$, $2, $3); }
    | '{' pair clauses '}'             { $$ = node_comprehension(p, NODE_DICT, @$, $2, $3); }
    | '{' items comma '}'              { $$ = node_list(p, NODE_SET, @$, NULL, $2); }
    | '{' '}'                          { $$ = node_list(p, NODE_DICT, @$, NULL, NO_NODES); }
    | '{' pairs comma '}'              { $$ = node_list(p, NODE_DICT, @$, NULL, $2); }
    | expr '.' NAME                    { $$ = node_named(p, NODE_ATTRIBUTE, @$, $3, $1, NULL); }
    | expr '(' ')'                     { $$ = node_list(p, NODE_CALL, @$, $1, NO_NODES); }
    | expr '(' arguments ')'           { $$ = node_list(p, NODE_CALL, @$, $1, $3); }
    | expr '(' arguments ',' ')'       { $$ = node_list(p, NODE_CALL, @$, $1, $3); }
    | expr '(' expr clauses ')'        { $$ = node_list(p, NODE_CALL, @$, $1, ONE(node_comprehension(p, NODE_YIELD, @$, $3, $4))); }
    | expr '[' subscripts ']'          { $$ = node_index(p, @$, $1, $3, false); }
    | expr '[' subscripts ',' ']'      { $$ = node_index(p, @$, $1, $3, true); }
    | '+' expr %prec '~'               { $$ = UNARY(PY_ADD, @$, $2); }
    | '-' expr %prec '~'               { $$ = UNARY(PY_SUB, @$, $2); }
    | '~' expr                         { $$ = UNARY(PY_INVERT, @$, $2); }
    | NOT expr                         { $$ = UNARY(PY_NOT, @$, $2); }
    | expr POWER expr                  { $$ = BINARY(PY_POW, @$, $1, $3); }
    | expr '*' expr                    { $$ = BINARY(PY_MUL, @$, $1, $3); }
    | expr '/' expr                    { $$ = BINARY(PY_DIV, @$, $1, $3); }
    | expr '%' expr                    { $$ = BINARY(PY_MOD, @$, $1, $3); }
    | expr '@' expr                    { $$ = BINARY(PY_MATMUL, @$, $1, $3); }
    | expr FLOORDIV expr               { $$ = BINARY(PY_FLOORDIV, @$, $1, $3); }
    | expr '+' expr                    { $$ = BINARY(PY_ADD, @$, $1, $3); }
    | expr '-' expr                    { $$ = BINARY(PY_SUB, @$, $1, $3); }
    | expr SHL expr                    { $$ = BINARY(PY_SHL, @$, $1, $3); }
    | expr SHR expr                    { $$ = BINARY(PY_SHR, @$, $1, $3); }
    | expr '&' expr                    { $$ = BINARY(PY_BIT_AND, @$, $1, $3); }
    | expr '^' expr                    { $$ = BINARY(PY_BIT_XOR, @$, $1, $3); }
    | expr '|' expr                    { $$ = BINARY(PY_BIT_OR, @$, $1, $3); }
    | expr AND expr                    { $$ = BINARY(PY_AND, @$, $1, $3); }
    | expr OR expr                     { $$ = BINARY(PY_OR, @$, $1, $3); }
    | expr '<' expr                    { $$ = node_comparison(p, PY_LT, @$, $1, $3); }
    | expr '>' expr                    { $$ = node_comparison(p, PY_GT, @$, $1, $3); }
    | expr LE expr                     { $$ = node_comparison(p, PY_LE, @$, $1, $3); }
    | expr GE expr                     { $$ = node_comparison(p, PY_GE, @$, $1, $3); }
    | expr EQ expr                     { $$ = node_comparison(p, PY_EQ, @$, $1, $3); }
    | expr NE expr                     { $$ = node_comparison(p, PY_NE, @$, $1, $3); }
    | expr IN expr                     { $$ = node_comparison(p, PY_IN, @$, $1, $3); }
    | expr NOT IN expr                 { $$ = node_comparison(p, PY_NOT_IN, @$, $1, $4); }
    | expr IS expr                     { $$ = node_comparison(p, PY_IS, @$, $1, $3); }
    | expr IS_NOT expr                 { $$ = node_comparison(p, PY_IS_NOT, @$, $1, $3); }
    | expr IF expr ELSE expr           { $$ = node_new(p, NODE_CONDITIONAL, @$, $3, $1, $5); }
    | LAMBDA lambda_params ':' expr %prec LAMBDA { $$ = node_def(p, NODE_LAMBDA, @$, NULL, NULL, $2, NULL, $4); }
    | NAME WALRUS expr %prec LAMBDA    { $$ = node_named(p, NODE_WALRUS, @$, $1, $3, NULL); }

strings: STRING STRING  { $$ = nodes_with(p, ONE($1), $2); }
       | strings STRING { $$ = nodes_with(p, $1, $2); }

arguments: expr                   { $$ = ONE($1); }
         | argument               { $$ = ONE($1); }
         | arguments ',' expr     { $$ = nodes_with(p, $1, $3); }
         | arguments ',' argument { $$ = nodes_with(p, $1, $3); }

argument: star
        | NAME '=' expr { $$ = node_named(p, NODE_KEYWORD, @$, $1, $3, NULL); }
        | POWER expr    { $$ = node_new(p, NODE_KEYWORD, @$, $2, NULL, NULL); }

subscripts: expr                     { $$ = ONE($1); }
          | subscript                { $$ = ONE($1); }
          | subscripts ',' expr      { $$ = nodes_with(p, $1, $3); }
          | subscripts ',' subscript { $$ = nodes_with(p, $1, $3); }

subscript: star
         | optional_expr ':' optional_expr                   { $$ = node_new(p, NODE_SLICE, @$, $1, $3, NULL); }
         | optional_expr ':' optional_expr ':' optional_expr { $$ = node_new(p, NODE_SLICE, @$, $1, $3, $5); }

optional_expr: %empty { $$ = NULL; }
             | expr

pairs: pair           { $$ = ONE($1); }
     | pairs ',' pair { $$ = nodes_with(p, $1, $3); }

pair: expr ':' expr { $$ = node_new(p, NODE_PAIR, @$, $1, $3, NULL); }
    | POWER expr    { $$ = node_new(p, NODE_KEYWORD, @$, $2, NULL, NULL); }

%%

static PyOp update_op(const Parser *p, Location token)
{
    static const char signs[] = "+-*/%&|^<>@";
    static const PyOp ops[] = {PY_ADD,     PY_SUB,    PY_MUL,     PY_DIV, PY_MOD,
                               PY_BIT_AND, PY_BIT_OR, PY_BIT_XOR, PY_SHL, PY_SHR, PY_MATMUL};
    const char *text = p->text.source->text + token.offset;
    if (text[1] == '*' || text[1] == '/')
        return text[1] == '*' ? PY_POW : PY_FLOORDIV;
    return ops[strchr(signs, text[0]) - signs];
}

/* Of all that could come next, the one token that people most often forget. */
static const char *likely_omission(const yypcontext_t *context, const Parser *p)
{
    yysymbol_kind_t expected[YYNTOKENS];
    const int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    if (count == 1 && expected[0] != YYSYMBOL_NEWLINE && expected[0] != YYSYMBOL_YYEOF &&
        !p->bracket_depth)
        return yysymbol_name(expected[0]);
    const char *omission = p->bracket_depth ? "',' or a closing bracket" : NULL;
    for (int i = 0; i < count; i++) {
        if (expected[i] == YYSYMBOL_CONSTANT)
            return "an expression";
        if (expected[i] == YYSYMBOL_NAME)
            omission = "a name";
        else if (expected[i] == YYTRANSLATE(':') && !omission)
            omission = "':'";
    }
    return omission;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p)
{
    const Location where = *yypcontext_location(context);
    const yysymbol_kind_t found = yypcontext_token(context);
    reject_foreign_line(p, where);
    if (found == YYSYMBOL_INDENT)
        parse_fail(p, "syntax", where, "unexpected indentation");
    const char *omission = likely_omission(context, p);
    if (omission)
        parse_fail(p, "syntax", where, "expected %s before %s", omission, yysymbol_name(found));
    parse_fail(p, "syntax", where, "expected the end of the statement before %s",
               yysymbol_name(found));
}
