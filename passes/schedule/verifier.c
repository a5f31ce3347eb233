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

static const char *text_fault(Arena *arena, const Func *func)
{
    Diags diags = {.arena = arena};
    const Func *again = read_func(arena, func_module_text(arena, func), &diags);
    if (!again)
        return arena_printf(arena, "the text does not read back: %s", diags.list.items[0].message);
    return func_equal(arena, func, again) ? NULL : "the text reads back as another function";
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
