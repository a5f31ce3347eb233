/* Runs one case. Steps are tried one at a time on the printed kernel, as a user would; those that
 * are accepted then run as one recipe on the original, and the interpreter compares the two. */
#include "ir/interp/verify.h"
#include "parser/read.h"
#include "passes/pipeline.h"
#include "tests/soak/soak.h"

#include <stdio.h>

enum { MAX_ACCEPTED = 8, MAX_KERNEL_BYTES = 12000, ITERATION_BUDGET = 2000000 };

typedef struct {
    Arena *arena;
    LIST_OF(Arena *) arenas; /* of the functions */
    Report *report;
} Judge;

typedef struct {
    const Func *before, *after; /* NULL on failure */
    Diags diags;
} Outcome;

static void note(Report *report, const char *fault, const char *message)
{
    snprintf(report->fault, sizeof report->fault, "%s", fault);
    snprintf(report->message, sizeof report->message, "%s", message);
}

static const Source *source_of(Arena *arena, const char *name, const char *text)
{
    return arena_copy(arena, &(Source){name, text, strlen(text)}, sizeof(Source));
}

static Outcome run_recipe(Judge *j, const char *kernel, const char *steps)
{
    const char *recipe = arena_printf(j->arena, "target: llvm\nmark: false\nsteps:%s\n", steps);
    Outcome outcome = {.diags = {.arena = j->arena}};
    PlanInput input = {0};
    PUSH(j->arena, input.scripts, (Script){.source = source_of(j->arena, "soak.yaml", recipe)});
    const Pipeline pipeline = {
        .module = module_split(j->arena, source_of(j->arena, "soak.py", kernel), &outcome.diags),
        .plan = plan_read(j->arena, &input, &outcome.diags),
        .jobs = 1,
        .dialect = DIALECT_0_27,
        .keep_functions = true};
    if (!pipeline.module || !pipeline.plan)
        return outcome;
    const PipelineResult result = pipeline_run(j->arena, &pipeline, &outcome.diags);
    PUSH_ALL(j->arena, j->arenas, result.arenas);
    if (result.functions.count && !diags_have_error(&outcome.diags)) {
        outcome.before = result.functions.items[0].before;
        outcome.after = result.functions.items[0].after;
    }
    return outcome;
}

static const Diag *find_diag(const Outcome *outcome, DiagKind kind)
{
    EACH (i, outcome->diags.list)
        if (outcome->diags.list.items[i].kind == kind)
            return &outcome->diags.list.items[i];
    return NULL;
}

/* A step that names an assumption promises nothing. Other warnings excuse no change. */
static bool rests_on_assumption(const Outcome *outcome)
{
    static const char *const prefixes[] = {"assume", "undecided", "unproved", "opaque"};
    EACH (i, outcome->diags.list)
        for (int k = 0; k < COUNT_OF(prefixes); k++)
            if (starts_with(outcome->diags.list.items[i].code, prefixes[k]))
                return true;
    return false;
}

static bool keeps_signature(const Func *before, const Func *after)
{
    EACH (i, before->params) {
        const Buffer *old = before->params.items[i].buffer, *new = after->params.items[i].buffer;
        if (!exprs_equal(old->shape, new->shape) || !same_text(old->scope, new->scope))
            return false;
    }
    return true;
}

/* transform_layout changes the meaning of a parameter even where it keeps the shape. */
static bool remaps_param(const Outcome *outcome, const char *step)
{
    if (!starts_with(step, "transform_layout"))
        return false;
    EACH (i, outcome->before->params)
        if (outcome->before->params.items[i].buffer != outcome->after->params.items[i].buffer)
            return true;
    return false;
}

static const char *module_text(Arena *arena, const Func *func)
{
    Text text = {.arena = arena};
    text_add(&text, "n = TypeVar(\"n\")\nm = TypeVar(\"m\")\n@I.ir_module\nclass Module:\n");
    print_func(&text, func, (PrintStyle){.dialect = DIALECT_0_27, .indent = 4});
    return text_string(&text);
}

static void show_steps(Report *report, const char *steps)
{
    snprintf(report->recipe, sizeof report->recipe, "target: llvm\nmark: false\nsteps:%s\n", steps);
}

typedef LIST_OF(int) Kinds;

/* Returns the steps that were accepted and changed the kernel; NULL on a fault. */
static const char *explore(Judge *j, const Case *c, const char *kernel, Tally *tally, Kinds *kinds)
{
    Diags diags = {.arena = j->arena};
    const Func *func = read_func(j->arena, kernel, &diags);
    const char *steps = "";
    RandomStep previous = {0};
    for (int i = 0; func && i < c->try_count && kinds->count < MAX_ACCEPTED; i++) {
        const RandomStep step = random_step(j->arena, func, c->tries[i], previous);
        if (!step.text || strlen(kernel) > MAX_KERNEL_BYTES)
            continue;
        const char *line = arena_printf(j->arena, "\n- %s", step.text);
        show_steps(j->report, text_concat(j->arena, steps, line));
        const Outcome outcome = run_recipe(j, kernel, line);
        const Diag *misread = find_diag(&outcome, DIAG_BAD_INPUT);
        if (misread && misread->span.source && misread->span.source->text == kernel) {
            note(j->report, "unreadable", misread->message);
            return NULL;
        }
        tally->steps[step.kind].tried++;
        if (!outcome.after || outcome.after == outcome.before ||
            !keeps_signature(outcome.before, outcome.after) || remaps_param(&outcome, step.text))
            continue;
        if (rests_on_assumption(&outcome)) {
            tally->steps[step.kind].warned++;
            continue;
        }
        steps = text_concat(j->arena, steps, line);
        PUSH(j->arena, *kinds, step.kind);
        previous = step;
        func = outcome.after;
        kernel = module_text(j->arena, func);
    }
    if (!func)
        note(j->report, "generator", diags.list.items[0].message);
    return func ? steps : NULL;
}

/* The interpreter's own choice of sizes would take most of the search's time. */
static Verdict verify_at_small_sizes(Arena *arena, const Func *before, const Func *after)
{
    static const int sizes[][2] = {{1, 2}, {4, 1}, {7, 5}};
    const Exprs symbols = func_symbols(arena, before);
    Verdict verdict = {.outcome = VERIFY_SAME};
    for (int run = 0; run < (symbols.count ? COUNT_OF(sizes) : 1); run++) {
        VerifyOptions options = {.seed = 1, .budget = ITERATION_BUDGET};
        EACH (i, symbols)
            PUSH(arena, options.sizes, (SizeBinding){symbols.items[i]->name, sizes[run][i]});
        if ((verdict = verify_funcs(arena, before, after, &options)).outcome != VERIFY_SAME)
            break;
    }
    return verdict;
}

static void compare(Judge *j, const char *kernel, const char *steps, Kinds kinds, Tally *tally)
{
    show_steps(j->report, steps);
    const Outcome outcome = run_recipe(j, kernel, steps);
    if (!outcome.after || rests_on_assumption(&outcome))
        return;
    const Verdict verdict = verify_at_small_sizes(j->arena, outcome.before, outcome.after);
    if (verdict.outcome == VERIFY_DIFFERENT && same_text(verdict.code, "assertion"))
        return; /* `bound` has fixed a size, as it was asked to */
    if (verdict.outcome == VERIFY_DIFFERENT) {
        note(j->report, verdict.culprit == outcome.before ? "generator" : verdict.code,
             verdict.message);
    } else if (verdict.outcome == VERIFY_UNDECIDED) {
        tally->undecided++;
    } else {
        tally->schedules++;
        EACH (i, kinds)
            tally->steps[kinds.items[i]].accepted++;
    }
}

void judge(const Case *c, Report *report, Tally *tally)
{
    Judge j = {.arena = arena_new(), .report = report};
    const char *kernel = kernel_text(j.arena, c);
    note(report, "", "");
    snprintf(report->kernel, sizeof report->kernel, "%s", kernel);
    Kinds kinds = {0};
    const char *steps = explore(&j, c, kernel, tally, &kinds);
    if (steps && kinds.count)
        compare(&j, kernel, steps, kinds, tally);
    EACH (i, j.arenas)
        arena_free(j.arenas.items[i]);
    arena_free(j.arena);
}
