/* The files of a tuning database. */
#ifndef CLI_DATABASE_H
#define CLI_DATABASE_H

#include "cli/cli.h"
#include "passes/tune/database.h"

/* Reads the folders of --database; NULL without one. False after adding a diagnostic. */
bool database_load(Cli *cli, Database **database);

/* The words by which records say how they were measured: those that concern `func` and its
 * `symbols`, or if both are NULL those of the whole run. */
const char *database_conditions(Cli *cli, bool fast_math, const Func *func, const Exprs *symbols);

/* Our file of records, open for appending. Other runs may have it open too. */
typedef struct {
    const char *path;
    int descriptor;
} Journal;

/* Creates it if it must, and reads it. Both are false after adding a diagnostic. */
bool journal_open(Cli *cli, Journal *journal, const char *folder, Database **database);
bool journal_append(Cli *cli, const Journal *journal, const Text *line);
void journal_close(Journal *journal);

#endif
