/* One group of iterations of a loop, as vector statements. */
#ifndef PASSES_LOWER_WIDEN_H
#define PASSES_LOWER_WIDEN_H

#include "passes/lower/passes.h"

/* `body` for all values of `lane` below `lanes` at once. NULL if the lanes would take different
 * paths, or something in it has no vector form. */
const Stmt *widen_body(Scope *scope, const Stmt *body, const Expr *lane, int lanes);

/* phases.c. A loop around a short one that stores neighbouring cells, as a vector loop with a store
 * for each; or NULL. */
const Stmt *with_phases_written_out(Scope *scope, const Stmt *loop);
const Stmt *interleave_phases(Scope *scope, const Stmt *vector); /* any other stays as it is */

#endif
