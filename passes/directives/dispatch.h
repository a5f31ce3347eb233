/* The steps of a recipe that stand for one instruction or another, depending on the IR. */
#ifndef PASSES_DIRECTIVES_DISPATCH_H
#define PASSES_DIRECTIVES_DISPATCH_H

#include "passes/schedule/schedule.h"

/* As sch_do, but a level may be the word "root" or "inline", and annotations redirect parallel,
 * vectorize and bind. `tail` is the strategy of a split, or NULL. Messages name the step that was
 * asked for.
 */
Value directive_do(Schedule *s, InstrId id, Values args, const char *tail);

/* A trace holds the steps as they were routed, but one written by hand may ask for these. */
bool is_routed_in_traces(InstrId id, Values args);

/* Not for the replay of a trace, which carries no target. */
void require_target_for(Schedule *s, InstrId id);

#endif
