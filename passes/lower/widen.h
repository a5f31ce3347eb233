/* One group of iterations of a loop, as vector statements. */
#ifndef PASSES_LOWER_WIDEN_H
#define PASSES_LOWER_WIDEN_H

#include "passes/lower/passes.h"

/* `body` for all values of `lane` below `lanes` at once. NULL if the lanes would take different
 * paths, or something in it has no vector form. */
const Stmt *widen_body(Scope *scope, const Stmt *body, const Expr *lane, int lanes);

#endif
