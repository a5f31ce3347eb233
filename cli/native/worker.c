/* Each kernel gets a program of its own, so that a crash or a hang touches no other. */
#include "cli/native/worker.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const Piece driver[] = {
#include "cli/native/driver.inc"
};

enum { NO_MEMORY = 71, SHELL_NOT_FOUND = 127, SHELL_CANNOT_RUN = 126, LONGEST_LOG = 4000 };

/* The shell splits $CC and $CFLAGS into words, as make would. Libraries in $CFLAGS follow the
 * source. */
static const char compile_script[] =
    "exec 2>&1; exec ${CC:-cc} -O2 -march=native $2 -o \"$1\" \"$1.c\" $CFLAGS -lm";

Worker *worker_new(Workshop *shop, Kernels kernels, const char *label)
{
    Arena *arena = shop->cli->arena;
    Text source = {.arena = arena};
    text_add(&source, "#define _DEFAULT_SOURCE 1\n");
    emit_source(&source, kernels_emitted(arena, kernels));
    const int slots = emit_entry(&source, &kernels.items[0]->emitted, "tirsched_entry");
    text_printf(&source, "\n#define TIRSCHED_SLOTS %d\n#define TIRSCHED_NO_MEMORY %d\n", slots,
                NO_MEMORY);
    text_add(&source, driver[0].text);
    const Worker worker = {shop,
                           kernels.items[0],
                           label,
                           shop->programs,
                           text_string(&source),
                           .path = arena_printf(arena, "%s/%d", shop->folder, shop->programs)};
    shop->programs++;
    return arena_copy(arena, &worker, sizeof worker);
}

static bool start_compiler(Worker *worker)
{
    Cli *cli = worker->shop->cli;
    const char *path = text_concat(cli->arena, worker->path, ".c");
    FILE *file = fopen(path, "w");
    const bool is_written = file && fputs(worker->source, file) >= 0;
    if (!file || fclose(file) != 0 || !is_written) {
        cli_error(cli, "io", "cannot write '%s': %s", path, strerror(errno));
        return false;
    }
    return child_start(worker->shop, &worker->child,
                       (const char *[]){"/bin/sh", "-c", compile_script, "sh", worker->path,
                                        strstr(worker->source, "_OPENMP") ? "-fopenmp" : "", NULL});
}

static bool finish_compiler(Worker *worker)
{
    Cli *cli = worker->shop->cli;
    const char *named = getenv("CC"), *compiler = named && *named ? named : "cc";
    const double deadline = seconds_now() + fmax(worker->shop->timeout, 120);
    char *log = arena_alloc(cli->arena, LONGEST_LOG + 1), rest[4096];
    int64_t got = child_read(&worker->child, log, LONGEST_LOG, deadline);
    while (got > 0)
        got = child_read(&worker->child, rest, sizeof rest, deadline);
    const int status = child_end(&worker->child, got < 0);
    if (got < 0) {
        cli_error(cli, "timeout", "the C compiler '%s' timed out on %s", compiler, worker->label);
    } else if (WIFEXITED(status) && (WEXITSTATUS(status) == SHELL_NOT_FOUND ||
                                     WEXITSTATUS(status) == SHELL_CANNOT_RUN)) {
        cli_error(
            cli, "no-compiler",
            "the C compiler '%s' was not found, or cannot be run; install one, or name it in CC",
            compiler);
    } else if (status || access(worker->path, X_OK) != 0) {
        cli_error(cli, "compiler", "the C compiler '%s' failed on %s", compiler, worker->label);
        LAST(cli->diags.list).excerpt = *log ? log : NULL;
    } else {
        return true;
    }
    return false;
}

bool workers_build(Workshop *shop, Workers workers)
{
    const int64_t at_once =
        option_number(&shop->cli->options, OPT_JOBS, sysconf(_SC_NPROCESSORS_ONLN));
    int started = 0;
    EACH (i, workers) {
        progress_show("compiling %d of %d", i + 1, workers.count);
        for (; started < workers.count && started - i < at_once; started++)
            if (!start_compiler(workers.items[started]))
                return false;
        if (!finish_compiler(workers.items[i]))
            return false;
    }
    return true;
}

void worker_stop(Worker *worker)
{
    child_end(&worker->child, false);
}

static bool request(const Worker *worker, char letter, int slot, int64_t count)
{
    return child_write(&worker->child, (int64_t[]){letter, slot, count}, 3 * sizeof(int64_t));
}

static Attempt crashed(Worker *worker)
{
    return (Attempt){CALL_CRASHED, .status = child_end(&worker->child, false)};
}

/* A call that did not end well has ended the program too. */
static Attempt receive(Worker *worker, void *data, size_t size, double limit)
{
    const int64_t got = child_read(&worker->child, data, size, seconds_now() + limit);
    if (got >= 0)
        return (size_t)got == size ? (Attempt){.ending = CALL_DONE} : crashed(worker);
    child_end(&worker->child, true);
    return (Attempt){CALL_TIMED_OUT, .seconds = limit};
}

Attempt worker_repeat(Worker *worker, int64_t times, double limit)
{
    int64_t reply[2];
    const Attempt call = request(worker, 'c', 0, times)
                             ? receive(worker, reply, sizeof reply, limit)
                             : crashed(worker);
    return call.ending ? call
                       : (Attempt){reply[0] ? CALL_FAILED : CALL_DONE, (int)reply[0],
                                   (double)reply[1] * 1e-9 / (double)times};
}

Attempt worker_run(Worker *worker, Arena *arena, Arrays arguments, double limit, Arrays *outputs)
{
    if (!worker->child.pid &&
        !child_start(worker->shop, &worker->child, (const char *[]){worker->path, NULL}))
        return (Attempt){.ending = CALL_NOT_MADE};
    EACH (i, arguments) {
        const Array *array = &arguments.items[i];
        if (!request(worker, 'w', i, (int64_t)array->size) ||
            !child_write(&worker->child, array->data, array->size))
            return crashed(worker);
    }
    const Attempt call = worker_repeat(worker, 1, limit);
    *outputs = (Arrays){0};
    for (int i = 0; !call.ending && i < arguments.count; i++) {
        Array array = arguments.items[i];
        if (!array.is_written)
            continue;
        array.data = arena_alloc_raw(arena, array.size + 1);
        const Attempt transfer = request(worker, 'r', i, (int64_t)array.size)
                                     ? receive(worker, array.data, array.size, INFINITY)
                                     : crashed(worker);
        if (transfer.ending)
            return transfer;
        PUSH(arena, *outputs, array);
    }
    return call;
}

static Span line_of(const Func *func, int number)
{
    const Source *source = func->span.source;
    const char *at = source && !source->cells ? source->text : NULL;
    for (int line = 1; at && line < number; line++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    at = at ? at + strspn(at, " \t") : NULL;
    return at ? (Span){source, (uint32_t)(at - source->text), (uint32_t)strcspn(at, "\n")}
              : func->span;
}

Status worker_report(const Worker *worker, Attempt call)
{
    Cli *cli = worker->shop->cli;
    const Func *func = worker->kernel->scheduled;
    const bool has_exited = call.ending == CALL_CRASHED && WIFEXITED(call.status);
    if (call.ending == CALL_NOT_MADE)
        return STATUS_BAD_INPUT;
    if (call.ending == CALL_TIMED_OUT)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "timeout", func->span,
                 "%s timed out after %g s; --timeout gives it longer", worker->label, call.seconds);
    else if (has_exited ? WEXITSTATUS(call.status) == NO_MEMORY
                        : call.ending == CALL_FAILED && call.status == EMITTED_OUT_OF_MEMORY)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "no-memory", func->span, "%s ran out of memory",
                 worker->label);
    else if (call.ending == CALL_FAILED)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "assertion", line_of(func, call.status),
                 "an assertion fails in %s", worker->label);
    else
        diag_add(&cli->diags, DIAG_BAD_INPUT, "crash", func->span, "%s crashed: %s", worker->label,
                 has_exited ? text_numbered(cli->arena, "its program exited with ",
                                            WEXITSTATUS(call.status))
                            : strsignal(WTERMSIG(call.status)));
    LAST(cli->diags.list).function = func->name;
    return STATUS_BAD_INPUT;
}
