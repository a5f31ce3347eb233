/* Checks names and ids in the tree, and then the round trip through the printer and the reader. */
#include "passes/schedule/verifier.h"

#include "ir/analysis/well_formed.h"
#include "ir/equal.h"
#include "ir/query.h"
#include "parser/module/print.h"

static const char *name_fault(Arena *arena, const Func *func)
{
    const Flaws flaws = find_flaws(arena, func);
    return flaws.count ? flaws.items[0].message : NULL;
}

static const char *id_fault(Arena *arena, const Func *func)
{
    const Stmts nodes =
        find_stmts(arena, func->body, (NodeQuery){.kinds = KIND(STMT_FOR) | KIND(STMT_BLOCK)});
    Map seen = {0};
    EACH (i, nodes) {
        if (map_get(&seen, id_key(nodes.items[i]->id)))
            return arena_printf(arena, "the id of %s stands twice",
                                stmt_label(arena, nodes.items[i]));
        map_put(arena, &seen, id_key(nodes.items[i]->id), nodes.items[i]);
    }
    return NULL;
}

static bool names_buffer(const Attr *attr)
{
    bool found = attr->kind == ATTR_BUFFER;
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->array.count; i++)
        found |= names_buffer(attr->array.items[i]);
    for (int i = 0; attr->kind == ATTR_MAP && i < attr->map.count; i++)
        found |= names_buffer(attr->map.items[i].value);
    return found;
}

static bool annotates_with_buffer(Arena *arena, const Func *func)
{
    const Stmts nodes = find_stmts(arena, func->body, (NodeQuery){.kinds = ANY_KIND});
    EACH (i, nodes)
        if (names_buffer(&(Attr){.kind = ATTR_MAP, .map = nodes.items[i]->annotations}))
            return true;
    return false;
}

static const char *text_fault(Arena *arena, const Func *func)
{
    Diags diags = {.arena = arena};
    const char *text = func_module_text(arena, func);
    const Func *again = read_func(arena, text, &diags);
    if (!again)
        return arena_printf(arena, "the text does not read back: %s", diags.list.items[0].message);
    /* The printer leaves the name of a removed buffer out of an annotation. */
    const bool is_same =
        func_equal(arena, func, again) ||
        (annotates_with_buffer(arena, func) && same_text(text, func_module_text(arena, again)));
    return is_same ? NULL : "the text reads back as another function";
}

const char *ir_fault(Arena *arena, const Func *func)
{
    const char *(*const checks[])(Arena *, const Func *) = {name_fault, id_fault, text_fault};
    Arena *work = arena_new();
    const char *fault = NULL;
    for (int i = 0; i < COUNT_OF(checks) && !fault; i++)
        fault = checks[i](work, func);
    fault = fault ? arena_strdup(arena, fault) : NULL;
    arena_free(work);
    return fault;
}
