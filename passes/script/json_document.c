/* Strict JSON. YAML is not quite a superset of it: libyaml refuses surrogate pairs, tabs, long keys
 * and some characters. What this does not take goes to libyaml, for its messages. */
#include "passes/script/document.h"

#include "ir/base/json.h"
#include "ir/base/map.h"

typedef struct {
    Arena *arena;
    const Source *source;
    const char *at, *end;
    Docs stack; /* the items of the lists and maps that are open */
} Scanner;

static void skip_blanks(Scanner *s)
{
    while (s->at < s->end && (*s->at == ' ' || *s->at == '\n' || *s->at == '\t'))
        s->at++;
}

static bool accept(Scanner *s, char wanted)
{
    skip_blanks(s);
    const bool is_there = s->at < s->end && *s->at == wanted;
    s->at += is_there;
    return is_there;
}

static bool read_scalar(Scanner *s, Doc *doc)
{
    const char *start = s->at;
    Text text = {.arena = s->arena};
    doc->is_plain = *start != '"';
    if (doc->is_plain) {
        s->at += strspn(start, "+-.0123456789EINaefilnrstuy");
        doc->text = arena_strndup(s->arena, start, (size_t)(s->at - start));
    } else if ((s->at = json_read_string(start, &text, true))) {
        doc->text = text_string(&text);
    }
    if (!s->at || s->at == start || s->at > s->end)
        return false;
    doc->span.length = (uint32_t)(s->at - start);
    return !doc->is_plain || doc_scalar(doc).kind != V_STRING;
}

static const Doc *read_value(Scanner *s, int depth);

static bool read_item(Scanner *s, Doc *parent, int depth)
{
    const Doc *item = read_value(s, depth + 1);
    if (!item)
        return false;
    PUSH(s->arena, s->stack, item);
    parent->size += item->size;
    parent->depth = item->depth >= parent->depth ? (item->depth + 1U) & 0xFFFF : parent->depth;
    return parent->size <= MAX_DOCUMENT_NODES;
}

static bool read_key(Scanner *s, Doc *map, Map *seen, int depth)
{
    skip_blanks(s);
    if (*s->at != '"' || !read_item(s, map, depth) || map_get_text(seen, LAST(s->stack)->text))
        return false;
    map_put_text(s->arena, seen, LAST(s->stack)->text, map);
    return accept(s, ':');
}

static bool read_collection(Scanner *s, Doc *doc, int depth)
{
    const char closer = *s->at++ == '{' ? '}' : ']';
    const int first = s->stack.count;
    Map seen = {0};
    doc->kind = closer == '}' ? DOC_MAP : DOC_LIST;
    while (!accept(s, closer))
        if ((s->stack.count > first && !accept(s, ',')) ||
            (doc->kind == DOC_MAP && !read_key(s, doc, &seen, depth)) || !read_item(s, doc, depth))
            return false;
    doc->items = SLICE(Docs, s->stack, first, s->stack.count);
    UNSHARE(s->arena, doc->items);
    TRUNCATE(s->stack, first);
    return true;
}

static const Doc *read_value(Scanner *s, int depth)
{
    skip_blanks(s);
    if (s->at >= s->end || depth > MAX_DOCUMENT_DEPTH)
        return NULL;
    Doc *doc = NEW(s->arena, Doc);
    *doc = (Doc){.size = 1, .span = {s->source, (uint32_t)(s->at - s->source->text), 1}};
    return (*s->at == '[' || *s->at == '{' ? read_collection(s, doc, depth) : read_scalar(s, doc))
               ? doc
               : NULL;
}

const Doc *json_document_read(Arena *arena, Span text)
{
    const char *start = text.source->text + text.offset;
    Scanner s = {arena, text.source, start, .end = start + text.length};
    const Doc *doc = read_value(&s, 0);
    if (doc)
        skip_blanks(&s);
    return s.at == s.end ? doc : NULL;
}
