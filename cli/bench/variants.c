/* Each variant is scheduled with the command's options, less those that belong to the others. */
#include "cli/bench/bench.h"

enum { MOST_POINTS = 1000 };

typedef LIST_OF(Strings) Points; /* each a list of NAME=VALUE */

static bool read_sweeps(Cli *cli, Points *points)
{
    Arena *arena = cli->arena;
    const Strings sweeps = option_texts(arena, &cli->options, OPT_SWEEP);
    PUSH(arena, *points, (Strings){0});
    EACH (i, sweeps) {
        const char *sweep = sweeps.items[i];
        const int name = (int)strcspn(sweep, "=");
        if (!name || !sweep[name] || !sweep[name + 1])
            return !cli_error(cli, "usage", "--sweep takes NAME=V1,V2,..., not '%s'", sweep);
        Points product = {0};
        EACH (k, *points)
            for (const char *value = sweep + name; *value; value += 1 + strcspn(value + 1, ",")) {
                Strings point = points->items[k];
                PUSH(arena, point,
                     arena_printf(arena, "%.*s=%.*s", name, sweep, (int)strcspn(value + 1, ","),
                                  value + 1));
                PUSH(arena, product, point);
            }
        if (product.count > MOST_POINTS)
            return !cli_error(cli, "limit", "the sweep has more than %d points, the limit",
                              MOST_POINTS);
        *points = product;
    }
    return true;
}

/* With no `recipe` and no `point`, the file is left as it stands. */
static Options options_of(Arena *arena, const Options *all, const Setting *recipe,
                          const Strings *point)
{
    Options own = *all;
    own.settings.count = own.settings.capacity = 0;
    EACH (i, all->settings) {
        const Setting *setting = &all->settings.items[i];
        const bool schedules = setting->id == OPT_EVAL || setting->id == OPT_RULES ||
                               setting->id == OPT_RECORD || setting->id == OPT_REQUIRE_SCHEDULED ||
                               setting->id == OPT_REPORT || setting->id == OPT_FAST_MATH ||
                               setting->id == OPT_DATABASE;
        if (setting->id == OPT_RECIPE ? setting == recipe : !schedules || point)
            PUSH(arena, own.settings, *setting);
    }
    for (int i = 0; point && i < point->count; i++)
        PUSH(arena, own.settings, (Setting){OPT_DEFINE, point->items[i], 0});
    return own;
}

static bool schedule_with(Cli *cli, Options options, Variant *variant)
{
    const Options all = cli->options;
    Pipeline pipeline;
    cli->options = options;
    const bool is_done = pipeline_load(cli, &pipeline, true) &&
                         pipeline_set_module(cli, &pipeline, variant->module) &&
                         kernels_schedule(cli, &pipeline, &variant->kernels);
    cli->options = all;
    if (is_done) {
        kernels_lower(cli, variant->kernels);
        kernels_print(cli, variant->kernels);
    }
    return is_done;
}

static const char *label_of(Cli *cli, const Module *module, const Setting *recipe, Strings point)
{
    Text label = {.arena = cli->arena};
    if (cli->options.operands.count > 1)
        text_printf(&label, "%s ", module->source->name);
    if (recipe || GIVEN(cli, EVAL)) {
        text_add(&label, recipe ? recipe->text : "-e");
    } else if (GIVEN(cli, DATABASE)) {
        const Strings folders = option_texts(cli->arena, &cli->options, OPT_DATABASE);
        EACH (i, folders)
            text_printf(&label, "%s--database %s", i ? " " : "", folders.items[i]);
    } else if (GIVEN(cli, RULES)) {
        text_printf(&label, "--rules %s", option_text(&cli->options, OPT_RULES));
    } else {
        text_add(&label, "--fast-math");
    }
    EACH (i, point)
        text_printf(&label, " %s", point.items[i]);
    return text_string(&label);
}

/* A sweep goes on past a point that is refused. */
static bool pass_over(Cli *cli, int first, const char *label)
{
    for (int i = first; i < cli->diags.list.count; i++) {
        Diag *diag = &cli->diags.list.items[i];
        if (diag->kind > DIAG_WARNING && diag->kind != DIAG_REFUSED)
            return false;
        if (diag->kind == DIAG_REFUSED)
            diag->message = arena_printf(cli->arena, "%s is left out: %s", label, diag->message);
        diag->kind = DIAG_WARNING;
    }
    return true;
}

static bool add_scheduled(Cli *cli, const Module *module, const Setting *recipe, Points points,
                          Variants *variants)
{
    EACH (i, points) {
        Variant variant = {label_of(cli, module, recipe, points.items[i]), .module = module};
        const int first = cli->diags.list.count;
        if (schedule_with(cli, options_of(cli->arena, &cli->options, recipe, &points.items[i]),
                          &variant))
            PUSH(cli->arena, *variants, variant);
        else if (!points.items[i].count || !pass_over(cli, first, variant.label))
            return false;
    }
    return true;
}

static bool add_file(Cli *cli, const char *path, Points points, Variants *variants)
{
    const Module *module = module_load(cli, path);
    Variant plain = {module ? module->source->name : NULL, .module = module};
    if (!module || !schedule_with(cli, options_of(cli->arena, &cli->options, NULL, NULL), &plain))
        return false;
    PUSH(cli->arena, *variants, plain);
    if (!GIVEN(cli, RECIPE) &&
        (GIVEN(cli, EVAL) || GIVEN(cli, RULES) || GIVEN(cli, FAST_MATH) || GIVEN(cli, DATABASE)))
        return add_scheduled(cli, module, NULL, points, variants);
    EACH (i, cli->options.settings) {
        const Setting *setting = &cli->options.settings.items[i];
        if (setting->id == OPT_RECIPE && !add_scheduled(cli, module, setting, points, variants))
            return false;
    }
    return true;
}

bool variants_load(Cli *cli, Variants *variants)
{
    Points points = {0};
    if (!read_sweeps(cli, &points))
        return false;
    for (int i = 0; i == 0 || i < cli->options.operands.count; i++)
        if (!add_file(cli, i ? cli->options.operands.items[i] : input_path(cli), points, variants))
            return false;
    EACH (i, points.items[0]) {
        const char *define = points.items[0].items[i],
                   *name = arena_strndup(cli->arena, define, strcspn(define, "="));
        if (!map_get_text(&cli->defines_used, name))
            return !cli_error(cli, "usage", "--sweep sets '%s', which no recipe has%s", name,
                              text_suggestion(cli->arena, name, cli->parameters));
    }
    return true;
}

bool variant_by_default_rules(Cli *cli, const Module *module, Variant *variant)
{
    Options options = options_of(cli->arena, &cli->options, NULL, NULL);
    PUSH(cli->arena, options.settings, (Setting){OPT_RULES, "default", 0});
    *variant = (Variant){"the default rules", .module = module};
    return schedule_with(cli, options, variant);
}

static const char *label_in(const Variant *variant, const Kernel *kernel)
{
    return variant->module->items.items[kernel->item].label;
}

Kernel *variant_kernel(const Variant *variant, const Variant *first, const Kernel *wanted)
{
    EACH (i, variant->kernels)
        if (same_text(label_in(variant, variant->kernels.items[i]), label_in(first, wanted)) ||
            (variant->kernels.count == 1 && first->kernels.count == 1))
            return variant->kernels.items[i];
    return NULL;
}
