/* Functions as people write them: which of them steps may take apart, and their new root. */
#include "passes/primitives/plain_loops.h"

#include "ir/lets.h"
#include "ir/query.h"

bool is_root_block(const Stmt *node)
{
    return node->kind == STMT_BLOCK && same_text(node->block->name, "root") &&
           !node->block->axes.count && !node->block->init && expr_is_int(node->block->predicate, 1);
}

Block root_of_plain_loops(Schedule *s)
{
    const Stmt *body = s->state.func->body;
    const Stmts nodes = find_stmts(s->arena, body,
                                   (NodeQuery){.kinds = KIND(STMT_FOR) | KIND(STMT_BLOCK) |
                                                        KIND(STMT_LAUNCH) | KIND(STMT_ATTR)});
    EACH (i, nodes) {
        const Stmt *node = nodes.items[i];
        if (!node->id)
            refuse(s, NO_NODES, "the function has a thread launch or a T.attr");
        if (node->kind == STMT_BLOCK ? attrs_find(node->annotations, "auto_copy") != NULL
                                     : node->loop.kind != LOOP_SERIAL || node->annotations.count)
            refuse(s, NODES(node), "{0} is scheduled already");
    }
    return is_root_block(body) ? *body->block : (Block){.body = body};
}

const char *unused_name(Arena *arena, Map *names, const char *stem)
{
    const char *name = stem;
    for (int *uses = map_get_text(names, stem); map_get_text(names, name);)
        name = arena_printf(arena, "%s_%d", stem, ++*uses);
    map_put_text(arena, names, name, NEW(arena, int));
    return name;
}

const Expr *axis_for_loop(Arena *arena, const char *loop_name, DType dtype)
{
    return expr_var(arena, arena_printf(arena, "v%s", loop_name), dtype);
}

void set_root(Schedule *s, Block fields)
{
    Func func = *s->state.func;
    fields.name = "root";
    fields.body = stmt_with_distinct_lets(s->arena, fields.body);
    func.body = is_root_block(func.body) ? stmt_with_block(s->arena, func.body, fields)
                                         : stmt_block(s->arena, fields);
    func.is_s_tir = true;
    sch_set_func(s, func_new(s->arena, func));
    s->state.is_restaged = true;
}
