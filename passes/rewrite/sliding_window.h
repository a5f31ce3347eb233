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
    bool strict;   /* what cannot be decided is refused, not warned of */
} Window;

/* Refuses a buffer that the block's scope does not allocate. */
Window window_of(Schedule *s, const Stmt *block, const Buffer *buffer, bool strict);
void require_sole_writer(Schedule *s, const Window *window);
/* The innermost loop around all the users, or else the scope. */
const Stmt *compute_level(const Stmt *scope, Users users);

/* Refuses unless `outer` and the loops between it and the window's level run in order. */
void require_serial_down_to_level(Schedule *s, const Window *window, const Stmt *outer);
/* Refuses unless the block gives a cell the same value whenever `outer` computes it. Its reductions
 * must finish within one iteration of `level`. */
void require_repeatable(Schedule *s, const Stmt *block, const Stmt *level, const Stmt *outer);
/* Whether the previous iteration of `loop` made each cell for which `skipped` holds. */
Answer skips_a_new_cell(Schedule *s, const Window *window, const Stmt *loop, const Expr *skipped);

bool index_wraps(const Expr *index, const Expr *size); /* it is `e % size`, for a constant size */
bool may_be_negative(Arena *arena, const Access *access, int dim);

/* The largest number of outer loops within one iteration of which each cell that `read` sees is
 * shown to be written, by one of `accesses`; -1 if there is none. */
int producing_depth(Arena *arena, const Access *read, Accesses accesses);

/* Refuses unless each cell of dimension `dim` is last read before the one `size` further is
 * written. */
void require_ring_fits(Schedule *s, const Window *window, int dim, const Expr *size, bool forward);
/* The buffer with `size` cells in that dimension. */
const Buffer *buffer_with_extent(Arena *arena, const Buffer *buffer, int dim, const Expr *size);

#endif
