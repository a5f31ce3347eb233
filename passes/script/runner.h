/* The interpreter of scripts: runs their statements on the schedule of one function. */
#ifndef PASSES_SCRIPT_RUNNER_H
#define PASSES_SCRIPT_RUNNER_H

#include "ir/base/map.h"
#include "passes/schedule/schedule.h"
#include "passes/script/script.h"

/* What a name stands for: a value, or a lambda, which is typed only where it is used. */
typedef struct Binding {
    Value value;
    const Node *lambda;
    const Source *source;
    const struct Binding *shadowed; /* what the name stood for before */
} Binding;

typedef struct Runner {
    Schedule *s;
    Arena *arena;
    /* If set, there is no IR: each step is handed to this and not run. `results` is how many names
     * the script gives to what it returns, or -1. */
    Value (*record)(struct Runner *r, const Call *call, Values args, int results);

    const Source *source;
    bool in_recipe;
    int steps_run, items_made;
    Map names;
    Strings trail; /* the names, as they were bound: to undo an optional group */
    Map symbols;   /* variables for sampled integers; without IR, for free names */
    bool has_met_sampled, keeps_sampled; /* while a lambda is read */
    Map levels;                          /* by name */
    Map loop_names;                      /* by id: aliases and lineage */
    Map block_handles;                   /* by id: those that selectors have looked up */
    Values step_loops;                   /* the same for loops, during one step */
    struct Stages *stages;               /* NULL unless some buffer has several writers */
    Stmts pipelines;                     /* the loops that `async` annotated */
} Runner;

static inline Runner runner_new(Schedule *s)
{
    return (Runner){.s = s, .arena = s->arena};
}

/* False if a step failed, with the reason in r->s->refusal; the earlier steps stay. */
bool runner_run(Runner *r, const Section *section);

/* Warns of each buffer of which the recipes so far scheduled one writer and not another. */
void runner_warn_of_stages(Runner *r);

/* The rest is for passes/script/ itself and for conditions; all of it runs within sch_try. */

typedef struct {
    Runner *runner;
    const Action *action;
} ActionRun;

/* statement.c */
/* If the action that has just failed is optional, makes its refusal a warning. */
bool runner_forgive(Runner *r, const Action *action);
const Binding *runner_binding(const Runner *r, const char *name); /* or NULL */
void runner_assign(Runner *r, const Node *target, Value value);

/* evaluate.c */
Value runner_evaluate(Runner *r, const Node *node);
Values evaluate_list(Runner *r, const Node *node);
bool value_is_true(Value value);

/* step.c */
Value run_step(Runner *r, const Node *node, int results);
void require_ir(Runner *r, const char *what); /* rejects `what` if steps are only recorded */
void read_levels(Runner *r, const Action *action);
const char *level_resolve(Runner *r, const char *text); /* `text` itself, unless it names a level */

/* expression.c: TVMScript's expressions and lambdas, in which the script's names may stand. */
Value evaluate_expression(Runner *r, const Node *node);
Value expression_operation(Runner *r, PyOp op, Value a,
                           Value b);                   /* of the kind 0 if there is none */
const Expr *symbol_named(Runner *r, const char *name); /* a size or scalar parameter, or NULL */
bool is_lambda(const Runner *r, const Node *node);
/* `earlier` holds the step's arguments before this one. If the map uses sampled integers,
 * `*as_traced` becomes the same map with their variables in place of their values. */
Value evaluate_lambda(Runner *r, const Node *node, const Instr *instr, const Value *earlier,
                      Value *as_traced);

/* selector.c: the handle of what `text` selects; `kinds` has V_BLOCK, V_LOOP or both. */
Value select_handle(Runner *r, const char *text, unsigned kinds);
void loop_add_name(Runner *r, uint32_t loop, const char *name, bool is_alias);
void loop_record_split(Runner *r, const Stmt *loop, Value parts);

typedef struct {
    const char *to;
    bool is_locked;
} Level;

/* update_stages.c: the writers of a buffer, and the warning about one that is left unscheduled. */
typedef struct {
    const Stmt *block;
    bool is_init;
} Stage;
typedef LIST_OF(Stage) StageList;
StageList stages_of(Runner *r, const char *buffer_name);
void stages_watch(Runner *r);
/* The blocks whose loops a step is about to schedule; to be marked once it has succeeded. */
Stmts stages_touched(Runner *r, InstrId id, Values args);
/* With `is_scheduled` false, they are left alone on purpose. */
void stages_mark(Runner *r, Stmts blocks, bool is_scheduled);

#endif
