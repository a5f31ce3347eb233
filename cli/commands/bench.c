/* tirsched bench: builds each variant of each function, compares their outputs, and times them. */
#include "cli/bench/bench.h"

#include "cli/native/measure.h"
#include "cli/native/reference.h"
#include "ir/analysis/operations.h"

#include <math.h>
#include <unistd.h>

/* One function. Variants with the same code share a contender. */
typedef struct {
    const Kernel *kernel; /* of the first variant */
    Contender **by_variant;
    Contenders contenders;
    Bindings bindings;
} Contest;

typedef struct {
    Cli *cli;
    Workshop shop;
    Variants variants;
    Variant by_rules; /* made when it is first needed */
    LIST_OF(Contest) contests;
    Workers workers;
    const int *weights;
    BenchRows rows;
} Bench;

static bool is_printed(Kernels kernels)
{
    EACH (i, kernels)
        if (!kernels.items[i]->emitted.code)
            return false;
    return true;
}

/* Among several functions, one that cannot be built is left out with a warning. */
static bool report_unprinted(Bench *b)
{
    EACH (i, b->variants) {
        const Kernels kernels = b->variants.items[i].kernels;
        for (int k = 0; kernels.count > 1 && k < kernels.count; k++)
            EACH (d, kernels.items[k]->diags.list)
                kernels.items[k]->diags.list.items[d].kind = DIAG_WARNING;
        if (!kernels_report(b->cli, kernels))
            return false;
    }
    return true;
}

/* NULL if the variant has no such function, or after adding a diagnostic. */
static Contender *contender_new(Bench *b, Contest *contest, const Variant *variant)
{
    Cli *cli = b->cli;
    Kernel *kernel = variant_kernel(variant, &b->variants.items[0], contest->kernel);
    const Kernels needed =
        kernel ? kernel_with_callees(cli->arena, variant->kernels, kernel) : (Kernels){0};
    if (!kernel || !is_printed(needed))
        return NULL;
    Contender *c = NEW(cli->arena, Contender);
    Bindings bindings;
    if (!bindings_read(cli, kernel->scheduled, &bindings) ||
        !bindings_finish(cli, kernel, &bindings) ||
        !arguments_describe(cli, kernel, &bindings, &c->arguments))
        return NULL;
    contest->bindings = kernel == contest->kernel ? bindings : contest->bindings;
    c->worker =
        worker_new(&b->shop, needed,
                   arena_printf(cli->arena, "%s (%s)", kernel->emitted.name, variant->label));
    EACH (i, contest->contenders)
        if (same_text(contest->contenders.items[i]->worker->source, c->worker->source))
            return contest->contenders.items[i];
    return c;
}

static bool add_contest(Bench *b, const Kernel *kernel)
{
    Cli *cli = b->cli;
    Contest contest = {kernel, .by_variant = NEW_ARRAY(cli->arena, Contender *, b->variants.count)};
    EACH (i, b->variants) {
        const int programs = b->shop.programs;
        Contender *c = contest.by_variant[i] = contender_new(b, &contest, &b->variants.items[i]);
        if (diags_have_error(&cli->diags) || !contest.by_variant[0])
            return !diags_have_error(&cli->diags);
        if (c && c->worker->number >= programs) {
            PUSH(cli->arena, contest.contenders, c);
            PUSH(cli->arena, b->workers, c->worker);
        }
    }
    PUSH(cli->arena, b->contests, contest);
    return true;
}

/* Those with the first's parameters share its inputs. Returns them. */
static Contenders give_inputs(Bench *b, Arena *arena, const Contest *contest)
{
    Cli *cli = b->cli;
    Contender *first = contest->contenders.items[0];
    Contenders alike = {0};
    EACH (i, contest->contenders) {
        Contender *c = contest->contenders.items[i];
        const char *misfit = arguments_unify(arena, first->arguments, c->arguments);
        if (misfit)
            diag_add(&cli->diags, DIAG_WARNING, "not-compared", (Span){0},
                     "the outputs of %s are not compared: %s", c->worker->label, misfit);
        else
            PUSH(arena, alike, c);
        Bindings own;
        if ((misfit || !i) && bindings_read(cli, c->worker->kernel->scheduled, &own) &&
            bindings_finish(cli, c->worker->kernel, &own))
            arguments_fill(arena, c->worker->kernel, c->arguments,
                           &(Inputs){(uint64_t)option_number(&cli->options, OPT_SEED, 0),
                                     DATA_SPREAD, own.values,
                                     NEW_ARRAY(arena, IntSpan, c->arguments.count + 1),
                                     .distinct = true},
                           false);
    }
    EACH (i, alike)
        alike.items[i]->arguments = first->arguments;
    return alike;
}

/* An input that is too slow to wait for gets its outputs from the default rules, which keep them.
 */
static const Contender *stand_in(Bench *b, Arena *arena, Contest *contest)
{
    const Contender *first = contest->contenders.items[0];
    if (!b->by_rules.module &&
        !variant_by_default_rules(b->cli, b->variants.items[0].module, &b->by_rules))
        return NULL;
    const int programs = b->shop.programs;
    Contender *c = contender_new(b, contest, &b->by_rules);
    if (c && c->worker->number >= programs &&
        workers_build(&b->shop, (Workers){&c->worker, 1, 0})) {
        c->has_run =
            !worker_run(c->worker, arena, first->arguments, first->limit, &c->outputs).ending;
        worker_stop(c->worker);
    }
    return c && c->has_run ? c : NULL;
}

static Status compare_outputs(Bench *b, Arena *arena, Contest *contest, Contenders alike)
{
    Cli *cli = b->cli;
    const Contender *first = alike.items[0],
                    *trusted = first->has_run ? first : stand_in(b, arena, contest);
    if (diags_have_error(&cli->diags))
        return STATUS_BAD_INPUT;
    if (!trusted)
        diag_add(&cli->diags, DIAG_WARNING, "not-compared", (Span){0},
                 "%s was stopped, so no outputs are compared with its own", first->worker->label);
    for (int i = 0; !trusted && i < alike.count; i++)
        trusted = alike.items[i]->has_run ? alike.items[i] : NULL;
    if (!trusted)
        return STATUS_OK;
    Reference reference = {arena, trusted->worker, first->arguments, .outputs = trusted->outputs};
    EACH (i, alike) {
        const Contender *c = alike.items[i];
        const char *difference =
            c->has_run ? reference_difference(&reference, arena, c->outputs) : NULL;
        if (difference) {
            diag_add(&cli->diags, DIAG_REFUSED, "different", (Span){0}, "%s and %s differ: %s",
                     trusted->worker->label, c->worker->label, difference);
            return STATUS_DIFFERENT;
        }
    }
    return STATUS_OK;
}

static void add_rows(Bench *b, const Contest *contest)
{
    Arena *arena = b->cli->arena;
    const Kernel *kernel = contest->kernel;
    const Module *module = b->variants.items[0].module;
    const Subst sizes = bindings_sizes(kernel, &contest->bindings);
    const double operations = count_operations(kernel->arena, kernel->original, &sizes);
    const int weight = b->weights[kernel->item];
    const Contender *first = contest->by_variant[0];
    EACH (i, b->variants) {
        const Contender *c = contest->by_variant[i];
        if (c)
            PUSH(arena, b->rows,
                 (BenchRow){module->items.items[kernel->item].label, &b->variants.items[i],
                            !c->has_run, c->seconds, c->spread, operations,
                            c->has_run || first->has_run || c == first ? first->seconds / c->seconds
                                                                       : NAN,
                            !first->has_run, weight, c->worker->device});
    }
}

static Status run_contest(Bench *b, Contest *contest)
{
    Arena *arena = arena_new();
    const Contenders alike = give_inputs(b, arena, contest);
    Status status = contenders_start(arena, contest->contenders)
                        ? compare_outputs(b, arena, contest, alike)
                        : STATUS_BAD_INPUT;
    if (!status && !contenders_time(arena, contest->contenders))
        status = STATUS_BAD_INPUT;
    if (!status)
        add_rows(b, contest);
    EACH (i, contest->contenders)
        worker_stop(contest->contenders.items[i]->worker);
    arena_free(arena);
    return status;
}

static Status run_contests(Bench *b)
{
    const Kernels kernels = b->variants.items[0].kernels;
    b->weights = kernel_weights(b->cli->arena, b->variants.items[0].module);
    EACH (i, kernels)
        if (kernels.items[i]->is_chosen && !add_contest(b, kernels.items[i]))
            return STATUS_BAD_INPUT;
    if (!b->contests.count)
        return cli_error(b->cli, "no-function", "there is no function that can be built");
    Status status = workers_build(&b->shop, b->workers) ? STATUS_OK : STATUS_BAD_INPUT;
    for (int i = 0; !status && i < b->contests.count; i++)
        status = run_contest(b, &b->contests.items[i]);
    return status;
}

Status command_bench(Cli *cli)
{
    Bench b = {.cli = cli};
    TableFormat format;
    if (!table_format_read(cli, &format) || !language_is_buildable(cli) ||
        !variants_load(cli, &b.variants) || !report_unprinted(&b) ||
        !bindings_check(cli, b.variants.items[0].kernels) || status_of_diags(cli) ||
        !workshop_open(cli, &b.shop))
        return status_of_diags(cli);
    const Status status = run_contests(&b);
    workshop_close(&b.shop);
    Text table = {.arena = cli->arena};
    table_add(&table, b.rows, format, !GIVEN(cli, OUTPUT) && isatty(STDOUT_FILENO));
    output_add_result(cli, &table, SYNTAX_PLAIN);
    return status;
}
