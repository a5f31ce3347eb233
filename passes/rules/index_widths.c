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
    bool has_narrow_axis;      /* that is bound to a wide value */
    bool has_cast_reduction;   /* under threads, where TVM then takes it for none */
} Survey;

static void survey_block(Survey *found, const Block *block)
{
    const bool may_cross_threads =
        block->init && (found->axes_by_width[0] | found->axes_by_width[1]);
    found->has_cast_reduction |= may_cross_threads && expr_has(block->predicate, is_narrowed_index);
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        found->has_narrow_axis |= is_wide(axis->value) && !is_wide(axis->var);
        found->has_cast_reduction |= may_cross_threads && expr_has(axis->value, is_narrowed_index);
    }
}

static void survey(Visitor *v, const Stmt *s)
{
    Survey *found = (Survey *)v;
    if (stmt_thread_axis(s))
        found->axes_by_width[is_wide(s->loop.var)] |= 1U << s->loop.axis;
    if (s->kind == STMT_BLOCK)
        survey_block(found, s->block);
    stmt_walk(v, s);
}

/* Rules bring int64 into functions that have none, as TVM's do; only a cast makes that harmful. */
bool index_widths_clash(const Func *written, const Func *scheduled)
{
    Survey found = {{survey, NULL}, .has_narrow_axis = false};
    visit_stmt(&found.base, scheduled->body);
    return found.has_cast_reduction ||
           ((found.has_narrow_axis || found.axes_by_width[0] & found.axes_by_width[1]) &&
            stmt_has(written->body, is_wide_loop, has_wide_index));
}
