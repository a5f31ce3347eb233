/* --depfile: the files that a run read, as a rule that make and ninja both understand. Each also
 * gets an empty rule of its own, so that a build goes on once it is deleted. */
#include "cli/cli.h"

/* To make, `a(b)` is a member of an archive. */
static const char *inexpressible_part(Arena *arena, const char *path, bool is_target)
{
    const char *odd = strpbrk(path, is_target ? "\n\r\t\"&'*;<=>?^`|%" : "\n\r\t\"&'*;<=>?^`|");
    const char last = path[strlen(path) - 1];
    if (odd)
        return *odd < ' ' ? *odd == '\t' ? "a tab" : "a line break"
                          : arena_printf(arena, "a name with %c", *odd);
    return last == ':' || last == '\\' || (last == ')' && strchr(path, '('))
               ? arena_printf(arena, "a name that ends with %c", last)
               : NULL;
}

static const char *escaped(Cli *cli, const char *path, bool is_target)
{
    const char *part = inexpressible_part(cli->arena, path, is_target);
    if (part)
        cli_error(cli, "usage", "a depfile cannot name '%s': make or ninja has no way to read %s",
                  path, part);
    Text out = {.arena = cli->arena};
    size_t backslashes = 0;
    for (const char *c = path; *c; c++) {
        /* Backslashes are literal, except before a character that one escapes. */
        if (strchr(" #:", *c))
            for (size_t i = 0; i <= backslashes; i++)
                text_add_char(&out, '\\');
        if (*c == '$')
            text_add_char(&out, '$');
        text_add_char(&out, *c);
        backslashes = *c == '\\' ? backslashes + 1 : 0;
    }
    return text_string(&out);
}

void depfile_add(Cli *cli)
{
    const char *path = option_text(&cli->options, OPT_DEPFILE), *target = NULL;
    if (!path)
        return;
    for (int i = 0; i < cli->outputs.count && !target; i++)
        target = same_text(cli->outputs.items[i].path, "-") ? NULL : cli->outputs.items[i].path;
    if (!target) {
        cli_error(cli, "usage", "--depfile needs a file to be the rule's target; pass -o FILE");
        return;
    }
    Text rule = {.arena = cli->arena}, empty_rules = {.arena = cli->arena};
    Map seen = {0};
    text_printf(&rule, "%s:", escaped(cli, target, true));
    EACH (i, cli->files_read) {
        const char *input = cli->files_read.items[i];
        if (map_get_text(&seen, input))
            continue;
        map_put_text(cli->arena, &seen, input, input);
        const char *name = escaped(cli, input, false);
        text_printf(&rule, " %s", name);
        if (!strchr(name, '%') && !same_text(input, target)) /* which would be a pattern */
            text_printf(&empty_rules, "%s:\n", name);
    }
    text_printf(&rule, "\n%s", text_string(&empty_rules));
    output_add(cli, path, &rule, SYNTAX_PLAIN);
}
