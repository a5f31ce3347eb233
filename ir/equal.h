/* Structural equality: the same program but for comments and the names of variables and buffers.
 * The two sides may come from different arenas; `arena` is scratch space. */
#ifndef IR_EQUAL_H
#define IR_EQUAL_H

#include "ir/stmt.h"

/* The functions' own names do not count, nor does `is_s_tir`, which one dialect cannot spell. */
bool func_equal(Arena *arena, const Func *a, const Func *b);

#endif
