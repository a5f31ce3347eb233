/* The far side may share no files with us, and ssh quotes its arguments otherwise than env does. So
 * the command is given only a shell to run, which reads a script and then the program from its
 * standard input. Each waits for a sign that the one before has been read. */
#include "cli/native/runner.h"

#include <stdio.h>
#include <sys/stat.h>

#define SHELL_SIGN "s"
#define PROGRAM_SIGN "p"

static bool await_sign(const Workshop *shop, const Child *child, const char *sign)
{
    enum { LEAST_PATIENCE = 30 }; /* seconds; --timeout is for calls, not for a login */
    char got = 0;
    child_read(child, &got, 1,
               seconds_now() + (shop->timeout > LEAST_PATIENCE ? shop->timeout : LEAST_PATIENCE));
    return got == *sign;
}

static const char *script_for(Cli *cli, const Workshop *shop, int64_t size)
{
    Text script = {.arena = cli->arena};
    EACH (i, shop->threading)
        text_printf(&script, "export %s; ", shop->threading.items[i]);
    text_printf(&script,
                "f=$(mktemp) && trap 'rm -f \"$f\"' EXIT && printf " SHELL_SIGN
                " && head -c %lld >\"$f\" && chmod +x \"$f\" && exec \"$f\" " PROGRAM_SIGN
                "; exit\n",
                (long long)size);
    return text_string(&script);
}

static bool send_program(Cli *cli, const Workshop *shop, const Child *child, FILE *program)
{
    struct stat status;
    if (fstat(fileno(program), &status) != 0)
        return false;
    const char *script = script_for(cli, shop, status.st_size);
    bool is_sent =
        child_write(child, script, strlen(script)) && await_sign(shop, child, SHELL_SIGN);
    char part[1 << 14];
    while (is_sent && !feof(program) && !ferror(program))
        is_sent = child_write(child, part, fread(part, 1, sizeof part, program));
    return is_sent && await_sign(shop, child, PROGRAM_SIGN);
}

bool runner_start(Cli *cli, Workshop *shop, Child *child, const char *path)
{
    const char *command = text_concat(cli->arena, shop->runner, " /bin/sh");
    if (!child_start(shop, child, (const char *[]){"/bin/sh", "-c", command, NULL}))
        return false;
    FILE *program = fopen(path, "rb");
    const bool has_started = program && send_program(cli, shop, child, program);
    if (program)
        fclose(program);
    if (has_started)
        return true;
    child_end(child, true);
    cli_error(
        cli, "runner",
        "the runner '%s' did not start the timing program; it must run the command that follows "
        "it, and pass standard input and output through",
        shop->runner);
    return false;
}
