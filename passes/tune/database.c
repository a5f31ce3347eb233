/* The index of series, and the ranking within each. */
#include "passes/tune/reader.h"

#include "passes/script/document.h"
#include "passes/tune/hash.h"

#include <math.h>
#include <stdlib.h>

Database *database_new(Arena *own)
{
    Database *db = NEW(own, Database);
    db->arena = own;
    pthread_mutex_init(&db->lock, NULL);
    return db;
}

SeriesList *series_list(Database *db, Map *lists, const char *key)
{
    SeriesList *list = map_get_text(lists, key);
    if (!list) {
        list = NEW(db->arena, SeriesList);
        map_put_text(db->arena, lists, arena_strdup(db->arena, key), list);
    }
    return list;
}

Series *series_new(Database *db, const char *key, SeriesList *list, Series fields)
{
    Series *series = arena_copy(db->arena, &fields, sizeof fields);
    map_put_text(db->arena, &db->series, arena_strdup(db->arena, key), series);
    PUSH(db->arena, db->all, series);
    PUSH(db->arena, *list, series);
    return series;
}

void series_add(Database *db, Series *series, const Record *record)
{
    PUSH(db->arena, series->records, arena_copy(db->arena, record, sizeof *record));
    series->last_read = ++db->lines_read;
}

const char *own_series_key(Arena *arena, uint64_t kernel, const RecordTarget *target,
                           const char *conditions)
{
    return arena_printf(arena, "%s %s%s/%s/%s/%s/%s", hash_digits(arena, kernel),
                        target->kind ? target->kind : "", target->model, target->tag,
                        target->architecture, target->is_native ? target->sizes : "", conditions);
}

const char *recipe_key(Arena *arena, uint64_t kernel, uint64_t recipe)
{
    return text_concat(arena, hash_digits(arena, kernel), hash_digits(arena, recipe));
}

/* Ranking. */

static int compare_records(const void *first, const void *second)
{
    const Record *a = *(const Record *const *)first, *b = *(const Record *const *)second;
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? -1 : 1) : a->line - b->line;
}

static void sort_by_time(Records records)
{
    if (records.count)
        qsort((void *)records.items, (size_t)records.count, sizeof(Record *), compare_records);
}

static int measured_count(Records sorted)
{
    int count = 0;
    while (count < sorted.count && isfinite(sorted.items[count]->seconds))
        count++;
    return count;
}

/* A leader stands until a later one has beaten it, or has the same code. One that has beaten
 * nothing, as the untuned schedule of another shard, also yields to an earlier one. */
static Records standing_leaders(Arena *arena, Arena *scratch, Records records)
{
    Records leaders = {0};
    Map beaten = {0};
    for (int is_unopposed = 0; is_unopposed <= 1; is_unopposed++)
        for (int i = records.count - 1; i >= 0; i--) {
            const Record *record = records.items[i];
            const Doc *beats =
                record->beats.source ? json_document_read(scratch, record->beats) : NULL;
            if (!beats || beats->kind != DOC_MAP || isinf(record->seconds) ||
                is_unopposed != !beats->items.count)
                continue;
            const char *code = hash_digits(scratch, record->code);
            if (!map_get_text(&beaten, code))
                PUSH(arena, leaders, record);
            map_put_text(scratch, &beaten, code, record);
            for (int k = 0; k < beats->items.count; k += 2)
                map_put_text(scratch, &beaten, beats->items.items[k]->text, record);
        }
    return leaders;
}

void database_finish(Database *db)
{
    Arena *scratch = arena_new();
    const ArenaMark empty = arena_mark(scratch, 0);
    EACH (i, db->all) {
        Series *series = db->all.items[i];
        series->ranked = standing_leaders(db->arena, scratch, series->records);
        series->has_leaders = series->ranked.count;
        sort_by_time(series->records);
        sort_by_time(series->ranked);
        if (!series->has_leaders)
            series->ranked = SLICE(Records, series->records, 0, measured_count(series->records));
        arena_release(scratch, &empty);
    }
    arena_free(scratch);
}

/* Questions. */

static SeriesList list_at(const Map *lists, const char *key)
{
    const SeriesList *list = map_get_text(lists, key);
    return list ? *list : (SeriesList){0};
}

SeriesList database_of_kernel(const Database *db, Arena *arena, uint64_t kernel)
{
    return list_at(&db->by_kernel, hash_digits(arena, kernel));
}

SeriesList database_of_arguments(const Database *db, const char *signature)
{
    return list_at(&db->by_arguments, signature);
}

bool database_has_recipe(const Database *db, Arena *arena, uint64_t kernel, uint64_t recipe)
{
    return map_get_text(&db->recipes, recipe_key(arena, kernel, recipe));
}

const Series *database_series(const Database *db, Arena *arena, uint64_t kernel,
                              const Target *target, const char *conditions)
{
    const RecordTarget described = record_target_of(arena, target);
    return map_get_text(&db->series, own_series_key(arena, kernel, &described, conditions));
}
