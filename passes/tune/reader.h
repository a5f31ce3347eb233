/* What the readers of our lines and of MetaSchedule's share. */
#ifndef PASSES_TUNE_READER_H
#define PASSES_TUNE_READER_H

#include "passes/tune/database.h"
#include "passes/tune/line_scanner.h"

typedef enum { LINE_READ, LINE_TORN, LINE_BAD } LineStatus;

typedef struct {
    Database *db;
    LineScanner scanner;
    Arena *scratch; /* released after each line */
    Text key;
    Diags *diags;
    Map workloads; /* of one MetaSchedule folder, by their numbers */
    bool has_tie;
} RecordReader;

/* reader.c */
bool reader_run(RecordReader *r, LineStatus (*read_line)(RecordReader *), size_t *torn_tail);
void reader_warn_of_torn(RecordReader *r, Span line);
/* The text of some fields, by which a series is found again without parsing them. */
const char *reader_spelling(RecordReader *r, const Span *fields, int count);

/* database.c */
SeriesList *series_list(Database *db, Map *lists, const char *key); /* made if it is new */
Series *series_new(Database *db, const char *key, SeriesList *list, Series fields);
void series_add(Database *db, Series *series, const Record *record);
const char *own_series_key(Arena *arena, uint64_t kernel, const RecordTarget *target,
                           const char *conditions);
const char *recipe_key(Arena *arena, uint64_t kernel, uint64_t recipe);

#endif
