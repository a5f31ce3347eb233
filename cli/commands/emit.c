/* tirsched emit: schedules a file, and writes its functions as C, CUDA, OpenCL or lowered
 * TVMScript. */
#include "cli/kernels.h"

static void add_lowered(Cli *cli, const Pipeline *pipeline, Kernels kernels)
{
    ModuleText text =
        module_text_new(cli->arena, pipeline->module, LAYOUT_ONLY_PRINTED, DIALECT_0_27);
    EACH (i, kernels)
        module_text_print(&text, kernels.items[i]->item, kernels.items[i]->arena,
                          kernels.items[i]->emitted.lowered);
    const Text joined = module_text_join(cli->arena, &text);
    output_add_result(cli, &joined, SYNTAX_PYTHON);
}

static void add_source(Cli *cli, Kernels kernels)
{
    const EmittedList funcs = kernels_emitted(cli->arena, kernels);
    const char *header_path = option_text(&cli->options, OPT_HEADER);
    Text source = {.arena = cli->arena}, header = {.arena = cli->arena};
    emit_source(&source, funcs);
    output_add_result(cli, &source, SYNTAX_PLAIN);
    if (!header_path)
        return;
    emit_header(&header, funcs, header_path);
    output_add(cli, header_path, &header, SYNTAX_PLAIN);
}

Status command_emit(Cli *cli)
{
    const bool is_tir = wants_lowered_text(cli);
    const char *prefix = option_text(&cli->options, OPT_PREFIX);
    if (prefix && !is_c_identifier(prefix))
        return cli_error(cli, "usage", "--prefix takes the start of an identifier of C, not '%s'",
                         prefix);
    if (is_tir && GIVEN(cli, HEADER))
        return cli_error(cli, "usage", "--header cannot go with --lang tir");
    Pipeline pipeline;
    Kernels kernels;
    if (!pipeline_load(cli, &pipeline, false) ||
        !pipeline_set_module(cli, &pipeline, module_load(cli, input_path(cli))) ||
        !kernels_schedule(cli, &pipeline, &kernels))
        return status_of_diags(cli);
    if (is_tir)
        kernels_lower(cli, kernels);
    if (is_tir && kernels_report(cli, kernels))
        add_lowered(cli, &pipeline, kernels);
    else if (!is_tir && kernels_translate(cli, kernels))
        add_source(cli, kernels);
    return STATUS_OK;
}
