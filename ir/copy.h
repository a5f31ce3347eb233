/* Carrying IR from one arena to another. Texts are shared, so the first must outlive the second. */
#ifndef IR_COPY_H
#define IR_COPY_H

#include "ir/subst.h"

/* With variables and buffers of its own, in the order of the old ones, and with the constants of
 * `sizes` (which may be NULL) put in and folded. */
const Func *func_copy(Arena *arena, const Func *func, const Subst *sizes);

/* Its variables stay, but for those that `subst` replaces. */
const Expr *expr_copy(Arena *arena, const Expr *e, const Subst *subst);

#endif
