/* The command line: the tables of commands and options, and what the user chose from them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "ir/base/diag.h"
#include "ir/base/text.h"

typedef enum {
#define COMMAND(id, ...) COMMAND_##id,
#include "cli/commands.def"
#undef COMMAND
    COMMANDS_END
} CommandId;

typedef struct {
    const char *name, *operands;
    int fewest, most;
    const char *summary;
} Command;

typedef enum {
#define OPTION(id, ...) OPT_##id,
#include "cli/options.def"
#undef OPTION
    OPTIONS_END
} OptionId;

typedef enum {
    ARG_NONE,
    ARG_TEXT,
    ARG_FILE,
    ARG_RULES,
    ARG_TARGET,
    ARG_CHOICE,
    ARG_NUMBER, /* 0 or more */
    ARG_POSITIVE,
    ARG_REAL,
} ArgKind;

typedef struct {
    char letter; /* or 0 */
    const char *name;
    ArgKind kind;
    const char *value;
    unsigned commands; /* a bit for each CommandId */
    const char *summary;
} Option;

extern const Command command_table[COMMANDS_END];
extern const Option option_table[OPTIONS_END];

/* One use of an option. */
typedef struct {
    OptionId id;
    const char *text;
    int64_t number; /* of a number or a choice */
} Setting;

typedef struct {
    CommandId command;
    bool names_command; /* false if `apply` is only implied */
    Strings operands;
    LIST_OF(Setting) settings; /* in the order given */
} Options;

/* False after adding a diagnostic; the valid settings are kept even so. */
bool options_parse(Arena *arena, int argc, char **argv, Options *options, Diags *diags);

/* Where an option is given several times, the last one counts; option_texts has them all. */
bool option_given(const Options *options, OptionId id);
const char *option_text(const Options *options, OptionId id); /* NULL if absent */
int64_t option_number(const Options *options, OptionId id, int64_t fallback);
Strings option_texts(Arena *arena, const Options *options, OptionId id);

CommandId command_named(const char *name); /* COMMANDS_END if there is none */
Strings command_names(Arena *arena);
bool option_applies(const Option *option, CommandId command);
Strings choice_words(Arena *arena, const char *choices); /* of "a|b|c" */

#endif
