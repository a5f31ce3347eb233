/* tirsched emit: schedules a file, and writes its functions as C, CUDA, OpenCL or lowered
 * TVMScript. */
#include "cli/kernels.h"

#include "ir/copy.h"
#include "ir/query.h"
#include "passes/lower/packing.h"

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

/* A function that another calls keeps its parameters. */
static Kernels with_packing_functions(Cli *cli, Kernels kernels)
{
    Map called = {0};
    Kernels all = {0};
    EACH (i, kernels) {
        const Strings callees = func_callees(cli->arena, kernels.items[i]->scheduled);
        EACH (k, callees)
            map_put_text(cli->arena, &called, callees.items[k], &called);
    }
    EACH (i, kernels) {
        Kernel *kernel = kernels.items[i];
        const SplitKernel split = map_get_text(&called, kernel->emitted.name)
                                      ? (SplitKernel){.kernel = kernel->scheduled}
                                      : split_off_packing(kernel->arena, kernel->scheduled);
        kernel->scheduled = split.kernel;
        EACH (k, split.helpers) {
            Kernel *helper = arena_copy(cli->arena, kernel, sizeof *kernel);
            helper->arena = arena_new();
            PUSH(cli->arena, cli->arenas, helper->arena);
            helper->scheduled = helper->original =
                func_copy(helper->arena, split.helpers.items[k], NULL);
            helper->emitted.name = helper->scheduled->name;
            PUSH(cli->arena, all, helper);
        }
        PUSH(cli->arena, all, kernel);
    }
    return all;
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
    else if (GIVEN(cli, PREPACK))
        kernels = with_packing_functions(cli, kernels);
    if (is_tir && kernels_report(cli, kernels))
        add_lowered(cli, &pipeline, kernels);
    else if (!is_tir && kernels_translate(cli, kernels))
        add_source(cli, kernels);
    return STATUS_OK;
}
