/* Builds documents from libyaml's events. An alias shares its anchor's tree, so the limits count
 * what a reader would walk, not what is stored. */
#include "passes/script/document.h"

#include "ir/base/map.h"
#include "ir/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <yaml.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    Span text;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
    Docs stack;               /* the items of the lists and maps that are open */
    size_t characters, bytes; /* libyaml counts the first, and spans the second */
} Reader;

static uint32_t byte_offset(Reader *r, size_t character)
{
    const char *text = r->text.source->text + r->text.offset;
    for (; r->characters > character; r->characters--)
        while (r->bytes > 0 && (text[--r->bytes] & 0xC0) == 0x80)
            continue;
    for (; r->characters < character && r->bytes < r->text.length; r->characters++)
        while (++r->bytes < r->text.length && (text[r->bytes] & 0xC0) == 0x80)
            continue;
    return r->text.offset + (uint32_t)r->bytes;
}

static Span event_span(Reader *r)
{
    const uint32_t start = byte_offset(r, r->event.start_mark.index);
    return (Span){r->text.source, start, byte_offset(r, r->event.end_mark.index) - start};
}

static const Doc *fail(Reader *r, const char *code, Span span, const char *message)
{
    diag_add(r->diags, DIAG_BAD_INPUT, code, span, "%s", message);
    return NULL;
}

static bool line_holds(Span at, const char *word)
{
    const char *text = at.source->text;
    size_t start = at.offset;
    while (start > 0 && text[start - 1] != '\n')
        start--;
    for (; start + strlen(word) <= at.source->length && text[start] != '\n'; start++)
        if (memcmp(text + start, word, strlen(word)) == 0)
            return true;
    return false;
}

static void report_syntax(Reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    const uint32_t offset = parser->error == YAML_READER_ERROR
                                ? r->text.offset + (uint32_t)parser->problem_offset
                                : byte_offset(r, parser->problem_mark.index);
    const Span span = {r->text.source, offset, offset < r->text.offset + r->text.length};
    const char *problem = parser->problem ? parser->problem : "the text cannot be read";
    if (parser->error == YAML_READER_ERROR && strstr(problem, "UTF-8"))
        problem = "this is not UTF-8; save the file in that encoding";
    else if (span.length && r->text.source->text[offset] == '\t')
        problem = "YAML does not allow a tab here; indent with spaces";
    else if (line_holds(span, "```"))
        problem = "this is a fence of Markdown; remove its line";
    else if (line_holds(span, ": lambda"))
        problem = "a lambda holds ':' and ',', which mean something in YAML; quote the value";
    else if (parser->context && strstr(parser->context, "alias"))
        problem = "'*' starts an alias in YAML; quote a glob that starts with it";
    else if (parser->context)
        problem = arena_printf(r->arena, "%s %s", problem, parser->context);
    fail(r, "syntax", span, problem);
}

static bool next_event(Reader *r)
{
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return true;
    report_syntax(r);
    return false;
}

static Doc *new_doc(Reader *r)
{
    const Doc doc = {.size = 1, .span = event_span(r)};
    return arena_copy(r->arena, &doc, sizeof doc);
}

static const Doc *read_scalar(Reader *r)
{
    const char *text = (const char *)r->event.data.scalar.value;
    const char *tag = (const char *)r->event.data.scalar.tag;
    Doc *doc = new_doc(r);
    if (strlen(text) != r->event.data.scalar.length)
        return fail(r, "syntax", doc->span, "a string cannot hold a NUL character");
    if (r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && strstr(text, "\xc2\xa0"))
        return fail(r, "syntax", doc->span,
                    "this holds a no-break space; write a plain space, or quote the text");
    doc->is_code = tag && same_text(tag, "!expr");
    if (tag && !doc->is_code && !starts_with(tag, "tag:yaml.org,2002:"))
        return fail(r, "unsupported", doc->span, "the only tag that a recipe knows is !expr");
    doc->text = arena_strndup(r->arena, text, r->event.data.scalar.length);
    doc->is_plain =
        tag ? !same_text(tag, YAML_STR_TAG) : r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return doc;
}

/* Checks the keys, and puts the entries of `<<: *anchor` in its place. */
static bool settle_keys(Reader *r, Doc *map)
{
    Map seen = {0};
    Docs entries = {0}, merged = {0};
    for (int i = 0; i < map->items.count; i += 2) {
        const Doc *key = map->items.items[i], *value = map->items.items[i + 1];
        if (key->kind != DOC_SCALAR)
            return fail(r, "wrong-type", key->span,
                        "a key must be a name, not a list or a mapping");
        if (map_get_text(&seen, key->text))
            return fail(r, "repeated-key", key->span,
                        arena_printf(r->arena, "the key '%s' is given twice%s", key->text,
                                     line_holds(key->span, ": lambda")
                                         ? "; if it is part of a lambda, quote the value"
                                         : ""));
        map_put_text(r->arena, &seen, key->text, key);
        if (!key->is_plain || !same_text(key->text, "<<")) {
            PUSH(r->arena, entries, key);
            PUSH(r->arena, entries, value);
        } else {
            merged =
                value->kind == DOC_LIST ? value->items : (Docs){&map->items.items[i + 1], 1, 0};
        }
    }
    EACH (i, merged) {
        const Doc *other = merged.items[i];
        if (other->kind != DOC_MAP)
            return fail(r, "wrong-type", other->span, "'<<' merges only mappings");
        for (int k = 0; k < other->items.count; k += 2) {
            if (map_get_text(&seen, other->items.items[k]->text))
                continue;
            map_put_text(r->arena, &seen, other->items.items[k]->text, other);
            PUSH(r->arena, entries, other->items.items[k]);
            PUSH(r->arena, entries, other->items.items[k + 1]);
        }
    }
    map->items = entries;
    return true;
}

static const Doc *read_node(Reader *r, unsigned depth);

static const Doc *read_collection(Reader *r, unsigned depth)
{
    Doc *doc = new_doc(r);
    doc->kind = r->event.type == YAML_MAPPING_START_EVENT ? DOC_MAP : DOC_LIST;
    doc->span.length = doc->span.offset < r->text.offset + r->text.length;
    const int first = r->stack.count;
    while (next_event(r)) {
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT) {
            doc->items = SLICE(Docs, r->stack, first, r->stack.count);
            UNSHARE(r->arena, doc->items);
            TRUNCATE(r->stack, first);
            return doc->kind == DOC_LIST || settle_keys(r, doc) ? doc : NULL;
        }
        const Span span = event_span(r);
        const Doc *item = read_node(r, depth + 1);
        if (!item)
            return NULL;
        PUSH(r->arena, r->stack, item);
        doc->size += item->size;
        if (item->depth >= doc->depth)
            doc->depth = (item->depth + 1U) & 0xFFFF;
        if (doc->size > MAX_DOCUMENT_NODES)
            return fail(
                r, "limit", span,
                arena_printf(r->arena,
                             "with its aliases expanded this holds more than %d values, the limit",
                             MAX_DOCUMENT_NODES));
    }
    return NULL;
}

static const Doc *read_node(Reader *r, unsigned depth)
{
    const yaml_event_t *event = &r->event;
    const Doc *doc = NULL;
    if (event->type == YAML_ALIAS_EVENT) {
        const char *name = (const char *)event->data.alias.anchor;
        if (!(doc = map_get_text(&r->anchors, name)))
            return fail(
                r, "syntax", event_span(r),
                arena_printf(
                    r->arena,
                    "no anchor '%s' ends before this alias; quote a glob that starts with '*'",
                    name));
    }
    if (depth + (doc ? doc->depth : 0) > MAX_DOCUMENT_DEPTH)
        return fail(r, "limit", event_span(r),
                    arena_printf(r->arena, "this is nested more than %d deep, the limit",
                                 MAX_DOCUMENT_DEPTH));
    if (doc)
        return doc;
    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT
                                    ? event->data.mapping_start.anchor
                                    : event->data.sequence_start.anchor;
    const char *name = anchor ? arena_strdup(r->arena, (const char *)anchor) : NULL;
    doc = event->type == YAML_SCALAR_EVENT ? read_scalar(r) : read_collection(r, depth);
    if (doc && name)
        map_put_text(r->arena, &r->anchors, name, doc);
    return doc;
}

/* Documents that are empty, as around a stray `---`, do not count. */
static const Doc *read_stream(Reader *r)
{
    const Doc empty = {
        .is_plain = true, .size = 1, .span = {r->text.source, r->text.offset, 0}, .text = ""};
    const Doc *found = NULL;
    while (next_event(r)) {
        if (r->event.type == YAML_STREAM_END_EVENT)
            return found ? found : arena_copy(r->arena, &empty, sizeof empty);
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Doc *doc = next_event(r) ? read_node(r, 0) : NULL;
        if (!doc)
            return NULL;
        if (doc->kind == DOC_SCALAR && doc->is_plain && !doc->text[0])
            continue;
        if (found)
            return fail(r, "syntax", doc->span,
                        "a second document starts here, and a file can hold only one");
        found = doc;
    }
    return NULL;
}

const Doc *document_read(Arena *arena, Span text, Diags *diags)
{
    const Doc *json = json_document_read(arena, text);
    if (json)
        return json;
    Reader r = {.arena = arena, .diags = diags, .text = text};
    if (!yaml_parser_initialize(&r.parser))
        return fail(&r, "limit", text, "there is no memory left to read this");
    yaml_parser_set_encoding(&r.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text.source->text + text.offset,
                                 text.length);
    const Doc *doc = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return doc;
}

const Doc *doc_find(const Doc *map, const char *key)
{
    for (int i = 0; map->kind == DOC_MAP && i < map->items.count; i += 2)
        if (same_text(map->items.items[i]->text, key))
            return map->items.items[i + 1];
    return NULL;
}

const char *doc_kind_name(const Doc *doc)
{
    if (doc->kind != DOC_SCALAR)
        return doc->kind == DOC_LIST ? "a list" : "a mapping";
    return doc_is_null(doc) ? "null" : value_kind_name(doc_scalar(doc).kind);
}

static Value number_of(const char *text)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    if (same_text(digits, ".inf") || same_text(digits, "Infinity"))
        return (Value){.kind = V_FLOAT, .real = text[0] == '-' ? -INFINITY : INFINITY};
    if (same_text(text, ".nan") || same_text(text, "NaN"))
        return (Value){.kind = V_FLOAT, .real = NAN};
    if (!digits[0] || !strchr(".0123456789", digits[0]))
        return STR(text);
    const bool is_hex = starts_with(digits, "0x");
    char *end;
    errno = 0;
    const long long integer = strtoll(text, &end, is_hex ? 16 : 10);
    if (!*end && !errno && integer != INT64_MIN)
        return INT(integer);
    const double real = strtod(text, &end);
    return *end || is_hex ? STR(text) : (Value){.kind = V_FLOAT, .real = real};
}

Value doc_scalar(const Doc *doc)
{
    static const struct {
        const char *word;
        ValueKind kind;
        bool truth;
    } words[] = {{"", V_NONE, false},      {"~", V_NONE, false},     {"null", V_NONE, false},
                 {"Null", V_NONE, false},  {"NULL", V_NONE, false},  {"None", V_NONE, false},
                 {"true", V_BOOL, true},   {"True", V_BOOL, true},   {"TRUE", V_BOOL, true},
                 {"false", V_BOOL, false}, {"False", V_BOOL, false}, {"FALSE", V_BOOL, false}};
    if (!doc->is_plain)
        return STR(doc->text);
    for (int i = 0; i < COUNT_OF(words); i++)
        if (words[i].word[0] == doc->text[0] && same_text(words[i].word, doc->text))
            return (Value){.kind = words[i].kind, .integer = words[i].truth};
    return number_of(doc->text);
}

bool doc_is_null(const Doc *doc)
{
    return doc->kind == DOC_SCALAR && doc_scalar(doc).kind == V_NONE;
}
