/* tirsched verify, and apply --verify. Functions pair up by name, or else as the only two. */
#include "cli/commands/verify.h"

#include "cli/settings.h"
#include "ir/base/map.h"
#include "ir/interp/verify.h"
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

static bool read_options(Cli *cli, VerifyOptions *options)
{
    const char *rtol = option_text(&cli->options, OPT_RTOL);
    *options = (VerifyOptions){.seed = (uint64_t)option_number(&cli->options, OPT_SEED, 0),
                               .has_rtol = rtol != NULL,
                               .rtol = rtol ? strtod(rtol, NULL) : 0,
                               .budget = option_number(&cli->options, OPT_BUDGET, 0)};
    const Strings texts = option_texts(cli->arena, &cli->options, OPT_BIND);
    EACH (i, texts) {
        SizeBinding binding;
        if (!read_binding(cli, texts.items[i], &binding))
            return false;
        PUSH(cli->arena, options->sizes, binding);
    }
    return true;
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

bool verify_check_bindings(Cli *cli, Exprs symbols)
{
    VerifyOptions options;
    if (!read_options(cli, &options))
        return false;
    EACH (i, options.sizes)
        if (!check_binding(cli, options.sizes.items[i], symbols))
            return false;
    return true;
}

/* The statement at fault if it has a place in the source, or else the function. */
static Span place_of(Verdict verdict)
{
    const Span span = verdict.culprit->span;
    if (!span.source || !verdict.where || !verdict.where->offset)
        return span;
    const uint32_t offset = verdict.where->offset;
    return (Span){span.source, offset, (uint32_t)strcspn(span.source->text + offset, "\n")};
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

Status verify_change(Cli *cli, Arena *arena, const Func *before, const Func *after,
                     const struct Intrinsics *own)
{
    VerifyOptions options;
    if (!read_options(cli, &options))
        return STATUS_BAD_INPUT;
    options.distinct_scatters = assumes_distinct_indices(&cli->diags, before);
    before = intrinsics_describe(arena, own, before);
    after = intrinsics_describe(arena, own, after);
    const Verdict verdict = verify_funcs(cli->arena, before, after, &options);
    if (verdict.outcome == VERIFY_SAME)
        return STATUS_OK;
    const bool is_old = verdict.culprit == before;
    Diag *diag =
        diag_add(&cli->diags, DIAG_REFUSED, verdict.code, is_old ? place_of(verdict) : before->span,
                 verdict.outcome == VERIFY_UNDECIDED ? "cannot verify %s: %s"
                 : is_old                            ? "%s is at fault before it is scheduled: %s"
                                                     : "the schedule changes the result of %s: %s",
                 before->name, verdict.message);
    diag->function = before->name;
    if (!is_old && verdict.where)
        diag->excerpt = print_excerpt(cli->arena, after, STMTS(verdict.where), DIALECT_0_27);
    return outcomes[verdict.outcome].status;
}

typedef struct {
    const Func *func;
    const char *name; /* of its `def` */
    bool is_paired;
} Entry;

typedef struct {
    const Module *module;
    LIST_OF(Entry) entries;
    Map by_name;
} Side;

static bool load_side(Cli *cli, Side *side, const struct Intrinsics *own, Exprs *symbols)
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
        PUSH_ALL(cli->arena, *symbols, more);
        PUSH(cli->arena, side->entries,
             (Entry){intrinsics_describe(arena, own, func), item->label, false});
    }
    EACH (i, side->entries)
        map_put_text(cli->arena, &side->by_name, side->entries.items[i].name,
                     &side->entries.items[i]);
    return true;
}

static bool load_sides(Cli *cli, Side *a, Side *b)
{
    const struct Intrinsics *own;
    const char *const *paths = cli->options.operands.items;
    a->module = module_load(cli, paths[0]);
    b->module = a->module ? module_load(cli, paths[1]) : NULL;
    if (!b->module || !intrinsics_load(cli, &own))
        return false;
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    EACH (i, globs)
        if (!glob_matches_some(b->module, globs.items[i]) &&
            !glob_check(cli, a->module, globs.items[i]))
            return false;
    Exprs symbols = {0};
    if (!load_side(cli, a, own, &symbols) || !load_side(cli, b, own, &symbols))
        return false;
    if (a->entries.count + b->entries.count == 0) {
        cli_error(cli, "no-function", "neither file holds a PrimFunc");
        return false;
    }
    return verify_check_bindings(cli, symbols);
}

typedef struct {
    Text lines;
    Status status;
} Report;

/* A difference outranks a function that could not be decided. */
static void report(Cli *cli, Report *r, const char *name, Verdict verdict)
{
    const Source *source = verdict.culprit ? verdict.culprit->span.source : NULL;
    text_printf(&r->lines, "%s: %s: %s%s%s%s\n", name, outcomes[verdict.outcome].word,
                source ? "in " : "", source ? source->name : "", source ? ", " : "",
                verdict.message);
    if (verdict.where)
        diag_add(&cli->diags, DIAG_NOTE, verdict.code, place_of(verdict), "%s", verdict.message)
            ->function = name;
    if (verdict.outcome != VERIFY_SAME && r->status != STATUS_DIFFERENT)
        r->status = outcomes[verdict.outcome].status;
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
    if (!read_options(cli, &options) || !load_sides(cli, &a, &b))
        return STATUS_BAD_INPUT;
    Report r = {.lines = {.arena = cli->arena}};
    EACH (i, a.entries) {
        Entry *first = &a.entries.items[i];
        Entry *second = a.entries.count == 1 && b.entries.count == 1
                            ? b.entries.items
                            : map_get_text(&b.by_name, first->name);
        if (!second)
            continue;
        first->is_paired = second->is_paired = true;
        report(cli, &r, first->name, verify_funcs(cli->arena, first->func, second->func, &options));
    }
    report_unpaired(cli, &r, &a);
    report_unpaired(cli, &r, &b);
    output_add_result(cli, &r.lines, SYNTAX_PLAIN);
    return r.status;
}
