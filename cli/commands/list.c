/* tirsched list: prints one of the libraries' tables, the schema of recipes, or a completion
 * script. */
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
    Topics topics = {.help = help_topics(arena)};
    for (int i = 0; i < COUNT_OF(lists); i++)
        PUSH(arena, topics.list, lists[i].name);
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
