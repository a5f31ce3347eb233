/* The series of trials behind a verdict: several sets of sizes, each with a few kinds of data. */
#include "ir/interp/verify.h"

#include "ir/base/text.h"
#include "ir/interp/trial.h"
#include "ir/query.h"

#include <inttypes.h>
#include <math.h>

/* A trial that is not essential runs only if it is about this cheap. */
enum { CHEAP_ITERATIONS = 1 << 22, NARROWING_LIMIT = 40 };

/* Sizes that differ catch a mix-up of two; equal ones serve functions that need them so. */
static const struct {
    bool is_essential;
    int64_t sizes[6]; /* handed out in turn */
} size_plans[] = {
    {true, {1, 1, 1, 1, 1, 1}},        {true, {7, 5, 3, 11, 2, 13}},
    {false, {2, 2, 2, 2, 2, 2}},       {false, {37, 37, 37, 37, 37, 37}},
    {false, {64, 64, 64, 64, 64, 64}}, {false, {131, 3, 67, 2, 5, 3}},
};

static const char *const fault_codes[] = {
    [FAULT_OUT_OF_BOUNDS] = "out-of-bounds",
    [FAULT_DIVISION] = "division-by-zero",
    [FAULT_ASSERTION] = "assertion",
    [FAULT_UNDEFINED] = "undefined",
    [FAULT_UNWRITTEN] = "unwritten",
    [FAULT_FOREIGN] = "foreign-memory",
    [FAULT_RACE] = "race",
    [FAULT_OPAQUE] = "opaque",
    [FAULT_BUDGET] = "budget",
    [FAULT_TOO_LARGE] = "too-large",
};

typedef struct {
    Arena *arena;
    const Func *before, *after;
    const VerifyOptions *options;
    Exprs symbols, other_symbols; /* of `before` and `after`; they pair up by position */
    Inputs inputs;
    const char *sizes; /* of the trial under way, as "n=7, m=5" */
    Strings passed_sizes;
    int passed;
    int64_t iterations; /* of the last trial */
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

/* Compares the signatures at the chosen sizes; true if running at these would be cheap. */
static bool survey_programs(Verifier *v)
{
    Arena *arena = arena_new();
    const Program *a = program_compile(arena, v->before, v->inputs.symbols, (RunMode){0});
    const Program *b = program_compile(arena, v->after, v->inputs.symbols, (RunMode){0});
    for (int i = 0; i < a->params.count && !v->verdict.code; i++) {
        const char *first = type_text(arena, &a->params.items[i]),
                   *second = type_text(arena, &b->params.items[i]);
        if (!same_text(first, second))
            signatures_differ(
                v, with_sizes(v, arena_printf(
                                     arena, "%s is %s in the first function, and %s in the second",
                                     a->params.items[i].name, first, second)));
    }
    const bool is_cheap = !a->fault.kind && !b->fault.kind &&
                          fmax(a->most_iterations, b->most_iterations) <
                              fmin(CHEAP_ITERATIONS * 4, (double)v->inputs.budget);
    arena_free(arena);
    return is_cheap;
}

/* Integer inputs change until the reference runs cleanly, if that is what it lacks. */
static Run run_reference(Verifier *v)
{
    for (int attempt = 0;; attempt++) {
        Run run = run_checked(v->before, &v->inputs);
        const Fault fault = run.result.fault;
        if (!fault.kind || fault.kind >= FAULT_OPAQUE || attempt == NARROWING_LIMIT)
            return run;
        if (fault.kind == FAULT_RACE && !v->inputs.distinct)
            v->inputs.distinct = true;
        else if (!narrow_spans(v->inputs.spans, run.program->params.count, fault.sources,
                               fault.kind))
            return run;
        run_free(&run);
    }
}

static Difference compare_outputs(const Verifier *v, const Run *a, const Run *b)
{
    const VerifyOptions *options = v->options;
    Difference difference =
        first_difference(a, b, (Tolerance){.rtol = options->has_rtol ? options->rtol : 0});
    if (difference.param < 0 || options->has_rtol || a->program->roundoff == 0)
        return difference;
    Run wide_a = run_once(v->before, &v->inputs, (RunMode){.wide = true}, GARBAGE_NAN);
    Run wide_b = run_once(v->after, &v->inputs, (RunMode){.wide = true}, GARBAGE_NAN);
    if (!wide_a.result.fault.kind && !wide_b.result.fault.kind)
        difference = first_difference(a, b, (Tolerance){.wide_a = &wide_a, .wide_b = &wide_b});
    run_free(&wide_a);
    run_free(&wide_b);
    return difference;
}

static void judge(Verifier *v, const Run *a, const Run *b)
{
    const Difference difference = compare_outputs(v, a, b);
    if (difference.param < 0) {
        v->passed++;
        v->saw_nan |= has_nan(a);
        return;
    }
    const ProgramParam *param = &a->program->params.items[difference.param];
    const char *message = arena_printf(
        v->arena,
        "%s is %s in the first function and %s in the second; %" PRId64 " of %" PRId64
        " elements differ",
        element_text(v->arena, param, difference.offset), value_text(v->arena, a, difference),
        value_text(v->arena, b, difference), difference.count, param->storage->size);
    v->verdict = (Verdict){VERIFY_DIFFERENT, "different", .message = with_sizes(v, message)};
}

/* False if the trial could not be run, or if it settled the verdict. */
static bool run_trial(Verifier *v, DataKind kind)
{
    v->inputs.kind = kind;
    Run a = run_reference(v), b = {0};
    const Fault fault = a.result.fault;
    if (fault.kind < FAULT_OPAQUE && (!fault.kind || !v->passed_over.code))
        b = run_checked(v->after, &v->inputs);
    if (fault.kind >= FAULT_OPAQUE) {
        v->verdict = verdict_of_fault(v, v->before, fault);
    } else if (!fault.kind && b.result.fault.kind) {
        v->verdict = verdict_of_fault(v, v->after, b.result.fault);
    } else if (!fault.kind) {
        judge(v, &a, &b);
    } else if (!v->passed_over.code) {
        v->passed_over = verdict_of_fault(v, v->before, fault);
        if (b.result.fault.kind)
            v->passed_over.outcome = VERIFY_UNDECIDED;
    }
    v->iterations =
        a.result.iterations > b.result.iterations ? a.result.iterations : b.result.iterations;
    run_free(&a);
    run_free(&b);
    return !fault.kind && !v->verdict.code;
}

static const SizeBinding *bound_size(const Verifier *v, int symbol)
{
    const SizeBindings sizes = v->options->sizes;
    for (int i = sizes.count - 1; i >= 0; i--)
        if (same_text(sizes.items[i].name, v->symbols.items[symbol]->name) ||
            same_text(sizes.items[i].name, v->other_symbols.items[symbol]->name))
            return &sizes.items[i];
    return NULL;
}

typedef enum { ROLE_SIZE, ROLE_SCALAR, ROLE_LAYOUT /* a stride or an offset */ } Role;

static Role role_of(const Func *func, const Expr *symbol)
{
    Role role = ROLE_LAYOUT;
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        if (param.var == symbol)
            role = ROLE_SCALAR;
        for (int j = 0; param.buffer && j < param.buffer->shape.count; j++)
            if (expr_uses(param.buffer->shape.items[j], symbol))
                return ROLE_SIZE;
    }
    return role;
}

/* Gives every symbol a value, and the result a bit for the role of each integer that was free. */
static unsigned choose_symbols(Verifier *v, int plan, bool zero_scalars)
{
    Cell *values = NEW_ARRAY(v->arena, Cell, v->symbols.count);
    Text text = {.arena = v->arena};
    uint64_t state = v->options->seed + (uint64_t)plan;
    unsigned roles = 0, turn = 0;
    EACH (i, v->symbols) {
        const Expr *var = v->symbols.items[i];
        const SizeBinding *bound = bound_size(v, i);
        const Role role = role_of(v->before, var);
        if (dtype_is_float(var->dtype)) {
            const double drawn = 0.25 + (double)(random_next(&state) % 1024) / 1024;
            values[i].f =
                float_round(bound ? (double)bound->value : drawn, float_format(var->dtype));
        } else if (var->dtype.code != TYPE_HANDLE && role != ROLE_LAYOUT) {
            if (bound)
                values[i].i = bound->value;
            else if (role == ROLE_SIZE || !zero_scalars)
                values[i].i = size_plans[plan].sizes[turn++ % COUNT_OF(size_plans[0].sizes)];
            values[i].i = int_wrap(values[i].i, var->dtype);
            roles |= bound ? 0 : 1U << role;
            text_printf(&text, "%s%s=%" PRId64, text.length ? ", " : "", var->name, values[i].i);
        }
    }
    v->inputs.symbols = values;
    v->sizes = text.length ? text_string(&text) : "";
    return roles;
}

/* False if the reference cannot run with the chosen symbols. */
static bool try_symbols(Verifier *v, bool is_essential)
{
    const bool is_cheap = survey_programs(v);
    if (v->verdict.code || (!is_cheap && !is_essential && v->passed))
        return true;
    v->inputs.spans = NEW_ARRAY(v->arena, IntSpan, v->before->params.count + 1);
    v->saw_nan = false;
    if (!run_trial(v, DATA_SPREAD))
        return v->verdict.code != NULL;
    PUSH(v->arena, v->passed_sizes, v->sizes);
    for (DataKind kind = DATA_TIES; kind <= DATA_NEGATIVE && !v->verdict.code; kind++)
        if (v->iterations < CHEAP_ITERATIONS || (kind == DATA_POSITIVE && v->saw_nan))
            run_trial(v, kind);
    return true;
}

/* False if no other plan would give other values. A scalar may be an index or a flag, so where a
 * size does not suit it, 0 may. */
static bool try_plan(Verifier *v, int plan)
{
    const bool is_essential = size_plans[plan].is_essential;
    const unsigned roles = choose_symbols(v, plan, false);
    if (!try_symbols(v, is_essential) && roles >> ROLE_SCALAR & 1) {
        choose_symbols(v, plan, true);
        try_symbols(v, is_essential);
    }
    return roles != 0;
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
    bool pair_up = v->symbols.count == v->other_symbols.count;
    for (int i = 0; pair_up && i < v->symbols.count; i++)
        pair_up = dtype_is_float(v->symbols.items[i]->dtype) ==
                  dtype_is_float(v->other_symbols.items[i]->dtype);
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
                  func_symbols(arena, before),
                  .other_symbols = func_symbols(arena, after)};
    v.inputs = (Inputs){.seed = options->seed,
                        .budget = options->budget ? options->budget : DEFAULT_VERIFY_BUDGET};
    pair_symbols(&v);
    for (int plan = 0; plan < COUNT_OF(size_plans) && !v.verdict.code; plan++)
        if (!try_plan(&v, plan))
            break;
    return v.verdict.code ? v.verdict : v.passed ? all_passed(&v) : v.passed_over;
}
