/* Finds the cells that a producer makes in one iteration of the loop around it and its readers. */
#include "passes/rewrite/sliding_window.h"

#include "ir/query.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

const Stmt *compute_level(const Stmt *scope, Users users)
{
    const Stmt *level = scope;
    const Stmts path = users.count > 1 ? users.items[0].path : (Stmts){0};
    EACH (depth, path) {
        EACH (i, users)
            if (depth >= users.items[i].path.count ||
                users.items[i].path.items[depth] != path.items[depth])
                return level;
        if (path.items[depth]->kind == STMT_FOR)
            level = path.items[depth];
    }
    return level;
}

Window window_of(Schedule *s, const Stmt *block, const Buffer *buffer)
{
    Arena *arena = s->arena;
    Window window = {.block = block, .scope = sch_scope(s, block)};
    if (require_allocated(s, block, buffer)->id != window.scope->id)
        refuse(s, NODES(block, window.scope), "%s is allocated outside {1}, the scope of {0}",
               buffer->name);
    window.users = scope_users(s, window.scope, buffer);
    window.level = compute_level(window.scope, window.users);

    Analyzer *an = sch_analyzer(s);
    const Subst bindings = subst_bindings(arena, block->block);
    const Domain inner = sch_loop_domain(s, block, window.level);
    const Regions writes = block->block->writes;
    window.cell = region_subst(arena, writes.items[regions_find(writes, buffer)], &bindings);
    window.region = region_whole(arena, buffer);
    EACH (d, window.cell.ranges)
        window.region.ranges.items[d] =
            interval_cover(an, interval_relax(an, window.cell.ranges.items[d], inner),
                           window.region.ranges.items[d]);
    return window;
}

void require_sole_writer(Schedule *s, const Window *window)
{
    EACH (i, window->users) {
        const User user = window->users.items[i];
        if (user.writes && user.stmt != window->block)
            refuse(s, NODES(window->block, user.stmt),
                   "%s must have one writer, but both {0} and {1} write it",
                   window->cell.buffer->name);
    }
}

bool index_wraps(const Expr *index, const Expr *size)
{
    return expr_is_op(index, OP_FLOORMOD) && size->kind == EXPR_INT &&
           expr_is_int(index->b, size->value);
}

bool may_be_negative(Arena *arena, const Access *access, int dim)
{
    return access_solve(arena, access, expr_op_int(arena, OP_LT, access->indices.items[dim], 0))
               .answer != ANSWER_NEVER;
}

const Buffer *buffer_with_extent(Arena *arena, const Buffer *buffer, int dim, const Expr *size)
{
    Buffer fields = *buffer;
    UNSHARE(arena, fields.shape);
    fields.shape.items[dim] = expr_convert(arena, fields.shape.items[dim]->dtype, size);
    return buffer_new(arena, fields);
}
