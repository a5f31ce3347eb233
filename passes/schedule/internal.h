/* What the files of this folder share. */
#ifndef PASSES_SCHEDULE_INTERNAL_H
#define PASSES_SCHEDULE_INTERNAL_H

#include "ir/map.h"
#include "ir/rescue.h"
#include "passes/schedule/schedule.h"

/* Remembered answers. They are keyed by immutable nodes, so no step and no undo outdates them.
 * They live in s->lasting, and must not point into a step's working memory. */
struct Facts {
    Map pipelines; /* a scope as it was first seen -> its verdict */
    Params symbols_of;
    Exprs symbols;
};

/* The first version of the loop or block that the schedule saw. */
const Stmt *sch_first_version(Schedule *s, const Stmt *node);

/* workspace.c. Between these two, s->arena is a scratch arena. Leaving rescues the function, the
 * arguments and the result, and releases the rest. A refusal jumps past it, and so keeps all that
 * its message points to. */
void workspace_enter(Schedule *s);
void workspace_leave(Schedule *s, Values args, Value *result);
bool workspace_holds(const Schedule *s, const void *address);

void places_rescue(Schedule *s, const Rescue *rescue);

#endif
