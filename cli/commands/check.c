/* tirsched check: the validator's proofs and the target's limits, on each function as it stands. */
#include "cli/settings.h"
#include "passes/validate/validate.h"
#include "targets/limits.h"
#include "targets/scalar_calls.h"

static void check_item(Cli *cli, const Module *module, const ModuleItem *item, const Target *target)
{
    Arena *arena = arena_new();
    const int first = cli->diags.list.count;
    const Func *func = module_read_func(arena, module, item, &cli->diags);
    if (func && target_of_func(arena, func, &target, &cli->diags)) {
        const Findings findings = validate_alone(arena, func);
        EACH (i, findings)
            finding_report(&findings.items[i], func, module->dialect, &cli->diags);
        warn_of_misfits(arena, func, target, exceeded_limits(arena, func, target), &cli->diags);
        const ScalarCalls calls = find_scalar_calls(arena, func, target);
        if (calls.message)
            diag_add(&cli->diags, DIAG_NOTE, "scalar-call", stmt_span(func, calls.where), "%s",
                     calls.message);
    }
    /* What stops any other command from reading a function is a finding here. */
    for (int i = first; i < cli->diags.list.count; i++)
        if (same_text(cli->diags.list.items[i].code, "undefined-name"))
            cli->diags.list.items[i].kind = DIAG_REFUSED;
    arena_free(arena);
}

static void check_file(Cli *cli, const char *path, const Target *target)
{
    const Module *module = module_load(cli, path);
    const bool *chosen = module ? functions_chosen(cli, module) : NULL;
    for (int i = 0; chosen && i < module->items.count; i++)
        if (chosen[i])
            check_item(cli, module, &module->items.items[i], target);
}

Status command_check(Cli *cli)
{
    const Target *target;
    const Strings paths = cli->options.operands;
    if (!target_load(cli, &target))
        return STATUS_BAD_INPUT;
    for (int i = 0; i == 0 || i < paths.count; i++)
        check_file(cli, i ? paths.items[i] : input_path(cli), target);
    const Status status = status_of_diags(cli);
    return status == STATUS_REFUSED ? STATUS_DIFFERENT : status;
}
