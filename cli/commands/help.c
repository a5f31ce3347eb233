/* tirsched help: describes a command, a step, a rule, a target or an intrinsic from its table. */
#include "cli/settings.h"
#include "cli/usage.h"
#include "passes/script/step_help.h"
#include "targets/intrinsics/intrinsics.h"

static bool intrinsic_help(Text *out, const Intrinsics *own, const char *name)
{
    Intrinsic intrinsic;
    if (!intrinsic_find(out->arena, own, name, &intrinsic))
        return false;
    text_printf(out, "%s is a tensor intrinsic. tensorize replaces a block of this form:\n\n%s\n",
                name, func_text(out->arena, intrinsic.desc));
    text_printf(out, "by this:\n\n%s", func_text(out->arena, intrinsic.impl));
    return true;
}

static Status reject_name(Cli *cli, const Intrinsics *own, const char *name)
{
    Strings names = help_topics(cli->arena);
    const Strings targets = target_names(cli->arena), intrinsics = intrinsic_names(cli->arena, own);
    PUSH_ALL(cli->arena, names, targets);
    PUSH_ALL(cli->arena, names, intrinsics);
    return cli_error(cli, "unknown-name",
                     "'%s' is no command, primitive, rule, target or intrinsic%s", name,
                     text_suggestion(cli->arena, name, names));
}

Status command_help(Cli *cli)
{
    const char *name = cli->options.operands.count ? cli->options.operands.items[0] : NULL;
    const Intrinsics *own;
    if (!intrinsics_load(cli, &own))
        return STATUS_BAD_INPUT;
    Text out = {.arena = cli->arena};
    if (!name || command_named(name) < COMMANDS_END)
        usage_add(&out, name ? command_named(name) : COMMANDS_END);
    else if (!instr_help(&out, name) && !rule_help(&out, name) && !target_help(&out, name) &&
             !intrinsic_help(&out, own, name))
        return reject_name(cli, own, name);
    output_add_result(cli, &out, SYNTAX_PLAIN);
    return STATUS_OK;
}
