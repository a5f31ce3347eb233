/* A list that is safe may still hold new items, pushed into its spare room. So the items of a new
 * node's lists are always looked at, and mended where they stand. */
#include "ir/promote.h"

enum { LONG_LIST = 16 };

/* Writes only a change: the place may be read-only, or shared with another thread. */
#define MEND(r, place, promotion)                                                                  \
    do {                                                                                           \
        if (needs_promotion(r, place))                                                             \
            (place) = promotion(r, place);                                                         \
    } while (0)

Promotion promotion_begin(Arena *to, const Arena *scratch, ArenaMark mark)
{
    if (scratch->chunks != mark.chunks)
        return (Promotion){to, scratch, mark, 1, UINTPTR_MAX};
    return (Promotion){to, scratch, mark, (uintptr_t)mark.next, (uintptr_t)(mark.end - mark.next)};
}

const char *promote_text(const Promotion *r, const char *text)
{
    return needs_promotion(r, text) ? arena_strdup(r->to, text) : text;
}

/* A long list keeps its spare room, or one that grows step by step would be copied each time. */
void *promote_items(const Promotion *r, void *items, int count, int *capacity, size_t item_size)
{
    if (!needs_promotion(r, items))
        return items;
    if (count >= LONG_LIST && *capacity)
        return list_move(r->to, items, count, *capacity, item_size);
    *capacity = 0;
    return count ? arena_copy(r->to, items, item_size * (size_t)count) : NULL;
}

static void promote_strings(const Promotion *r, Strings *list)
{
    PROMOTE_LIST(r, *list);
    EACH (i, *list)
        MEND(r, list->items[i], promote_text);
}

static const Comments *promote_comments(const Promotion *r, const Comments *old)
{
    Comments *comments = arena_copy(r->to, old, sizeof *old);
    promote_strings(r, &comments->before);
    MEND(r, comments->beside, promote_text);
    promote_strings(r, &comments->inside);
    promote_strings(r, &comments->after);
    return comments;
}

static const Attr *promote_attr(const Promotion *r, const Attr *old);

static void promote_attrs(const Promotion *r, Attrs *attrs)
{
    PROMOTE_LIST(r, *attrs);
    ListHeader *header =
        attrs->capacity && attrs->count >= LONG_LIST ? list_header(attrs->items) : NULL;
    for (int i = header ? header->promoted : 0; i < attrs->count; i++) {
        MEND(r, attrs->items[i].key, promote_text);
        MEND(r, attrs->items[i].value, promote_attr);
        if (header)
            header->promoted = i + 1;
    }
}

static const Attr *promote_attr(const Promotion *r, const Attr *old)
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
    case ATTR_BUFFER:
    case ATTR_VERBATIM:
        MEND(r, attr->string, promote_text);
        break;
    case ATTR_ARRAY:
        PROMOTE_LIST(r, attr->array);
        EACH (i, attr->array)
            MEND(r, attr->array.items[i], promote_attr);
        break;
    case ATTR_MAP:
    case ATTR_TARGET:
        promote_attrs(r, &attr->map);
        break;
    }
    return attr;
}

static void promote_region(const Promotion *r, Region *region)
{
    if (needs_promotion(r, region->ranges.items))
        PROMOTE_LIST(r, region->ranges);
}

static void promote_regions(const Promotion *r, Regions *regions)
{
    PROMOTE_LIST(r, *regions);
    EACH (i, *regions)
        promote_region(r, &regions->items[i]);
}

static const Block *promote_block(const Promotion *r, const Block *old)
{
    Block *block = arena_copy(r->to, old, sizeof *old);
    MEND(r, block->name, promote_text);
    PROMOTE_LIST(r, block->axes);
    promote_regions(r, &block->reads);
    promote_regions(r, &block->writes);
    PROMOTE_LIST(r, block->allocs);
    PROMOTE_LIST(r, block->retired);
    PROMOTE_LIST(r, block->matches);
    EACH (i, block->matches)
        promote_region(r, &block->matches.items[i].source);
    MEND(r, block->init, promote_stmt);
    MEND(r, block->body, promote_stmt);
    return block;
}

static void promote_fields(const Promotion *r, Stmt *s)
{
    switch (s->kind) {
    case STMT_SEQ:
        PROMOTE_LIST(r, s->seq);
        EACH (i, s->seq)
            MEND(r, s->seq.items[i], promote_stmt);
        break;
    case STMT_FOR:
    case STMT_LAUNCH:
        MEND(r, s->loop.thread, promote_text);
        MEND(r, s->loop.body, promote_stmt);
        break;
    case STMT_BLOCK:
        MEND(r, s->block, promote_block);
        break;
    case STMT_STORE:
        PROMOTE_LIST(r, s->store.indices);
        break;
    case STMT_IF:
    case STMT_WHILE:
        MEND(r, s->branch.then, promote_stmt);
        MEND(r, s->branch.otherwise, promote_stmt);
        break;
    case STMT_ATTR:
        MEND(r, s->attr.node, promote_attr);
        MEND(r, s->attr.key, promote_text);
        MEND(r, s->attr.body, promote_stmt);
        break;
    case STMT_ASSERT:
        MEND(r, s->assertion.error, promote_text);
        promote_strings(r, &s->assertion.message);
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
const Stmt *promote_stmt(const Promotion *r, const Stmt *s)
{
    if (!needs_promotion(r, s))
        return s;
    if (!s->size)
        return s->loop.body;
    Stmt *copy = arena_copy(r->to, s, sizeof *s), *original = (Stmt *)s;
    original->size = 0;
    original->loop.body = copy;
    if (copy->annotations.items)
        promote_attrs(r, &copy->annotations);
    MEND(r, copy->comments, promote_comments);
    promote_fields(r, copy);
    return copy;
}

const Func *promote_func(const Promotion *r, const Func *func)
{
    if (!needs_promotion(r, func))
        return func;
    Func *copy = arena_copy(r->to, func, sizeof *func);
    MEND(r, copy->name, promote_text);
    PROMOTE_LIST(r, copy->params);
    promote_attrs(r, &copy->attrs);
    MEND(r, copy->body, promote_stmt);
    MEND(r, copy->comments, promote_comments);
    return copy;
}
