/* Tunable spaces: the schedules that a rule offers for one function. */
#ifndef PASSES_TUNE_SPACE_H
#define PASSES_TUNE_SPACE_H

#include "passes/rules/rule.h"

typedef struct {
    RuleOutcome outcome; /* of the untuned default */
    /* Up to `count` marked results that differ in their IR and keep within the target's limits;
     * the first is the untuned default. sch_restore puts one, with its trace, into the schedule. */
    LIST_OF(ScheduleState) candidates;
} Space;

/* Samples the space of the first rule that applies, and leaves `s` as it was. s->target must be
 * set. The same seed gives the same candidates. */
Space rules_space(Schedule *s, RuleList rules, int count, uint64_t seed);

#endif
