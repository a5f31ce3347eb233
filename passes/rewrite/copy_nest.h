/* The nests that copy a buffer to or from its cache. */
#ifndef PASSES_REWRITE_COPY_NEST_H
#define PASSES_REWRITE_COPY_NEST_H

#include "passes/rewrite/accesses.h"
#include "passes/rewrite/insertion.h"

/* int32 for a constant range that fits it, else the type of the extent. */
DType narrowest_index_type(Range range);

/* A buffer of `fields`, whose offset keeps the index type of `original`, as in TVM. */
const Buffer *buffer_reshaped(Arena *arena, const Buffer *original, Buffer fields);

/* A nest under construction, around one block of spatial axes. */
typedef struct {
    Domain loops;
    Axes axes;
    const Expr *predicate; /* or NULL */
} CopyNest;

/* Adds a loop PREFIXn over `range` and an axis vn bound to it; returns the axis's variable. */
const Expr *copy_add_axis(Arena *arena, CopyNest *nest, const char *prefix, Range range);
/* The nest around a block that stores `value` in `cell`, a load. As in TVM, it declares only the
 * cell that it copies, not what the indices read. */
const Stmt *copy_store(Arena *arena, const CopyNest *nest, const char *name, const Expr *cell,
                       const Expr *value);
Value copy_handle(const Stmt *nest); /* of its block */

/* What keeps the cell inside its buffer, over the nest's variables, for a copy that stands in
 * `holder`. Nothing for a dimension that it cannot leave; or that `original`, which may be NULL,
 * can leave as well, so that the sizes are taken on trust. */
const Expr *copy_bounds_guard(Schedule *s, const CopyNest *nest, const Expr *cell,
                              const Stmt *holder, const Stmt *original);
void copy_keep_in_bounds(Schedule *s, CopyNest *nest, const Expr *cell, const Stmt *holder,
                         const Stmt *original); /* adds it to the predicate */

/* What the predicates of the blocks inside `block` say of its axes, where they touch a buffer. */
const Expr *block_nested_guard(Arena *arena, const Stmt *block, const Buffer *buffer,
                               bool is_write);
/* What a block's declared region spans in one run of the body of `holder`. */
Region region_under(Schedule *s, const Stmt *block, Region declared, bool is_write,
                    const Stmt *holder);

bool region_is_whole(Analyzer *an, Region region);

/* `e`, which stands in `node`, with the axes of the blocks around it replaced by their values. */
const Expr *in_loop_terms(Schedule *s, const Stmt *node, const Expr *e);
/* How many loops are around the buffer once TVM has lowered it: those that all its accesses share,
 * but none that drives a writer's reduce or opaque axis. */
int allocation_depth(const Access *read, Accesses accesses);

#endif
