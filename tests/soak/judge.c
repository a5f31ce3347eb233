/* Runs one case: tries its steps on one schedule, keeps those that are accepted without an
 * assumption, and has the interpreter compare the kernel with what the printed result reads as. */
#include "ir/interp/verify.h"
#include "parser/module/print.h"
#include "passes/primitives/rfactor.h"
#include "passes/script/recipe/recipe.h"
#include "tests/soak/soak.h"

#include <stdio.h>

enum { MAX_ACCEPTED = 8, MAX_KERNEL_NODES = 2500, ITERATION_BUDGET = 2000000 };

typedef struct {
    Arena *arena;
    const Intrinsics *intrinsics;
    Report *report;
    Schedule *s;
    const Func *loaded; /* what it started from */
    const char *steps;  /* those accepted so far, as a recipe */
    LIST_OF(int) kinds;
} Judge;

static void note(Report *report, const char *fault, const char *message)
{
    snprintf(report->fault, sizeof report->fault, "%s", fault);
    snprintf(report->message, sizeof report->message, "%s", message);
}

static const Target *target_named(Arena *arena, const char *name)
{
    return target_parse(arena, name, (Span){0}, &(Diags){.arena = arena});
}

/* False after noting `fault`, if the text does not read. */
static bool start_schedule(Judge *j, const char *kernel, const char *fault)
{
    Diags diags = {.arena = j->arena};
    const Func *func = read_func(j->arena, kernel, &diags);
    if (!func) {
        note(j->report, fault, diags.list.items[0].message);
        return false;
    }
    j->s = sch_new(j->arena, j->loaded = func);
    j->s->target = target_named(j->arena, "llvm");
    j->s->intrinsics = j->intrinsics;
    return true;
}

/* These warnings name what the interpreter would find false. Any other excuses no change, not even
 * one that only says that a proof is missing. */
static bool rests_on_assumption(const Schedule *s)
{
    const Strings codes =
        LIST_LITERAL(Strings, const char *, "assumes-distinct-indices", "assumes-single-writer",
                     "assumes-later-binding", "race-allowed");
    EACH (i, s->state.warnings)
        if (strings_find(codes, s->state.warnings.items[i].code) >= 0)
            return true;
    return false;
}

/* transform_layout changes the meaning of a parameter. */
static bool keeps_signature(const Func *before, const Func *after)
{
    EACH (i, before->params)
        if (before->params.items[i].buffer != after->params.items[i].buffer)
            return false;
    return true;
}

static void finish(Schedule *s, void *context)
{
    (void)context;
    finish_partial_results(s);
    sch_validate(s, true);
}

/* Ends the schedule as `apply` does, and starts another on the printed result. */
static bool reload(Judge *j)
{
    if (!sch_try(j->s, finish, j) || rests_on_assumption(j->s))
        return false;
    return start_schedule(j, func_module_text(j->arena, j->s->state.func), "unreadable");
}

static bool apply_rules(Judge *j, const char *target)
{
    const Target *own = j->s->target;
    j->s->target = target_named(j->arena, target);
    const bool is_taken = rules_apply(j->s, (RuleList){&(RuleCall){0}, 1, 0}).taken_by;
    j->s->target = own;
    return is_taken;
}

static bool apply_line(Judge *j, const char *line)
{
    const Source source = {"soak.yaml", line, strlen(line)};
    PlanInput input = {0};
    PUSH(j->arena, input.scripts, (Script){.source = arena_copy(j->arena, &source, sizeof source)});
    Diags diags = {.arena = j->arena};
    const Plan *plan = plan_read(j->arena, &input, &diags);
    if (!plan)
        note(j->report, "generator", diags.list.items[0].message);
    Runner runner = runner_new(j->s);
    return plan && runner_run(&runner, &plan->sections.items[0]);
}

static bool try_step(Judge *j, RandomStep step, StepCounts *counts)
{
    static const char rules[] = "rules: ";
    const char *line = arena_printf(j->arena, "- %s\n", step.text);
    snprintf(j->report->recipe, sizeof j->report->recipe, "%s%s", j->steps, line);
    Schedule *s = j->s;
    const ScheduleState before = s->state;
    counts->tried++;
    const bool is_done = starts_with(step.text, "reload") ? j->kinds.count && reload(j)
                         : starts_with(step.text, rules)
                             ? apply_rules(j, step.text + strlen(rules))
                             : apply_line(j, line) && s->state.func != before.func;
    if (s->broken_ir)
        note(j->report, "broken-ir", s->broken_ir);
    counts->warned += is_done && rests_on_assumption(s);
    if (!is_done || rests_on_assumption(s) || !keeps_signature(before.func, s->state.func)) {
        sch_restore(s, before);
        return false;
    }
    j->steps = text_concat(j->arena, j->steps, line);
    PUSH(j->arena, j->kinds, step.kind);
    return true;
}

static void explore(Judge *j, const Case *c, Tally *tally)
{
    RandomStep previous = {0};
    for (int i = 0; i < c->try_count && j->kinds.count < MAX_ACCEPTED && !*j->report->fault &&
                    j->s->state.func->body->size < MAX_KERNEL_NODES;
         i++) {
        const RandomStep step = random_step(j->arena, j->s->state.func, c->tries[i], previous);
        if (step.text && try_step(j, step, &tally->steps[step.kind]))
            previous = step;
    }
    if (!*j->report->fault)
        snprintf(j->report->recipe, sizeof j->report->recipe, "%s", j->steps);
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

static void compare(Judge *j, const Func *before, Tally *tally)
{
    const Verdict verdict = verify_at_small_sizes(j->arena, before, j->s->state.func);
    if (verdict.outcome == VERIFY_DIFFERENT && same_text(verdict.code, "assertion"))
        return; /* `bound` has fixed a size, as it was asked to */
    if (verdict.outcome == VERIFY_DIFFERENT || verdict.culprit == before) {
        note(j->report, verdict.culprit == before ? "generator" : verdict.code, verdict.message);
    } else if (verdict.outcome == VERIFY_UNDECIDED) {
        tally->undecided++;
    } else {
        tally->schedules++;
        EACH (i, j->kinds)
            tally->steps[j->kinds.items[i]].accepted++;
    }
}

void judge(const Case *c, const Intrinsics *intrinsics, Report *report, Tally *tally)
{
    Judge j = {arena_new(), intrinsics, report, .steps = ""};
    const char *kernel = kernel_text(j.arena, c);
    note(report, "", "");
    snprintf(report->kernel, sizeof report->kernel, "%s", kernel);
    *report->recipe = '\0';
    if (start_schedule(&j, kernel, "generator")) {
        const Func *before = j.s->state.func;
        explore(&j, c, tally);
        if (j.kinds.count && !*report->fault && reload(&j))
            compare(&j, before, tally);
    }
    arena_free(j.arena);
}
