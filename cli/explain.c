/* Shows each step that changed the IR: as a diff for --explain, as a file for --dump-steps. */
#include "cli/explain.h"

#include "cli/line_diff.h"
#include "ir/print/abridge.h"
#include "parser/module/print.h"
#include "passes/script/script.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

static void explain(Cli *cli, Arena *scratch, int number, const Change *change, Abridger *abridger)
{
    Abridged texts[2];
    print_abridged(abridger, scratch, (const Func *[]){change->before, change->after}, texts);
    const Source before = source_named(change->before->name, texts[0].text);
    const Source after = source_named(change->after->name, texts[1].text);
    LineDiff diff = line_diff(scratch, &before, &after);
    diff.old_numbers = texts[0].numbers;
    diff.new_numbers = texts[1].numbers;
    Text hunks = {.arena = scratch};
    diff_add_hunks(&hunks, &diff);
    text_printf(&cli->remarks, "step %d: %s\n%s\n", number, change->line, text_string(&hunks));
}

static bool has_several_functions(const Module *module)
{
    int count = 0;
    for (int i = 0; i < module->items.count && count < 2; i++)
        count += module->items.items[i].kind == ITEM_PRIM_FUNC;
    return count > 1;
}

typedef struct {
    const char *folder; /* NULL once writing has failed */
    int digits;
} Dump;

/* Of a module with several kernels, a file holds only the one that the step changed. */
static void dump_step(Cli *cli, Arena *scratch, Dump *dump, int number, const Pipeline *pipeline,
                      int item, const Change *change)
{
    const Module *module = pipeline->module;
    const bool is_among_others = has_several_functions(module);
    ModuleText text = module_text_new(
        scratch, module, is_among_others ? LAYOUT_ONLY_PRINTED : LAYOUT_KEEP, pipeline->dialect);
    module_text_print(&text, item, scratch, change->after);
    const Text ir = module_text_join(scratch, &text);
    const char *function =
        is_among_others
            ? text_concat(scratch, file_stem(scratch, module->items.items[item].label), ".")
            : "";
    const char *path = arena_printf(scratch, "%s/%0*d.%s%s.py", dump->folder, dump->digits, number,
                                    function, change->name);
    if (!outputs_write(
            cli, LIST_LITERAL(Outputs, Output, {path, ir.data, ir.length, SYNTAX_PLAIN, NULL})))
        dump->folder = NULL;
}

/* NNN.STEP.py, or NNN.FUNCTION.STEP.py */
static bool is_dump(Arena *arena, const char *name)
{
    const size_t digits = strspn(name, "0123456789");
    if (digits < 3 || name[digits] != '.' || !has_extension(name + digits + 1, ".py"))
        return false;
    return step_find(strrchr(arena_strndup(arena, name, strlen(name) - strlen(".py")), '.') + 1) !=
           NULL;
}

/* None is removed if the run reads one. */
static bool remove_old_dumps(Cli *cli, const char *folder)
{
    DIR *listing = opendir(folder);
    Strings paths = {0};
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_dump(cli->arena, entry->d_name))
            PUSH(cli->arena, paths, arena_printf(cli->arena, "%s/%s", folder, entry->d_name));
    if (listing)
        closedir(listing);
    EACH (i, paths)
        if (path_is_claimed(cli, paths.items[i]))
            return !cli_error(
                cli, "usage",
                "--dump-steps would remove '%s', which this run reads; choose another folder",
                paths.items[i]);
    EACH (i, paths)
        if (unlink(paths.items[i]) != 0)
            return !cli_error(cli, "io", "cannot remove '%s': %s", paths.items[i], strerror(errno));
    return true;
}

void steps_show(Cli *cli, const Pipeline *pipeline, const PipelineResult *result)
{
    int total = 0, number = 0;
    EACH (i, result->functions)
        total += result->functions.items[i].changes.count;
    Dump dump = {option_text(&cli->options, OPT_DUMP_STEPS), serial_digits(total)};
    if (dump.folder && !(directory_make(cli, dump.folder) && remove_old_dumps(cli, dump.folder)))
        return;
    EACH (i, result->functions) {
        const Scheduled *function = &result->functions.items[i];
        Abridger *abridger = abridger_new(pipeline->dialect);
        EACH (k, function->changes) {
            const Change *change = &function->changes.items[k];
            Arena *scratch = arena_new();
            number++;
            if (GIVEN(cli, EXPLAIN))
                explain(cli, scratch, number, change, abridger);
            if (dump.folder)
                dump_step(cli, scratch, &dump, number, pipeline, function->item, change);
            arena_free(scratch);
        }
        abridger_free(abridger);
    }
}
