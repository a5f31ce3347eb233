/* Takes the steps of recipes and scripts on the schedule of one function. */
#ifndef PASSES_SCRIPT_RUNNER_H
#define PASSES_SCRIPT_RUNNER_H

#include "parser/tvmscript/host.h"
#include "passes/schedule/schedule.h"
#include "passes/script/script.h"

/* What a name of a recipe stands for. */
typedef struct Binding {
    Value value;
    const struct Binding *shadowed; /* what the name stood for before */
} Binding;

/* A call, with its arguments in the order of the parameters; unbound where they are left out. */
typedef struct {
    const Instr *instr;
    Object args[MAX_PARAMS];
    Object tail;
    int results; /* how many names the script gives to what it returns, or -1 */
} StepCall;

typedef struct Runner {
    Schedule *s;
    Arena *arena;
    /* If set, there is no IR: each step is handed to this and not run. */
    Value (*record)(struct Runner *r, const StepCall *call, Values args);

    struct ScriptHost *host; /* evaluates the arguments */
    const void *family;      /* shared by the runners whose handles mean the same */
    bool in_recipe;
    Map names;
    Strings trail;         /* the names, as they were bound: to undo an optional group */
    Map levels;            /* by name */
    Map loop_names;        /* by id: aliases and lineage */
    Map block_handles;     /* by id: those that selectors have looked up */
    Values step_loops;     /* the same for loops, during one step */
    struct Stages *stages; /* NULL unless some buffer has several writers */
    Stmts pipelines;       /* the loops that `async` annotated */
} Runner;

static inline Runner runner_new(Schedule *s)
{
    return (Runner){.s = s, .arena = s->arena, .family = s};
}

/* Runs a section of a recipe. False if a step failed, with the reason in r->s->refusal; the earlier
 * steps stay. */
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
void runner_bind(Runner *r, const char *name, Value value);

/* step.c */
Value run_step(Runner *r, const StepCall *call);
void require_ir(Runner *r, const char *what); /* rejects `what` if steps are only recorded */
void read_levels(Runner *r, const Action *action);
const char *level_resolve(Runner *r, const char *text); /* `text` itself, unless it names a level */

/* argument.c. `earlier` holds the step's arguments before this one. If an index map uses sampled
 * integers, `*as_traced` becomes the same map with their variables in place of their values. */
Value argument_value(Runner *r, const StepCall *call, int index, const Value *earlier,
                     Value *as_traced);
/* Runs Python for a step. Whatever stops it rejects the step, and stays in the evaluator. */
void run_python(Runner *r, void (*body)(Py *, void *), void *context);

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
