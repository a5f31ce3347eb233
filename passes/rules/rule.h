/* Default rules, as their callers see them: lists of rules, and the driver for one function. */
#ifndef PASSES_RULES_RULE_H
#define PASSES_RULES_RULE_H

#include "passes/schedule/schedule.h"
#include "targets/target.h"

enum { MAX_RULE_PARAMS = 2 };

/* A rule with its arguments. `rule` is NULL for `default`, which depends on the target. */
typedef struct {
    const struct Rule *rule;
    int64_t args[MAX_RULE_PARAMS];
} RuleCall;
typedef LIST_OF(RuleCall) RuleList;

/* Appends the rules of "gpu.LowBatchGEMV(bucket=4),default" to `list`. On bad input: false, and
 * an error at `span`. */
bool rules_parse(Arena *arena, const char *text, Span span, RuleList *list, Diags *diags);

typedef struct {
    const char *rule;
    StepDiag why;
} RuleDecline;

typedef struct {
    bool was_scheduled;   /* it had the mark already, so no rule was tried */
    const char *taken_by; /* the rule's name, or NULL */
    RuleCall call;        /* that rule, with its arguments */
    LIST_OF(RuleDecline) declined;
} RuleOutcome;

/* Applies the first rule that can finish, and marks the function; the others leave no trace.
 * s->target must be set. It never refuses, so it needs no sch_try. */
RuleOutcome rules_apply(Schedule *s, RuleList rules);

/* The function's line of --report, without a newline. */
const char *rules_report(Schedule *s, const RuleOutcome *outcome);

/* For `list`, `help` and completion. */
Strings rule_names(Arena *arena);
void rules_list(Text *out);
bool rule_help(Text *out, const char *name); /* false if there is no such rule */

#endif
