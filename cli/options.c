/* Reads the command line against the tables. Every value is checked here, once. */
#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

const Command command_table[COMMANDS_END] = {
#define COMMAND(id, name, ...) {#name, __VA_ARGS__},
#include "cli/commands.def"
#undef COMMAND
};

#define IN(command) (1U << COMMAND_##command)
#define EVERYWHERE ((1U << COMMANDS_END) - 1)
#define READING_IR (EVERYWHERE & ~(IN(CONVERT) | IN(LIST) | IN(HELP)))
#define LOWERING (IN(EMIT) | IN(RUN) | IN(BENCH) | IN(TUNE))
#define SCHEDULING (IN(APPLY) | LOWERING)
#define RUNNING (IN(APPLY) | IN(VERIFY) | IN(RUN) | IN(BENCH) | IN(TUNE))
const Option option_table[OPTIONS_END] = {
#define OPTION(id, ...) {__VA_ARGS__},
#include "cli/options.def"
#undef OPTION
};

/* What getopt_long returns for an operand, and for the first row of the table. */
enum { OPERAND = 1, FIRST_OPTION = UCHAR_MAX + 1 };

#define USAGE_ERROR(diags, ...) diag_add(diags, DIAG_BAD_INPUT, "usage", (Span){0}, __VA_ARGS__)

CommandId command_named(const char *name)
{
    CommandId id = 0;
    while (id < COMMANDS_END && !same_text(command_table[id].name, name))
        id++;
    return id;
}

Strings command_names(Arena *arena)
{
    Strings names = {0};
    for (int i = 0; i < COMMANDS_END; i++)
        PUSH(arena, names, command_table[i].name);
    return names;
}

bool option_applies(const Option *option, CommandId command)
{
    return option->commands >> command & 1;
}

Strings choice_words(Arena *arena, const char *choices)
{
    Strings words = {0};
    for (const char *word = choices;; word++) {
        const size_t length = strcspn(word, "|");
        PUSH(arena, words, arena_strndup(arena, word, length));
        word += length;
        if (!*word)
            return words;
    }
}

static int choice_number(Arena *arena, const Option *option, const char *text)
{
    const Strings words = choice_words(arena, option->value);
    EACH (i, words)
        if (same_text(words.items[i], text))
            return i;
    return -1;
}

/* What the value should have been, or NULL if it is right. */
static const char *read_value(Arena *arena, Setting *setting)
{
    const Option *option = &option_table[setting->id];
    char *end = NULL;
    errno = 0;
    switch (option->kind) {
    case ARG_NONE:
    case ARG_TEXT:
    case ARG_RULES:
    case ARG_TARGET:
        break;
    case ARG_FILE:
        return *setting->text ? NULL : "a path";
    case ARG_CHOICE:
        setting->number = choice_number(arena, option, setting->text);
        return setting->number < 0 ? option->value : NULL;
    case ARG_NUMBER:
    case ARG_POSITIVE: {
        const int least = option->kind == ARG_POSITIVE;
        setting->number = strtoll(setting->text, &end, 10);
        if (errno || *end || end == setting->text || setting->number < least)
            return least ? "a whole number, 1 or more" : "a whole number, 0 or more";
        break;
    }
    case ARG_REAL: {
        const double real = strtod(setting->text, &end);
        return *end || end == setting->text || !isfinite(real) || real < 0 ? "a number, 0 or more"
                                                                           : NULL;
    }
    }
    return NULL;
}

static OptionId option_of_code(int code)
{
    if (code >= FIRST_OPTION)
        return (OptionId)(code - FIRST_OPTION);
    OptionId id = 0;
    while (id < OPTIONS_END && (!code || option_table[id].letter != code))
        id++;
    return id;
}

static void reject_option(Arena *arena, int code, const char *word, Diags *diags)
{
    const OptionId id = option_of_code(optopt);
    if (id < OPTIONS_END) {
        const Option *option = &option_table[id];
        USAGE_ERROR(diags, code == ':' ? "--%s needs a value: %s" : "--%s takes no value%s",
                    option->name, option->value);
    } else if (optopt) {
        USAGE_ERROR(diags, "unknown option '-%c'; see 'tirsched --help'", optopt);
    } else {
        Strings names = {0};
        for (int i = 0; i < OPTIONS_END; i++)
            PUSH(arena, names, arena_printf(arena, "--%s", option_table[i].name));
        word = arena_strndup(arena, word, strcspn(word, "="));
        const char *hint = text_suggestion(arena, word, names);
        USAGE_ERROR(diags, "unknown option '%s'%s", word, *hint ? hint : "; see 'tirsched --help'");
    }
}

typedef struct {
    struct option longs[OPTIONS_END + 1];
    char shorts[2 * OPTIONS_END + 3];
} GetoptTables;

static void fill_getopt_tables(GetoptTables *tables)
{
    char *letter = tables->shorts;
    *letter++ = '-'; /* operands come in order, whatever POSIXLY_CORRECT says */
    *letter++ = ':';
    for (int id = 0; id < OPTIONS_END; id++) {
        const Option *option = &option_table[id];
        const int argument = id == OPT_COLOR ? optional_argument : option->kind != ARG_NONE;
        tables->longs[id] = (struct option){option->name, argument, NULL, FIRST_OPTION + id};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && argument)
            *letter++ = ':';
    }
}

/* People write --color, --color=never and --color never alike. */
static const char *value_of_bare_color(Arena *arena, const char *next)
{
    if (!next || choice_number(arena, &option_table[OPT_COLOR], next) < 0)
        return "always";
    optind++;
    return next;
}

static void add_setting(Arena *arena, Options *options, Setting setting, Diags *diags)
{
    const char *wanted = read_value(arena, &setting);
    if (wanted)
        USAGE_ERROR(diags, "--%s takes %s, not '%s'", option_table[setting.id].name, wanted,
                    setting.text);
    else
        PUSH(arena, options->settings, setting);
}

static void add_operand(Arena *arena, Options *options, const char *word)
{
    if (!options->names_command && !options->operands.count && command_named(word) < COMMANDS_END) {
        options->command = command_named(word);
        options->names_command = true;
    } else {
        PUSH(arena, options->operands, word);
    }
}

static void check_against_command(Arena *arena, const Options *options, Diags *diags)
{
    const Command *command = &command_table[options->command];
    const Strings operands = options->operands;
    const bool too_many = command->most >= 0 && operands.count > command->most;
    if (too_many && !options->names_command && !strpbrk(operands.items[0], "./")) {
        USAGE_ERROR(diags, "unknown command '%s'%s", operands.items[0],
                    text_suggestion(arena, operands.items[0], command_names(arena)));
        return;
    }
    if (too_many || operands.count < command->fewest) {
        USAGE_ERROR(diags, "too %s operands; usage: tirsched %s %s [OPTION]...",
                    too_many ? "many" : "few", command->name, command->operands);
        return;
    }
    EACH (i, options->settings) {
        const Option *option = &option_table[options->settings.items[i].id];
        if (!option_applies(option, options->command))
            USAGE_ERROR(diags, "--%s is not an option of '%s'; see 'tirsched help %s'",
                        option->name, command->name, command->name);
    }
}

/* musl's getopt_long stops at a lone `-`, where others return it as an operand. */
static int next_word(int argc, char **argv, const GetoptTables *tables)
{
    if (optind < argc && same_text(argv[optind], "-")) {
        optarg = argv[optind++];
        return OPERAND;
    }
    return getopt_long(argc, argv, tables->shorts, tables->longs, NULL);
}

bool options_parse(Arena *arena, int argc, char **argv, Options *options, Diags *diags)
{
    GetoptTables tables = {0};
    fill_getopt_tables(&tables);
    *options = (Options){.command = COMMAND_APPLY};
    for (int code; (code = next_word(argc, argv, &tables)) != -1;) {
        if (code == OPERAND) {
            add_operand(arena, options, optarg);
        } else if (code == '?' || code == ':') {
            if (!diags_have_error(diags))
                reject_option(arena, code, argv[optind - 1], diags);
        } else {
            Setting setting = {option_of_code(code), optarg ? optarg : "", 0};
            if (setting.id == OPT_COLOR && !optarg)
                setting.text = value_of_bare_color(arena, argv[optind]);
            add_setting(arena, options, setting, diags);
        }
    }
    for (int i = optind; i < argc; i++)
        PUSH(arena, options->operands, argv[i]);

    const bool only_asks = option_given(options, OPT_HELP) || option_given(options, OPT_VERSION);
    if (!only_asks && !diags_have_error(diags))
        check_against_command(arena, options, diags);
    return !diags_have_error(diags);
}

static const Setting *last_setting(const Options *options, OptionId id)
{
    for (int i = options->settings.count - 1; i >= 0; i--)
        if (options->settings.items[i].id == id)
            return &options->settings.items[i];
    return NULL;
}

bool option_given(const Options *options, OptionId id)
{
    return last_setting(options, id) != NULL;
}

const char *option_text(const Options *options, OptionId id)
{
    const Setting *setting = last_setting(options, id);
    return setting ? setting->text : NULL;
}

int64_t option_number(const Options *options, OptionId id, int64_t fallback)
{
    const Setting *setting = last_setting(options, id);
    return setting ? setting->number : fallback;
}

Strings option_texts(Arena *arena, const Options *options, OptionId id)
{
    Strings texts = {0};
    EACH (i, options->settings)
        if (options->settings.items[i].id == id)
            PUSH(arena, texts, options->settings.items[i].text);
    return texts;
}
