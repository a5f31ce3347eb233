/* No output may land on an input or on another output. Files are told apart by their inodes, so no
 * spelling and no link hides that; one that does not exist yet, by its folder and its name. */
#include "cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    bool is_input;
} Claim;

static const char *identity_of(Arena *arena, const struct stat *status, const char *name)
{
    return arena_printf(arena, "%jx:%jx/%s", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                        name);
}

/* NULL for a pipe or a device, which may be shared. */
static const char *identity(Arena *arena, const char *path, int standard_stream)
{
    struct stat status;
    if (same_text(path, "-") ? fstat(standard_stream, &status) == 0 : stat(path, &status) == 0)
        return S_ISREG(status.st_mode) ? identity_of(arena, &status, "") : NULL;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *folder = slash ? arena_strndup(arena, path, (size_t)(name - path)) : ".";
    return stat(folder, &status) == 0 ? identity_of(arena, &status, name) : NULL;
}

static void claim(Cli *cli, const char *key, Claim fields)
{
    if (key)
        map_put_text(cli->arena, &cli->claims, key, arena_copy(cli->arena, &fields, sizeof fields));
}

static void claim_inputs(Cli *cli)
{
    if (cli->has_read_stdin && !cli->inputs_claimed)
        claim(cli, identity(cli->arena, "-", STDIN_FILENO), (Claim){"standard input", true});
    for (; cli->inputs_claimed < cli->files_read.count; cli->inputs_claimed++) {
        const char *path = cli->files_read.items[cli->inputs_claimed];
        claim(cli, identity(cli->arena, path, STDIN_FILENO),
              (Claim){arena_printf(cli->arena, "'%s'", path), true});
    }
}

bool is_same_file(Arena *arena, const char *path, const char *other)
{
    const char *a = identity(arena, path, STDOUT_FILENO), *b = identity(arena, other, STDIN_FILENO);
    return a && b && same_text(a, b);
}

bool path_is_claimed(Cli *cli, const char *path)
{
    claim_inputs(cli);
    const char *key = identity(cli->arena, path, STDOUT_FILENO);
    return key && map_get_text(&cli->claims, key);
}

bool output_claim(Cli *cli, const Output *output, const char *path)
{
    const bool is_stdout = same_text(path, "-");
    const char *key = identity(cli->arena, path, STDOUT_FILENO);
    if (!key)
        return true;
    claim_inputs(cli);
    const Claim *other = map_get_text(&cli->claims, key);
    const char *replaced =
        output->replaces ? identity(cli->arena, output->replaces, STDIN_FILENO) : NULL;
    if (other && !other->is_input && !(is_stdout && same_text(other->path, "-")))
        return !cli_error(cli, "usage", "two outputs would go to the same file, '%s'",
                          is_stdout ? other->path : output->path);
    if (other && other->is_input && !is_stdout && !(replaced && same_text(replaced, key)))
        return !cli_error(cli, "usage", "the output '%s' would replace %s, which this run reads",
                          output->path, other->path);
    claim(cli, key, (Claim){is_stdout ? "-" : output->path, false});
    return true;
}
