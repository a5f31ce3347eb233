/* What the files of this folder share. */
#ifndef PASSES_SCHEDULE_INTERNAL_H
#define PASSES_SCHEDULE_INTERNAL_H

#include "ir/base/map.h"
#include "ir/promote.h"
#include "passes/schedule/schedule.h"

/* Remembered answers. They are keyed by immutable nodes, so no step and no undo outdates them.
 * They live in s->lasting, and must not point into a step's working memory. */
struct Facts {
    Map pipelines; /* a scope as it was first seen -> its verdict */
    Map keys;      /* the storage of a long list of annotations -> its index */
    Params symbols_of;
    Exprs symbols;
    uint32_t input_size;
    const Block *affine; /* the last whose bindings were found affine, and in which loops */
    Domain affine_loops;
    const Stmt *fitting; /* the last body that was found within the limits, and of which target */
    const Target *fitting_target;
};

/* The first version of the loop or block that the schedule saw. */
const Stmt *sch_first_version(Schedule *s, const Stmt *node);

bool has_several_writers(Schedule *s, const Stmt *scope, const Buffer *buffer);

/* scratch.c. While a step runs, s->arena is a scratch arena. Leaving it promotes the function, the
 * warnings, the arguments and the result; abandoning it, once the state is restored, the refusal.
 */
void scratch_enter(Schedule *s);
void scratch_leave(Schedule *s, Values args, Value *result);
void scratch_abandon(Schedule *s);
bool scratch_holds(const Schedule *s, const void *address);

void node_table_promote(Schedule *s, const Promotion *promotion);

void record_revision(Schedule *s);               /* after a step that changed the function */
void add_warning(Schedule *s, StepDiag warning); /* unless it has been given already */

#endif
