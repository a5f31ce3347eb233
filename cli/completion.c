/* The scripts for bash, zsh and fish. They come from the tables, so they never fall behind them. */
#include "cli/completion.h"

#include "cli/options.h"
#include "passes/rules/rule.h"

static const char *joined(Arena *arena, Strings words, const char *separator)
{
    Text text = {.arena = arena};
    EACH (i, words)
        text_printf(&text, "%s%s", i ? separator : "", words.items[i]);
    return text_string(&text);
}

/* The words that an option takes, or NULL if they are not known. */
static const char *values_of(Arena *arena, const Option *option)
{
    if (option->kind == ARG_CHOICE)
        return joined(arena, choice_words(arena, option->value), " ");
    if (option->kind == ARG_RULES)
        return joined(arena, rule_names(arena), " ");
    return option->kind == ARG_TARGET ? joined(arena, target_names(arena), " ") : NULL;
}

/* The same for the operands of a command; NULL for files. */
static const char *operands_of(Arena *arena, CommandId command, Topics topics)
{
    if (command != COMMAND_LIST && command != COMMAND_HELP)
        return NULL;
    return joined(arena, command == COMMAND_LIST ? topics.list : topics.help, " ");
}

static const char *spellings_of(Arena *arena, const Option *option, const char *separator)
{
    return option->letter
               ? arena_printf(arena, "-%c%s--%s", option->letter, separator, option->name)
               : text_concat(arena, "--", option->name);
}

static void add_bash_values(Text *out)
{
    text_add(out, "    case $previous in\n");
    for (const Option *option = option_table; option < option_table + OPTIONS_END; option++) {
        const char *values = values_of(out->arena, option);
        if (option->kind == ARG_NONE)
            continue;
        text_printf(out, "    %s) ", spellings_of(out->arena, option, " | "));
        if (values)
            text_printf(out, "words='%s' ;;\n", values);
        else
            text_add(out, "return ;;\n");
    }
    text_add(out, "    esac\n");
}

static void add_bash_commands(Text *out, Topics topics)
{
    text_add(out, "    case $command in\n");
    for (CommandId command = 0; command < COMMANDS_END; command++) {
        text_printf(out, "    %s) options='", command_table[command].name);
        for (const Option *option = option_table; option < option_table + OPTIONS_END; option++)
            if (option_applies(option, command))
                text_printf(out, " %s", spellings_of(out->arena, option, " "));
        const char *operands = operands_of(out->arena, command, topics);
        text_printf(out, "' operands='%s' ;;\n", operands ? operands : "");
    }
    text_add(out, "    esac\n");
}

void completion_add_bash(Text *out, Topics topics)
{
    const Strings commands = command_names(out->arena);
    text_printf(
        out,
        "# Completion of tirsched for bash.\n"
        "_tirsched() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
        "    local command=apply words='' options operands prefix=''\n"
        "    COMPREPLY=()\n"
        "    [[ $word == = ]] && word=\n"
        "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} =~ ^(%s)$ ]] && command=${COMP_WORDS[1]}\n",
        joined(out->arena, commands, "|"));
    add_bash_values(out);
    add_bash_commands(out, topics);
    text_printf(out,
                "    if [[ $words ]]; then\n"
                "        [[ $word == *,* ]] && prefix=${word%%,*}, word=${word##*,}\n"
                "    elif [[ $word == -* ]]; then\n"
                "        words=$options\n"
                "    elif [[ $COMP_CWORD == 1 ]]; then\n"
                "        words='%s'\n"
                "        mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n"
                "        compopt -o filenames 2>/dev/null\n"
                "    else\n"
                "        words=$operands\n"
                "    fi\n"
                "    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -P \"$prefix\" -W "
                "\"$words\" -- \"$word\")\n"
                "}\n"
                "complete -o default -F _tirsched tirsched\n",
                joined(out->arena, commands, " "));
}

/* For a place between single quotes. */
static const char *with_quotes_escaped(Arena *arena, const char *text)
{
    Text out = {.arena = arena};
    for (const char *c = text; *c; c++)
        if (*c == '\'')
            text_add(&out, "'\\''");
        else
            text_add_char(&out, *c);
    return text_string(&out);
}

static void add_zsh_option(Text *out, const Option *option)
{
    const bool has_value = option->kind != ARG_NONE;
    text_add(out, "        '*'");
    if (option->letter)
        text_printf(out, "{-%c%s,", option->letter, has_value ? "+" : "");
    text_printf(out, "--%s%s%s'[%s]", option->name, has_value ? "=" : "", option->letter ? "}" : "",
                with_quotes_escaped(out->arena, option->summary));
    const char *values = values_of(out->arena, option);
    if (option->kind == ARG_RULES)
        text_printf(out, ":rules:_values -s , rule %s", values);
    else if (values)
        text_printf(out, ":%s:(%s)", option->name, values);
    else if (has_value)
        text_printf(out, ":%s:%s", option->value, option->kind == ARG_FILE ? "_files" : " ");
    text_add(out, "' \\\n");
}

void completion_add_zsh(Text *out, Topics topics)
{
    const Strings commands = command_names(out->arena);
    text_printf(
        out,
        "#compdef tirsched\n"
        "local command=apply first='_alternative \"commands:command:(%s)\" files:file:_files'\n"
        "if [[ $CURRENT -gt 2 && $words[2] == (%s) ]]; then\n"
        "    command=$words[2] first=_files\n"
        "    shift words\n"
        "    (( CURRENT-- ))\n"
        "fi\n"
        "case $command in\n",
        joined(out->arena, commands, " "), joined(out->arena, commands, "|"));
    for (CommandId command = 0; command < COMMANDS_END; command++) {
        text_printf(out, "%s)\n    _arguments -s \\\n", command_table[command].name);
        for (const Option *option = option_table; option < option_table + OPTIONS_END; option++)
            if (option_applies(option, command))
                add_zsh_option(out, option);
        const char *operands = operands_of(out->arena, command, topics);
        if (operands)
            text_printf(out, "        ':name:(%s)' ;;\n", operands);
        else
            text_add(out, "        \"*:file: $first\" ;;\n");
    }
    text_add(out, "esac\n");
}

/* `apply` is implied wherever no other command stands. */
static const char *fish_condition(Arena *arena, const Option *option)
{
    const bool in_apply = option_applies(option, COMMAND_APPLY);
    Strings names = {0};
    for (CommandId command = 0; command < COMMANDS_END; command++)
        if (option_applies(option, command) != in_apply)
            PUSH(arena, names, command_table[command].name);
    if (names.count == 0)
        return "";
    return arena_printf(arena, " -n '%s__fish_seen_subcommand_from %s'", in_apply ? "not " : "",
                        joined(arena, names, " "));
}

void completion_add_fish(Text *out, Topics topics)
{
    Arena *arena = out->arena;
    text_add(out, "# Completion of tirsched for fish.\n");
    for (CommandId command = 0; command < COMMANDS_END; command++) {
        const char *name = command_table[command].name,
                   *operands = operands_of(arena, command, topics);
        text_printf(out, "complete -c tirsched -n __fish_use_subcommand -a %s -d '%s'\n", name,
                    with_quotes_escaped(arena, command_table[command].summary));
        if (operands)
            text_printf(out,
                        "complete -c tirsched -n '__fish_seen_subcommand_from %s' -f -a '%s'\n",
                        name, operands);
    }
    for (const Option *option = option_table; option < option_table + OPTIONS_END; option++) {
        const char *values = values_of(arena, option);
        text_printf(out, "complete -c tirsched%s -l %s", fish_condition(arena, option),
                    option->name);
        if (option->letter)
            text_printf(out, " -s %c", option->letter);
        if (option->kind != ARG_NONE)
            text_add(out, option->kind == ARG_FILE ? " -r" : " -x");
        if (option->kind == ARG_RULES)
            text_printf(out, " -a '(__fish_complete_list , \"string collect %s\")'", values);
        else if (values)
            text_printf(out, " -a '%s'", values);
        text_printf(out, " -d '%s'\n", with_quotes_escaped(arena, option->summary));
    }
}
