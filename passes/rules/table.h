/* The table of default rules; its rows are in rules.def.
 *
 * A rule changes the IR only through instructions. It declines by calling refuse, with a reason for
 * --report, at any point: the driver then puts everything back. */
#ifndef PASSES_RULES_TABLE_H
#define PASSES_RULES_TABLE_H

#include "passes/rules/rule.h"

typedef struct {
    const int64_t *args;
    bool tuning;                 /* it is asked for a point of its space, not for its default */
    struct SharedPrefix *prefix; /* work that the rules for one function share; see stages.h */
} RuleRun;

#define RULE(id, ...) void rule_##id(Schedule *s, const RuleRun *run);
#include "passes/rules/rules.def"
#undef RULE

typedef enum { FOR_NONE, FOR_GPU, FOR_ADRENO, FOR_CPU, FOR_LLVM } Audience;
enum {
    RULE_TUNABLE = 1,
    /* TVM's rule of this name fails, instead of declining, on a function that has no root block;
     * and on one that has no normal form. gpu.Fallback then takes such a function. */
    RULE_ASSUMES_ROOT = 2,
    RULE_ASSUMES_NORMAL_FORM = 4,
    RULE_IS_LAST_RESORT = 8, /* it may take steps that are not proved, with their warnings */
};

typedef struct {
    const char *name;
    bool is_flag;
    int64_t fallback, min, max;
    const char *summary;
} RuleParam;

typedef struct Rule {
    const char *name;
    void (*apply)(Schedule *, const RuleRun *);
    Audience needs;      /* the targets on which it may run */
    Audience in_default; /* those on which `default` includes it */
    unsigned flags;
    const char *summary, *details;
    RuleParam params[MAX_RULE_PARAMS];
} Rule;

typedef LIST_OF(const Rule) Rules;
Rules all_rules(void);
const Rule *rule_named(const char *name); /* or NULL */
int rule_param_count(const Rule *rule);
RuleCall rule_with_defaults(const Rule *rule);

bool audience_includes(Audience audience, const Target *target);
const char *audience_name(Audience audience); /* "a GPU target" */

/* Runs one rule and marks the function. False, with the reason in s->refusal, if it declines. */
bool rule_attempt(Schedule *s, const RuleCall *call, bool tuning, struct SharedPrefix *prefix);

/* A rule's choice: `untuned`, or while tuning a traced draw from `candidates`. Hand the value to
 * split or annotate as it is, so that the trace names the draw. A tuner knows a choice by the line
 * that makes it, and takes neighbours in the list to be alike. */
#define rule_choose(s, run, ...) rule_choose_at(s, run, __func__, __LINE__, __VA_ARGS__)
Value rule_choose_at(Schedule *s, const RuleRun *run, const char *function, int line,
                     int64_t untuned, Ints candidates);
#define INTS(...) LIST_LITERAL(Ints, int64_t, __VA_ARGS__)
#define CHOOSE(s, run, untuned, ...) rule_choose(s, run, untuned, INTS(__VA_ARGS__))

#endif
