/* A schedule's trace, in any of its forms, must lead from its first function to its last. */
#include "ir/equal.h"
#include "passes/pipeline/pipeline.h"
#include "passes/script/trace/trace.h"
#include "tests/soak/judge.h"

static void add_python(Text *out, FunctionTraces traces)
{
    Text lines = {.arena = out->arena};
    trace_add_lines(&lines, traces.items[0].steps, traces.items[0].style);
    trace_add_python(out, text_string(&lines), DIALECT_0_27);
}

static const struct {
    const char *file;
    void (*add)(Text *out, FunctionTraces traces);
} forms[] = {
    {"trace.py", add_python}, {"trace.json", trace_add_json}, {"trace.yaml", trace_add_yaml}};

static const Source *source_of(Arena *arena, const char *name, const char *text)
{
    return arena_copy(arena, &(Source){name, text, .length = strlen(text)}, sizeof(Source));
}

/* Rules are not held to what pins, folds and allowed races ask of a user's steps, but their traces
 * are. And their result is validated by itself, before any steps that follow. */
static bool must_replay(const char *steps)
{
    const char *rules = strstr(steps, "- rules:");
    return !rules || !(strchr(rules, '\n')[1] || strstr(steps, "- store_") ||
                       strstr(steps, "- fold_storage") || strstr(steps, "- allow_race"));
}

/* The seed picks the form. */
static const Source *trace_of(Judge *j)
{
    const int form = (int)(j->settings->seed % COUNT_OF(forms));
    FunctionTrace trace = {j->s->state.trace, {DIALECT_0_27, "main", false}};
    Text text = {.arena = j->arena};
    forms[form].add(&text, (FunctionTraces){&trace, 1, 0});
    return source_of(j->arena, forms[form].file, text_string(&text));
}

/* The IR verifier also stops at what a later step mends. And where there is no proof, the inputs
 * tried for a counterexample depend on how the variables happen to be numbered. */
static bool is_excused(const Diag *error, Ending ending)
{
    return error->kind == DIAG_BUG ||
           (ending == ENDS_WARNED && same_text(error->code, "changes-result"));
}

void judge_replay(Judge *j)
{
    Arena *arena = j->arena;
    if (!must_replay(j->steps))
        return;
    j->report->phase = "trace";
    Diags diags = {.arena = arena};
    PlanInput input = {0};
    PUSH(arena, input.scripts, (Script){.source = trace_of(j)});
    const Pipeline pipeline = {
        .module = module_read(arena, source_of(arena, "kernel.py", j->start), NULL, &diags),
        .plan = plan_read(arena, &input, &diags),
        .intrinsics = j->settings->intrinsics,
        .jobs = 1,
        .keep_functions = true};
    const PipelineResult result =
        pipeline.plan ? pipeline_run(arena, &pipeline, &diags) : (PipelineResult){0};

    if (diags_have_error(&diags)) {
        if (!is_excused(&LAST(diags.list), j->report->ending))
            note_finding(j, "refused-trace", LAST(diags.list).message);
    } else if (result.functions.count) {
        Func replayed = *result.functions.items[0].after;
        replayed.attrs = j->s->state.func->attrs; /* a trace does not mark */
        if (!func_equal(arena, &replayed, j->s->state.func))
            note_finding(j, "other-replay", "the trace leads to another function");
    }
    EACH (i, result.arenas)
        arena_free(result.arenas.items[i]);
}
