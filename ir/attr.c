/* Attribute values and their lists. A list is never edited in place, since nodes share it. */
#include "ir/attr.h"

#include "ir/base/text.h"

const Attr *attr_new(Arena *arena, Attr fields)
{
    return arena_copy(arena, &fields, sizeof fields);
}

const Attr *attr_int(Arena *arena, int64_t value)
{
    return attr_new(arena, (Attr){.kind = ATTR_INT, .integer = value});
}

const Attr *attr_bool(Arena *arena, bool value)
{
    return attr_new(arena, (Attr){.kind = ATTR_BOOL, .integer = value});
}

bool attr_as_int(const Attr *attr, int64_t *value)
{
    if (attr && (attr->kind == ATTR_INT || attr->kind == ATTR_BOOL))
        *value = attr->integer;
    else if (attr && attr->kind == ATTR_EXPR && attr->expr->kind == EXPR_INT)
        *value = attr->expr->value;
    else
        return false;
    return true;
}

const char *attr_as_string(const Attr *attr)
{
    if (attr && attr->kind == ATTR_EXPR && attr->expr->kind == EXPR_STRING)
        return attr->expr->string;
    return attr && attr->kind == ATTR_STRING ? attr->string : NULL;
}

const Attr *attrs_find(Attrs attrs, const char *key)
{
    EACH (i, attrs)
        if (same_text(attrs.items[i].key, key))
            return attrs.items[i].value;
    return NULL;
}

Attrs attrs_without(Arena *arena, Attrs attrs, const char *key)
{
    if (!attrs_find(attrs, key))
        return attrs;
    Attrs rest = {0};
    EACH (i, attrs)
        if (!same_text(attrs.items[i].key, key))
            PUSH(arena, rest, attrs.items[i]);
    return rest;
}

Attrs attrs_with(Arena *arena, Attrs attrs, const char *key, const Attr *value)
{
    attrs = attrs_without(arena, attrs, key);
    PUSH(arena, attrs, (AttrEntry){key, value});
    return attrs;
}

const Attr *attr_array(Arena *arena, AttrArray items)
{
    return attr_new(arena, (Attr){.kind = ATTR_ARRAY, .array = items});
}
