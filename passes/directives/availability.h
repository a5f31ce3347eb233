/* Whether the data is there for a block that computes more than it did, and for the readers of one
 * that computes less. */
#ifndef PASSES_DIRECTIVES_AVAILABILITY_H
#define PASSES_DIRECTIVES_AVAILABILITY_H

#include "passes/legality/legality.h"

/* The loads of a block, its bindings and its predicate, ordered as in sch_accesses_to. */
Accesses reads_of_block(Schedule *s, const Stmt *block);

/* For a read from sch_accesses_to: whether each cell that it sees is a parameter's, or was written
 * since TVM would have allocated the buffer. The second asks too that it stay inside the buffer. */
bool is_available(Schedule *s, Access read);
/* The first read of the buffer that is not shown to be filled, or NULL. */
const Access *unfilled_read(Schedule *s, const Buffer *buffer);

/* After a block got other loops. `has_new_instances`: its axes take values that they never took. */
void require_room_to_grow(Schedule *s, const Stmt *block, bool has_new_instances);
void require_writes_in_bounds(Schedule *s, const Stmt *block);
/* Refuses an integer division whose divisor changes with `vars` and is not shown to be nonzero. */
void require_no_new_divisor(Schedule *s, const Stmt *block, Exprs vars);

#endif
