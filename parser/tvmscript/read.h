/* Small pieces of TVMScript as IR. Each function returns NULL or false after adding a diagnostic;
 * `diags` may be NULL for a text of our own, and a fault in it is then fatal. */
#ifndef PARSER_TVMSCRIPT_READ_H
#define PARSER_TVMSCRIPT_READ_H

#include "ir/stmt.h"
#include "parser/syntax.h"

/* What the free names of an expression mean. NULL stands for no names at all. */
typedef struct {
    Exprs vars; /* known by their own names, like `buffers` */
    Buffers buffers;

} Names;

/* lambda params: (results) */
typedef struct {
    Exprs params;
    Exprs results;
    Ints separators; /* how many results stand before each AXIS_SEPARATOR */
} Lambda;

/* A parameter i has the type types[i], or the last of them; `*rest` takes what `count` leaves. */
typedef struct {
    const DType *types; /* int32 if NULL */
    int count;
} LambdaParams;

/* Plain literals that meet no typed neighbour are int32 or float32. */
const Expr *read_expr(Arena *arena, const char *text, const Names *names, Diags *diags);
bool read_lambda(Arena *arena, const char *text, LambdaParams params, const Names *names,
                 Diags *diags, Lambda *lambda);

#endif
