/* --depfile: the files that a run read, as a rule that make and ninja both understand. */
#include "cli/cli.h"
#include "ir/base/map.h"

static void add_path(Cli *cli, Text *out, const char *path)
{
    if (strpbrk(path, "\n\r"))
        cli_error(cli, "usage", "a depfile cannot name '%s': Make has no way to write a line break",
                  path);
    size_t backslashes = 0;
    for (const char *c = path; *c; c++) {
        /* Backslashes are literal, except before a character that one escapes. */
        if (strchr(" \t#:", *c))
            for (size_t i = 0; i <= backslashes; i++)
                text_add_char(out, '\\');
        if (*c == '$')
            text_add_char(out, '$');
        text_add_char(out, *c);
        backslashes = *c == '\\' ? backslashes + 1 : 0;
    }
}

static Strings without_repeats(Arena *arena, Strings paths)
{
    Strings distinct = {0};
    Map seen = {0};
    EACH (i, paths) {
        if (!map_get_text(&seen, paths.items[i]))
            PUSH(arena, distinct, paths.items[i]);
        map_put_text(arena, &seen, paths.items[i], paths.items[i]);
    }
    return distinct;
}

void depfile_add(Cli *cli)
{
    const char *path = option_text(&cli->options, OPT_DEPFILE);
    if (!path)
        return;
    Text out = {.arena = cli->arena};
    for (int i = 0; i < cli->outputs.count && out.length == 0; i++)
        if (!same_text(cli->outputs.items[i].path, "-"))
            add_path(cli, &out, cli->outputs.items[i].path);
    if (out.length == 0)
        cli_error(cli, "usage", "--depfile needs a file to be the rule's target; pass -o FILE");
    text_add_char(&out, ':');

    const Strings inputs = without_repeats(cli->arena, cli->files_read);
    EACH (i, inputs) {
        text_add_char(&out, ' ');
        add_path(cli, &out, inputs.items[i]);
    }
    text_add_char(&out, '\n');
    output_add(cli, path, &out, SYNTAX_PLAIN);
}
