/* Input files. However a file was saved, the readers see UTF-8 with LF line ends. */
#include "cli/cli.h"

#include "ir/base/utf8.h"
#include "parser/notebook.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MEGABYTES = 256, READ_SIZE = 1 << 16 };
static const size_t max_file_size = (size_t)MAX_FILE_MEGABYTES << 20;

const char *input_path(const Cli *cli)
{
    return cli->options.operands.count ? cli->options.operands.items[0] : "-";
}

/* Returns an errno. Stops at a NUL byte, so that an endless device is refused at once. */
static int read_all(int descriptor, Text *text)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if ((uintmax_t)status.st_size > max_file_size)
        return EFBIG;
    text_reserve(text, (size_t)status.st_size + 2);
    for (;;) {
        if (text->capacity - text->length < 2)
            text_reserve(text, READ_SIZE);
        char *end = text->data + text->length;
        const ssize_t got = read(descriptor, end, text->capacity - text->length - 1);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return errno;
        text->length += (size_t)got;
        if (text->length > max_file_size)
            return EFBIG;
        if (got == 0 || memchr(end, 0, (size_t)got))
            return 0;
    }
}

static void normalize(Text *text)
{
    char *from = text->data, *to = text->data;
    const char *end = text->data + text->length;
    if (text->length >= 3 && memcmp(from, BYTE_ORDER_MARK, 3) == 0)
        from += 3;
    if (from != to || memchr(from, '\r', text->length)) {
        for (; from < end; from++) {
            if (*from != '\r')
                *to++ = *from;
            else if (from + 1 == end || from[1] != '\n')
                *to++ = '\n';
        }
        text->length = (size_t)(to - text->data);
    }
    if (text->length > 0 && text->data[text->length - 1] != '\n')
        text_add_char(text, '\n');
}

static const Source *source_new(const char *name, Text *text)
{
    const bool is_normal = !text->length || (text->data[text->length - 1] == '\n' &&
                                             !memchr(text->data, '\r', text->length) &&
                                             !starts_with(text_string(text), BYTE_ORDER_MARK));
    const char *saved = is_normal ? NULL : arena_strndup(text->arena, text->data, text->length);
    if (saved)
        normalize(text);
    Source *source = NEW(text->arena, Source);
    *source = (Source){name, text_string(text), text->length, .saved = saved};
    return source;
}

static bool check_is_text(Cli *cli, const Source *source)
{
    const char *nul = memchr(source->text, 0, source->length);
    if (!nul)
        return true;
    const Span span = {source, (uint32_t)(nul - source->text), 1};
    if (starts_with(source->text, "\xff\xfe") || starts_with(source->text, "\xfe\xff"))
        diag_add(&cli->diags, DIAG_BAD_INPUT, "encoding", (Span){source, 0, 0},
                 "this file is in UTF-16; save it as UTF-8");
    else
        diag_add(&cli->diags, DIAG_BAD_INPUT, "encoding", span,
                 "this is not a text file: it holds a NUL byte");
    return false;
}

static int read_path(Cli *cli, const char *path, Text *text)
{
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return errno;
    const int error = read_all(descriptor, text);
    close(descriptor);
    PUSH(cli->arena, cli->files_read, arena_strdup(cli->arena, path));
    return error;
}

const Source *source_load(Cli *cli, const char *path, Span mention)
{
    const bool is_stdin = same_text(path, "-");
    if (is_stdin && cli->has_read_stdin) {
        cli_error(cli, "usage", "standard input can be read only once");
        return NULL;
    }
    cli->has_read_stdin |= is_stdin;
    const char *stdin_name = option_text(&cli->options, OPT_STDIN_NAME);
    const char *name = !is_stdin    ? arena_strdup(cli->arena, path)
                       : stdin_name ? stdin_name
                                    : "<stdin>";

    Text text = {.arena = cli->arena};
    const int error = is_stdin ? read_all(STDIN_FILENO, &text) : read_path(cli, path, &text);
    if (error == EFBIG)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "limit", mention,
                 "'%s' is larger than the limit of %d MiB on a file", name, MAX_FILE_MEGABYTES);
    else if (error)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "io", mention, "cannot read '%s': %s", name,
                 strerror(error));
    if (error)
        return NULL;

    const Source *source = source_new(name, &text);
    return !check_is_text(cli, source)     ? NULL
           : has_extension(name, ".ipynb") ? notebook_read(cli->arena, source, &cli->diags)
                                           : source;
}

const Source *source_of_argument(Cli *cli, const char *name, const char *argument)
{
    Text text = {.arena = cli->arena};
    text_add(&text, argument);
    return source_new(name, &text);
}

static bool holds_tvmscript(const Module *module)
{
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind == ITEM_PRIM_FUNC || item_is_relax(item))
            return true;
    }
    return module->has_class;
}

/* With no kernel to show for the file, its first warning is the likely cause. */
static bool promote_warning(Cli *cli, int first)
{
    if (first == cli->diags.list.count)
        return false;
    TRUNCATE(cli->diags.list, first + 1);
    cli->diags.list.items[first].kind = DIAG_BAD_INPUT;
    return true;
}

const Module *module_of_source(Cli *cli, const Source *source)
{
    const PyOptions options = python_options(cli, cli->parameters);
    const int first = cli->diags.list.count;
    const Module *module = module_read(cli->arena, source, &options, &cli->diags);
    if (!module || holds_tvmscript(module) ||
        (module->items.count == 0 && cli->options.command == COMMAND_FMT))
        return module;
    const bool has_cause = strstr(source->text, "prim_func") && promote_warning(cli, first);
    if (has_cause)
        return NULL;
    TRUNCATE(cli->diags.list, first);
    diag_add(&cli->diags, DIAG_BAD_INPUT, "no-function", (Span){source, 0, 0},
             "this file holds no @T.prim_func and no @I.ir_module%s",
             cli->options.command == COMMAND_APPLY && module->items.count > 0
                 ? "; a recipe or a trace goes after -r"
                 : "");
    return NULL;
}

const Module *module_load(Cli *cli, const char *path)
{
    const Source *source = source_load(cli, path, (Span){0});
    return source ? module_of_source(cli, source) : NULL;
}

bool check_is_rewritable(Cli *cli, const Source *source)
{
    if (source->cells)
        cli_error(cli, "usage", "'%s' is a notebook, which tirsched reads and does not write",
                  source->name);
    return !source->cells;
}

bool function_matches(Strings globs, const ModuleItem *item)
{
    EACH (i, globs)
        if (item_matches(item, globs.items[i]))
            return true;
    return globs.count == 0 && item->kind == ITEM_PRIM_FUNC;
}

bool glob_matches_some(const Module *module, const char *glob)
{
    EACH (i, module->items)
        if (item_matches(&module->items.items[i], glob))
            return true;
    return false;
}

bool glob_check(Cli *cli, const Module *module, const char *glob)
{
    if (glob_matches_some(module, glob))
        return true;
    Strings names = {0};
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_PRIM_FUNC)
            PUSH(cli->arena, names, module->items.items[i].label);
    cli_error(cli, "no-function", "-f '%s' matches no PrimFunc of '%s'%s", glob,
              module->source->name, text_suggestion(cli->arena, glob, names));
    return false;
}

bool *functions_chosen(Cli *cli, const Module *module)
{
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    EACH (i, globs)
        if (!glob_check(cli, module, globs.items[i]))
            return NULL;
    bool *chosen = NEW_ARRAY(cli->arena, bool, module->items.count + 1);
    EACH (i, module->items)
        chosen[i] = function_matches(globs, &module->items.items[i]);
    return chosen;
}

const Func *function_load(Cli *cli, const Module *module, const ModuleItem *item, Arena **arena)
{
    *arena = arena_new();
    PUSH(cli->arena, cli->arenas, *arena);
    return module_read_func(*arena, module, item, &cli->diags);
}
