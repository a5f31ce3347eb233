/* Running an elementwise consumer inside its producer, at the moment when a cell is stored.
 *
 * That takes the inverse of the consumer's indices, which says what instance reads the cell, and a
 * guard for the cells that no instance reads. */
#ifndef PASSES_REWRITE_CONSUMER_FUSION_H
#define PASSES_REWRITE_CONSUMER_FUSION_H

#include "passes/rewrite/nest.h"

typedef struct {
    const Stmt *block;
    const Expr *load; /* of the producer's buffer */
} Consumer;

/* Refuses unless `block` is one store that reads one cell of `buffer`. */
Consumer consumer_of(Schedule *s, const Stmt *block, const Buffer *buffer);

/* The consumer's store for the cell that `store` sets, and where there is one. Both are in terms of
 * the producer's axes; in the store, `cell` stands for the value read. */
typedef struct {
    const Stmt *store;
    const Expr *cell;
    const Expr *guard;
} MovedConsumer;
MovedConsumer consumer_move(Schedule *s, Consumer consumer, const Stmt *producer,
                            const Stmt *store);

/* The producer's predicate, with `guard` on its axes added. */
const Expr *predicate_with_guard(Schedule *s, const Stmt *producer, const Expr *guard);

/* Substitutes for a block's axes. Inside an index the new value keeps its own type; where an axis
 * is used as a number, it is converted to that of the axis. */
const Expr *replace_axes(Arena *arena, const Expr *e, const Subst *axes);

/* `e` is T.address_of a cell of `buffer`, for which no value can stand. */
bool is_address_in(const Expr *e, const Buffer *buffer);

/* Refuses a block whose store is not one expression of its axes. */
void require_single_store(Schedule *s, const Stmt *block);

/* Removes `buffer` from the block `scope`, which allocates it, and infers anew the regions of the
 * blocks that declare it. Refuses if anything else still uses it. */
const Stmt *without_buffer(Schedule *s, const Stmt *scope, const Buffer *buffer);

#endif
