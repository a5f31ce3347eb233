/* Lays out --help from the tables of commands and options. */
#include "cli/usage.h"

#include "passes/rules/rule.h"
#include "passes/script/script.h"

enum { SUMMARY_COLUMN = 28 };

static void add_row(Text *out, const char *term, const char *summary)
{
    const bool fits = strlen(term) + 4 <= SUMMARY_COLUMN;
    text_printf(out, "  %-*s", SUMMARY_COLUMN - 2, term);
    if (!fits)
        text_printf(out, "\n%*s", SUMMARY_COLUMN, "");
    text_printf(out, "%s\n", summary);
}

static void add_options(Text *out, CommandId command)
{
    for (int i = 0; i < OPTIONS_END; i++) {
        const Option *option = &option_table[i];
        if (!option_applies(option, command))
            continue;
        const char *letter = option->letter ? arena_printf(out->arena, "-%c,", option->letter) : "";
        add_row(out,
                arena_printf(out->arena, "%-3s --%s%s%s", letter, option->name,
                             *option->value ? " " : "", option->value),
                option->summary);
    }
}

void usage_add(Text *out, CommandId command)
{
    if (command < COMMANDS_END) {
        const Command *row = &command_table[command];
        text_printf(out, "Usage: tirsched %s %s [OPTION]...\n%s.\n\nOptions:\n", row->name,
                    row->operands, row->summary);
        add_options(out, command);
        return;
    }
    text_add(out, "Usage: tirsched [COMMAND] [FILE] [OPTION]...\n"
                  "Schedule TensorIR: read TVMScript, apply a recipe, and write the result.\n\n"
                  "  tirsched matmul.py -r tile.yaml --diff\n"
                  "  tirsched model.py --rules default -t cuda -o scheduled.py\n\n"
                  "Commands:\n");
    for (int i = 0; i < COMMANDS_END; i++) {
        const Command *row = &command_table[i];
        add_row(out, arena_printf(out->arena, "%s %s", row->name, row->operands), row->summary);
    }
    text_add(out, "\nOptions of apply ('tirsched help COMMAND' lists those of the others):\n");
    add_options(out, COMMAND_APPLY);
    text_add(out, "\nA missing FILE, or -, is standard input.\n"
                  "Exit codes: 0 done, 1 different, 2 bad usage or input, 3 a step was refused,\n"
                  "4 verify could not decide, 70 a bug in tirsched.\n");
}

Strings help_topics(Arena *arena)
{
    Strings topics = command_names(arena);
    const Strings steps = step_names(arena), rules = rule_names(arena);
    PUSH_ALL(arena, topics, steps);
    PUSH_ALL(arena, topics, rules);
    return topics;
}
