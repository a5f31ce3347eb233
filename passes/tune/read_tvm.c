/* Reading MetaSchedule's records: [workload, [trace, run_secs, target, args_info]]. */
#include "passes/tune/reader.h"

#include "passes/script/trace/records.h"

#include <stdlib.h>

static Workload *workload_numbered(RecordReader *r, uint32_t number)
{
    Workload *workload = map_get(&r->workloads, id_key(number + 1));
    if (!workload) {
        workload = NEW(r->db->arena, Workload);
        map_put(r->db->arena, &r->workloads, id_key(number + 1), workload);
    }
    return workload;
}

static Series *tvm_series(RecordReader *r, Span number, Span target, Span arguments)
{
    Database *db = r->db;
    const Span head[] = {number, target, arguments};
    reader_spelling(r, head, COUNT_OF(head));
    text_add(&r->key, number.source->name);
    Series *series = map_get_text(&db->series, text_string(&r->key));
    if (series)
        return series;
    const char *signature = record_signature(r->scratch, json_document_read(r->scratch, arguments));
    SeriesList *list = series_list(db, &db->by_arguments, signature ? signature : "");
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
static LineStatus read_tvm_line(RecordReader *r)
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
        reader_warn_of_torn(r, line);
        return LINE_TORN;
    }
    diag_add(r->diags, DIAG_BAD_INPUT, "bad-record", (Span){line.source, line.offset, 1},
             NO_TUNING_RECORD);
    return LINE_BAD;
}

bool database_read_tvm(Database *db, const Source *records,
                       const Source *(*load_workloads)(void *context), void *context, Diags *diags)
{
    RecordReader r = {db, {.source = records}, .diags = diags};
    if (!reader_run(&r, read_tvm_line, &(size_t){0}))
        return false;
    LineScanner s = {.source = r.has_tie ? load_workloads(context) : NULL};
    for (uint32_t number = 0; s.source && scan_next_line(&s); number++)
        workload_numbered(&r, number)->line = scan_rest(&s);
    return true;
}
