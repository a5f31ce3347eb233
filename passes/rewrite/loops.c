/* Conditions on a loop that is to be cut up, its factors, and guards for its tail. */
#include "passes/rewrite/loops.h"

#include "ir/query.h"
#include "ir/visit.h"

void require_unit_steps(Schedule *s, const Stmt *loop)
{
    if (loop->annotations.count)
        refuse(s, NODES(loop),
               "{0} has the annotation '%s', which would be lost; annotate afterwards",
               loop->annotations.items[0].key);
    if (loop->loop.kind == LOOP_THREAD)
        refuse(s, NODES(loop), "{0} is bound to %s already; bind afterwards", loop->loop.thread);
    if (loop->loop.step && !expr_is_int(loop->loop.step, 1))
        refuse(s, NODES(loop), "{0} moves in steps of %s, not of 1",
               expr_text(s->arena, loop->loop.step));
}

void require_plain_loop(Schedule *s, const Stmt *loop)
{
    require_unit_steps(s, loop);
    if (!expr_is_int(loop->loop.min, 0) &&
        !can_prove(analyzer_new(s->arena), expr_op_int(s->arena, OP_EQ, loop->loop.min, 0)))
        refuse(s, NODES(loop), "{0} starts at %s, not at 0", expr_text(s->arena, loop->loop.min));
}

Exprs loop_factors(Schedule *s, const Stmt *loop, Values factors, int *missing)
{
    const DType type = loop->loop.var->dtype;
    Exprs result = {0};
    *missing = -1;
    if (!factors.count)
        refuse(s, NODES(loop), "there are no factors for {0}");
    EACH (i, factors) {
        const Value factor = factors.items[i];
        if (factor.kind == V_NONE && *missing >= 0)
            refuse(s, NODES(loop), "only one factor of {0} can be None");
        if (factor.kind == V_NONE) {
            *missing = i;
            PUSH(s->arena, result, NULL);
            continue;
        }
        const Expr *e = factor.kind == V_INT ? expr_int(s->arena, DT_INT64, factor.integer)
                                             : simplify(analyzer_new(s->arena), factor.expr);
        if (!dtype_is_index(e->dtype) || e->holds & (HAS_LOAD | HAS_EFFECT))
            refuse(s, NODES(loop), "the factor %s is not an integer size", expr_text(s->arena, e));
        if (e->kind == EXPR_INT && e->value <= 0)
            refuse(s, NODES(loop), "a factor of {0} must be positive, not %lld",
                   (long long)e->value);
        if (e->kind == EXPR_INT && !dtype_holds(type, e->value))
            refuse_unsafe(s, NODES(loop), "the factor %lld overflows the %s of {0}",
                          (long long)e->value, DTYPE_NAME(type));
        PUSH(s->arena, result, expr_convert(s->arena, type, e));
    }
    return result;
}

typedef struct {
    Rewriter base;
    const Expr *condition;
} Guarding;

static bool bounds_read_memory(const Stmt *loop)
{
    return (loop->loop.min->holds | loop->loop.extent->holds) & (HAS_LOAD | HAS_EFFECT);
}

static bool takes_guard_inside(const Stmt *node)
{
    if (node->kind == STMT_SEQ) {
        EACH (i, node->seq)
            if (node->seq.items[i]->kind >= STMT_BIND && node->seq.items[i]->kind <= STMT_DECL)
                return false;
    }
    if (!(node->holds & HAS_BLOCK))
        return false;
    if (node->kind == STMT_IF)
        return !(node->branch.condition->holds & (HAS_LOAD | HAS_EFFECT));
    return node->kind == STMT_SEQ || node->kind == STMT_ATTR ||
           (node->kind == STMT_FOR && !bounds_read_memory(node));
}

static const Stmt *add_guard(Rewriter *r, const Stmt *node)
{
    const Expr *condition = ((Guarding *)r)->condition;
    if (node->kind != STMT_BLOCK)
        return takes_guard_inside(node) ? stmt_map(r, node)
                                        : stmt_if(r->arena, condition, node, NULL);
    /* The older predicate may read memory that only the new one keeps in bounds. */
    Block block = *node->block;
    block.predicate = block.predicate->holds & HAS_LOAD
                          ? expr_and(r->arena, condition, block.predicate)
                          : expr_and(r->arena, block.predicate, condition);
    return stmt_with_block(r->arena, node, block);
}

const Stmt *guard_body(Arena *arena, const Stmt *body, const Expr *condition)
{
    return add_guard(&(Guarding){{.arena = arena, .stmt = add_guard}, condition}.base, body);
}

void sch_set_loop_kind(Schedule *s, const Stmt *loop, LoopKind kind, ThreadAxis axis)
{
    loop = sch_current(s, loop);
    Loop fields = loop->loop;
    fields.kind = kind;
    fields.axis = axis;
    fields.thread = thread_axis_name(axis);
    sch_replace(s, loop, stmt_with_loop(s->arena, loop, fields));
}
