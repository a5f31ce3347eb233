/* tirsched convert: rewrites a recipe or a trace in another form, without any IR. */
#include "cli/settings.h"

static int form_of_path(const char *path)
{
    if (has_extension(path, ".yaml") || has_extension(path, ".yml"))
        return FORM_YAML;
    return has_extension(path, ".py") ? FORM_PYTHON : has_extension(path, ".json") ? FORM_JSON : -1;
}

Status command_convert(Cli *cli)
{
    const char *output = option_text(&cli->options, OPT_OUTPUT);
    const int64_t form = option_number(&cli->options, OPT_TO, output ? form_of_path(output) : -1);
    if (form < 0)
        return cli_error(cli, "usage", "convert needs --to yaml, --to py or --to json");

    const Plan *plan;
    Text out = {.arena = cli->arena};
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    if (plan_load(cli, LIST_LITERAL(Strings, const char *, input_path(cli)), &plan) &&
        plan_convert(&out, plan, (ScriptForm)form, globs, dialect_chosen(cli, DIALECT_0_27),
                     &cli->diags))
        output_add_result(cli, &out, form == FORM_PYTHON ? SYNTAX_PYTHON : SYNTAX_PLAIN);
    return STATUS_OK;
}
