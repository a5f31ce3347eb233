/* The steps of a recipe that stand for one instruction or another, depending on the IR. */
#ifndef PASSES_DIRECTIVES_ROUTE_H
#define PASSES_DIRECTIVES_ROUTE_H

#include "passes/schedule/schedule.h"

/* As sch_do, but a level may be the word "root" or "inline", notes redirect parallel, vectorize and
 * bind, and the target is checked. */
Value directive_do(Schedule *s, InstrId id, Values args);

/* `args` are those of split. */
Value directive_split(Schedule *s, Values args, const char *tail);

#endif
