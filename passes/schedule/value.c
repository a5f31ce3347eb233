/* Copies values out of scratch memory, names their kinds, and turns them into annotations. */
#include "passes/schedule/value.h"

#include "ir/base/text.h"

Value value_copy(Arena *arena, Value value)
{
    if (value.kind == V_LIST || value.kind == V_MAP) {
        UNSHARE(arena, value.list);
        EACH (i, value.list)
            value.list.items[i] = value_copy(arena, value.list.items[i]);
    }
    return value;
}

const char *value_kind_name(ValueKind kind)
{
    switch (kind) {
    case V_NONE:
        return "None";
    case V_BOOL:
        return "a boolean";
    case V_INT:
        return "an integer";
    case V_FLOAT:
        return "a float";
    case V_STRING:
        return "a string";
    case V_EXPR:
        return "an expression";
    case V_BLOCK:
        return "a block";
    case V_LOOP:
        return "a loop";
    case V_INDEX_MAP:
        return "a lambda";
    case V_LIST:
        return "a list";
    case V_MAP:
        return "a map";
    }
    return "nothing";
}

static const Attr *container_to_attr(Arena *arena, Value value)
{
    const bool is_map = value.kind == V_MAP;
    Attr attr = {.kind = is_map ? ATTR_MAP : ATTR_ARRAY, .array = {0}};
    for (int i = is_map; i < value.list.count; i += 1 + is_map) {
        const Attr *item = value_to_attr(arena, value.list.items[i]);
        if (!item || (is_map && value.list.items[i - 1].kind != V_STRING))
            return NULL;
        if (is_map)
            attr.map = attrs_with(arena, attr.map, value.list.items[i - 1].string, item);
        else
            PUSH(arena, attr.array, item);
    }
    return attr_new(arena, attr);
}

const Attr *value_to_attr(Arena *arena, Value value)
{
    switch (value.kind) {
    case V_NONE:
        return attr_new(arena, (Attr){.kind = ATTR_NONE});
    case V_BOOL:
        return attr_bool(arena, value.integer);
    case V_INT:
        return attr_int(arena, value.integer);
    case V_FLOAT:
        return attr_new(arena, (Attr){.kind = ATTR_FLOAT, .real = value.real});
    case V_STRING:
        return attr_new(arena, (Attr){.kind = ATTR_STRING, .string = value.string});
    case V_EXPR:
        if (value.expr->kind == EXPR_INT)
            return attr_int(arena, value.expr->value);
        return attr_new(arena, (Attr){.kind = ATTR_EXPR, .expr = value.expr});
    case V_LIST:
    case V_MAP:
        return container_to_attr(arena, value);
    case V_BLOCK:
    case V_LOOP:
    case V_INDEX_MAP:
        break;
    }
    return NULL;
}

const char *value_kinds_text(Arena *arena, unsigned kinds)
{
    Text text = {.arena = arena};
    while (kinds) {
        const unsigned kind = kinds & -kinds;
        kinds -= kind;
        if (text.length)
            text_add(&text, kinds ? ", " : " or ");
        text_add(&text, value_kind_name((ValueKind)kind));
    }
    return text_string(&text);
}

bool is_trace_variable(const char *name)
{
    const size_t digits = name[0] && strchr("blv", name[0]) ? strspn(name + 1, "0123456789") : 0;
    return digits > 0 && digits < 9 && !name[1 + digits];
}
