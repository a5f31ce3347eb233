/* Finds the chosen or the fastest record of a tuning log. */
#include "passes/script/trace/records.h"

#include "parser/syntax.h"

#include <math.h>

#define FAILED_RUN_SECONDS 1e9 /* MetaSchedule logs a run that failed as longer than this */
enum { MAX_WORKLOADS_LISTED = 20 };

typedef struct {
    Span line;
    int64_t workload;
    double seconds; /* the mean; infinite if it was not measured */
} Record;
typedef LIST_OF(Record) Records;
typedef LIST_OF(Span) Spans;

static bool is_list(const Doc *doc, int count)
{
    return doc->kind == DOC_LIST && doc->items.count == count;
}

/* [trace, run_secs, target, args_info], with or without its workload; NULL for anything else. */
static const Doc *record_body(const Doc *doc)
{
    if (is_list(doc, 2) && doc->items.items[0]->kind == DOC_SCALAR)
        doc = doc->items.items[1];
    return is_list(doc, 4) && is_list(doc->items.items[0], 2) ? doc : NULL;
}

static double mean_seconds(const Doc *runs)
{
    double sum = 0;
    for (int i = 0; runs->kind == DOC_LIST && i < runs->items.count; i++) {
        const Value run =
            runs->items.items[i]->kind == DOC_SCALAR ? doc_scalar(runs->items.items[i]) : NONE;
        sum += run.kind == V_FLOAT ? run.real : run.kind == V_INT ? (double)run.integer : INFINITY;
    }
    const double mean =
        runs->kind == DOC_LIST && runs->items.count ? sum / runs->items.count : INFINITY;
    return mean >= 0 && mean < FAILED_RUN_SECONDS ? mean : INFINITY;
}

/* The lines that are not blank; none unless the file is one of several values, each on a line. */
static Spans record_lines(Arena *arena, const Source *source)
{
    Spans lines = {0};
    for (size_t start = strspn(source->text, " \t\n"); start < source->length;) {
        const size_t next = start + strcspn(source->text + start, "\n");
        size_t end = next;
        while (end > start && (source->text[end - 1] == ' ' || source->text[end - 1] == '\t'))
            end--;
        if (end == start || (lines.count < 2 && source->text[start] != '[') ||
            (!lines.count && source->text[end - 1] != ']'))
            return (Spans){0};
        PUSH(arena, lines, (Span){source, (uint32_t)start, (uint32_t)(end - start)});
        start = next + strspn(source->text + next, " \t\n");
    }
    return lines.count > 1 ? lines : (Spans){0};
}

/* A log can be large, so each line is read in an arena that ends with it. */
static bool summarise(Span line, Record *record, Diags *diags)
{
    Arena *scratch = arena_new();
    const Doc *doc = document_read(scratch, line, diags);
    const Doc *body = doc ? record_body(doc) : NULL;
    if (body) {
        const Value workload = body == doc ? NONE : doc_scalar(doc->items.items[0]);
        *record = (Record){line, workload.kind == V_INT ? workload.integer : 0,
                           mean_seconds(body->items.items[1])};
    } else if (doc) {
        diag_add(diags, DIAG_BAD_INPUT, "bad-record", doc->span,
                 "this line is no tuning record, [workload, [trace, run_secs, target, args_info]]");
    }
    arena_free(scratch);
    return body != NULL;
}

static int fastest_of(Records records, int64_t workload, int *count)
{
    int best = -1;
    *count = 0;
    EACH (i, records) {
        if (records.items[i].workload != workload)
            continue;
        ++*count;
        if (best < 0 || records.items[i].seconds < records.items[best].seconds)
            best = i;
    }
    return best;
}

static void report_workloads(Arena *arena, Records records, Span span, Diags *diags)
{
    diag_add(diags, DIAG_BAD_INPUT, "several-workloads", span,
             "the records are of several workloads; choose one with --record N");
    Ints listed = {0};
    for (int i = 0; i < records.count && listed.count < MAX_WORKLOADS_LISTED; i++) {
        bool is_new = true;
        EACH (k, listed)
            is_new &= listed.items[k] != records.items[i].workload;
        if (!is_new)
            continue;
        PUSH(arena, listed, records.items[i].workload);
        int count;
        const int best = fastest_of(records, LAST(listed), &count);
        const double seconds = records.items[best].seconds;
        diag_add(diags, DIAG_NOTE, "several-workloads", (Span){0},
                 "workload %lld has %d record%s; its %s is --record %d%s", (long long)LAST(listed),
                 count, count == 1 ? "" : "s", isinf(seconds) ? "first" : "fastest", best + 1,
                 isinf(seconds) ? "" : arena_printf(arena, " (%.4g ms)", seconds * 1e3));
    }
}

/* Its position, or -1 after adding a diagnostic. */
static int find_fastest(Arena *arena, Spans lines, Diags *diags)
{
    const Records records = {NEW_ARRAY(arena, Record, lines.count), lines.count, 0};
    EACH (i, lines)
        if (!summarise(lines.items[i], &records.items[i], diags))
            return -1;
    int count;
    const int best = fastest_of(records, records.items[0].workload, &count);
    const Span start = {lines.items[0].source, lines.items[0].offset, 1};
    if (count < records.count)
        report_workloads(arena, records, start, diags);
    else if (isinf(records.items[best].seconds))
        diag_add(diags, DIAG_BAD_INPUT, "bad-record", start,
                 "none of the %d records was measured; choose one with --record N", count);
    else
        return best;
    return -1;
}

const Doc *records_find_trace(Arena *arena, const Source *source, int64_t chosen, Diags *diags)
{
    Spans lines = record_lines(arena, source);
    if (!lines.count)
        PUSH(arena, lines, source_span(source));
    if (chosen > lines.count) {
        diag_add(diags, DIAG_BAD_INPUT, "bad-record", (Span){source, 0, 0},
                 "there is no record %lld, for the file has only %d", (long long)chosen,
                 lines.count);
        return NULL;
    }
    const int position = chosen             ? (int)chosen - 1
                         : lines.count == 1 ? 0
                                            : find_fastest(arena, lines, diags);
    const Doc *doc = position < 0 ? NULL : document_read(arena, lines.items[position], diags);
    return doc && record_body(doc) ? record_body(doc)->items.items[0] : doc;
}
