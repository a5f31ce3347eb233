/* The program: reads the options, runs one command, and turns what it left into files, messages
 * and an exit code. */
#include "cli/cli.h"
#include "cli/process.h"
#include "cli/usage.h"

#include <unistd.h>

static Status (*const commands[COMMANDS_END])(Cli *) = {
#define COMMAND(id, name, ...) command_##name,
#include "cli/commands.def"
#undef COMMAND
};

Status cli_error(Cli *cli, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(cli->arena, format, args);
    va_end(args);
    diag_add(&cli->diags, DIAG_BAD_INPUT, code, (Span){0}, "%s", message);
    return STATUS_BAD_INPUT;
}

/* It may run on any thread, and no memory is left for a diagnostic. */
void arena_exhausted(void)
{
    static const char message[] = "tirsched: error: out of memory\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_BAD_INPUT);
}

static Status run_command(Cli *cli)
{
    const Options *options = &cli->options;
    Text text = {.arena = cli->arena};
    if (GIVEN(cli, VERSION)) {
        text_add(&text, "tirsched " TIRSCHED_VERSION "\n");
    } else if (GIVEN(cli, HELP)) {
        usage_add(&text, options->names_command ? options->command : COMMANDS_END);
    } else if (!options->names_command && !options->operands.count && !options->settings.count &&
               isatty(STDIN_FILENO)) {
        usage_add(&cli->remarks, COMMANDS_END);
        return STATUS_BAD_INPUT;
    } else {
        const Status status =
            defines_check(cli) ? commands[options->command](cli) : STATUS_BAD_INPUT;
        if (status_of_diags(cli) != STATUS_BAD_INPUT)
            defines_warn_of_unused(cli);
        if (!diags_have_error(&cli->diags))
            depfile_add(cli);
        return status;
    }
    output_add(cli, "-", &text, SYNTAX_PLAIN);
    return STATUS_OK;
}

Status status_of_diags(Cli *cli)
{
    Status status = STATUS_OK;
    EACH (i, cli->diags.list) {
        Diag *diag = &cli->diags.list.items[i];
        if (diag->kind == DIAG_WARNING && GIVEN(cli, WERROR))
            diag->kind = DIAG_REFUSED;
        if (diag->kind == DIAG_BUG)
            return STATUS_BUG;
        if (diag->kind == DIAG_BAD_INPUT)
            status = STATUS_BAD_INPUT;
        else if (diag->kind == DIAG_REFUSED && status == STATUS_OK)
            status = STATUS_REFUSED;
    }
    return status;
}

typedef struct {
    int argc;
    char **argv;
    Status status;
} Invocation;

static void *run(void *context)
{
    Invocation *invocation = context;
    Arena *arena = arena_new();
    Cli cli = {arena, .diags = {.arena = arena}, .remarks = {.arena = arena}};
    Status status = STATUS_BAD_INPUT;
    if (options_parse(arena, invocation->argc, invocation->argv, &cli.options, &cli.diags))
        status = run_command(&cli);

    const Status failure = status_of_diags(&cli);
    if (failure == STATUS_OK && !outputs_write(&cli, cli.outputs))
        status = STATUS_BAD_INPUT;
    invocation->status = status == STATUS_OK ? failure : status;
    report_write(&cli);

    EACH (i, cli.arenas)
        arena_free(cli.arenas.items[i]);
    arena_free(arena);
    return NULL;
}

int main(int argc, char **argv)
{
    Invocation invocation = {argc, argv, STATUS_BUG};
    process_run(run, &invocation);
    return (int)invocation.status;
}
