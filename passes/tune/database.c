/* Reading the lines of both kinds of database into series, and ranking each series. */
#include "passes/tune/database.h"

#include "passes/script/trace/records.h"
#include "passes/tune/hash.h"
#include "passes/tune/line_scanner.h"

#include <math.h>
#include <stdlib.h>

typedef enum { LINE_READ, LINE_TORN, LINE_BAD } LineStatus;

typedef struct {
    Database *db;
    LineScanner scanner;
    Arena *scratch; /* released after each line */
    Text key;
    Diags *diags;
    Map workloads; /* of one MetaSchedule folder, by their numbers */
    bool has_tie;
} Reader;

Database *database_new(Arena *own)
{
    Database *db = NEW(own, Database);
    db->arena = own;
    pthread_mutex_init(&db->lock, NULL);
    return db;
}

static SeriesList *list_under(Database *db, Map *lists, const char *key)
{
    SeriesList *list = map_get_text(lists, key);
    if (!list) {
        list = NEW(db->arena, SeriesList);
        map_put_text(db->arena, lists, arena_strdup(db->arena, key), list);
    }
    return list;
}

static Series *series_new(Database *db, const char *key, SeriesList *list, Series fields)
{
    Series *series = arena_copy(db->arena, &fields, sizeof fields);
    map_put_text(db->arena, &db->series, arena_strdup(db->arena, key), series);
    PUSH(db->arena, db->all, series);
    PUSH(db->arena, *list, series);
    return series;
}

static void series_add(Database *db, Series *series, const Record *record)
{
    PUSH(db->arena, series->records, arena_copy(db->arena, record, sizeof *record));
    series->last_read = ++db->lines_read;
}

static void warn_of_torn(Reader *r, Span line)
{
    diag_add(r->diags, DIAG_WARNING, "torn-record", (Span){line.source, line.offset, 1},
             "this record is cut short, and is passed over");
}

/* Ours. */

typedef enum {
    KEY_VERSION,
    KEY_KERNEL,
    KEY_TARGET,
    KEY_CODE,
    KEY_TRACE, /* these are required */
    KEY_RECIPE,
    KEY_CONDITIONS,
    KEY_SECONDS,
    KEY_CHOICES,
    KEY_BLOCKS,
    KEY_BEATS,
    KEY_COUNT
} Key;
static const char *const key_names[KEY_COUNT] = {
    "\"version\"",    "\"kernel\"",  "\"target\"",  "\"code\"",   "\"trace\"", "\"recipe\"",
    "\"conditions\"", "\"seconds\"", "\"choices\"", "\"blocks\"", "\"beats\""};

static bool scan_fields(LineScanner *s, Span fields[KEY_COUNT])
{
    memset(fields, 0, sizeof *fields * KEY_COUNT);
    scan_expect(s, '{');
    do {
        const Span key = scan_value(s);
        scan_expect(s, ':');
        const Span value = scan_value(s);
        for (int k = 0; !s->has_failed && k < KEY_COUNT; k++)
            if (starts_with(span_start(key), key_names[k]))
                fields[k] = value;
    } while (scan_accept(s, ','));
    scan_expect(s, '}');
    return scan_is_complete(s);
}

static bool read_digits(const char *text, uint64_t *hash)
{
    enum { DIGITS = 16 };
    *hash = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdef") == DIGITS && (!text[DIGITS] || text[DIGITS] == '"');
}

static bool read_hash(Span field, uint64_t *hash)
{
    *hash = 0;
    return !field.source || (*span_start(field) == '"' && read_digits(span_start(field) + 1, hash));
}

/* The least of a list of times. NAN if it is something else. */
static double least_seconds(Arena *arena, Span field)
{
    const Doc *list = field.source ? json_document_read(arena, field) : NULL;
    double least = !field.source || (list && list->kind == DOC_LIST) ? INFINITY : NAN;
    for (int i = 0; list && !isnan(least) && i < list->items.count; i++) {
        const Doc *item = list->items.items[i];
        const Value time = item->kind == DOC_SCALAR ? doc_scalar(item) : NONE;
        least = time.kind & (V_INT | V_FLOAT) && value_real(time) >= 0
                    ? fmin(least, value_real(time))
                    : NAN;
    }
    return least;
}

static const char *series_key(Arena *arena, uint64_t kernel, const RecordTarget *target,
                              const char *conditions)
{
    return arena_printf(arena, "%s %s%s/%s/%s/%s/%s", hash_digits(arena, kernel),
                        target->kind ? target->kind : "", target->model, target->tag,
                        target->architecture, target->is_native ? target->sizes : "", conditions);
}

static const char *recipe_key(Arena *arena, uint64_t kernel, uint64_t recipe)
{
    return text_concat(arena, hash_digits(arena, kernel), hash_digits(arena, recipe));
}

/* The text of some fields, by which a series is found again without parsing them. */
static const char *spelling(Reader *r, const Span *fields, int count)
{
    r->key.length = 0;
    for (int i = 0; i < count; i++) {
        if (fields[i].source)
            text_add_bytes(&r->key, span_start(fields[i]), fields[i].length);
        text_add_char(&r->key, '\n');
    }
    return text_string(&r->key);
}

static Series *own_series(Reader *r, const Span fields[KEY_COUNT], uint64_t kernel, uint64_t recipe)
{
    Database *db = r->db;
    const Span head[] = {fields[KEY_KERNEL], fields[KEY_TARGET], fields[KEY_CONDITIONS],
                         fields[KEY_RECIPE]};
    const char *spelt = spelling(r, head, COUNT_OF(head));
    Series *series = map_get_text(&db->series, spelt);
    if (series)
        return series;
    const Doc *words = head[2].source ? json_document_read(db->arena, head[2]) : NULL;
    const Series fresh = {record_target_read(db->arena, fields[KEY_TARGET]),
                          .conditions = words && words->kind == DOC_SCALAR ? words->text : ""};
    const char *key = series_key(r->scratch, kernel, &fresh.target, fresh.conditions);
    series = map_get_text(&db->series, key);
    if (!series)
        series = series_new(db, key,
                            list_under(db, &db->by_kernel, hash_digits(r->scratch, kernel)), fresh);
    map_put_text(db->arena, &db->series, arena_strdup(db->arena, spelt), series);
    if (recipe)
        map_put_text(db->arena, &db->recipes, recipe_key(db->arena, kernel, recipe), series);
    return series;
}

static bool reject_field(Reader *r, Span place, Key key, const char *complaint)
{
    diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){place.source, place.offset, 1},
             "this record's %s %s", key_names[key], complaint);
    return false;
}

static bool add_own(Reader *r, Span line, const Span fields[KEY_COUNT])
{
    const Span version = fields[KEY_VERSION];
    if (version.source && (version.length != 1 || *span_start(version) != '0' + DATABASE_VERSION)) {
        diag_add(r->diags, DIAG_BAD_INPUT, "database-version", version,
                 "this record is of another format version than %d, which this release reads",
                 DATABASE_VERSION);
        return false;
    }
    for (Key key = 0; key <= KEY_TRACE; key++)
        if (!fields[key].source)
            return reject_field(r, line, key, "is missing");
    uint64_t hashes[KEY_COUNT];
    static const Key hashed[] = {KEY_KERNEL, KEY_CODE, KEY_RECIPE};
    for (int i = 0; i < COUNT_OF(hashed); i++)
        if (!read_hash(fields[hashed[i]], &hashes[hashed[i]]))
            return reject_field(r, fields[hashed[i]], hashed[i], "must be 16 hexadecimal digits");
    const Record record = {fields[KEY_TRACE],
                           r->scanner.line,
                           least_seconds(r->scratch, fields[KEY_SECONDS]),
                           true,
                           hashes[KEY_CODE],
                           fields[KEY_CHOICES],
                           fields[KEY_BLOCKS],
                           fields[KEY_BEATS]};
    if (isnan(record.seconds))
        return reject_field(r, fields[KEY_SECONDS], KEY_SECONDS, "must be a list of times");
    series_add(r->db, own_series(r, fields, hashes[KEY_KERNEL], hashes[KEY_RECIPE]), &record);
    return true;
}

/* `cat` joins the torn end of one file and the first line of the next. */
static const char *joined_record(Span line)
{
    const char *start = span_start(line), *found = NULL;
    for (const char *at = start + 1; (at = memchr(at, '{', (size_t)(start + line.length - at)));
         at++)
        found = starts_with(at, RECORD_OPENING) && !found ? at : found;
    return found;
}

static LineStatus read_own_line(Reader *r)
{
    LineScanner *s = &r->scanner;
    for (;;) {
        const Span line = scan_rest(s);
        const char *line_end = s->end, *joined = joined_record(line);
        Span fields[KEY_COUNT];
        if (scan_fields(s, fields))
            return add_own(r, line, fields) ? LINE_READ : LINE_BAD;
        s->has_failed = false;
        if (joined) {
            s->at = span_start(line);
            s->end = joined;
            const bool is_whole = scan_fields(s, fields);
            if (is_whole && !add_own(r, line, fields))
                return LINE_BAD;
            if (!is_whole)
                warn_of_torn(r, line);
            *s = (LineScanner){s->source, joined, line_end, s->next, s->line, false};
        } else if (s->at == s->end) { /* it ran out before it was closed */
            warn_of_torn(r, line);
            return LINE_TORN;
        } else {
            diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){line.source, line.offset, 1},
                     "this line is no tuning record, which is one JSON object");
            return LINE_BAD;
        }
    }
}

static bool read_lines(Reader *r, LineStatus (*read_line)(Reader *), size_t *torn_tail)
{
    const Source *source = r->scanner.source;
    LineStatus status = LINE_READ;
    Arena *keys = r->key.arena = arena_new();
    r->scratch = arena_new();
    const ArenaMark empty = arena_mark(r->scratch, 0);
    *torn_tail = source->length;
    while (status != LINE_BAD && scan_next_line(&r->scanner)) {
        const Span line = scan_rest(&r->scanner);
        const int64_t before = r->db->lines_read;
        status = read_line(r);
        *torn_tail =
            status == LINE_TORN && before == r->db->lines_read ? line.offset : source->length;
        arena_release(r->scratch, &empty);
    }
    arena_free(r->scratch);
    arena_free(keys);
    return status != LINE_BAD;
}

bool database_read_own(Database *db, const Source *source, size_t *torn_tail, Diags *diags)
{
    Reader r = {db, {.source = source}, .diags = diags};
    return read_lines(&r, read_own_line, torn_tail);
}

/* MetaSchedule's: [workload, [trace, run_secs, target, args_info]]. */

static Workload *workload_numbered(Reader *r, uint32_t number)
{
    Workload *workload = map_get(&r->workloads, id_key(number + 1));
    if (!workload) {
        workload = NEW(r->db->arena, Workload);
        map_put(r->db->arena, &r->workloads, id_key(number + 1), workload);
    }
    return workload;
}

static Series *tvm_series(Reader *r, Span number, Span target, Span arguments)
{
    Database *db = r->db;
    const Span head[] = {number, target, arguments};
    spelling(r, head, COUNT_OF(head));
    text_add(&r->key, number.source->name);
    Series *series = map_get_text(&db->series, text_string(&r->key));
    if (series)
        return series;
    const char *signature = record_signature(r->scratch, json_document_read(r->scratch, arguments));
    SeriesList *list = list_under(db, &db->by_arguments, signature ? signature : "");
    Workload *workload = workload_numbered(r, (uint32_t)strtoul(span_start(number), NULL, 10));
    r->has_tie |= !signature || (list->count && list->items[0]->workload != workload);
    return series_new(db, text_string(&r->key), list,
                      (Series){record_target_read(db->arena, target), "", .workload = workload});
}

static bool is_workload_number(Span number)
{
    enum { MOST_DIGITS = 9 };
    return number.length <= MOST_DIGITS &&
           strspn(span_start(number), "0123456789") == number.length;
}

/* The trace is nearly all of a line, so the fields after it are taken from the end. */
static LineStatus read_tvm_line(Reader *r)
{
    LineScanner s = r->scanner;
    const Span line = scan_rest(&s);
    scan_expect(&s, '[');
    const Span number = scan_value(&s);
    scan_expect(&s, ',');
    scan_expect(&s, '[');
    scan_expect_last(&s, ']');
    scan_expect_last(&s, ']');
    const Span arguments = scan_last_value(&s), target = scan_last_value(&s),
               times = scan_last_value(&s);
    const Doc *runs = s.has_failed ? NULL : json_document_read(r->scratch, times);
    if (runs && (runs->kind == DOC_LIST || doc_is_null(runs)) && is_workload_number(number) &&
        strchr("{\"n", *span_start(target))) {
        series_add(r->db, tvm_series(r, number, target, arguments),
                   &(Record){scan_rest(&s), s.line, .seconds = record_mean_seconds(runs)});
        return LINE_READ;
    }
    scan_value(&r->scanner);
    if (r->scanner.has_failed && *span_start(line) == '[') {
        warn_of_torn(r, line);
        return LINE_TORN;
    }
    diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){line.source, line.offset, 1},
             NO_TUNING_RECORD);
    return LINE_BAD;
}

bool database_read_tvm(Database *db, const Source *records,
                       const Source *(*load_workloads)(void *context), void *context, Diags *diags)
{
    Reader r = {db, {.source = records}, .diags = diags};
    if (!read_lines(&r, read_tvm_line, &(size_t){0}))
        return false;
    LineScanner s = {.source = r.has_tie ? load_workloads(context) : NULL};
    for (uint32_t number = 0; s.source && scan_next_line(&s); number++)
        workload_numbered(&r, number)->line = scan_rest(&s);
    return true;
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
    return map_get_text(&db->series, series_key(arena, kernel, &described, conditions));
}
