/* tirsched verify, and apply --verify. Functions pair up by name, or else as the only two. */
#include "cli/commands/verify.h"

#include "cli/native/compare.h"
#include "ir/base/map.h"
#include "ir/interp/verify.h"
#include "targets/approximations.h"
#include "targets/intrinsics/intrinsics.h"

#include <errno.h>
#include <stdlib.h>

static const struct {
    const char *word;
    Status status;
} outcomes[] = {
    [VERIFY_SAME] = {"same", STATUS_OK},
    [VERIFY_DIFFERENT] = {"different", STATUS_DIFFERENT},
    [VERIFY_UNDECIDED] = {"undecided", STATUS_UNDECIDED},
};

static bool read_binding(Cli *cli, const char *text, SizeBinding *binding)
{
    const char *equals = strchr(text, '=');
    char *end = NULL;
    errno = 0;
    if (equals)
        *binding = (SizeBinding){arena_strndup(cli->arena, text, (size_t)(equals - text)),
                                 strtoll(equals + 1, &end, 10)};
    if (equals && equals > text && end > equals + 1 && !*end && !errno)
        return true;
    cli_error(cli, "usage", "--bind takes a name and an integer, as in n=37, not '%s'", text);
    return false;
}

static void show_progress(const Func *func, int set)
{
    progress_show("verifying with set %d of inputs: %s", set, func->name);
}

static bool read_options(Cli *cli, VerifyOptions *options)
{
    const char *rtol = option_text(&cli->options, OPT_RTOL);
    *options = (VerifyOptions){.seed = (uint64_t)option_number(&cli->options, OPT_SEED, 0),
                               .has_rtol = rtol != NULL,
                               .rtol = rtol ? strtod(rtol, NULL) : 0,
                               .budget = option_number(&cli->options, OPT_BUDGET, 0),
                               .progress = show_progress};
    const Strings texts = option_texts(cli->arena, &cli->options, OPT_BIND);
    EACH (i, texts) {
        SizeBinding binding;
        if (!read_binding(cli, texts.items[i], &binding))
            return false;
        PUSH(cli->arena, options->sizes, binding);
    }
    return true;
}

static bool language_fits(Cli *cli, bool builds)
{
    return builds || !GIVEN(cli, LANG)
               ? language_is_buildable(cli)
               : !cli_error(cli, "usage",
                            "--lang is for built code, and goes with --native or --verify-native");
}

static bool check_binding(Cli *cli, SizeBinding binding, Exprs symbols)
{
    Strings names = {0};
    bool is_known = false;
    EACH (i, symbols) {
        const Expr *var = symbols.items[i];
        PUSH(cli->arena, names, var->name);
        if (!same_text(var->name, binding.name))
            continue;
        is_known = true;
        if (!dtype_is_float(var->dtype) && !dtype_holds(var->dtype, binding.value)) {
            cli_error(cli, "usage", "--bind: the value of %s does not fit its type, %s", var->name,
                      DTYPE_NAME(var->dtype));
            return false;
        }
    }
    if (!is_known)
        cli_error(cli, "usage", "--bind: no function has a symbolic size or a scalar named '%s'%s",
                  binding.name, text_suggestion(cli->arena, binding.name, names));
    return is_known;
}

/* `symbols` are those of all the functions concerned. */
static bool check_bindings(Cli *cli, Exprs symbols)
{
    VerifyOptions options;
    if (!read_options(cli, &options))
        return false;
    EACH (i, options.sizes)
        if (!check_binding(cli, options.sizes.items[i], symbols))
            return false;
    return true;
}

static bool assumes_distinct_indices(const Diags *diags, const Func *func)
{
    EACH (i, diags->list) {
        const Diag *diag = &diags->list.items[i];
        if (diag->function && same_text(diag->code, "assumes-distinct-indices") &&
            same_text(diag->function, func->name))
            return true;
    }
    return false;
}

/* Two versions of a function. */
typedef struct {
    const char *name;
    const Module *modules[2];
    Kernel sides[2];
    const struct Intrinsics *intrinsics;
    VerifyOptions options;
    const Func *run[2]; /* as the interpreter had them */
    Verdict verdict;
} Pair;
typedef LIST_OF(Pair) Pairs;

static void interpret(Cli *cli, Pair *pair)
{
    for (int side = 0; side < 2; side++) {
        Arena *arena = pair->sides[side].arena;
        const Func *func =
            intrinsics_describe(arena, pair->intrinsics, pair->sides[side].scheduled);
        /* The polynomials work on the bits of a float32, so they cannot be run again in float64. */
        pair->run[side] = pair->options.has_rtol ? func : approximations_as_calls(arena, func);
    }
    pair->verdict = verify_funcs(cli->arena, pair->run[0], pair->run[1], &pair->options);
    progress_clear();
}

static bool run_built(Cli *cli, Pairs pairs)
{
    NativePairs built = {0};
    EACH (i, pairs) {
        const Pair *pair = &pairs.items[i];
        PUSH(cli->arena, built, (NativePair){.options = pair->options});
        for (int side = 0; side < 2; side++)
            if (!kernels_of_function(cli, pair->modules[side], pair->sides[side],
                                     &LAST(built).sides[side]) ||
                !kernels_translate(cli, LAST(built).sides[side]))
                return false;
    }
    if (!compare_built(cli, built))
        return false;
    EACH (i, pairs)
        pairs.items[i].verdict = built.items[i].verdict;
    return true;
}

/* A difference outranks a function that could not be decided. */
static Status worse(Status status, Verdict verdict)
{
    return verdict.outcome == VERIFY_SAME || status == STATUS_DIFFERENT
               ? status
               : outcomes[verdict.outcome].status;
}

static Status report_changes(Cli *cli, Pairs pairs)
{
    Status status = STATUS_OK;
    EACH (i, pairs) {
        const Pair *pair = &pairs.items[i];
        const Verdict verdict = pair->verdict;
        const Func *before = pair->sides[0].scheduled;
        status = worse(status, verdict);
        if (verdict.outcome == VERIFY_SAME)
            continue;
        const bool is_old = verdict.culprit && verdict.culprit == pair->run[0];
        Diag *diag = diag_add(&cli->diags, DIAG_REFUSED, verdict.code,
                              stmt_span(before, is_old ? verdict.where : NULL),
                              verdict.outcome == VERIFY_UNDECIDED ? "cannot verify %s: %s"
                              : is_old ? "%s is at fault before it is scheduled: %s"
                                       : "the schedule changes the result of %s: %s",
                              before->name, verdict.message);
        diag->function = before->name;
        if (!is_old && verdict.where)
            diag->excerpt =
                print_excerpt(cli->arena, pair->run[1], STMTS(verdict.where), DIALECT_0_27);
    }
    return status;
}

/* A GPU's target chooses the language; C is built for this machine, whatever the target. */
static const Target *if_gpu(const Target *target)
{
    return target && target_has_key(target, "gpu") ? target : NULL;
}

Status verify_changes(Cli *cli, const Module *module, const PipelineResult *result)
{
    VerifyOptions options;
    Exprs symbols = {0};
    Pairs pairs = {0};
    if (!language_fits(cli, GIVEN(cli, VERIFY_NATIVE)) || !read_options(cli, &options))
        return STATUS_BAD_INPUT;
    EACH (i, result->functions) {
        const Scheduled *f = &result->functions.items[i];
        const Exprs own = func_symbols(cli->arena, f->before);
        PUSH_ALL(cli->arena, symbols, own);
        options.distinct_scatters = assumes_distinct_indices(&cli->diags, f->before);
        if (f->after != f->before)
            PUSH(cli->arena, pairs,
                 (Pair){f->before->name,
                        {module, module},
                        {{f->item, f->arena, .scheduled = f->before, .target = if_gpu(f->target)},
                         {f->item, f->arena, .scheduled = f->after, .target = if_gpu(f->target)}},
                        f->intrinsics,
                        .options = options});
    }
    if (!check_bindings(cli, symbols))
        return STATUS_BAD_INPUT;
    for (int i = 0; GIVEN(cli, VERIFY) && i < pairs.count; i++)
        interpret(cli, &pairs.items[i]);
    const Status status = report_changes(cli, pairs);
    if (status || !GIVEN(cli, VERIFY_NATIVE))
        return status;
    return run_built(cli, pairs) ? report_changes(cli, pairs) : status_of_diags(cli);
}

typedef struct {
    Kernel kernel;
    const char *name; /* of its `def` */
    bool is_paired;
} Entry;

typedef struct {
    const Module *module;
    LIST_OF(Entry) entries;
    Map by_name;
} Side;

static bool load_side(Cli *cli, Side *side, Exprs *symbols)
{
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    EACH (i, side->module->items) {
        const ModuleItem *item = &side->module->items.items[i];
        if (!function_matches(globs, item))
            continue;
        Arena *arena;
        const Func *func = function_load(cli, side->module, item, &arena);
        if (!func)
            return false;
        const Exprs more = func_symbols(arena, func);
        const Target *target = NULL;
        if (GIVEN(cli, NATIVE) && !target_of_func(arena, func, &target, &cli->diags))
            return false;
        PUSH_ALL(cli->arena, *symbols, more);
        PUSH(cli->arena, side->entries,
             (Entry){{i, arena, .scheduled = func, .target = if_gpu(target)}, item->label, false});
    }
    EACH (i, side->entries)
        map_put_text(cli->arena, &side->by_name, side->entries.items[i].name,
                     &side->entries.items[i]);
    return true;
}

static bool load_sides(Cli *cli, Side *a, Side *b, const struct Intrinsics **own)
{
    const char *const *paths = cli->options.operands.items;
    a->module = module_load(cli, paths[0]);
    b->module = a->module ? module_load(cli, paths[1]) : NULL;
    if (!b->module || !intrinsics_load(cli, own))
        return false;
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    EACH (i, globs)
        if (!glob_matches_some(b->module, globs.items[i]) &&
            !glob_check(cli, a->module, globs.items[i]))
            return false;
    Exprs symbols = {0};
    if (!load_side(cli, a, &symbols) || !load_side(cli, b, &symbols))
        return false;
    if (a->entries.count + b->entries.count == 0) {
        cli_error(cli, "no-function", "neither file holds a PrimFunc");
        return false;
    }
    return check_bindings(cli, symbols);
}

typedef struct {
    Text lines;
    Status status;
} Report;

static void report(Cli *cli, Report *r, const char *name, Verdict verdict)
{
    const Source *source = verdict.culprit ? verdict.culprit->span.source : NULL;
    text_printf(&r->lines, "%s: %s: %s%s%s%s\n", name, outcomes[verdict.outcome].word,
                source ? "in " : "", source ? source->name : "", source ? ", " : "",
                verdict.message);
    if (verdict.where)
        diag_add(&cli->diags, DIAG_NOTE, verdict.code, stmt_span(verdict.culprit, verdict.where),
                 "%s", verdict.message)
            ->function = name;
    r->status = worse(r->status, verdict);
}

static void report_unpaired(Cli *cli, Report *r, const Side *side)
{
    const char *message =
        arena_printf(cli->arena, "only %s has this function", side->module->source->name);
    EACH (i, side->entries)
        if (!side->entries.items[i].is_paired)
            report(cli, r, side->entries.items[i].name,
                   (Verdict){VERIFY_UNDECIDED, .message = message});
}

Status command_verify(Cli *cli)
{
    Side a = {0}, b = {0};
    VerifyOptions options;
    const struct Intrinsics *own;
    if (!language_fits(cli, GIVEN(cli, NATIVE)) || !read_options(cli, &options) ||
        !load_sides(cli, &a, &b, &own))
        return STATUS_BAD_INPUT;
    Pairs pairs = {0};
    Report r = {.lines = {.arena = cli->arena}};
    EACH (i, a.entries) {
        Entry *first = &a.entries.items[i];
        Entry *second = a.entries.count == 1 && b.entries.count == 1
                            ? b.entries.items
                            : map_get_text(&b.by_name, first->name);
        if (!second)
            continue;
        first->is_paired = second->is_paired = true;
        PUSH(cli->arena, pairs,
             (Pair){first->name,
                    {a.module, b.module},
                    {first->kernel, second->kernel},
                    own,
                    .options = options});
    }
    if (GIVEN(cli, NATIVE) && !run_built(cli, pairs))
        return status_of_diags(cli);
    EACH (i, pairs) {
        if (!GIVEN(cli, NATIVE))
            interpret(cli, &pairs.items[i]);
        report(cli, &r, pairs.items[i].name, pairs.items[i].verdict);
    }
    report_unpaired(cli, &r, &a);
    report_unpaired(cli, &r, &b);
    output_add_result(cli, &r.lines, SYNTAX_PLAIN);
    return r.status;
}
