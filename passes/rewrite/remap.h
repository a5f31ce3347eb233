/* Rewriting every access to one buffer. */
#ifndef PASSES_REWRITE_REMAP_H
#define PASSES_REWRITE_REMAP_H

#include "ir/stmt.h"

/* Rewrites the indices of each access to `buffer`, and its declared regions. An access is given as
 * ranges of extent 1; the callback may edit the list in place. */
typedef Ranges (*RangesMap)(Ranges ranges, const void *context);
const Stmt *stmt_map_accesses(Arena *arena, const Stmt *stmt, const Buffer *buffer, RangesMap map,
                              const void *context);
/* `block` with every access to `buffer` turned into `cell`, a load that may use its axes. Its
 * bindings and T.where stay, since the axes mean nothing there. */
const Stmt *stmt_redirect_to_cell(Arena *arena, const Stmt *block, const Buffer *buffer,
                                  const Expr *cell);

#endif
