/* Applies a plan to a module: hooks, then steps, then tuning records or default rules.
 *
 * Functions are independent. Each that has work is read into an arena of its own, scheduled, handed
 * to `finish` and freed, on any thread; all that comes back is put in order afterwards, so nothing
 * depends on the number of threads. */
#ifndef PASSES_PIPELINE_PIPELINE_H
#define PASSES_PIPELINE_PIPELINE_H

#include "parser/module/module.h"
#include "passes/rules/rule.h"
#include "passes/script/recipe/plan.h"
#include "passes/tune/lookup.h"
#include "passes/tune/record.h"

/* A traced step that changed the IR. */
typedef struct {
    const char *name; /* of the instruction */
    const char *line; /* as in the trace */
    const Func *before, *after;
} Change;

/* One function that was read. All of it lives in `arena`. */
typedef struct {
    int item; /* of the module */
    Arena *arena;
    const Func *before, *after;          /* the same if nothing changed */
    const Target *target;                /* or NULL */
    const struct Intrinsics *intrinsics; /* with those that scripts have registered */
    LIST_OF(Change) changes;             /* with `keep_changes`; on failure, those before it */
    bool has_failed;
    const Tunable *tunable; /* with `describes`, if a space or a record has scheduled it */
} Scheduled;

typedef enum { TRACE_NONE, TRACE_PYTHON, TRACE_JSON } TraceForm;

typedef struct {
    const Module *module;
    const bool *chosen; /* for each item, whether -f lets it through; NULL without -f */
    const Plan *plan;
    Lookup lookup;
    RuleList rules;       /* tried after the plan's */
    const Target *target; /* overrides the plan's; or NULL */
    const struct Intrinsics *intrinsics;
    uint64_t seed;
    int64_t jobs;    /* threads; 0 for as many as help */
    Dialect dialect; /* of the trace */
    TraceForm trace;
    bool prepack;
    bool fast_math; /* whatever the plan says */
    bool report, require_scheduled, keep_changes, measure;
    bool keep_functions; /* return them in PipelineResult, not only to `finish` */

    /* For a tuner. */
    bool describes;
    const ModuleItem
        *only; /* if set, no other function is scheduled; unlike -f, it moves no step */
    const Guide *guide;

    /* If set, called on the function's thread. `keeper` is that thread's, and outlives the run. */
    void (*finish)(void *context, const Scheduled *function, Arena *keeper);
    void *context;
} Pipeline;

typedef struct {
    const char
        *name; /* "read", "hooks", "steps", "records", "rules", "rule NAME", "trace", "finish" */
    int64_t nanoseconds;
    int count;
} Timing;
typedef LIST_OF(Timing) Timings;

typedef struct {
    Text trace;      /* the whole file */
    Text report;     /* lines for each function that the records or the rules saw */
    Timings timings; /* with `measure`; summed over the threads */
    int threads;
    LIST_OF(Scheduled) functions; /* with `keep_functions`; in the module's order */
    Arenas arenas;                /* the keepers, and those of `functions`: the caller frees them */
} PipelineResult;

/* Errors and warnings go to `diags`, in the module's order; those of functions after the first that
 * fails are dropped. */
PipelineResult pipeline_run(Arena *arena, const Pipeline *pipeline, Diags *diags);

bool pipeline_has_fast_math(const Pipeline *pipeline); /* by its own word or the plan's */

#endif
