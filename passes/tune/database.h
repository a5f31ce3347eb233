/* Tuning records, ours and MetaSchedule's, indexed by the kernel that they are for.
 *
 * Reading finds where each field of a line stands; a trace is parsed only if it is to be replayed.
 * Once it is read, threads may share a database. docs/tuning.md describes our lines. */
#ifndef PASSES_TUNE_DATABASE_H
#define PASSES_TUNE_DATABASE_H

#include "passes/primitives/guide.h"
#include "passes/tune/record_target.h"
#include "passes/tune/workload.h"

#include <pthread.h>

enum { DATABASE_VERSION = 1 };
#define RECORD_OPENING "{\"version\":"

typedef struct {
    Span trace;
    int line;
    double seconds; /* infinite if it failed */

    /* Only ours have these; a span without a source is absent. */
    bool is_own;
    uint64_t code;
    Span choices, blocks, beats;
} Record;
typedef LIST_OF(const Record *) Records;

/* The records whose times can be compared: of one kernel, target and set of conditions. */
typedef struct {
    RecordTarget target;
    const char *conditions; /* words such as threads=1 */
    Workload *workload;     /* NULL for ours */
    Records records;        /* the fastest first */
    Records ranked;         /* those that may be applied, likewise */
    bool has_leaders;       /* then only those are ranked */
    int64_t last_read;      /* greater for one that has a later line */
} Series;
typedef LIST_OF(Series *) SeriesList;

typedef struct Database {
    Arena *arena; /* its own */
    SeriesList all;
    Map series;       /* by all that tells them apart */
    Map by_kernel;    /* lists of ours, by the digits of the hash */
    Map by_arguments; /* lists of MetaSchedule's, by the text of signature.h; "" if they give none
                       */
    Map recipes;      /* the set of "KERNEL RECIPE" */
    int64_t lines_read;
    pthread_mutex_t lock; /* for workloads, which are decoded when they are first needed */
} Database;

/* The sources must outlive the database. Reading is false after adding an error. */
Database *database_new(Arena *own);
/* `*torn_tail` becomes the offset of a last line that is cut short, or else the file's length. */
bool database_read_own(Database *db, const Source *source, size_t *torn_tail, Diags *diags);
/* Calls `load_workloads`, which may give NULL, only if they may be needed to settle a tie. */
bool database_read_tvm(Database *db, const Source *records,
                       const Source *(*load_workloads)(void *context), void *context, Diags *diags);
void database_finish(Database *db); /* after the last file */

SeriesList database_of_kernel(const Database *db, Arena *arena, uint64_t kernel);
SeriesList database_of_arguments(const Database *db, const char *signature);
bool database_has_recipe(const Database *db, Arena *arena, uint64_t kernel, uint64_t recipe);
/* The one that records with this head belong to; or NULL. */
const Series *database_series(const Database *db, Arena *arena, uint64_t kernel,
                              const Target *target, const char *conditions);

Ints record_blocks(Arena *arena, const Record *record);
Draws record_choices(Arena *arena, const Record *record); /* by position */

#endif
