/* Both functions run on the interpreter's seeded inputs, at their real sizes. Whole numbers are
 * among them, whose sums are exact in any order. */
#include "cli/native/compare.h"

#include "cli/native/reference.h"
#include "ir/interp/sizes.h"

enum { NARROWINGS = 12 };

static const SizePlan plans[] = {
    {.sizes = {1, 1, 1, 1, 1, 1}},
    {.sizes = {37, 37, 37, 37, 37, 37}},
    {.sizes = {131, 3, 67, 2, 5, 3}},
    {.sizes = {256, 64, 32, 16, 8, 4}},
};

typedef struct {
    Cli *cli;
    NativePair *pair;
    Worker *workers[2];
    Arrays arguments[2];
    Inputs inputs;
    int passed;
    bool saw_nan;
    Attempt rejection; /* how the first function last failed */
} Comparison;

static Arrays filled(Comparison *c, Arena *arena)
{
    Arrays arguments = c->arguments[0];
    UNSHARE(arena, arguments);
    arguments_fill(arena, c->workers[0]->kernel, arguments, &c->inputs, false);
    return arguments;
}

/* Integers that the first function cannot take are narrowed; then the inputs are passed over. */
static bool run_trial(Comparison *c, Arena *arena, const char *sizes)
{
    const Func *first = c->workers[0]->kernel->scheduled;
    const double limit = c->workers[0]->shop->timeout;
    Arrays arguments, outputs[2];
    Attempt call;
    int attempts = 0;
    do {
        arguments = filled(c, arena);
        call = worker_run(c->workers[0], arena, arguments, limit, &outputs[0]);
    } while ((call.ending == CALL_FAILED || call.ending == CALL_CRASHED) &&
             attempts++ < NARROWINGS &&
             narrow_spans(c->inputs.spans, first->params.count,
                          (Fault){FAULT_DIVISION, .sources = ~(ParamSet)0}));
    c->rejection = call.ending ? call : c->rejection;
    if (call.ending)
        return call.ending < CALL_TIMED_OUT || !worker_report(c->workers[0], call);
    call = worker_run(c->workers[1], arena, arguments, limit, &outputs[1]);
    const bool asserts = call.ending == CALL_FAILED && call.status != EMITTED_OUT_OF_MEMORY;
    if (call.ending && !asserts)
        return !worker_report(c->workers[1], call);
    Reference reference = {arena, c->workers[0], arguments, .outputs = outputs[0]};
    const char *difference = asserts ? "an assertion fails only in the second function"
                                     : reference_difference(&reference, arena, outputs[1]);
    if (difference)
        c->pair->verdict =
            (Verdict){VERIFY_DIFFERENT, asserts ? "assertion" : "different",
                      .message = arena_printf(c->cli->arena, *sizes ? "%s (with %s)" : "%s%s",
                                              difference, sizes)};
    c->saw_nan |= arrays_have_nan(outputs[0]);
    c->passed++;
    return true;
}

static bool describe(Comparison *c, const SymbolTable *table, const Cell *values)
{
    for (int side = 0; side < 2; side++) {
        const Kernel *kernel = c->workers[side]->kernel;
        Bindings bindings;
        if (!bindings_read(c->cli, kernel->scheduled, &bindings))
            return false;
        EACH (i, table->vars) {
            bindings.is_known[i] = !is_layout_symbol(table->func, table->vars.items[i]) &&
                                   table->vars.items[i]->dtype.code != TYPE_HANDLE;
            bindings.values[i] = values[i];
        }
        if (!bindings_finish(c->cli, kernel, &bindings) ||
            !arguments_describe(c->cli, kernel, &bindings, &c->arguments[side]))
            return false;
    }
    const char *misfit = arguments_unify(c->cli->arena, c->arguments[0], c->arguments[1]);
    if (misfit)
        c->pair->verdict =
            (Verdict){VERIFY_UNDECIDED, "signature",
                      .message = text_concat(c->cli->arena, "the signatures differ: ", misfit)};
    return true;
}

static bool run_trials(Comparison *c, const char *sizes)
{
    bool is_sound = true;
    c->inputs.spans = NEW_ARRAY(c->cli->arena, IntSpan, c->arguments[0].count + 1);
    for (DataKind kind = DATA_SPREAD;
         kind <= (c->saw_nan ? DATA_POSITIVE : DATA_TIES) && is_sound && !c->pair->verdict.code;
         kind++) {
        Arena *arena = arena_new();
        c->inputs.kind = kind;
        is_sound = run_trial(c, arena, sizes);
        arena_free(arena);
    }
    return is_sound;
}

static bool compare_pair(Comparison *c)
{
    Arena *arena = c->cli->arena;
    const VerifyOptions *options = &c->pair->options;
    const Func *first = c->workers[0]->kernel->scheduled;
    const SymbolTable table = {first, func_symbols(arena, first),
                               func_symbols(arena, c->workers[1]->kernel->scheduled),
                               options->sizes};
    if (table.vars.count != table.other_vars.count) {
        c->pair->verdict = (Verdict){VERIFY_UNDECIDED, "signature",
                                     .message = "the signatures differ: the functions do not have "
                                                "the same symbolic sizes and scalars"};
        return true;
    }
    Text tried = {.arena = arena};
    for (int i = 0; i < COUNT_OF(plans) && !c->pair->verdict.code; i++) {
        const Symbols symbols = choose_symbols(arena, &table, &plans[i], options->seed, false);
        const int passed = c->passed;
        c->inputs = (Inputs){options->seed, .symbols = symbols.values,
                             .distinct_scatters = options->distinct_scatters};
        /* Sizes of our own choice may not suit the function, as m > n does not suit `n - m`. */
        const int reported = c->cli->diags.list.count;
        if (!describe(c, &table, symbols.values)) {
            if (!symbols.free_count || (i + 1 == COUNT_OF(plans) && !passed))
                return false;
            TRUNCATE(c->cli->diags.list, reported);
        } else if (!run_trials(c, symbols.text)) {
            return false;
        }
        if (*symbols.text && c->passed > passed)
            text_printf(&tried, "%s%s", tried.length ? "; " : ", with ", symbols.text);
        if (!symbols.free_count)
            break;
    }
    if (!c->pair->verdict.code && !c->passed)
        return !worker_report(c->workers[0], c->rejection);
    if (!c->pair->verdict.code)
        c->pair->verdict =
            (Verdict){VERIFY_SAME, "same",
                      .message = arena_printf(
                          arena, "the outputs of built code agree on %d set%s of inputs%s",
                          c->passed, c->passed == 1 ? "" : "s", text_string(&tried))};
    return true;
}

bool compare_built(Cli *cli, NativePairs pairs)
{
    Workshop shop;
    if (!workshop_open(cli, &shop))
        return false;
    Workers workers = {0};
    EACH (i, pairs)
        for (int side = 0; side < 2; side++) {
            const Kernels kernels = pairs.items[i].sides[side];
            PUSH(cli->arena, workers,
                 worker_new(&shop, kernels,
                            arena_printf(cli->arena, "the %s version of %s",
                                         side ? "second" : "first",
                                         kernels.items[0]->emitted.name)));
        }
    bool is_sound = workers_build(&shop, workers);
    for (int i = 0; is_sound && i < pairs.count; i++) {
        Worker **two = &workers.items[(size_t)i * 2];
        Comparison c = {cli, &pairs.items[i], .workers = {two[0], two[1]}};
        progress_show("verifying %d of %d: %s", i + 1, pairs.count, two[0]->kernel->emitted.name);
        is_sound = compare_pair(&c);
        worker_stop(two[0]);
        worker_stop(two[1]);
    }
    workshop_close(&shop);
    return is_sound;
}
