/* A producer that is computed a window at a time inside its consumers' loops: skipping what the
 * last window made, and keeping the windows in a ring. */
#ifndef PASSES_REWRITE_SLIDING_WINDOW_H
#define PASSES_REWRITE_SLIDING_WINDOW_H

#include "passes/rewrite/copy_nest.h"

typedef struct {
    const Stmt *block, *scope;
    const Stmt *level; /* the innermost loop around the block and all its readers, or the scope */
    Users users;
    Region cell;   /* the block's declared write, over its loops */
    Region region; /* what that spans in one iteration of `level`, whatever the predicate */
} Window;

/* Refuses a buffer that the block's scope does not allocate. */
Window window_of(Schedule *s, const Stmt *block, const Buffer *buffer);
void require_sole_writer(Schedule *s, const Window *window);
/* The innermost loop around all the users, or else the scope. */
const Stmt *compute_level(const Stmt *scope, Users users);

bool index_wraps(const Expr *index, const Expr *size); /* it is `e % size`, for a constant size */
bool may_be_negative(Arena *arena, const Access *access, int dim);

/* The buffer with `size` cells in that dimension. */
const Buffer *buffer_with_extent(Arena *arena, const Buffer *buffer, int dim, const Expr *size);

#endif
