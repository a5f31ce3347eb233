/* Output files, written all or none.
 *
 * Each regular file is first written beside its place under a temporary name. Then come the
 * streams, which cannot be taken back, with standard output last; and only then the renames. */
#include "cli/cli.h"
#include "cli/color.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

typedef struct {
    Output output;
    enum { TO_NOWHERE, TO_STREAM, TO_STDOUT, TO_FILE, TO_SAME_FILE } destination;
    const char *path; /* with symbolic links followed */
    char *temporary;
} Delivery;

void output_add(Cli *cli, const char *path, const Text *text, Syntax syntax)
{
    PUSH(cli->arena, cli->outputs, (Output){path, text->data, text->length, syntax, NULL});
}

void output_add_result(Cli *cli, const Text *text, Syntax syntax)
{
    const char *path = option_text(&cli->options, OPT_OUTPUT);
    output_add(cli, path ? path : "-", text, syntax);
}

void output_may_replace(Cli *cli, const char *input)
{
    LAST(cli->outputs).replaces = input;
}

/* These functions return an errno, or 0. */
int write_all(int descriptor, const char *data, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(descriptor, data, length);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0) {
            data += written;
            length -= (size_t)written;
        }
    }
    return 0;
}

void stderr_write(const Text *text)
{
    write_all(STDERR_FILENO, text->data, text->length);
}

static int write_and_close(int descriptor, const Output *output)
{
    const int error = write_all(descriptor, output->data, output->length);
    return close(descriptor) != 0 && !error ? errno : error;
}

static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Such a path may lead to a regular file, but means the descriptor that is open on it. */
static bool names_descriptor(const char *path)
{
    return starts_with(path, "/dev/fd/") || starts_with(path, "/proc/");
}

/* Unlike realpath, this follows a link whose target does not exist yet. */
static int follow_links(Arena *arena, const char **path, struct stat *status)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        if (lstat(*path, status) != 0)
            return errno;
        if (!S_ISLNK(status->st_mode) || names_descriptor(*path))
            return 0;
        char target[PATH_MAX];
        const int length = (int)readlink(*path, target, sizeof target);
        if (length < 0)
            return errno;
        *path = arena_printf(arena, "%.*s%.*s", *target == '/' ? 0 : directory_length(*path), *path,
                             length, target);
    }
    return ELOOP;
}

static bool already_holds(Arena *arena, const char *path, const Output *output)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char *data = arena_alloc_raw(arena, output->length + 1);
    const bool is_same = fread(data, 1, output->length + 1, file) == output->length &&
                         (output->length == 0 || memcmp(data, output->data, output->length) == 0);
    fclose(file);
    return is_same;
}

static mode_t mode_of_new_file(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int write_temporary(Arena *arena, Delivery *delivery, mode_t mode)
{
    char *name = arena_printf(arena, "%.*s.tirsched-XXXXXX", directory_length(delivery->path),
                              delivery->path);
    const int descriptor = mkstemp(name);
    if (descriptor < 0)
        return errno;
    delivery->destination = TO_FILE;
    delivery->temporary = name;
    fchmod(descriptor, mode);
    return write_and_close(descriptor, &delivery->output);
}

static int prepare(Cli *cli, Delivery *delivery)
{
    delivery->path = delivery->output.path;
    if (same_text(delivery->path, "-") || same_text(delivery->path, "/dev/stdout")) {
        delivery->destination = TO_STDOUT;
        return 0;
    }
    struct stat status;
    const int error = follow_links(cli->arena, &delivery->path, &status);
    if (error)
        return error == ENOENT ? write_temporary(cli->arena, delivery, mode_of_new_file()) : error;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (!S_ISREG(status.st_mode)) {
        delivery->destination = TO_STREAM;
        return 0;
    }
    const bool is_same = (size_t)status.st_size == delivery->output.length &&
                         already_holds(cli->arena, delivery->path, &delivery->output);
    if (is_same && GIVEN(cli, IF_CHANGED))
        return 0;
    if (access(delivery->path, W_OK) != 0)
        return errno;
    /* Replacing a file makes ext4 flush it, which takes as long as scheduling a kernel. */
    if (is_same) {
        delivery->destination = TO_SAME_FILE;
        return 0;
    }
    return write_temporary(cli->arena, delivery, status.st_mode & 07777);
}

static int write_stdout(Cli *cli, const Output *output)
{
    if (output->syntax == SYNTAX_PLAIN || !color_wanted(cli, STDOUT_FILENO))
        return write_all(STDOUT_FILENO, output->data, output->length);
    Text colored = {.arena = cli->arena};
    color_text(&colored, output->data, output->length, output->syntax);
    return write_all(STDOUT_FILENO, colored.data, colored.length);
}

static int deliver(Cli *cli, Delivery *delivery)
{
    if (delivery->destination == TO_SAME_FILE)
        return utimensat(AT_FDCWD, delivery->path, NULL, 0) != 0 ? errno : 0;
    if (delivery->destination == TO_FILE) {
        if (rename(delivery->temporary, delivery->path) != 0)
            return errno;
        delivery->temporary = NULL;
        return 0;
    }
    int error = 0;
    if (delivery->destination == TO_STDOUT) {
        error = write_stdout(cli, &delivery->output);
    } else {
        const int descriptor = open(delivery->path, O_WRONLY | O_APPEND);
        error = descriptor < 0 ? errno : write_and_close(descriptor, &delivery->output);
    }
    return error == EPIPE ? 0 : error; /* a reader that has left wants no more */
}

static bool succeeded(Cli *cli, const Delivery *delivery, int error)
{
    if (error && delivery->destination == TO_STDOUT)
        cli_error(cli, "io", "cannot write to standard output: %s", strerror(error));
    else if (error)
        cli_error(cli, "io", "cannot write '%s': %s", delivery->output.path, strerror(error));
    return !error;
}

typedef LIST_OF(Delivery) Deliveries;

static void remove_temporaries(void *context)
{
    const Deliveries *all = context;
    EACH (i, *all)
        if (all->items[i].temporary)
            unlink(all->items[i].temporary);
}

static bool deliver_all(Cli *cli, Deliveries all, unsigned first, unsigned last)
{
    for (unsigned destination = first; destination <= last; destination++)
        EACH (i, all)
            if (all.items[i].destination == destination &&
                !succeeded(cli, &all.items[i], deliver(cli, &all.items[i])))
                return false;
    return true;
}

/* A signal waits while files are written and renamed. A stream may block for good, so meanwhile it
 * only waits for the temporary files to go. */
bool outputs_write(Cli *cli, Outputs outputs)
{
    Deliveries all = {NEW_ARRAY(cli->arena, Delivery, outputs.count), outputs.count, 0};
    bool ok = true, has_file = false, has_stream = false;
    SignalGuard guard;
    signals_hold(&guard);
    for (int i = 0; ok && i < outputs.count; i++) {
        Delivery *delivery = &all.items[i];
        delivery->output = outputs.items[i];
        ok = succeeded(cli, delivery, prepare(cli, delivery)) &&
             output_claim(cli, &delivery->output,
                          delivery->destination == TO_STDOUT ? "-" : delivery->path);
        has_file |= delivery->destination == TO_FILE;
        has_stream |= delivery->destination == TO_STREAM || delivery->destination == TO_STDOUT;
    }
    if (!has_file)
        signals_release(&guard);
    else if (has_stream)
        signals_watch(&guard, remove_temporaries, &all);
    ok = ok && deliver_all(cli, all, TO_STREAM, TO_STDOUT);
    signals_stop_watching(&guard);
    ok = ok && deliver_all(cli, all, TO_FILE, TO_SAME_FILE);
    remove_temporaries(&all);
    signals_release(&guard);
    return ok;
}

bool directory_make(Cli *cli, const char *path)
{
    for (const char *end = path; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        const char *part = arena_strndup(cli->arena, path, (size_t)(end - path));
        if (mkdir(part, 0777) != 0 && errno != EEXIST) {
            cli_error(cli, "io", "cannot create the folder '%s': %s", part, strerror(errno));
            return false;
        }
    }
    return true;
}

const char *file_stem(Arena *arena, const char *function)
{
    enum { LONGEST = NAME_MAX - 55 }; /* leaves room for a number and a step's name */
    if (strlen(function) <= LONGEST)
        return function;
    return arena_printf(arena, "%.*s-%08x", LONGEST - 9, function, text_hash(function));
}

int serial_digits(int64_t last)
{
    int digits = 3;
    for (; last >= 1000; last /= 10)
        digits++;
    return digits;
}
