/* TVM puts one variable in the place of another without a cast, and proves little through one. So
 * where a function mixes int32 and int64, as `T.grid(n, 32)` does, it cannot build some schedules.
 */
#include "passes/rules/index_widths.h"

#include "ir/query.h"
#include "ir/visit.h"

static bool is_wide(const Expr *index)
{
    return dtype_equal(index->dtype, DT_INT64);
}

static bool has_wide_index(const Expr *e)
{
    for (int i = 0; e->kind == EXPR_LOAD && i < e->args.count; i++)
        if (is_wide(e->args.items[i]) && !expr_reads_memory(e->args.items[i]))
            return true;
    return false;
}

static bool is_wide_loop(const Stmt *s)
{
    return s->kind == STMT_FOR && is_wide(s->loop.var);
}

static bool is_narrowed_index(const Expr *e)
{
    return e->kind == EXPR_CAST && dtype_equal(e->dtype, DT_INT32) && is_wide(e->a);
}

typedef struct {
    Visitor base;
    unsigned axes_by_width[2]; /* the thread axes that have a narrow loop, and a wide one */
    bool has_clash, has_narrowed_guard;
} Survey;

static void survey(Visitor *v, const Stmt *s)
{
    Survey *found = (Survey *)v;
    if (stmt_thread_axis(s))
        found->axes_by_width[is_wide(s->loop.var)] |= 1U << s->loop.axis;
    const bool has_threads = found->axes_by_width[0] | found->axes_by_width[1];
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->axes.count; i++) {
        const Axis *axis = &s->block->axes.items[i];
        found->has_clash |=
            (is_wide(axis->value) && !is_wide(axis->var)) ||
            (has_threads && s->block->init && expr_has(axis->value, is_narrowed_index));
    }
    /* TVM places no barrier under such a guard, even where a rule brought in the int64. */
    found->has_narrowed_guard |= has_threads && s->kind == STMT_BLOCK && s->block->init &&
                                 expr_has(s->block->predicate, is_narrowed_index);
    stmt_walk(v, s);
}

bool index_widths_clash(const Func *written, const Func *scheduled)
{
    Survey found = {{survey, NULL}, .has_clash = false};
    visit_stmt(&found.base, scheduled->body);
    return found.has_narrowed_guard ||
           ((found.has_clash || found.axes_by_width[0] & found.axes_by_width[1]) &&
            stmt_has(written->body, is_wide_loop, has_wide_index));
}
