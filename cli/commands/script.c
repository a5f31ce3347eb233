/* tirsched script: runs a script on the kernels that it defines, and writes the module it leaves.
 */
#include "cli/settings.h"
#include "passes/pipeline/standalone.h"

Status command_script(Cli *cli)
{
    const char *value = option_text(&cli->options, OPT_VALUE);
    Standalone script = {.source = source_load(cli, input_path(cli), (Span){0}),
                         .value = value ? source_of_argument(cli, "<value>", value) : NULL,
                         .options = python_options(cli, (Strings){0}),
                         .seed = (uint64_t)option_number(&cli->options, OPT_SEED, 0)};
    if (!script.source || !check_is_tvmscript(script.source, &cli->diags) ||
        !intrinsics_load(cli, &script.intrinsics))
        return STATUS_BAD_INPUT;

    const Dialect dialect = dialect_chosen(cli, source_dialect(cli->arena, script.source));
    Text trace = {.arena = cli->arena};
    const Module *module =
        standalone_run(cli->arena, &script, trace_form(cli), dialect, &trace, &cli->diags);
    if (!module)
        return STATUS_OK; /* the diagnostics decide */
    ModuleText text = module_text_new(cli->arena, module, LAYOUT_ONLY_PRINTED, dialect);
    EACH (i, module->items)
        module_text_print(&text, i, cli->arena, module->items.items[i].func);
    const Text ir = module_text_join(cli->arena, &text);
    output_add_result(cli, &ir, SYNTAX_PYTHON);
    if (GIVEN(cli, TRACE))
        output_add(cli, option_text(&cli->options, OPT_TRACE), &trace, SYNTAX_PYTHON);
    return STATUS_OK;
}
