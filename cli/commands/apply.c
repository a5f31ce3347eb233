/* tirsched apply: runs the pipeline on a module, verifies the result if asked, and gathers the IR,
 * the trace and the reports as outputs. */
#include "cli/commands/verify.h"
#include "cli/explain.h"
#include "cli/line_diff.h"
#include "cli/settings.h"
#include "cli/timing.h"
#include "parser/module/print.h"

static bool check_usage(Cli *cli)
{
    if (GIVEN(cli, IN_PLACE) && (GIVEN(cli, OUTPUT) || GIVEN(cli, ONLY_CHANGED)))
        cli_error(cli, "usage", "-i cannot go with -o or --only-changed");
    else if (GIVEN(cli, IN_PLACE) && same_text(input_path(cli), "-"))
        cli_error(cli, "usage", "-i needs a file, not standard input");
    else if (GIVEN(cli, ONLY_CHANGED) && GIVEN(cli, DIFF))
        cli_error(cli, "usage", "--diff cannot go with --only-changed");
    return !diags_have_error(&cli->diags);
}

static bool verifies(const Cli *cli)
{
    return GIVEN(cli, VERIFY) || GIVEN(cli, VERIFY_NATIVE);
}

static bool set_up(Cli *cli, Pipeline *p)
{
    const Source *source = source_load(cli, input_path(cli), (Span){0});
    if (!source || (GIVEN(cli, IN_PLACE) && !check_is_rewritable(cli, source)) ||
        !pipeline_load(cli, p, false))
        return false;
    p->trace = trace_form(cli);
    p->keep_changes = GIVEN(cli, EXPLAIN) || GIVEN(cli, DUMP_STEPS);
    p->measure = GIVEN(cli, TIME);
    p->keep_functions = p->keep_changes || verifies(cli);
    return pipeline_set_module(cli, p, module_of_source(cli, source));
}

static void print_if_changed(void *text, const Scheduled *function, Arena *keeper)
{
    if (!function->has_failed && function->after != function->before)
        module_text_keep(keeper, text, function->item, function->arena, function->after);
}

static void add_stats(Text *out, const ModuleText *text)
{
    const Module *module = text->module;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        const Printed *printed = &text->printed[i];
        if (printed->data)
            diff_add_stat(out, item->label,
                          &(Source){NULL, module->source->text + item->span.offset,
                                    .length = item->span.length},
                          &(Source){NULL, printed->data, .length = printed->length});
    }
}

/* One text cannot hold two kernels, nor one module two functions of a name. */
static bool check_is_writable(Cli *cli, const ModuleText *text)
{
    Map written = {0};
    EACH (i, text->module->items) {
        const ModuleItem *item = &text->module->items.items[i];
        if (!text->printed[i].data)
            continue;
        if (GIVEN(cli, ONLY_CHANGED) ? map_get_text(&written, item->name) != NULL
                                     : item->is_shared) {
            diag_add(&cli->diags, DIAG_BAD_INPUT, "unsupported",
                     item->func ? item->func->span : item_head(item),
                     GIVEN(cli, ONLY_CHANGED)
                         ? "several changed kernels are named '%s'; choose one with -f '%s'"
                         : "this text defines '%s' several times, each with other values, so no "
                           "one schedule can replace it; write one with -f '%s' --only-changed",
                     item->name, item->label);
            return false;
        }
        map_put_text(cli->arena, &written, item->name, item);
    }
    return true;
}

static Status add_outputs(Cli *cli, ModuleText *text)
{
    const Source *input = text->module->source;
    Text summary = {.arena = cli->arena};
    if (!check_is_writable(cli, text))
        return STATUS_BAD_INPUT;
    if (GIVEN(cli, STAT))
        add_stats(&summary, text);
    const bool converts = text->dialect != text->module->dialect;
    if (GIVEN(cli, ONLY_CHANGED)
            ? !module_text_reprint_callees(reprint_context(cli), text)
            : converts && !module_text_reprint(reprint_context(cli), text, NULL))
        return STATUS_BAD_INPUT;

    const Text ir = module_text_join(cli->arena, text);
    if (GIVEN(cli, DIFF))
        diff_add_patch(&summary, input, &(Source){input->name, ir.data, .length = ir.length});
    const bool summarizes = GIVEN(cli, DIFF) || GIVEN(cli, STAT);
    if (GIVEN(cli, IN_PLACE))
        output_add(cli, input_path(cli), &ir, SYNTAX_PYTHON);
    else if (!summarizes)
        output_add_result(cli, &ir, SYNTAX_PYTHON);
    if ((GIVEN(cli, IN_PLACE) || !summarizes) && !input->cells)
        output_may_replace(cli, input_path(cli));
    if (summarizes)
        output_add_result(cli, &summary, SYNTAX_DIFF);
    return STATUS_OK;
}

Status command_apply(Cli *cli)
{
    Stopwatch watch = stopwatch_start(cli->arena, GIVEN(cli, TIME));
    Pipeline pipeline;
    if (!check_usage(cli) || !set_up(cli, &pipeline))
        return status_of_diags(cli);
    stopwatch_lap(&watch, "load");

    const LayoutKind layout = GIVEN(cli, ONLY_CHANGED) ? LAYOUT_ONLY_PRINTED : LAYOUT_KEEP;
    ModuleText text = module_text_new(cli->arena, pipeline.module, layout, pipeline.dialect);
    pipeline.finish = print_if_changed;
    pipeline.context = &text;
    const PipelineResult result = pipeline_run(cli->arena, &pipeline, &cli->diags);
    PUSH_ALL(cli->arena, cli->arenas, result.arenas);
    stopwatch_lap(&watch, "schedule");

    steps_show(cli, &pipeline, &result);
    if (result.report.length > 0)
        text_add_bytes(&cli->remarks, result.report.data, result.report.length);
    if (diags_have_error(&cli->diags))
        return STATUS_OK; /* the diagnostics decide */
    if (verifies(cli)) {
        const Status verdict = verify_changes(cli, pipeline.module, &result);
        if (verdict != STATUS_OK)
            return verdict;
        stopwatch_lap(&watch, "verify");
    }

    const Status status = add_outputs(cli, &text);
    if (pipeline.trace != TRACE_NONE)
        output_add(cli, option_text(&cli->options, OPT_TRACE), &result.trace, SYNTAX_PYTHON);
    stopwatch_lap(&watch, "assemble");
    stopwatch_report(&cli->remarks, &watch, &result);
    return status;
}
