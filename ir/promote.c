/* A list that is safe may still hold new items, pushed into its spare room. So the items of a new
 * node's lists are always looked at, and mended where they stand. */
#include "ir/promote.h"

#include "ir/base/text.h"

enum { LONG_LIST = 16 };

/* Writes only a change: the place may be read-only, or shared with another thread. */
#define MEND(r, place, rescue)                                                                     \
    do {                                                                                           \
        if (rescue_is_needed(r, place))                                                            \
            (place) = rescue(r, place);                                                            \
    } while (0)

Rescue rescue_begin(Arena *to, const Arena *scratch, ArenaMark mark)
{
    if (scratch->chunks != mark.chunks)
        return (Rescue){to, scratch, mark, 1, UINTPTR_MAX};
    return (Rescue){to, scratch, mark, (uintptr_t)mark.next, (uintptr_t)(mark.end - mark.next)};
}

const char *rescue_text(const Rescue *r, const char *text)
{
    return rescue_is_needed(r, text) ? arena_strdup(r->to, text) : text;
}

/* A long list keeps its spare room, or one that grows step by step would be copied each time. */
void *rescue_items(const Rescue *r, void *items, int count, int *capacity, size_t item_size)
{
    if (!rescue_is_needed(r, items))
        return items;
    if (count >= LONG_LIST && *capacity)
        return list_move(r->to, items, count, *capacity, item_size);
    *capacity = 0;
    return count ? arena_copy(r->to, items, item_size * (size_t)count) : NULL;
}

static void rescue_strings(const Rescue *r, Strings *list)
{
    RESCUE_LIST(r, *list);
    EACH (i, *list)
        MEND(r, list->items[i], rescue_text);
}

static const Comments *rescue_comments(const Rescue *r, const Comments *old)
{
    Comments *comments = arena_copy(r->to, old, sizeof *old);
    rescue_strings(r, &comments->before);
    MEND(r, comments->beside, rescue_text);
    rescue_strings(r, &comments->inside);
    rescue_strings(r, &comments->after);
    return comments;
}

static const Attr *rescue_attr(const Rescue *r, const Attr *old);

static void rescue_attrs(const Rescue *r, Attrs *attrs)
{
    RESCUE_LIST(r, *attrs);
    ListHeader *header =
        attrs->capacity && attrs->count >= LONG_LIST ? list_header(attrs->items) : NULL;
    for (int i = header ? header->rescued : 0; i < attrs->count; i++) {
        MEND(r, attrs->items[i].key, rescue_text);
        MEND(r, attrs->items[i].value, rescue_attr);
        if (header)
            header->rescued = i + 1;
    }
}

static const Attr *rescue_attr(const Rescue *r, const Attr *old)
{
    Attr *attr = arena_copy(r->to, old, sizeof *old);
    switch (attr->kind) {
    case ATTR_NONE:
    case ATTR_BOOL:
    case ATTR_INT:
    case ATTR_FLOAT:
    case ATTR_EXPR:
        break;
    case ATTR_STRING:
    case ATTR_VERBATIM:
        MEND(r, attr->string, rescue_text);
        break;
    case ATTR_ARRAY:
        RESCUE_LIST(r, attr->array);
        EACH (i, attr->array)
            MEND(r, attr->array.items[i], rescue_attr);
        break;
    case ATTR_MAP:
    case ATTR_TARGET:
        rescue_attrs(r, &attr->map);
        break;
    }
    return attr;
}

static void rescue_region(const Rescue *r, Region *region)
{
    if (rescue_is_needed(r, region->ranges.items))
        RESCUE_LIST(r, region->ranges);
}

static void rescue_regions(const Rescue *r, Regions *regions)
{
    RESCUE_LIST(r, *regions);
    EACH (i, *regions)
        rescue_region(r, &regions->items[i]);
}

static const Block *rescue_block(const Rescue *r, const Block *old)
{
    Block *block = arena_copy(r->to, old, sizeof *old);
    MEND(r, block->name, rescue_text);
    RESCUE_LIST(r, block->axes);
    rescue_regions(r, &block->reads);
    rescue_regions(r, &block->writes);
    RESCUE_LIST(r, block->allocs);
    RESCUE_LIST(r, block->matches);
    EACH (i, block->matches)
        rescue_region(r, &block->matches.items[i].source);
    MEND(r, block->init, rescue_stmt);
    MEND(r, block->body, rescue_stmt);
    return block;
}

/* All but one or two parts of a long sequence are safe, so this loop is kept tight. */
static void rescue_parts(const Rescue *r, Stmts parts)
{
    const uintptr_t start = r->start, size = r->size;
    EACH (i, parts)
        if ((uintptr_t)parts.items[i] - start < size)
            MEND(r, parts.items[i], rescue_stmt);
}

static void rescue_fields(const Rescue *r, Stmt *s)
{
    switch (s->kind) {
    case STMT_SEQ:
        RESCUE_LIST(r, s->seq);
        rescue_parts(r, s->seq);
        break;
    case STMT_FOR:
    case STMT_LAUNCH:
        MEND(r, s->loop.thread, rescue_text);
        MEND(r, s->loop.body, rescue_stmt);
        break;
    case STMT_BLOCK:
        MEND(r, s->block, rescue_block);
        break;
    case STMT_STORE:
        RESCUE_LIST(r, s->store.indices);
        break;
    case STMT_IF:
    case STMT_WHILE:
        MEND(r, s->branch.then, rescue_stmt);
        MEND(r, s->branch.otherwise, rescue_stmt);
        break;
    case STMT_ATTR:
        MEND(r, s->attr.node, rescue_attr);
        MEND(r, s->attr.key, rescue_text);
        MEND(r, s->attr.body, rescue_stmt);
        break;
    case STMT_ASSERT:
        MEND(r, s->assertion.error, rescue_text);
        rescue_strings(r, &s->assertion.message);
        break;
    case STMT_BIND:
    case STMT_ALLOC:
    case STMT_DECL:
    case STMT_EVALUATE:
    case STMT_RETURN:
    case STMT_BREAK:
    case STMT_CONTINUE:
        break;
    }
}

/* The original is left with the size 0, which no statement has, and with its copy for a body. */
const Stmt *rescue_stmt(const Rescue *r, const Stmt *s)
{
    if (!rescue_is_needed(r, s))
        return s;
    if (!s->size)
        return s->loop.body;
    Stmt *copy = arena_copy(r->to, s, sizeof *s), *original = (Stmt *)s;
    original->size = 0;
    original->loop.body = copy;
    if (copy->annotations.items)
        rescue_attrs(r, &copy->annotations);
    MEND(r, copy->comments, rescue_comments);
    rescue_fields(r, copy);
    return copy;
}

const Func *rescue_func(const Rescue *r, const Func *func)
{
    if (!rescue_is_needed(r, func))
        return func;
    Func *copy = arena_copy(r->to, func, sizeof *func);
    MEND(r, copy->name, rescue_text);
    RESCUE_LIST(r, copy->params);
    rescue_attrs(r, &copy->attrs);
    MEND(r, copy->body, rescue_stmt);
    MEND(r, copy->comments, rescue_comments);
    return copy;
}
