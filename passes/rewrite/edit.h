/* Edits that several primitives share. */
#ifndef PASSES_REWRITE_EDIT_H
#define PASSES_REWRITE_EDIT_H

#include "ir/arith/interval.h"
#include "passes/schedule/schedule.h"

/* A block or a loop with one more annotation; one of that key is replaced. */
void sch_set_annotation(Schedule *s, const Stmt *node, const char *key, const Attr *value);

/* Makes a T.where of the `if`s that hold just the block in its innermost loop, unless they read
 * memory. */
void sch_absorb_conditions(Schedule *s, const Stmt *block);

/* The largest subtree that holds nothing but `block` and loops around it. Refuses if the block is
 * the last leaf of its scope. */
const Stmt *sch_leaf_nest(Schedule *s, const Stmt *block);
/* Removes that subtree. */
void sch_remove_leaf(Schedule *s, const Stmt *block);

/* Replaces a buffer that a block around `node` allocates, throughout that block. */
void sch_replace_buffer(Schedule *s, const Stmt *node, const Buffer *old,
                        const Buffer *replacement);

/* `tree` with the bindings of its outer blocks in the iterator maps' normal form; `outer` are the
 * loops that will stand around it, outermost first. */
const Stmt *simplify_bindings(Analyzer *an, const Stmt *tree, Stmts outer,
                              bool preserve_unit_iters);

/* Serial loops around `body`, the first outermost. */
const Stmt *nest_loops(Arena *arena, Domain loops, const Stmt *body);

/* Refuses a storage scope that TVM does not know. */
StorageScope require_storage_scope(Schedule *s, const char *name);

/* The block around `block` that allocates its output `buffer`; refuses a parameter or a view. */
const Stmt *require_allocated(Schedule *s, const Stmt *block, const Buffer *buffer);

/* The block's annotations, listing one more region as one that TVM's lowering must take as written.
 */
Attrs with_explicit_region(Schedule *s, const Stmt *block, bool is_write, int index);

#endif
