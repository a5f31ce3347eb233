/* The instructions that only look things up. */
#include "ir/query.h"
#include "passes/schedule/scope.h"

Value prim_get_sblock(Schedule *s, Value *arg)
{
    const char *name = arg[0].string;
    const Stmts found = sch_blocks_named(s, name);
    if (found.count > 1)
        refuse(s, found,
               "%d blocks are named \"%s\"; a recipe can choose one as %s#1, and a trace with "
               "get_child_blocks",
               found.count, name, name);
    if (found.count == 1)
        return sch_handle(found.items[0]);

    const Stmts blocks = stmt_blocks(s->arena, s->state.func->body);
    Strings names = {0};
    EACH (i, blocks)
        PUSH(s->arena, names, blocks.items[i]->block->name);
    refuse(s, NO_NODES, "no block is named \"%s\"%s", name, text_suggestion(s->arena, name, names));
}

Value prim_get_loops(Schedule *s, Value *arg)
{
    return sch_handles(s, sch_loops(s, sch_stmt(s, arg[0])));
}

Value prim_get_child_blocks(Schedule *s, Value *arg)
{
    return sch_handles(s, stmt_child_blocks(s->arena, sch_stmt(s, arg[0])));
}

Value prim_get_producers(Schedule *s, Value *arg)
{
    return sch_handles(s, sch_producers(s, sch_stmt(s, arg[0])));
}

Value prim_get_consumers(Schedule *s, Value *arg)
{
    return sch_handles(s, sch_consumers(s, sch_stmt(s, arg[0])));
}

Value prim_get_output_blocks(Schedule *s, Value *arg)
{
    const Stmt *scope = sch_stmt(s, arg[0]);
    const Stmts blocks = stmt_blocks(s->arena, scope->block->body);
    Stmts outputs = {0};
    EACH (i, blocks)
        if (declares_output(s, blocks.items[i]))
            PUSH(s->arena, outputs, blocks.items[i]);
    return sch_handles(s, outputs);
}
