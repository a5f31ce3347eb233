/* A writer holds a lock for one line, and a reader for the whole file. So a line that is cut short
 * is that of a run that has died, and not one that is being written. */
#include "cli/database.h"

#include "passes/tune/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_FILE "tirsched.jsonl"
#define TVM_RECORDS "database_tuning_record.json"
#define TVM_WORKLOADS "database_workload.json"
enum { MAX_DATABASE_MEGABYTES = 2048 };

static const char *path_in(Cli *cli, const char *folder, const char *name)
{
    return arena_printf(cli->arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                        name);
}

/* A file system without locks still appends whole lines. */
static void set_lock(int descriptor, short type)
{
    fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = type, .l_whence = SEEK_SET});
}

static bool report_io(Cli *cli, const char *verb, const char *path, int error)
{
    return !error || !cli_error(cli, "io", "cannot %s '%s': %s", verb, path, strerror(error));
}

/* As it is: the scanner passes over what source_load would refuse or spend a pass on. */
static const Source *read_whole(Cli *cli, const char *path, int descriptor)
{
    struct stat status;
    if (!report_io(cli, "read", path,
                   descriptor < 0 || fstat(descriptor, &status) != 0 ? errno : 0))
        return NULL;
    if (status.st_size > (int64_t)MAX_DATABASE_MEGABYTES << 20) {
        cli_error(cli, "limit", "'%s' is larger than the limit of %d MiB on a database", path,
                  MAX_DATABASE_MEGABYTES);
        return NULL;
    }
    char *text = arena_alloc_raw(cli->arena, (size_t)status.st_size + 1);
    size_t length = 0;
    for (ssize_t got = 1; got && length < (size_t)status.st_size; length += (size_t)got)
        if ((got = read(descriptor, text + length, (size_t)status.st_size - length)) < 0)
            return report_io(cli, "read", path, errno), NULL;
    text[length] = '\0';
    PUSH(cli->arena, cli->files_read, path);
    return arena_copy(cli->arena, &(Source){path, text, .length = length}, sizeof(Source));
}

static const Source *load_file(Cli *cli, const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    if (descriptor >= 0)
        set_lock(descriptor, F_RDLCK);
    const Source *source = read_whole(cli, path, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return source;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

typedef struct {
    Cli *cli;
    const char *path;
} Workloads;

static const Source *load_workloads(void *context)
{
    const Workloads *workloads = context;
    return exists(workloads->path) ? load_file(workloads->cli, workloads->path) : NULL;
}

static bool read_folder(Cli *cli, Database *database, const char *folder)
{
    const char *own = path_in(cli, folder, OWN_FILE), *tvm = path_in(cli, folder, TVM_RECORDS);
    const Source *source;
    if (!report_io(cli, "read the database", folder, exists(path_in(cli, folder, ".")) ? 0 : errno))
        return false;
    if (!exists(own) && !exists(tvm))
        return !cli_error(cli, "io",
                          "'%s' is no database: it holds neither " OWN_FILE " nor " TVM_RECORDS,
                          folder);
    if (exists(own) && !((source = load_file(cli, own)) &&
                         database_read_own(database, source, &(size_t){0}, &cli->diags)))
        return false;
    Workloads workloads = {cli, path_in(cli, folder, TVM_WORKLOADS)};
    return !exists(tvm) ||
           ((source = load_file(cli, tvm)) &&
            database_read_tvm(database, source, load_workloads, &workloads, &cli->diags) &&
            !diags_have_error(&cli->diags));
}

static Database *empty_database(Cli *cli)
{
    PUSH(cli->arena, cli->arenas, arena_new());
    return database_new(LAST(cli->arenas));
}

bool database_load(Cli *cli, Database **database)
{
    const Strings folders = option_texts(cli->arena, &cli->options, OPT_DATABASE);
    *database = folders.count ? empty_database(cli) : NULL;
    EACH (i, folders)
        if (!read_folder(cli, *database, folders.items[i]))
            return false;
    if (*database)
        database_finish(*database);
    return true;
}

static void add_word(Text *words, const char *name, const char *value)
{
    if (value)
        text_printf(words, "%s%s%s", words->length ? " " : "", name, value);
}

const char *database_conditions(Cli *cli, bool fast_math, const Func *func, const Exprs *symbols)
{
    const Strings bindings = option_texts(cli->arena, &cli->options, OPT_BIND);
    Text words = {.arena = cli->arena};
    add_word(&words, "threads=", option_text(&cli->options, OPT_THREADS));
    add_word(&words, "lang=", option_text(&cli->options, OPT_LANG));
    add_word(&words, FAST_MATH_CONDITION, fast_math ? "" : NULL);
    const char *prepacking = func && GIVEN(cli, PREPACK) ? prepack_condition(cli->arena, func) : "";
    add_word(&words, "", *prepacking ? prepacking : NULL);
    for (int i = 0; !symbols && i < bindings.count; i++)
        add_word(&words, "", bindings.items[i]);
    for (int i = 0; symbols && i < symbols->count; i++) {
        const char *start = text_concat(cli->arena, symbols->items[i]->name, "="), *last = NULL;
        EACH (k, bindings)
            last = starts_with(bindings.items[k], start) ? bindings.items[k] : last;
        add_word(&words, "", last);
    }
    return text_string(&words);
}

bool journal_open(Cli *cli, Journal *journal, const char *folder, Database **database)
{
    *journal = (Journal){path_in(cli, folder, OWN_FILE), -1};
    if (path_is_claimed(cli, journal->path))
        return !cli_error(cli, "usage", "the records would go to '%s', which this run reads",
                          journal->path);
    if (!directory_make(cli, folder))
        return false;
    journal->descriptor = open(journal->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (journal->descriptor < 0)
        return report_io(cli, "write", journal->path, errno);
    set_lock(journal->descriptor, F_WRLCK);
    *database = empty_database(cli);
    const Source *source = read_whole(cli, journal->path, journal->descriptor);
    size_t torn_tail;
    const bool is_read = source && database_read_own(*database, source, &torn_tail, &cli->diags) &&
                         report_io(cli, "write", journal->path,
                                   torn_tail < source->length &&
                                           ftruncate(journal->descriptor, (off_t)torn_tail) != 0
                                       ? errno
                                       : 0);
    set_lock(journal->descriptor, F_UNLCK);
    database_finish(*database);
    return is_read;
}

bool journal_append(Cli *cli, const Journal *journal, const Text *line)
{
    set_lock(journal->descriptor, F_WRLCK);
    const off_t length = lseek(journal->descriptor, 0, SEEK_END);
    char last = '\n';
    const bool is_open =
        length > 0 && pread(journal->descriptor, &last, 1, length - 1) == 1 && last != '\n';
    int error = is_open ? write_all(journal->descriptor, "\n", 1) : 0;
    error = error ? error : write_all(journal->descriptor, line->data, line->length);
    if (error)
        (void)!ftruncate(journal->descriptor, length);
    set_lock(journal->descriptor, F_UNLCK);
    return report_io(cli, "write", journal->path, error);
}

void journal_close(Journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
}
