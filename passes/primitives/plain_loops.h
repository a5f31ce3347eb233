/* What the steps share that give blocks to a function as people write it. */
#ifndef PASSES_PRIMITIVES_PLAIN_LOOPS_H
#define PASSES_PRIMITIVES_PLAIN_LOOPS_H

#include "ir/base/map.h"
#include "passes/schedule/schedule.h"

/* The function's root, or one around its body. Refuses a function whose loops are not all plain and
 * serial. */
Block root_of_plain_loops(Schedule *s);
bool is_root_block(const Stmt *node);

/* `stem`, or else `stem_N`; either is added to `names`. */
const char *unused_name(Arena *arena, Map *names, const char *stem);
const Expr *axis_for_loop(Arena *arena, const char *loop_name, DType dtype); /* vi for i */

/* Gives the function a root with these contents. */
void set_root(Schedule *s, Block fields);

#endif
