/* Finding the record for a function, and replaying it. */
#ifndef PASSES_TUNE_LOOKUP_H
#define PASSES_TUNE_LOOKUP_H

#include "passes/rules/rule.h"
#include "passes/tune/database.h"

typedef struct {
    Database *database;     /* or NULL */
    const char *conditions; /* those of this run, which choose among a kernel's series */
    const Record *only;     /* if set, this is replayed and nothing is looked up */
    RuleList rules;         /* that take a function without a record */
} Lookup;

/* Replays and validates the fastest record that fits; false if there is none, and `s` is then as it
 * was. It marks nothing. `before_steps` is the state before the user's steps: if those are a space
 * that was tuned, the record takes their place. `report`, unless NULL, gets lines for --report. */
bool lookup_apply(const Lookup *lookup, Schedule *s, const ScheduleState *before_steps,
                  Text *report, Diags *diags);

/* The condition of times that leave out the packing of its constants; "" if it lists none. */
const char *prepack_condition(Arena *arena, const Func *func);

#define FAST_MATH_CONDITION "fast-math"
#define WINOGRAD_CONDITION "winograd" /* of a space whose untuned schedule has that step */
bool steps_have_winograd(Steps steps);

bool has_drawn_since(const Schedule *s, const ScheduleState *before);

#endif
