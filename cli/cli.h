/* One run of the program, and what every command uses.
 *
 * A command writes to no stream. It adds diagnostics, remarks and outputs; when it has returned,
 * main writes the outputs, all or none, unless a diagnostic is an error. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/options.h"
#include "parser/module/module.h"

typedef enum {
    STATUS_OK = 0,
    STATUS_DIFFERENT = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_REFUSED = 3,
    STATUS_UNDECIDED = 4,
    STATUS_BUG = 70,
} Status;

/* Decides the colours, where there are any. */
typedef enum { SYNTAX_PLAIN, SYNTAX_PYTHON, SYNTAX_DIFF } Syntax;

typedef struct {
    const char *path; /* "-" for standard output */
    const char *data;
    size_t length;
    Syntax syntax;
    const char *replaces; /* the input that it is a new version of, or NULL */
} Output;
typedef LIST_OF(Output) Outputs;

typedef struct {
    Arena *arena;
    Options options;
    Diags diags;
    Text remarks; /* for standard error, ahead of the diagnostics: --report, --explain, --time */
    Outputs outputs;
    Strings files_read;
    bool has_read_stdin;
    Map claims; /* see claims.c */
    int inputs_claimed;
    Strings parameters; /* of the recipes; -D sets these for them alone */
    Map defines_used;
    Arenas arenas; /* others that live until the end */
} Cli;

/* An error among the diagnostics overrides STATUS_OK. */
#define COMMAND(id, name, ...) Status command_##name(Cli *cli);
#include "cli/commands.def"
#undef COMMAND

#define GIVEN(cli, id) option_given(&(cli)->options, OPT_##id)

/* Adds an error that points at no source. Returns STATUS_BAD_INPUT. */
Status cli_error(Cli *cli, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Bad input outranks a refusal. With --werror, this turns the warnings into errors. */
Status status_of_diags(Cli *cli);

/* input.c. Each returns NULL or false after adding a diagnostic. */
const char *input_path(const Cli *cli); /* the first operand, or "-" */
/* `mention` is where the file was named, if that was in another file. */
const Source *source_load(Cli *cli, const char *path, Span mention);
const Source *source_of_argument(Cli *cli, const char *name, const char *argument);
const Module *module_load(Cli *cli, const char *path);
const Module *module_of_source(Cli *cli, const Source *source);
/* For each item, whether it is a PrimFunc that -f lets through. */
bool *functions_chosen(Cli *cli, const Module *module);
bool function_matches(Strings globs, const ModuleItem *item); /* true if there are no globs */
bool glob_matches_some(const Module *module, const char *glob);
bool glob_check(Cli *cli, const Module *module, const char *glob); /* the same, or an error */
/* The function, in an arena of its own that lives until the end. */
const Func *function_load(Cli *cli, const Module *module, const ModuleItem *item, Arena **arena);

bool check_is_rewritable(Cli *cli, const Source *source); /* for -i */

/* python.c */
bool defines_check(Cli *cli); /* false after adding a diagnostic */
PyOptions python_options(Cli *cli, Strings left_out);
void defines_warn_of_unused(Cli *cli);

/* output.c */
void output_add(Cli *cli, const char *path, const Text *text, Syntax syntax);
void output_add_result(Cli *cli, const Text *text, Syntax syntax); /* to -o, or standard output */
void output_may_replace(Cli *cli, const char *input);              /* said of the last one added */
bool outputs_write(Cli *cli, Outputs outputs);                     /* all or none */
bool directory_make(Cli *cli, const char *path);                   /* with its parents */
int write_all(int descriptor, const char *data, size_t length);    /* an errno, or 0 */
void stderr_write(const Text *text);
/* For the names of numbered files. */
const char *file_stem(Arena *arena, const char *function); /* shortened if it must be */
int serial_digits(int64_t last);

/* claims.c */
/* `path` is where the output really goes. False after adding a diagnostic. */
bool output_claim(Cli *cli, const Output *output, const char *path);
bool is_same_file(Arena *arena, const char *path, const char *other);
bool path_is_claimed(Cli *cli, const char *path); /* by an input, or by an output that is written */

/* progress.c: one line on standard error, if that is a terminal, which the next replaces. */
void progress_show(const char *format, ...) PRINTF_LIKE(1, 2);
void progress_clear(void);

/* depfile.c: adds the output of --depfile, which covers the outputs so far. */
void depfile_add(Cli *cli);

/* report.c: the remarks, then the diagnostics, on standard error. */
void report_write(Cli *cli);

#endif
