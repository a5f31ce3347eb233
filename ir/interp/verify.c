/* The series of trials behind a verdict: several sets of sizes, each with a few kinds of data. */
#include "ir/interp/verify.h"

#include "ir/base/map.h"
#include "ir/base/text.h"
#include "ir/fold.h"
#include "ir/interp/constants.h"
#include "ir/interp/sizes.h"
#include "ir/interp/trial.h"

#include <inttypes.h>
#include <math.h>

/* A trial that is not essential runs only if it is about this cheap. */
enum { CHEAP_ITERATIONS = 1 << 22, NARROWING_LIMIT = 40 };

/* Probes have one allowance of iterations, and extra sizes another; neither exceeds the budget. */
enum { PROBE_ALLOWANCE = 1 << 27, SIZE_ALLOWANCE = 1 << 24, THRESHOLD_LIMIT = 8 };
enum { QUICK_SHARE = 8 }; /* a search as written runs in every schedule, so it gets less */
enum { EXTRA_SIZE_LIMIT = 24, ITERATIONS_PER_INSTRUCTION = 16 /* what compiling costs */ };

static const char *const fault_codes[] = {
    [FAULT_OUT_OF_BOUNDS] = "out-of-bounds",
    [FAULT_DIVISION] = "division-by-zero",
    [FAULT_ASSERTION] = "assertion",
    [FAULT_UNDEFINED] = "undefined",
    [FAULT_UNWRITTEN] = "unwritten",
    [FAULT_FOREIGN] = "foreign-memory",
    [FAULT_RACE] = "race",
    [FAULT_LOST] = "lost-cells",
    [FAULT_UNDECLARED] = "undeclared-region",
    [FAULT_LANES] = "vector-temporary",
    [FAULT_OPAQUE] = "opaque",
    [FAULT_BUDGET] = "budget",
    [FAULT_TOO_LARGE] = "too-large",
};

typedef struct {
    Arena *arena;
    const Func *before, *after;
    const VerifyOptions *options;
    SymbolTable symbols;
    Constants constants;
    int64_t budget, probe_allowance, size_allowance;
    Inputs inputs;
    const char *sizes; /* of the trial under way, as "n=7, m=5" */
    bool is_extra;     /* that trial is a probe, or at an extra size */
    Map tried;         /* the texts of sizes */
    Strings passed_sizes;
    int passed, extra_sizes;
    int64_t work; /* of the last trial: its iterations or its cells, whichever are more */
    bool saw_nan;
    Verdict verdict;     /* final, once it has a code */
    Verdict passed_over; /* stands if no trial can be run */
} Verifier;

static const char *with_sizes(const Verifier *v, const char *message)
{
    return *v->sizes ? arena_printf(v->arena, "%s (with %s)", message, v->sizes)
                     : arena_strdup(v->arena, message);
}

static Verdict verdict_of_fault(const Verifier *v, const Func *func, Fault fault)
{
    if (fault.kind == FAULT_BUDGET)
        fault.message =
            arena_printf(v->arena, "a run needs more than the budget of %" PRId64 " iterations",
                         v->inputs.budget);
    return (Verdict){fault.kind >= FAULT_OPAQUE ? VERIFY_UNDECIDED : VERIFY_DIFFERENT,
                     fault_codes[fault.kind], with_sizes(v, fault.message), func, fault.where};
}

static void signatures_differ(Verifier *v, const char *how)
{
    v->verdict = (Verdict){VERIFY_UNDECIDED, "signature",
                           .message = arena_printf(v->arena, "the signatures differ: %s", how)};
}

static const char *type_text(Arena *arena, const ProgramParam *param)
{
    Text text = {.arena = arena};
    text_add(&text, DTYPE_NAME(param->dtype));
    text_add(&text, param->storage ? "[" : "");
    EACH (i, param->shape) {
        text_add(&text, i ? ", " : "");
        text_add_int(&text, param->shape.items[i]);
    }
    text_add(&text, param->storage ? "]" : "");
    return text_string(&text);
}

typedef struct {
    const Program *reference;
    double work, compile_cost; /* of a trial, in iterations */
} Survey;

/* Also compares the signatures at the chosen sizes. */
static Survey survey_programs(Verifier *v, Arena *arena)
{
    const RunMode mode = {.as_written = v->inputs.as_written, .is_survey = true};
    const Program *a = program_compile(arena, v->before, v->inputs.symbols, mode);
    const Program *b = program_compile(arena, v->after, v->inputs.symbols, mode);
    for (int i = 0; i < a->params.count && !v->verdict.code; i++) {
        const char *first = type_text(arena, &a->params.items[i]),
                   *second = type_text(arena, &b->params.items[i]);
        if (!same_text(first, second))
            signatures_differ(
                v, with_sizes(v, arena_printf(
                                     arena, "%s is %s in the first function, and %s in the second",
                                     a->params.items[i].name, first, second)));
    }
    const double work = fmax(fmax(a->most_iterations, b->most_iterations),
                             (double)int_max(a->cell_count, b->cell_count));
    return (Survey){a, a->fault.kind || b->fault.kind ? INFINITY : work,
                    (double)(a->code.count + b->code.count) * ITERATIONS_PER_INSTRUCTION};
}

/* Changes the integer inputs that may be to blame; false if there are none. */
static bool mend_inputs(Inputs *inputs, const Run *run)
{
    const Fault fault = run->result.fault;
    if (inputs->kind >= DATA_NEAR) {
        const ParamSet probed = probed_params(run->program, inputs);
        inputs->spared |= probed & fault.sources ? fault.sources : probed;
        return probed && (inputs->kind == DATA_NEAR || probed & ~inputs->spared);
    }
    if (fault.kind == FAULT_RACE && !inputs->distinct) {
        inputs->distinct = true;
        return true;
    }
    return fault.kind < FAULT_OPAQUE &&
           narrow_spans(inputs->spans, run->program->params.count, fault);
}

static Run run_reference(Verifier *v)
{
    for (int attempt = 0;; attempt++) {
        Run run = run_checked(v->before, &v->inputs);
        if (!run.result.fault.kind || attempt == NARROWING_LIMIT || !mend_inputs(&v->inputs, &run))
            return run;
        run_free(&run);
    }
}

/* Without a code if the outputs agree. */
static Verdict compare_runs(const Verifier *v, const Run *a, const Run *b, Tolerance tolerance)
{
    tolerance.is_probe = v->inputs.kind >= DATA_NEAR &&
                         (tolerance.rtol > 0 || tolerance.wide_a || tolerance.rounded);
    const Difference difference = first_difference(a, b, tolerance);
    if (difference.param < 0)
        return (Verdict){0};
    const ProgramParam *param = &a->program->params.items[difference.param];
    const char *message = arena_printf(
        v->arena, "%s%s is %s %s and %s %s; %" PRId64 " of %" PRId64 " elements differ",
        a->rounding == ROUND_ALL ? "" : "without rounding, ",
        element_text(v->arena, param, difference.offset), value_text(v->arena, a, difference),
        v->options->is_step ? "before the step" : "in the first function",
        value_text(v->arena, b, difference), v->options->is_step ? "after it" : "in the second",
        difference.count, param->storage->size);
    return (Verdict){VERIFY_DIFFERENT, "different", .message = with_sizes(v, message)};
}

/* Each kind of rounding is left out only if the runs that keep it do not agree closely. */
static Verdict compare_outputs(const Verifier *v, const Run *a, const Run *b)
{
    const VerifyOptions *options = v->options;
    Verdict verdict =
        compare_runs(v, a, b, (Tolerance){.rtol = options->has_rtol ? options->rtol : 0});
    if (options->has_rtol ||
        (!verdict.code && !(v->inputs.kind == DATA_SPREAD && may_absorb_terms(a))))
        return verdict;
    const Tolerance tight = {.rounded = a, .constant_roundoff = v->constants.roundoff};
    bool is_settled = false;
    for (Rounding rounding = ROUND_CASTS; rounding <= ROUND_NOTHING && !is_settled; rounding++) {
        Run wide_a = run_once(v->before, &v->inputs, (RunMode){.rounding = rounding}, GARBAGE_NAN);
        Run wide_b = run_once(v->after, &v->inputs, (RunMode){.rounding = rounding}, GARBAGE_NAN);
        is_settled = wide_a.result.fault.kind || wide_b.result.fault.kind;
        if (!is_settled && rounding == ROUND_CASTS) {
            verdict = compare_runs(v, a, b, (Tolerance){.wide_a = &wide_a, .wide_b = &wide_b});
            is_settled = verdict.code || !compare_runs(v, &wide_a, &wide_b, tight).code;
        } else if (!is_settled) {
            verdict = compare_runs(v, &wide_a, &wide_b, tight);
        }
        run_free(&wide_a);
        run_free(&wide_b);
    }
    return verdict;
}

static int64_t work_of(const Run *run)
{
    return run->program ? int_max(run->result.iterations, run->program->cell_count) : 0;
}

/* The reference's faults settle nothing, nor does what comes of a repeat that was ruled out. A
 * trial that is an extra may also give up. */
static bool is_excused(const Verifier *v, const Run *a, const Run *b)
{
    const FaultKind own = a->result.fault.kind, other = b->result.fault.kind;
    if (own)
        return own < FAULT_OPAQUE || v->is_extra;
    return (other > FAULT_OPAQUE && v->is_extra) ||
           ((!other || other == FAULT_RACE) && scatters_repeat(a->program, &v->inputs));
}

/* False if the trial could not be run, or if it settled the verdict. */
static bool run_trial(Verifier *v, DataKind kind)
{
    v->inputs.kind = kind;
    if (v->options->progress)
        v->options->progress(v->before, v->passed + 1);
    Run a = run_reference(v), b = {0};
    const Fault fault = a.result.fault;
    if (!fault.kind || (fault.kind < FAULT_OPAQUE && !v->passed && !v->passed_over.code))
        b = run_checked(v->after, &v->inputs);
    Verdict verdict = fault.kind            ? verdict_of_fault(v, v->before, fault)
                      : b.result.fault.kind ? verdict_of_fault(v, v->after, b.result.fault)
                                            : compare_outputs(v, &a, &b);
    if (fault.kind && b.result.fault.kind)
        verdict.outcome = VERIFY_UNDECIDED;
    if (!verdict.code) {
        v->passed++;
        v->saw_nan |= has_nan(&a);
    } else if (!is_excused(v, &a, &b)) {
        v->verdict = verdict;
    } else if (!v->passed_over.code) {
        v->passed_over = verdict;
    }
    v->work = int_max(work_of(&a), work_of(&b));
    run_free(&a);
    run_free(&b);
    return !verdict.code;
}

/* Takes the cost of a trial from `*allowance`, if that leaves as much for others. Unusual values
 * may make a loop far longer, so the trial gets a budget to match. */
static bool start_extra(Verifier *v, int64_t *allowance, double cost)
{
    if (v->verdict.code || cost * 2 > (double)*allowance)
        return false;
    *allowance -= (int64_t)cost;
    v->is_extra = true;
    v->inputs.budget = int_min(v->inputs.budget, (int64_t)cost * 16);
    return true;
}

static void probe(Verifier *v, const Survey *survey, double cost, DataKind kind, const Expr *pivot)
{
    const Inputs ordinary = v->inputs;
    v->inputs.kind = kind;
    v->inputs.pivot = pivot;
    v->inputs.seed += (uint64_t)v->passed;
    if ((pivot || probed_params(survey->reference, &v->inputs)) &&
        start_extra(v, &v->probe_allowance, cost))
        run_trial(v, kind);
    v->inputs = ordinary;
    v->is_extra = false;
}

/* With only a few elements, one draw of each kind would be too few. */
static void run_probes(Verifier *v, const Survey *survey, int64_t work)
{
    const Exprs thresholds = v->constants.thresholds;
    const double cost = (double)work + survey->compile_cost;
    for (int round = 0; round < (work < 64 ? 4 : 1); round++)
        for (int i = 0; i == 0 || i < int_min(thresholds.count, THRESHOLD_LIMIT); i++) {
            if (thresholds.count)
                probe(v, survey, cost, DATA_NEAR, thresholds.items[i]);
            for (DataKind kind = DATA_ALL_BITS; i == 0 && kind <= DATA_BEYOND; kind++)
                probe(v, survey, cost, kind, NULL);
        }
}

/* False if the reference cannot run with the chosen symbols. */
static bool run_trials(Verifier *v, const Survey *survey, const SizePlan *plan)
{
    v->inputs.spans = NEW_ARRAY(v->arena, IntSpan, v->before->params.count + 1);
    v->saw_nan = false;
    if (!run_trial(v, DATA_SPREAD))
        return v->verdict.code != NULL;
    PUSH(v->arena, v->passed_sizes, v->sizes);
    const int64_t work = v->work;
    for (DataKind kind = DATA_TIES; kind <= DATA_NEGATIVE && plan->kind != PLAN_EXTRA; kind++)
        if (!v->verdict.code && (work < CHEAP_ITERATIONS || (kind == DATA_POSITIVE && v->saw_nan)))
            run_trial(v, kind);
    if (plan->is_probed)
        run_probes(v, survey, work);
    return true;
}

static int64_t spare_budget(const Verifier *v)
{
    return v->options->as_written ? v->budget / QUICK_SHARE : v->budget;
}

static bool is_affordable(Verifier *v, const Survey *survey, PlanKind kind)
{
    if (kind == PLAN_EXTRA) {
        v->size_allowance -= (int64_t)survey->compile_cost;
        return start_extra(v, &v->size_allowance, survey->work + survey->compile_cost);
    }
    return kind == PLAN_ESSENTIAL || !v->passed ||
           survey->work < fmin(CHEAP_ITERATIONS * 4, (double)spare_budget(v));
}

/* False if the reference cannot run with these symbols. */
static bool try_symbols(Verifier *v, Symbols symbols, const SizePlan *plan)
{
    if (plan->kind == PLAN_EXTRA && map_get_text(&v->tried, symbols.text))
        return true;
    map_put_text(v->arena, &v->tried, symbols.text, plan);
    v->inputs.symbols = symbols.values;
    v->inputs.budget = v->budget;
    v->sizes = symbols.text;
    Arena *arena = arena_new();
    const Survey survey = survey_programs(v, arena);
    const bool runs =
        v->verdict.code || !is_affordable(v, &survey, plan->kind) || run_trials(v, &survey, plan);
    v->extra_sizes += v->is_extra;
    v->is_extra = false;
    arena_free(arena);
    return runs;
}

/* A scalar may be an index or a flag, so where a size does not suit it, 0 may. */
static void try_plans(Verifier *v)
{
    const uint64_t seed = v->options->seed;
    const SizePlan only = {PLAN_ESSENTIAL, .is_probed = true};
    const Symbols fixed = choose_symbols(v->arena, &v->symbols, &only, seed, false);
    if (!fixed.free_count) {
        try_symbols(v, fixed, &only);
        return;
    }
    const SizePlans plans = plan_sizes(v->arena, v->constants.sizes, fixed.free_count);
    for (int i = 0; i < plans.count && !v->verdict.code; i++) {
        const SizePlan *plan = &plans.items[i];
        if (plan->kind == PLAN_EXTRA &&
            (v->extra_sizes >= EXTRA_SIZE_LIMIT || v->size_allowance <= 0))
            break;
        for (int zeros = 0; zeros <= fixed.has_free_scalar; zeros++)
            if (try_symbols(v,
                            choose_symbols(v->arena, &v->symbols, plan, seed + (uint64_t)i, zeros),
                            plan))
                break;
    }
}

static Verdict all_passed(const Verifier *v)
{
    Text text = {.arena = v->arena};
    text_printf(&text, "the outputs agree on %d set%s of inputs", v->passed,
                v->passed == 1 ? "" : "s");
    EACH (i, v->passed_sizes)
        if (*v->passed_sizes.items[i])
            text_printf(&text, "%s%s", i ? "; " : ", with ", v->passed_sizes.items[i]);
    return (Verdict){VERIFY_SAME, "same", .message = text_string(&text)};
}

static void pair_symbols(Verifier *v)
{
    const int first = v->before->params.count, second = v->after->params.count;
    const Exprs vars = v->symbols.vars, others = v->symbols.other_vars;
    bool pair_up = vars.count == others.count;
    for (int i = 0; pair_up && i < vars.count; i++)
        pair_up = dtype_is_float(vars.items[i]->dtype) == dtype_is_float(others.items[i]->dtype);
    if (first != second)
        signatures_differ(v, arena_printf(v->arena,
                                          "the first function has %d parameters, and the second %d",
                                          first, second));
    else if (!dtype_equal(v->before->result, v->after->result))
        signatures_differ(v, "the functions return different types");
    else if (!pair_up)
        signatures_differ(v, "the functions do not have the same symbolic sizes and scalars");
}

Verdict verify_funcs(Arena *arena, const Func *before, const Func *after,
                     const VerifyOptions *options)
{
    Verifier v = {arena,
                  before,
                  after,
                  options,
                  .symbols = {before, func_symbols(arena, before), func_symbols(arena, after),
                              options->sizes},
                  .constants = gather_constants(arena, before, after),
                  .budget = options->budget ? options->budget : DEFAULT_VERIFY_BUDGET};
    v.inputs = (Inputs){.seed = options->seed,
                        .distinct_scatters = options->distinct_scatters,
                        .as_written = options->as_written};
    v.probe_allowance = int_min(spare_budget(&v), PROBE_ALLOWANCE);
    v.size_allowance = int_min(spare_budget(&v), SIZE_ALLOWANCE);
    pair_symbols(&v);
    if (!v.verdict.code)
        try_plans(&v);
    return v.verdict.code ? v.verdict : v.passed ? all_passed(&v) : v.passed_over;
}
