/* IR as TVMScript, byte for byte as TVM prints it. */
#ifndef IR_PRINT_PRINT_H
#define IR_PRINT_PRINT_H

#include "ir/base/map.h"
#include "ir/base/text.h"
#include "ir/stmt.h"

typedef enum { DIALECT_CLASSIC, DIALECT_0_26, DIALECT_0_27 } Dialect;

typedef struct {
    Dialect dialect;
    int indent;             /* the column of the decorator */
    const char *class_name; /* that calls to other functions go through; NULL for "Module" */
    /* The keys are the file's TypeVars, or it is NULL. TVM prints `n = T.int32()` under one of
     * those names, but cannot read that back; this renames such a variable. */
    const Map *avoided;
} PrintStyle;

/* Appends the function, from its decorator to its last line break. Returns the names that the file
 * must declare as TypeVars. Works in the arena of `out`. */
Strings print_func(Text *out, const Func *func, PrintStyle style);

/* For messages, traces and tests: in the newest dialect, with variables under their own names. */
const char *expr_text(Arena *arena, const Expr *e);
const char *expr_brief(Arena *arena, const Expr *e); /* for people: n + 1, not n + T.int64(1) */
const char *region_text(Arena *arena, Region region);
const char *attr_text(Arena *arena, const Attr *attr);
const char *func_text(Arena *arena, const Func *func);

/* A few lines of `func` around the given statements, with those underlined; NULL if it holds
 * none of them. */
const char *print_excerpt(Arena *arena, const Func *func, Stmts culprits, Dialect dialect);

/* A Python string literal that reads back as `string`. */
void print_quoted(Text *out, const char *string);

/* A finite number as TVM writes it, which reads back exactly: 2.0, 0.10000000000000001. */
void print_real(Text *out, double value);

#endif
