/* The work on one function of a module: what it is to get, and what is kept of the outcome. */
#ifndef PASSES_PIPELINE_JOB_H
#define PASSES_PIPELINE_JOB_H

#include "passes/pipeline/pipeline.h"
#include "passes/script/recipe/recipe.h"
#include "passes/script/runner.h"
#include "passes/script/trace/trace.h"

/* A stretch of the trace: its steps, for JSON, or its lines. */
typedef struct {
    Steps steps;
    const char *lines;
} TracePart;

typedef struct {
    const ModuleItem *item;
    TraceStyle style;
    bool is_chosen;
    LIST_OF(const Section *) sections; /* of recipes */
    bool is_scripted;                  /* Python has asked for it */
    struct Work *work;                 /* between its start and its end */

    /* The outcome. It lives in the keeper of the thread that did the job. */
    Diags diags;
    Span span;        /* its `def` line */
    const char *tag;  /* its "Compiler" attribute, or NULL */
    const Hook *hook; /* that claimed it, or NULL */
    Strings callees;  /* in source order; only if the plan has hooks */
    TracePart hook_trace, trace;
    const char *record_report, *report; /* lines; and that of the rules, without its end */
    Scheduled scheduled;                /* its arena is NULL unless it had to be kept */
} Job;
typedef LIST_OF(Job) Jobs;

typedef struct {
    const Pipeline *pipeline;
    RuleList rules; /* the plan's, then the pipeline's */
    bool fast_math;
    Map hooks; /* by kind */
    Jobs jobs; /* one for each PrimFunc, in the module's order */
    Map jobs_by_name;
    bool is_any_chosen; /* of the functions that steps are for */
    Arenas *arenas;     /* that live as long as the result */
} Run;

typedef struct {
    Arena *keeper;
    Timings timings;
    int64_t lap_start;
} Worker;

/* assign.c */
/* Makes the jobs, and gives each its sections of recipes. False after adding a diagnostic. */
bool jobs_assign(Arena *arena, Run *run, Diags *diags);
Job *job_named(const Run *run, const char *name); /* or NULL */
/* Why no function answers to `name`; NULL stands for the one that goes without saying. */
Diag unmatched_function(Arena *arena, const Run *run, const char *name, Span span);

/* scripts.c: runs the plan's Python, which starts the jobs that it asks for. False if it fails:
 * then `*failed` is the job to run for the message, or else NULL with that in `diags`. */
bool scripts_run(Arena *arena, Run *run, Worker *worker, Job **failed, Diags *diags);

/* job.c */
bool job_has_work(const Run *run, const Job *job);
void job_run(const Run *run, Job *job, Worker *worker); /* from where it is, to its end */
/* For Python: starts the job, and runs its recipes up to `section`. NULL if that fails. */
Runner *job_advance(const Run *run, Job *job, Worker *worker, const Section *section);
Runner *job_runner(const Job *job); /* of one that was started */
/* Warns, once, if the section is a tuning record of other arguments than the started job's. */
void job_expect_signature(Job *job, const Section *section);
void job_fail(Job *job, const Diag *error);
void job_drop(Job *job);            /* one that was started and will not be run */
int64_t worker_lap(Worker *worker); /* nanoseconds since the last */
void timings_add(Arena *arena, Timings *timings, Timing timing);

/* tunable.c: of the steps since `start`. `changes` has the Change of a step, by its arguments. */
Tunable *tunable_new(const Schedule *s, const ScheduleState *start, const Map *changes);

/* hooks.c */
/* The jobs that a hook claimed: hook by hook, each in the order of the walk over calls. */
typedef LIST_OF(const Job *) JobOrder;
JobOrder hooks_order(Arena *arena, const Run *run);
void hooks_warn(Arena *arena, const Run *run, Diags *diags);

#endif
