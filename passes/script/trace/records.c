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

double record_mean_seconds(const Doc *runs)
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

static void open_argument(Text *signature, const char *dtype)
{
    text_printf(signature, "%s%s[", signature->length ? "], " : "(", dtype);
}

static void add_extent(Text *signature, int64_t extent)
{
    text_add(signature, signature->data[signature->length - 1] == '[' ? "" : ", ");
    text_add_int(signature, extent);
}

static const char *closed(Text *signature)
{
    text_add(signature, signature->length ? "])" : "()");
    return text_string(signature);
}

const char *func_signature(Arena *arena, const Func *func)
{
    Text signature = {.arena = arena};
    EACH (i, func->params) {
        const Buffer *buffer = func->params.items[i].buffer;
        if (!buffer)
            continue;
        open_argument(&signature, DTYPE_NAME(buffer->dtype));
        EACH (d, buffer->shape)
            add_extent(&signature, buffer->shape.items[d]->kind == EXPR_INT
                                       ? buffer->shape.items[d]->value
                                       : -1);
    }
    return closed(&signature);
}

/* Each argument is ["TENSOR", dtype, shape]. */
const char *record_signature(Arena *arena, const Doc *args_info)
{
    Text signature = {.arena = arena};
    for (int i = 0; args_info && args_info->kind == DOC_LIST && i < args_info->items.count; i++) {
        const Doc *argument = args_info->items.items[i];
        if (!is_list(argument, 3) || argument->items.items[1]->kind != DOC_SCALAR ||
            argument->items.items[2]->kind != DOC_LIST)
            return NULL;
        open_argument(&signature, argument->items.items[1]->text);
        const Docs shape = argument->items.items[2]->items;
        EACH (d, shape) {
            const Value extent =
                shape.items[d]->kind == DOC_SCALAR ? doc_scalar(shape.items[d]) : NONE;
            add_extent(&signature, extent.kind == V_INT ? extent.integer : -1);
        }
    }
    return signature.length ? closed(&signature) : NULL;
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
                           record_mean_seconds(body->items.items[1])};
    } else if (doc) {
        diag_add(diags, DIAG_BAD_INPUT, "bad-record", doc->span, NO_TUNING_RECORD);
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

const Doc *records_find_trace(Arena *arena, const Source *source, int64_t chosen,
                              const char **signature, Diags *diags)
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
    const Doc *body = doc ? record_body(doc) : NULL;
    *signature = body ? record_signature(arena, body->items.items[3]) : NULL;
    return body ? body->items.items[0] : doc;
}
