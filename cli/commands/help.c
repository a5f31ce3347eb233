/* tirsched list and tirsched help, which answer from the tables of the libraries. */
#include "cli/completion.h"
#include "cli/settings.h"
#include "cli/usage.h"
#include "passes/script/step_help.h"
#include "targets/intrinsics/intrinsics.h"

static const struct {
    const char *name;
    void (*add)(Text *);
    void (*add_completion)(Text *, Topics);
} lists[] = {
    {"primitives", instrs_list, NULL},
    {"rules", rules_list, NULL},
    {"targets", targets_list, NULL},
    {"intrinsics", NULL, NULL},
    {"schema", recipe_schema, NULL},
    {"bash-completion", NULL, completion_add_bash},
    {"zsh-completion", NULL, completion_add_zsh},
    {"fish-completion", NULL, completion_add_fish},
};

static Topics all_topics(Arena *arena)
{
    Topics topics = {.help = command_names(arena)};
    for (int i = 0; i < COUNT_OF(lists); i++)
        PUSH(arena, topics.list, lists[i].name);
    const Strings instructions = instr_names(arena), rules = rule_names(arena);
    PUSH_ALL(arena, topics.help, instructions);
    PUSH_ALL(arena, topics.help, rules);
    return topics;
}

static void add_intrinsic_names(Text *out, const Intrinsics *own)
{
    const Strings names = intrinsic_names(out->arena, own);
    EACH (i, names)
        text_printf(out, "%s\n", names.items[i]);
}

Status command_list(Cli *cli)
{
    const char *topic = cli->options.operands.items[0];
    const Intrinsics *own;
    if (!intrinsics_load(cli, &own))
        return STATUS_BAD_INPUT;
    for (int i = 0; i < COUNT_OF(lists); i++) {
        if (!same_text(lists[i].name, topic))
            continue;
        Text out = {.arena = cli->arena};
        if (lists[i].add)
            lists[i].add(&out);
        else if (lists[i].add_completion)
            lists[i].add_completion(&out, all_topics(cli->arena));
        else
            add_intrinsic_names(&out, own);
        output_add_result(cli, &out, SYNTAX_PLAIN);
        return STATUS_OK;
    }
    const char *hint = text_suggestion(cli->arena, topic, all_topics(cli->arena).list);
    return cli_error(cli, "unknown-name", "there is no list of '%s'%s", topic,
                     *hint ? hint : "; try primitives, rules, targets, intrinsics or schema");
}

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
    Strings names = all_topics(cli->arena).help;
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
