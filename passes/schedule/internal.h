/* What the files of this folder share. */
#ifndef PASSES_SCHEDULE_INTERNAL_H
#define PASSES_SCHEDULE_INTERNAL_H

#include "ir/map.h"
#include "passes/schedule/schedule.h"

/* Remembered answers. They are keyed by immutable nodes, so no step and no undo outdates them. */
struct Facts {
    Map pipelines; /* a scope as it was first seen -> its survey */
    Params symbols_of;
    Exprs symbols;
};

/* The first version of the loop or block that the schedule saw. */
const Stmt *sch_first_version(Schedule *s, const Stmt *node);

#endif
