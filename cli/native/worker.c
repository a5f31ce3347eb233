/* Each kernel gets a program of its own, so that a crash or a hang touches no other. */
#include "cli/native/worker.h"

#include "cli/native/runner.h"
#include "ir/base/processors.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_NOT_FOUND = 127, SHELL_CANNOT_RUN = 126, LONGEST_LOG = 4000 };
enum { COMPILER_PATIENCE = 120, DRIVER_PATIENCE = 30, LONGEST_WAIT = 1000000 }; /* seconds */

/* Killing a compiler's driver leaves its passes running, which only the limit on CPU time ends. */
static const char script_start[] = "ulimit -t \"$3\" 2>/dev/null; exec 2>&1; ";

static const Toolchain *tools(const Worker *worker)
{
    return toolchain_of(worker->kernel->emitted.language);
}

Worker *worker_new(Workshop *shop, Kernels kernels, const char *label)
{
    return worker_new_for(shop->cli, shop, kernels, label);
}

Worker *worker_new_for(Cli *own, Workshop *shop, Kernels kernels, const char *label)
{
    Arena *arena = own->arena;
    const Worker worker = {shop,
                           own,
                           kernels.items[0],
                           label,
                           shop->programs,
                           program_source(arena, kernels),
                           .path = arena_printf(arena, "%s/%d", shop->folder, shop->programs)};
    shop->programs++;
    return arena_copy(arena, &worker, sizeof worker);
}

static bool start_compiler(Worker *worker, double limit)
{
    Cli *cli = worker->cli;
    const char *path = text_concat(cli->arena, worker->path, tools(worker)->extension);
    FILE *file = fopen(path, "w");
    const bool is_written = file && fputs(worker->source, file) >= 0;
    if (!file || fclose(file) != 0 || !is_written) {
        cli_error(cli, "io", "cannot write '%s': %s", path, strerror(errno));
        return false;
    }
    return child_start(
        worker->shop, &worker->child,
        (const char *[]){
            "/bin/sh", "-c", text_concat(cli->arena, script_start, tools(worker)->script), "sh",
            worker->path, compiler_flags(cli->arena, worker->shop, worker->kernel, worker->source),
            arena_printf(cli->arena, "%.0f", fmin(limit, LONGEST_WAIT) + 1), NULL});
}

static bool lacks_language(const Toolchain *chain, const char *log)
{
    for (int i = 0; i < COUNT_OF(chain->signs); i++)
        if (chain->signs[i] && strstr(log, chain->signs[i]))
            return true;
    return false;
}

static bool finish_compiler(Worker *worker, double deadline)
{
    Cli *cli = worker->cli;
    const Toolchain *chain = tools(worker);
    const char *named = getenv(chain->variable);
    const char *compiler = arena_printf(cli->arena, "the %s compiler '%s'", chain->kind,
                                        named && *named ? named : chain->program);
    char *log = arena_alloc(cli->arena, LONGEST_LOG + 1), rest[4096];
    int64_t got = child_read(&worker->child, log, LONGEST_LOG, deadline);
    while (got > 0)
        got = child_read(&worker->child, rest, sizeof rest, deadline);
    const int status = child_end(&worker->child, got < 0);
    if (got < 0) {
        cli_error(cli, "timeout", "%s timed out on %s", compiler, worker->label);
    } else if (WIFEXITED(status) && (WEXITSTATUS(status) == SHELL_NOT_FOUND ||
                                     WEXITSTATUS(status) == SHELL_CANNOT_RUN)) {
        cli_error(cli, "no-compiler",
                  "%s was not found, or cannot be run; install one, or name it in %s", compiler,
                  chain->variable);
    } else if (status && lacks_language(chain, log)) {
        cli_error(cli, "no-device", "%s", chain->advice);
    } else if (status || access(worker->path, X_OK) != 0) {
        cli_error(cli, "compiler", "%s failed on %s", compiler, worker->label);
        LAST(cli->diags.list).excerpt = *log ? log : NULL;
    } else {
        worker->is_built = true;
    }
    return worker->is_built;
}

static int compilers_at_once(const Workshop *shop, Workers workers)
{
    return (int)int_min(workers.count,
                        option_number(&shop->cli->options, OPT_JOBS, processors_count()));
}

bool workers_build(Workshop *shop, Workers workers)
{
    const int at_once = compilers_at_once(shop, workers);
    const double limit = fmax(shop->timeout, COMPILER_PATIENCE);
    int started = 0;
    EACH (i, workers) {
        progress_show("compiling %d of %d", i + 1, workers.count);
        for (; started < workers.count && started - i < at_once; started++)
            if (!start_compiler(workers.items[started], limit * at_once))
                return false;
        if (!finish_compiler(workers.items[i], seconds_now() + limit))
            return false;
    }
    return true;
}

/* Whichever compiler ends first makes room for the next. */
void workers_build_each(Workshop *shop, Workers workers, double limit)
{
    if (!workers.count)
        return;
    Arena *arena = workers.items[0]->cli->arena;
    const int at_once = compilers_at_once(shop, workers);
    struct pollfd *logs = NEW_ARRAY(arena, struct pollfd, workers.count);
    double *deadlines = NEW_ARRAY(arena, double, workers.count);
    for (int oldest = 0, started = 0, running = 0; oldest < workers.count;) {
        for (; started < workers.count && running < at_once; started++) {
            Worker *worker = workers.items[started];
            const bool runs = start_compiler(worker, limit);
            logs[started] = (struct pollfd){runs ? worker->child.output : -1, POLLIN, 0};
            deadlines[started] = seconds_now() + limit;
            running += runs;
        }
        const double left = logs[oldest].fd < 0 ? 0 : deadlines[oldest] - seconds_now();
        poll(logs + oldest, (nfds_t)(started - oldest),
             (int)(fmax(0, fmin(left, LONGEST_WAIT)) * 1000) + (left > 0));
        for (int i = oldest; i < started; i++)
            if (logs[i].fd >= 0 && (logs[i].revents || seconds_now() >= deadlines[i])) {
                finish_compiler(workers.items[i], deadlines[i]);
                logs[i].fd = -1;
                running--;
            }
        while (oldest < started && logs[oldest].fd < 0)
            oldest++;
    }
}

void worker_stop(Worker *worker)
{
    child_end(&worker->child, false);
}

void worker_remove(Worker *worker)
{
    if (worker->twin)
        worker_remove(worker->twin);
    worker_stop(worker);
    unlink(worker->path);
    unlink(text_concat(worker->cli->arena, worker->path, tools(worker)->extension));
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

static Attempt read_report(Worker *worker)
{
    worker->report = worker->report ? worker->report : NEW(worker->cli->arena, DeviceReport);
    return request(worker, 't', 0, 0)
               ? receive(worker, worker->report, sizeof *worker->report, INFINITY)
               : crashed(worker);
}

/* Sends a request whose answer is a status and a time. A device that has failed is given up. */
static Attempt ask(Worker *worker, char letter, int64_t count, double limit)
{
    int64_t reply[3];
    Attempt call = request(worker, letter, (int)fmin(limit, LONGEST_WAIT) + 2, count)
                       ? receive(worker, reply, sizeof reply, limit)
                       : crashed(worker);
    if (!call.ending && reply[0] >= 0)
        return (Attempt){reply[0] ? CALL_FAILED : CALL_DONE, (int)reply[0],
                         (double)reply[1] * 1e-9 / (double)count,
                         (double)reply[2] * 1e-9 / (double)count};
    call = call.ending ? call : read_report(worker);
    worker_stop(worker);
    return call.ending ? call : (Attempt){.ending = CALL_DEVICE_FAILED};
}

Attempt worker_repeat(Worker *worker, int64_t times, double limit)
{
    return ask(worker, 'c', times, limit);
}

static bool start_program(Worker *worker)
{
    return worker->shop->runner
               ? runner_start(worker->cli, worker->shop, &worker->child, worker->path)
               : child_start(worker->shop, &worker->child, (const char *[]){worker->path, NULL});
}

static Attempt open_device(Worker *worker)
{
    Attempt opening = ask(worker, 'o', 1, fmax(worker->shop->timeout, DRIVER_PATIENCE));
    opening = opening.ending ? opening : read_report(worker);
    if (!opening.ending)
        worker->device = arena_printf(worker->cli->arena, "%s", worker->report->text);
    return opening;
}

Attempt worker_run(Worker *worker, Arena *arena, Arrays arguments, double limit, Arrays *outputs)
{
    const bool is_new = !worker->child.pid;
    const Language language = worker->kernel->emitted.language;
    if (is_new && !start_program(worker))
        return (Attempt){.ending = CALL_NOT_MADE};
    const Attempt opening =
        is_new && language != LANG_C ? open_device(worker) : (Attempt){.ending = CALL_DONE};
    if (opening.ending)
        return opening;
    if (is_new && language == LANG_OPENCL) /* whose driver compiles the kernels in the first call */
        limit = fmax(limit, fmin(worker->shop->timeout, limit + DRIVER_PATIENCE));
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

static void report_device(const Worker *worker)
{
    Cli *cli = worker->cli;
    const DeviceReport *report = worker->report;
    const Span span = worker->kernel->scheduled->span;
    const char *device = worker->device ? worker->device : "the device";
    if (same_text(report->code, "no-device"))
        cli_error(cli, "no-device", "%s", report->text);
    else if (same_text(report->code, "compiler"))
        diag_add(&cli->diags, DIAG_BAD_INPUT, "compiler", span,
                 "the OpenCL compiler of %s failed on %s", device, worker->label)
            ->excerpt = arena_printf(cli->arena, "%s", report->text);
    else if (same_text(report->code, "device-limit"))
        diag_add(&cli->diags, DIAG_BAD_INPUT, "device-limit", span,
                 "%s cannot hold a kernel of %s: %s", device, worker->label, report->text);
    else
        diag_add(&cli->diags, DIAG_BAD_INPUT, "launch", span, "a launch of %s failed on %s: %s",
                 worker->label, device, report->text);
}

Status worker_report(const Worker *worker, Attempt call)
{
    Cli *cli = worker->cli;
    const Func *func = worker->kernel->scheduled;
    const bool has_exited = call.ending == CALL_CRASHED && WIFEXITED(call.status);
    if (call.ending == CALL_NOT_MADE)
        return STATUS_BAD_INPUT;
    if (call.ending == CALL_DEVICE_FAILED)
        report_device(worker);
    else if (call.ending == CALL_TIMED_OUT)
        diag_add(&cli->diags, DIAG_BAD_INPUT, "timeout", func->span,
                 "%s timed out after %g s; --timeout gives it longer", worker->label, call.seconds);
    else if (has_exited ? WEXITSTATUS(call.status) == EXIT_NO_MEMORY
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
