/* IR as TVMScript, byte for byte as TVM prints it. */
#ifndef IR_PRINT_PRINT_H
#define IR_PRINT_PRINT_H

#include "ir/stmt.h"
#include "ir/text.h"

typedef enum { DIALECT_CLASSIC, DIALECT_0_26, DIALECT_0_27 } Dialect;

/* For messages, traces and tests: in the newest dialect, with variables under their own names. */
const char *expr_text(Arena *arena, const Expr *e);
const char *region_text(Arena *arena, Region region);
const char *stmt_text(Arena *arena, const Stmt *s);
const char *func_text(Arena *arena, const Func *func);

/* A few lines of `func` around the given statements, with those underlined. */
const char *print_excerpt(Arena *arena, const Func *func, Stmts culprits, Dialect dialect);

/* A Python string literal that reads back as `string`. */
void print_quoted(Text *out, const char *string);

#endif
