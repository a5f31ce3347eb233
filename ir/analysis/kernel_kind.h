/* What kind of work a function does, for `when` and for outlines. */
#ifndef IR_ANALYSIS_KERNEL_KIND_H
#define IR_ANALYSIS_KERNEL_KIND_H

#include "ir/stmt.h"

#define KERNEL_KINDS "matmul", "reduction", "injective", "other"

/* "matmul" if some block sums products of two inputs, as a product of matrices or of a matrix and
 * a vector does; else "reduction" if some block reduces; else "injective" if there are blocks and
 * all their axes are spatial; else "other". */
const char *kernel_kind(Arena *arena, const Func *func);

/* The block that gives it that kind: the first such, or the last injective one. NULL for "other".
 */
const Stmt *kernel_main_block(Arena *arena, const Func *func);

#endif
