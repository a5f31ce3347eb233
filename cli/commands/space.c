/* tirsched space: writes DIR/FUNCTION.NNN.py, and lists those paths. */
#include "passes/tune/space.h"
#include "cli/settings.h"
#include "passes/script/trace/trace.h"

enum { DEFAULT_COUNT = 16, MAX_COUNT = 100000 };

typedef struct {
    const Module *module;
    const Target *target;
    const struct Intrinsics *intrinsics;
    RuleList rules;
    int count;
    Text listing;
} Search;

static void add_candidate(Cli *cli, Search *search, const ModuleItem *item, int number, Steps steps)
{
    const Dialect dialect = dialect_chosen(cli, search->module->dialect);
    Text lines = {.arena = cli->arena}, file = {.arena = cli->arena};
    trace_add_lines(&lines, steps, trace_style(search->module, item, dialect));
    trace_add_python(&file, text_string(&lines), dialect);
    const char *path =
        arena_printf(cli->arena, "%s/%s.%0*d.py", option_text(&cli->options, OPT_OUTPUT),
                     file_stem(cli->arena, item->label), serial_digits(search->count - 1), number);
    output_add(cli, path, &file, SYNTAX_PLAIN);
    text_printf(&search->listing, "%s\n", path);
}

static void search_function(Cli *cli, Search *search, const ModuleItem *item, Arena *arena)
{
    const Func *func = module_read_func(arena, search->module, item, &cli->diags);
    const Target *target = search->target;
    if (!func || !target_of_func(arena, func, &target, &cli->diags))
        return;
    if (!target) {
        diag_add(&cli->diags, DIAG_BAD_INPUT, "no-target", func->span,
                 "'%s' has no target; pass one with -t, such as -t cuda or -t llvm", item->label);
        return;
    }
    Schedule *s = sch_new(arena, func);
    s->target = target;
    s->intrinsics = search->intrinsics;
    const Space space = rules_space(s, search->rules, search->count,
                                    (uint64_t)option_number(&cli->options, OPT_SEED, 0));
    if (GIVEN(cli, REPORT))
        text_printf(&cli->remarks, "%s\n", rules_report(s, &space.outcome));
    if (space.candidates.count == 0 && !space.outcome.was_scheduled)
        diag_add(&cli->diags, DIAG_WARNING, "unscheduled", func->span,
                 "no rule takes '%s', so it has no candidates; --report says why", item->label);
    EACH (i, space.candidates)
        add_candidate(cli, search, item, i, space.candidates.items[i].trace);
}

Status command_space(Cli *cli)
{
    const int64_t count = option_number(&cli->options, OPT_COUNT, DEFAULT_COUNT);
    if (!GIVEN(cli, RULES) || !GIVEN(cli, OUTPUT))
        return cli_error(cli, "usage", "space needs --rules LIST and -o DIR");
    if (count > MAX_COUNT)
        return cli_error(cli, "limit", "--count is past the limit of %d candidates", MAX_COUNT);

    Search search = {.count = (int)count, .listing = {.arena = cli->arena}};
    if (!target_load(cli, &search.target) || !rules_load(cli, &search.rules) ||
        !intrinsics_load(cli, &search.intrinsics))
        return STATUS_BAD_INPUT;
    search.module = module_load(cli, input_path(cli));
    const bool *chosen = search.module ? functions_chosen(cli, search.module) : NULL;
    if (!chosen)
        return STATUS_BAD_INPUT;

    EACH (i, search.module->items) {
        if (!chosen[i])
            continue;
        Arena *arena = arena_new();
        search_function(cli, &search, &search.module->items.items[i], arena);
        arena_free(arena);
        if (diags_have_error(&cli->diags))
            return STATUS_OK; /* the diagnostics decide */
    }
    output_add(cli, "-", &search.listing, SYNTAX_PLAIN);
    return directory_make(cli, option_text(&cli->options, OPT_OUTPUT)) ? STATUS_OK
                                                                       : STATUS_BAD_INPUT;
}
