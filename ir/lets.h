/* The variables of T.Let expressions. */
#ifndef IR_LETS_H
#define IR_LETS_H

#include "ir/stmt.h"

/* Gives each T.Let a variable of its own. A step that repeats an expression repeats its lets, and
 * TVM does not load a function that binds a variable twice. */
const Stmt *stmt_with_distinct_lets(Arena *arena, const Stmt *s);

#endif
