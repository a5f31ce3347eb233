/* Inlining a block and hoisting an init move accesses past others. These checks go by the real
 * loads and stores of the statements that are passed, and refuse where an order would change. */
#ifndef PASSES_PRIMITIVES_CODE_MOTION_SAFETY_H
#define PASSES_PRIMITIVES_CODE_MOTION_SAFETY_H

#include "passes/rewrite/nest.h"

/* The value that `producer` stores is the same if it is computed where it is read. */
void require_producer_can_sink(Schedule *s, const Stmt *producer);

/* `consumer` may run in its producer. */
void require_consumer_can_hoist(Schedule *s, const Stmt *consumer, const Stmt *producer);

/* All the inits of the nest's block may run before the nest. */
void require_init_can_hoist(Schedule *s, Analyzer *an, const Nest *nest);

/* All the terms of the nest's block may be computed before the nest. */
void require_invariant_inputs(Schedule *s, const Nest *nest);

/* Within the nest, instances with different spatial axes have different cells at `store`. */
void require_cells_apart(Schedule *s, Analyzer *an, const Nest *nest, const Stmt *store);

#endif
