/* Going through a file of records, with no memory kept for a line but its record. */
#include "passes/tune/reader.h"

void reader_warn_of_torn(RecordReader *r, Span line)
{
    diag_add(r->diags, DIAG_WARNING, "torn-record", (Span){line.source, line.offset, 1},
             "this record is cut short, and is passed over");
}

const char *reader_spelling(RecordReader *r, const Span *fields, int count)
{
    r->key.length = 0;
    for (int i = 0; i < count; i++) {
        if (fields[i].source)
            text_add_bytes(&r->key, span_start(fields[i]), fields[i].length);
        text_add_char(&r->key, '\n');
    }
    return text_string(&r->key);
}

bool reader_run(RecordReader *r, LineStatus (*read_line)(RecordReader *), size_t *torn_tail)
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
