/* The reductions across threads that TVM cannot lower. It knows a few combiners, by their very
 * text, and starts each thread from the init. */
#include "ir/analysis/reducer.h"
#include "ir/fold.h"
#include "ir/print/print.h"
#include "ir/query.h"
#include "targets/limits.h"

static bool is_known_update(const Expr *value, const Expr *cell)
{
    return value->kind == EXPR_BINARY && value->a == cell && value->dtype.code != TYPE_BOOL &&
           (value->op == OP_ADD || value->op == OP_MUL || value->op == OP_MIN ||
            value->op == OP_MAX);
}

static bool is_same_number(const Expr *a, const Expr *b)
{
    return a == b || (a->kind == EXPR_FLOAT && b->kind == EXPR_FLOAT && a->real == b->real);
}

static const char *identity_text(Arena *arena, const Expr *identity)
{
    const DType type = identity->dtype;
    const bool is_lowest = identity == expr_lowest(arena, type);
    if (!is_lowest && identity != expr_highest(arena, type))
        return expr_brief(arena, identity);
    return arena_printf(arena, "T.%s_value(\"%s\")", is_lowest ? "min" : "max", DTYPE_NAME(type));
}

/* An update that is no reducer at all is a race, which the validator reports. */
static const char *unknown_combiner(Arena *arena, const Block *block)
{
    Reducer r;
    Exprs starts;
    if (!reducer_recognise(arena, block->body, &r) ||
        !reducer_initial_values(arena, &r, block->init, &starts))
        return NULL;
    const Expr *value = r.stores.items[0]->store.value;
    if (r.cells.count == 1 && !is_known_update(value, r.cells.items[0]))
        return arena_printf(arena,
                            "by %s; TVM takes x + y, x * y, T.min(x, y) and T.max(x, y) of "
                            "numbers, with the result as x",
                            expr_brief(arena, value));
    EACH (i, starts)
        if (!is_same_number(starts.items[i], r.identities.items[i]))
            return arena_printf(arena, "starting from %s; TVM takes only %s",
                                expr_brief(arena, starts.items[i]),
                                identity_text(arena, r.identities.items[i]));
    return NULL;
}

Obstacle thread_reduction_obstacle(Arena *arena, const Stmt *block, Stmts loops)
{
    const Stmt *threads = NULL, *intruder = NULL;
    bool is_reducing = false;
    for (int i = 0; block->block->init && i < loops.count; i++) {
        const Stmt *loop = loops.items[i];
        if (binds_axis_kind(block->block, loop->loop.var, AXIS_REDUCE)) {
            is_reducing = true;
            threads = is_thread_axis(loop->loop.axis) ? loop : threads;
        } else if (is_reducing) {
            intruder = loop;
        }
    }
    if (!threads)
        return (Obstacle){0};
    const char *how = intruder ? arena_printf(arena, "with %s inside its reduce loops",
                                              stmt_label(arena, intruder))
                               : unknown_combiner(arena, block->block);
    return (Obstacle){threads, how ? arena_printf(arena, "across whose threads %s reduces %s",
                                                  stmt_label(arena, block), how)
                                   : NULL};
}
