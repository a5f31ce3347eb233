/* Spreads a loop over a grid, and finds the nests that no thread axis reaches. */
#include "passes/rules/gpu/threads.h"

#include "ir/query.h"

void spread_over_grid(Schedule *s, Value loop, Value threads)
{
    const Value *parts = SPLIT(s, loop, NONE, threads);
    bind_loop(s, parts[0], BLOCK_X);
    bind_loop(s, parts[1], THREAD_X);
}

static bool is_launch(const Stmt *stmt)
{
    return stmt->kind == STMT_LAUNCH ||
           (stmt->kind == STMT_FOR && stmt->loop.kind == LOOP_THREAD) ||
           (stmt->kind == STMT_ATTR && (same_text(stmt->attr.key, "thread_extent") ||
                                        same_text(stmt->attr.key, "virtual_thread")));
}

bool launches_threads(const Stmt *stmt)
{
    return stmt_has(stmt, is_launch, NULL);
}

Stmts host_nests(Schedule *s)
{
    const Stmts nests = stmt_parts(s->arena, sch_root(s)->block->body);
    Stmts found = {0};
    EACH (i, nests)
        if (nests.items[i]->holds & HAS_BLOCK && !launches_threads(nests.items[i]))
            PUSH(s->arena, found, nests.items[i]);
    return found;
}

void warn_of_host_nests(Schedule *s)
{
    const Stmt *body = s->state.func->body;
    if (body->kind != STMT_BLOCK) {
        if (!launches_threads(body))
            sch_warn(s, "no-threads", NO_NODES,
                     "the function has no block that could be given to GPU threads; the step "
                     "make_stages or add_blocks gives it some");
        return;
    }
    const Stmts nests = host_nests(s);
    EACH (i, nests)
        sch_warn(s, "no-threads", NODES(stmt_outer_blocks(s->arena, nests.items[i]).items[0]),
                 "{0} is left outside any GPU thread, so it needs a schedule of its own");
}
