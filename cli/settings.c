/* Loads what the options name: intrinsics, the target, rules, and the scripts of a plan. */
#include "cli/settings.h"

#include "cli/database.h"
#include "targets/intrinsics/intrinsics.h"

bool intrinsics_load(Cli *cli, const struct Intrinsics **own)
{
    const Strings paths = option_texts(cli->arena, &cli->options, OPT_INTRINSICS);
    *own = NULL;
    EACH (i, paths) {
        const Source *source = source_load(cli, paths.items[i], (Span){0});
        *own = source ? intrinsics_read(cli->arena, source, *own, &cli->diags) : NULL;
        if (!*own)
            return false;
    }
    return true;
}

bool target_load(Cli *cli, const Target **target)
{
    const char *text = option_text(&cli->options, OPT_TARGET);
    *target = text ? target_parse(cli->arena, text, (Span){0}, &cli->diags) : NULL;
    return !text || *target;
}

bool rules_load(Cli *cli, RuleList *rules)
{
    const Strings lists = option_texts(cli->arena, &cli->options, OPT_RULES);
    EACH (i, lists)
        if (!rules_parse(cli->arena, lists.items[i], (Span){0}, rules, &cli->diags))
            return false;
    return true;
}

static const Source *load_include(void *cli, const char *path, Span mention)
{
    return source_load(cli, path, mention);
}

static bool add_script(Cli *cli, PlanInput *input, const char *path)
{
    const Source *source = source_load(cli, path, (Span){0});
    PUSH(cli->arena, input->scripts, (Script){source, false});
    return source != NULL;
}

bool plan_load(Cli *cli, Strings paths, const Plan **plan)
{
    PlanInput input = {.python = python_options(cli, (Strings){0}),
                       .record = option_number(&cli->options, OPT_RECORD, 0),
                       .load = load_include,
                       .context = cli};
    EACH (i, paths)
        if (!add_script(cli, &input, paths.items[i]))
            return false;
    EACH (i, cli->options.settings) {
        const Setting *setting = &cli->options.settings.items[i];
        if (setting->id == OPT_RECIPE && !add_script(cli, &input, setting->text))
            return false;
        if (setting->id == OPT_EVAL)
            PUSH(cli->arena, input.scripts,
                 (Script){source_of_argument(cli, "<eval>", setting->text), true});
    }
    *plan = plan_read(cli->arena, &input, &cli->diags);
    cli->parameters = *plan ? plan_parameters(*plan) : (Strings){0};
    return *plan != NULL;
}

Dialect dialect_chosen(const Cli *cli, Dialect fallback)
{
    return (Dialect)option_number(&cli->options, OPT_DIALECT, fallback);
}

TraceForm trace_form(const Cli *cli)
{
    const char *path = option_text(&cli->options, OPT_TRACE);
    return !path ? TRACE_NONE : has_extension(path, ".json") ? TRACE_JSON : TRACE_PYTHON;
}

ReprintContext reprint_context(Cli *cli)
{
    return (ReprintContext){cli->arena, &cli->arenas, &cli->diags,
                            option_number(&cli->options, OPT_JOBS, 0)};
}

/* Rules and records are for the GPU whose language was asked for. */
static const char *implied_target(const Cli *cli, bool defaults_to_native)
{
    const char *language = option_text(&cli->options, OPT_LANG);
    if (language && lists_word(" cuda opencl ", language) &&
        (GIVEN(cli, RULES) || GIVEN(cli, DATABASE)))
        return language;
    return defaults_to_native ? "native" : NULL;
}

bool pipeline_load(Cli *cli, Pipeline *pipeline, bool defaults_to_native)
{
    *pipeline = (Pipeline){.seed = (uint64_t)option_number(&cli->options, OPT_SEED, 0),
                           .jobs = option_number(&cli->options, OPT_JOBS, 0),
                           .fast_math = GIVEN(cli, FAST_MATH),
                           .prepack = GIVEN(cli, PREPACK),
                           .report = GIVEN(cli, REPORT),
                           .require_scheduled = GIVEN(cli, REQUIRE_SCHEDULED)};
    if (!target_load(cli, &pipeline->target) || !rules_load(cli, &pipeline->rules) ||
        !intrinsics_load(cli, &pipeline->intrinsics) ||
        !plan_load(cli, (Strings){0}, &pipeline->plan))
        return false;
    const char *implied = implied_target(cli, defaults_to_native);
    if (implied && !pipeline->target && !plan_target(pipeline->plan))
        pipeline->target = target_parse(cli->arena, implied, (Span){0}, &cli->diags);
    pipeline->lookup.conditions =
        database_conditions(cli, pipeline_has_fast_math(pipeline), NULL, NULL);
    return cli->options.command == COMMAND_TUNE || database_load(cli, &pipeline->lookup.database);
}

bool pipeline_set_module(Cli *cli, Pipeline *pipeline, const Module *module)
{
    pipeline->module = module;
    if (!module || (GIVEN(cli, FUNCTION) && !(pipeline->chosen = functions_chosen(cli, module))))
        return false;
    pipeline->dialect = dialect_chosen(cli, module->dialect);
    return true;
}
