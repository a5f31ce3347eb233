/* Reading tirsched.jsonl. Keys may come in any order, and unknown ones are passed over. */
#include "passes/tune/reader.h"

#include "passes/script/document.h"
#include "passes/tune/hash.h"

#include <math.h>
#include <stdlib.h>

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

static Series *own_series(RecordReader *r, const Span fields[KEY_COUNT], uint64_t kernel,
                          uint64_t recipe)
{
    Database *db = r->db;
    const Span head[] = {fields[KEY_KERNEL], fields[KEY_TARGET], fields[KEY_CONDITIONS],
                         fields[KEY_RECIPE]};
    const char *spelt = reader_spelling(r, head, COUNT_OF(head));
    Series *series = map_get_text(&db->series, spelt);
    if (series)
        return series;
    const Doc *words = head[2].source ? json_document_read(db->arena, head[2]) : NULL;
    const Series fresh = {record_target_read(db->arena, fields[KEY_TARGET]),
                          .conditions = words && words->kind == DOC_SCALAR ? words->text : ""};
    const char *key = own_series_key(r->scratch, kernel, &fresh.target, fresh.conditions);
    series = map_get_text(&db->series, key);
    if (!series)
        series = series_new(
            db, key, series_list(db, &db->by_kernel, hash_digits(r->scratch, kernel)), fresh);
    map_put_text(db->arena, &db->series, arena_strdup(db->arena, spelt), series);
    if (recipe)
        map_put_text(db->arena, &db->recipes, recipe_key(db->arena, kernel, recipe), series);
    return series;
}

static bool reject_field(RecordReader *r, Span place, Key key, const char *complaint)
{
    diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){place.source, place.offset, 1},
             "this record's %s %s", key_names[key], complaint);
    return false;
}

static bool add_own(RecordReader *r, Span line, const Span fields[KEY_COUNT])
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

static LineStatus read_own_line(RecordReader *r)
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
                reader_warn_of_torn(r, line);
            *s = (LineScanner){s->source, joined, line_end, s->next, s->line, false};
        } else if (s->at == s->end) { /* it ran out before it was closed */
            reader_warn_of_torn(r, line);
            return LINE_TORN;
        } else {
            diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){line.source, line.offset, 1},
                     "this line is no tuning record, which is one JSON object");
            return LINE_BAD;
        }
    }
}

bool database_read_own(Database *db, const Source *source, size_t *torn_tail, Diags *diags)
{
    RecordReader r = {db, {.source = source}, .diags = diags};
    return reader_run(&r, read_own_line, torn_tail);
}
