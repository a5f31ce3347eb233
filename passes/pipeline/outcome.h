/* What every schedule goes through once its steps are taken, and the messages that it leaves. */
#ifndef PASSES_PIPELINE_OUTCOME_H
#define PASSES_PIPELINE_OUTCOME_H

#include "passes/schedule/schedule.h"

typedef struct {
    Schedule *s;
    Dialect dialect;
    Diags *diags;
    const char *hook; /* the kind of the one that is running, or NULL */
    int warnings_reported;
} Outcome;

void outcome_warn(Outcome *o); /* of what is new */

/* Validates the steps so far, and reports. False if they change the result. */
bool outcome_validate(Outcome *o);
bool outcome_approximate(Outcome *o); /* --fast-math; false after reporting a refusal */

/* Reports `error`, or without one the schedule's refusal. But a step before a refused one may have
 * changed the result, and then that is the news. */
void outcome_fail(Outcome *o, const Diag *error);

/* Warns of what `original` declares wrongly, and protects the result from TVM's lowering. */
void outcome_seal(Outcome *o, const Func *original);

void outcome_report_bug(Outcome *o, const Func *original); /* if the IR was ever broken */

#endif
