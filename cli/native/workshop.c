/* A shell waits for a pipe from us to close, then ends its process group and removes the folder. So
 * even SIGKILL leaves nothing. On other signals a thread first waits until that is done. */
#include "cli/native/workshop.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables): POSIX's */

enum { DEFAULT_TIMEOUT = 120 };

/* A compiler may write one more file as it is being ended. */
static const char janitor_script[] = "trap '' HUP INT QUIT TERM; echo; read -r line; kill -TERM 0; "
                                     "rm -rf \"$1\" 2>/dev/null || rm -rf \"$1\"";

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool open_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

void workshop_hold(Workshop *shop)
{
    pthread_mutex_lock(&shop->lock);
}

void workshop_release(Workshop *shop)
{
    pthread_mutex_unlock(&shop->lock);
}

bool child_start(Workshop *shop, Child *child, const char *const *argv)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    int error = open_pipe(input) && open_pipe(output) ? 0 : errno;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setpgroup(&attributes, shop->janitor);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    *child = (Child){0, input[1], output[0]};
    workshop_hold(shop);
    error = error ? error
                  : posix_spawn(&child->pid, argv[0], &actions, &attributes, (char *const *)argv,
                                (char *const *)shop->environment.items);
    workshop_release(shop);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(input[0]);
    close(output[1]);
    if (!error)
        return true;
    close(input[1]);
    close(output[0]);
    child->pid = 0;
    cli_error(shop->cli, "io", "cannot start '%s': %s", argv[0], strerror(error));
    return false;
}

int64_t child_read(const Child *child, void *data, size_t size, double deadline)
{
    size_t done = 0;
    while (done < size) {
        const double left = deadline - seconds_now();
        const int ready = poll(&(struct pollfd){child->output, POLLIN, 0}, 1,
                               (int)fmax(0, fmin(ceil(left * 1000), 1e6)));
        if (ready == 0 && left <= 0)
            return -1;
        const ssize_t got = ready > 0 ? read(child->output, (char *)data + done, size - done) : -1;
        if (got == 0)
            break;
        done += got > 0 ? (size_t)got : 0;
    }
    return (int64_t)done;
}

bool child_write(const Child *child, const void *data, size_t size)
{
    return write_all(child->input, data, size) == 0;
}

int child_end(Child *child, bool must_kill)
{
    int status = 0;
    if (!child->pid)
        return status;
    if (must_kill)
        kill(child->pid, SIGKILL);
    close(child->input);
    close(child->output);
    waitpid(child->pid, &status, 0);
    child->pid = 0;
    return status;
}

/* Reaps the janitor, and whatever it has ended. */
static void clear_up(const Workshop *shop)
{
    close(shop->lifeline);
    while (waitpid(-shop->janitor, NULL, 0) > 0)
        continue;
}

/* Standard error is closed first, so that the main thread cannot report the children's end. */
static void clear_up_in_silence(void *shop)
{
    workshop_hold(shop);
    progress_clear();
    close(STDERR_FILENO);
    clear_up(shop);
}

/* Programs take turns, and by default the idle threads of one would spin through the next one's:
 * for some milliseconds with gcc, and 200 with clang. */
static void set_threading(Workshop *shop)
{
    static const char *const spins[][2] = {{"GOMP_SPINCOUNT", "10000"}, {"KMP_BLOCKTIME", "1"}};
    Arena *arena = shop->cli->arena;
    const int64_t threads = option_number(&shop->cli->options, OPT_THREADS, 0);
    if (threads)
        PUSH(arena, shop->threading,
             arena_printf(arena, "OMP_NUM_THREADS=%lld", (long long)threads));
    for (int i = 0; i < COUNT_OF(spins); i++)
        if (!getenv(spins[i][0]) && !getenv("OMP_WAIT_POLICY"))
            PUSH(arena, shop->threading, arena_printf(arena, "%s=%s", spins[i][0], spins[i][1]));
}

static void set_environment(Workshop *shop)
{
    Cli *cli = shop->cli;
    for (char **entry = environ; *entry; entry++)
        if (!starts_with(*entry, "TMPDIR=") &&
            !(GIVEN(cli, THREADS) && starts_with(*entry, "OMP_NUM_THREADS=")))
            PUSH(cli->arena, shop->environment, *entry);
    PUSH(cli->arena, shop->environment, text_concat(cli->arena, "TMPDIR=", shop->folder));
    set_threading(shop);
    PUSH_ALL(cli->arena, shop->environment, shop->threading);
    PUSH(cli->arena, shop->environment, NULL);
}

bool workshop_open(Cli *cli, Workshop *shop)
{
    const char *parent = getenv("TMPDIR"), *timeout = option_text(&cli->options, OPT_TIMEOUT);
    parent = parent && *parent ? parent : "/tmp";
    char *folder = arena_printf(cli->arena, "%s/tirsched-XXXXXX", parent);
    *shop = (Workshop){cli, folder, .timeout = timeout ? strtod(timeout, NULL) : DEFAULT_TIMEOUT};
    pthread_mutex_init(&shop->lock, NULL);
    signals_hold(&shop->guard);
    const bool has_folder = mkdtemp(folder);
    if (!has_folder)
        cli_error(cli, "io", "cannot create a temporary folder in '%s': %s", parent,
                  strerror(errno));
    set_environment(shop);
    Child janitor;
    if (!has_folder ||
        !child_start(shop, &janitor,
                     (const char *[]){"/bin/sh", "-c", janitor_script, "sh", folder, NULL})) {
        rmdir(folder);
        signals_release(&shop->guard);
        return false;
    }
    child_read(&janitor, (char[1]){0}, 1, INFINITY); /* its trap is set */
    close(janitor.output);
    shop->janitor = janitor.pid;
    shop->lifeline = janitor.input;
    signals_watch(&shop->guard, clear_up_in_silence, shop);
    return true;
}

void workshop_close(Workshop *shop)
{
    signals_stop_watching(&shop->guard);
    progress_clear();
    clear_up(shop);
    signals_release(&shop->guard);
}
