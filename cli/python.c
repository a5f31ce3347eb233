/* What the command line gives to the Python that runs: the values of -D, and the files it imports.
 */
#include "cli/cli.h"

#include <sys/stat.h>

static const Source *load_module(void *context, const char *path, Span mention)
{
    Cli *cli = context;
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return S_ISDIR(status.st_mode)
               ? path[strlen(path) - 1] == '/' ? source_of_text(cli->arena, "") : NULL
               : source_load(cli, path, mention);
}

static const char *defined_name(Cli *cli, const char *define)
{
    return arena_strndup(cli->arena, define, strcspn(define, "="));
}

bool defines_check(Cli *cli)
{
    const Strings defines = option_texts(cli->arena, &cli->options, OPT_DEFINE);
    EACH (i, defines) {
        if (*defines.items[i] == '=' || !strchr(defines.items[i], '=')) {
            cli_error(cli, "usage", "-D takes NAME=VALUE, not '%s'", defines.items[i]);
            return false;
        }
    }
    return true;
}

PyOptions python_options(Cli *cli, Strings left_out)
{
    PyOptions options = {
        .used = &cli->defines_used, .arena = cli->arena, .load = load_module, .context = cli};
    const Strings defines = option_texts(cli->arena, &cli->options, OPT_DEFINE);
    EACH (i, defines)
        if (strings_find(left_out, defined_name(cli, defines.items[i])) < 0)
            PUSH(cli->arena, options.defines, defines.items[i]);
    return options;
}

void defines_warn_of_unused(Cli *cli)
{
    const Strings defines = option_texts(cli->arena, &cli->options, OPT_DEFINE);
    EACH (i, defines) {
        const char *name = defined_name(cli, defines.items[i]);
        if (!map_get_text(&cli->defines_used, name))
            diag_add(&cli->diags, DIAG_WARNING, "unused-define", (Span){0},
                     "-D sets '%s', which no recipe has and no script assigns%s", name,
                     text_suggestion(cli->arena, name, cli->parameters));
        map_put_text(cli->arena, &cli->defines_used, name, name);
    }
}
