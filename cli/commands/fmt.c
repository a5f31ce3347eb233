/* tirsched fmt: reads and prints each PrimFunc, to standard output, in place, or only to compare.
 */
#include "cli/line_diff.h"
#include "cli/settings.h"
#include "parser/module/print.h"

/* Printing writes out the values of a kernel's constants and macros, which is no loss only as long
 * as its own text stays. */
static bool is_left_alone(Cli *cli, const ModuleItem *item, bool replaces, bool converts)
{
    const Span python = replaces && !item->is_shared ? item_python(cli->arena, item) : (Span){0};
    if (item->is_shared ? !item->span.length : !python.source)
        return item->is_shared;
    diag_add(&cli->diags, converts && replaces ? DIAG_BAD_INPUT : DIAG_WARNING, "kernel-kept",
             item->is_shared ? item_head(item) : python,
             "the kernel '%s' is left as it is, since %s", item->label,
             item->is_shared ? "its text defines several, each with other values"
                             : "printing it would replace this Python with its value");
    return true;
}

static bool format(Cli *cli, const Module *module, Text *formatted)
{
    bool *chosen = functions_chosen(cli, module);
    if (!chosen)
        return false;
    const Dialect dialect = dialect_chosen(cli, module->dialect);
    const char *output = option_text(&cli->options, OPT_OUTPUT);
    const bool replaces = GIVEN(cli, IN_PLACE) || GIVEN(cli, CHECK) || GIVEN(cli, DIFF) ||
                          (output && is_same_file(cli->arena, output, module->source->name));
    if (replaces && !GIVEN(cli, CHECK) && !GIVEN(cli, DIFF) &&
        !check_is_rewritable(cli, module->source))
        return false;
    /* A file has one dialect, whatever -f says. */
    const bool converts = dialect != module->dialect;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        chosen[i] = item->kind == ITEM_PRIM_FUNC && (chosen[i] || converts) &&
                    !is_left_alone(cli, item, replaces, converts);
    }
    const LayoutKind layout = GIVEN(cli, FUNCTION) ? LAYOUT_KEEP : LAYOUT_TIDY;
    ModuleText text = module_text_new(cli->arena, module, layout, dialect);
    if (!module_text_reprint(reprint_context(cli), &text, chosen))
        return false;
    *formatted = module_text_join(cli->arena, &text);
    return true;
}

static size_t common_prefix(const Source *source, const Text *text)
{
    size_t length = 0;
    while (length < source->length && length < text->length &&
           source->text[length] == text->data[length])
        length++;
    return length;
}

/* Adds to `result` what belongs on standard output. */
static Status format_file(Cli *cli, const char *path, Text *result)
{
    const Module *module = module_load(cli, path);
    Text formatted;
    if (!module || !format(cli, module, &formatted))
        return STATUS_BAD_INPUT;

    const Source *source = module->source;
    if (!GIVEN(cli, CHECK) && !GIVEN(cli, IN_PLACE) && !GIVEN(cli, DIFF)) {
        if (result->length == 0)
            *result = formatted;
        else
            text_add_bytes(result, formatted.data, formatted.length);
        return STATUS_OK;
    }
    const size_t same = common_prefix(source, &formatted);
    if (same == source->length && same == formatted.length)
        return STATUS_OK;
    if (GIVEN(cli, DIFF))
        diff_add_patch(result, source,
                       &(Source){source->name, formatted.data, .length = formatted.length});
    if (GIVEN(cli, IN_PLACE)) {
        output_add(cli, path, &formatted, SYNTAX_PYTHON);
        output_may_replace(cli, path);
    }
    if (!GIVEN(cli, CHECK))
        return STATUS_OK;
    diag_add(&cli->diags, DIAG_NOTE, "unformatted", (Span){source, (uint32_t)same, 1},
             "this file is not formatted; the first difference is here");
    return STATUS_DIFFERENT;
}

Status command_fmt(Cli *cli)
{
    Strings paths = cli->options.operands;
    if (paths.count == 0)
        PUSH(cli->arena, paths, "-");
    if (GIVEN(cli, IN_PLACE) + GIVEN(cli, CHECK) + GIVEN(cli, OUTPUT) > 1)
        return cli_error(cli, "usage", "-i, -o and --check exclude one another");

    Text result = {.arena = cli->arena};
    Status status = STATUS_OK;
    EACH (i, paths) {
        if (GIVEN(cli, IN_PLACE) && same_text(paths.items[i], "-"))
            return cli_error(cli, "usage", "-i needs a file, not standard input");
        const Status of_file = format_file(cli, paths.items[i], &result);
        status = of_file > status ? of_file : status;
    }
    output_add_result(cli, &result, GIVEN(cli, DIFF) ? SYNTAX_DIFF : SYNTAX_PYTHON);
    if (paths.count == 1 && !GIVEN(cli, DIFF))
        output_may_replace(cli, paths.items[0]);
    return status;
}
