/* tirsched show: the outline of each function, in the form that cli/outline/ is asked for. */
#include "cli/cli.h"
#include "cli/outline/outline.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT, FORMAT_CSV };

Status command_show(Cli *cli)
{
    const int64_t format = option_number(&cli->options, OPT_FORMAT, FORMAT_TEXT);
    if (format == FORMAT_CSV)
        return cli_error(cli, "usage", "show writes text, json or dot");
    const Module *module = module_load(cli, input_path(cli));
    const bool *chosen = module ? functions_chosen(cli, module) : NULL;
    if (!chosen)
        return STATUS_BAD_INPUT;
    Outlines outlines = {0};
    EACH (i, module->items) {
        if (!chosen[i])
            continue;
        Arena *arena;
        const Func *func = function_load(cli, module, &module->items.items[i], &arena);
        if (!func)
            return STATUS_BAD_INPUT;
        PUSH(cli->arena, outlines, outline_of(arena, func));
        LAST(outlines).label = module->items.items[i].label;
    }

    Text out = {.arena = cli->arena};

    if (format == FORMAT_JSON)
        outlines_add_json(&out, outlines);
    else if (format == FORMAT_DOT)
        outlines_add_dot(&out, outlines);
    else if (outlines.count == 1 || GIVEN(cli, FUNCTION))
        outlines_add_trees(&out, outlines);
    else
        outlines_add_summaries(&out, outlines);
    output_add_result(cli, &out, SYNTAX_PLAIN);
    return STATUS_OK;
}
