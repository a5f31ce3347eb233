/* Writing a line of our database, and reading the fields that are needed only now and then. */
#include "passes/tune/record.h"

#include "ir/base/json.h"
#include "passes/script/document.h"
#include "passes/script/trace/trace.h"
#include "passes/tune/hash.h"

#include <math.h>

static void add_string_field(Text *out, const char *key, const char *value)
{
    text_printf(out, ",\"%s\":", key);
    json_add_string(out, value);
}

const char *record_head(Arena *arena, const Tunable *untuned, const char *function,
                        const Target *target, const char *conditions)
{
    Text out = {.arena = arena};
    text_printf(&out, RECORD_OPENING "%d", DATABASE_VERSION);
    add_string_field(&out, "kernel", hash_digits(arena, untuned->kernel));
    if (untuned->recipe)
        add_string_field(&out, "recipe", hash_digits(arena, untuned->recipe));
    add_string_field(&out, "function", function);
    text_printf(&out, ",\"target\":%s", record_target_json(arena, target));
    add_string_field(&out, "conditions", conditions);
    return text_string(&out);
}

static void add_ints(Text *out, Ints list)
{
    text_add_char(out, '[');
    EACH (i, list) {
        text_add(out, i ? "," : "");
        text_add_int(out, list.items[i]);
    }
    text_add_char(out, ']');
}

const char *record_tail(Arena *arena, const Tunable *candidate)
{
    Text out = {.arena = arena};
    text_add(&out, ",\"choices\":[");
    EACH (i, candidate->draws) {
        const Draw *draw = &candidate->draws.items[i];
        text_add(&out, i ? "," : "");
        if (draw->options.count)
            text_add_int(&out, draw->values.items[0]);
        else
            add_ints(&out, draw->values);
    }
    text_add(&out, "],\"blocks\":");
    add_ints(&out, candidate->blocks);
    text_add(&out, ",\"trace\":");
    trace_add_json_line(&out, candidate->steps);
    return text_string(&out);
}

static void add_seconds(Text *out, double seconds)
{
    if (isfinite(seconds))
        text_printf(out, "%.5g", seconds);
    else
        text_add(out, "null");
}

void record_add_line(Text *out, const Measurement *m)
{
    text_add(out, m->head);
    add_string_field(out, "code", hash_digits(out->arena, m->code));
    text_add(out, ",\"seconds\":[");
    EACH (i, m->times) {
        text_add(out, i ? "," : "");
        add_seconds(out, m->times.items[i]);
    }
    text_add_char(out, ']');
    if (m->error)
        add_string_field(out, "error", m->error);
    text_add(out, m->leads ? ",\"beats\":{" : "");
    EACH (i, m->beaten) {
        text_printf(out, "%s\"%s\":", i ? "," : "",
                    hash_digits(out->arena, m->beaten.items[i].code));
        add_seconds(out, m->beaten.items[i].seconds);
    }
    text_printf(out, "%s%s}\n", m->leads ? "}" : "", m->tail);
}

static Docs items_of(Arena *arena, Span field)
{
    const Doc *doc = field.source ? json_document_read(arena, field) : NULL;
    return doc && doc->kind == DOC_LIST ? doc->items : (Docs){0};
}

/* What is no integer reads as -1. */
static Ints ints_of(Arena *arena, Docs docs)
{
    Ints ints = {0};
    EACH (i, docs) {
        const Value value = docs.items[i]->kind == DOC_SCALAR ? doc_scalar(docs.items[i]) : NONE;
        PUSH(arena, ints, value.kind == V_INT ? value.integer : -1);
    }
    return ints;
}

Ints record_blocks(Arena *arena, const Record *record)
{
    return ints_of(arena, items_of(arena, record->blocks));
}

Draws record_choices(Arena *arena, const Record *record)
{
    const Docs choices = items_of(arena, record->choices);
    Draws draws = {0};
    EACH (i, choices) {
        const Doc *choice = choices.items[i];
        PUSH(arena, draws,
             (Draw){.values = ints_of(arena, choice->kind == DOC_LIST ? choice->items
                                                                      : (Docs){&choice, 1, 0})});
    }
    return draws;
}
