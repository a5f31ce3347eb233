/* Reductions across threads that TVM builds wrongly, without a word. It combines the threads'
 * values only in a block that it takes for a reduction; in any other they race. */
#include "passes/validate/built.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "passes/validate/validate.h"

static bool has_second_writer(Arena *arena, const Access *write, const Func *whole)
{
    const Stmts blocks = write->blocks;
    const Stmt *scope = blocks.count > 2 ? blocks.items[blocks.count - 2] : whole->body;
    const Buffer *buffer = write->stmt->store.buffer;
    const Stmts users =
        find_stmts(arena, stmt_body(scope),
                   (NodeQuery){KIND(STMT_BLOCK), .outermost = true, .mentions = buffer->mention});
    int writers = 0;
    EACH (i, users)
        writers += regions_find(users.items[i]->block->writes, buffer) >= 0;
    return writers > 1;
}

static bool hides_a_loop(const Expr *e, Exprs loops)
{
    if (e->kind == EXPR_BINARY)
        return hides_a_loop(e->a, loops) || hides_a_loop(e->b, loops);
    return e->kind == EXPR_CAST && expr_uses_any(e, loops);
}

static bool is_negation(const Expr *e)
{
    return expr_is_op(e, OP_MUL) && e->b->kind == EXPR_INT && e->b->value < 0;
}

/* TVM reads less than iter_map.h does: no negative factor, and in a guard only bounds on what the
 * bindings count. */
static bool is_plain(Arena *arena, Exprs bindings, const Expr *guard, Exprs loops)
{
    EACH (i, bindings)
        if (expr_has(bindings.items[i], is_negation))
            return false;
    Exprs conditions = {0};
    expr_conjuncts(arena, guard, &conditions);
    EACH (i, conditions) {
        const Expr *e = conditions.items[i];
        if (e->kind == EXPR_BINARY && expr_uses_any(e->a, loops) && expr_uses_any(e->b, loops))
            return false;
    }
    EACH (i, loops)
        if (expr_uses(guard, loops.items[i]) && !exprs_use(bindings, loops.items[i]))
            return false;
    return true;
}

static const char *binding_fault(Program *program, const Access *write)
{
    Arena *arena = program->arena;
    const Block *block = write->block->block;
    const Exprs bindings = block_values(arena, block);
    Domain domain = {0};
    Exprs loops = {0};
    EACH (i, write->loops) {
        const Stmt *loop = write->loops.items[i];
        if (loop->kind == STMT_WHILE)
            continue;
        if (loop->loop.step && exprs_use(bindings, loop->loop.var))
            return arena_printf(arena, "%s has a step", stmt_label(arena, loop));
        PUSH(arena, domain, (VarRange){loop->loop.var, loop_range(loop)});
        PUSH(arena, loops, loop->loop.var);
    }
    bool has_cast = hides_a_loop(block->predicate, loops);
    EACH (i, bindings)
        has_cast |= hides_a_loop(bindings.items[i], loops);
    if (has_cast)
        return "its bindings mix int32 and int64; the step widen_indices mends that";
    const Expr *guard = expr_is_int(block->predicate, 1) ? NULL : block->predicate;
    return is_plain(arena, bindings, block->predicate, loops) &&
                   iter_map_is_dense(premises_new(arena, (Domain){0}, program->facts).an, bindings,
                                     domain, guard)
               ? NULL
               : "its bindings and T.where are more than splits and fusions of its loops";
}

/* The init runs only with the first term, but across threads TVM runs it in any case. */
static bool may_skip_init(Arena *arena, const Access *write)
{
    Exprs conditions = {0};
    expr_conjuncts(arena, write->block->block->predicate, &conditions);
    EACH (i, conditions) {
        const Expr *e = conditions.items[i];
        if (e->kind != EXPR_BINARY)
            continue;
        const Expr *greater = e->op == OP_LT || e->op == OP_LE ? e->b : e->a;
        EACH (d, write->loops)
            if (write->loops.items[d]->kind == STMT_FOR &&
                expr_uses(greater, write->loops.items[d]->loop.var) &&
                binds_axis_kind(write->block->block, write->loops.items[d]->loop.var, AXIS_REDUCE))
                return true;
    }
    return false;
}

/* Why TVM may build something else than the block's reduction, or NULL. */
static const char *reduction_fault(Program *program, const Access *write, const Func *whole)
{
    const Axes axes = write->block->block->axes;
    EACH (i, axes)
        if (axes.items[i].kind != AXIS_SPATIAL && axes.items[i].kind != AXIS_REDUCE)
            return "an axis is neither spatial nor reduce";
    if (has_second_writer(program->arena, write, whole))
        return "another block writes its result too";
    const char *fault = binding_fault(program, write);
    return fault || !may_skip_init(program->arena, write)
               ? fault
               : "its T.where may skip the first term, and the init with it";
}

void find_unreduced_threads(Program *program, const Usage *usage, const Func *whole,
                            Findings *findings)
{
    EACH (i, usage->writes) {
        const Access *write = usage->writes.items[i];
        if (write->in_init || write->is_opaque || write->stmt->kind != STMT_STORE ||
            usage->buffer == program->footprint.world)
            continue;
        const Stmt *threads = NULL;
        bool is_spread = false, is_virtual = false;
        EACH (d, write->loops) {
            const bool is_across = is_cross_thread_update(write, d);
            threads = is_across ? write->loops.items[d] : threads;
            is_spread |= is_across && is_concurrent_at(write, d);
            is_virtual |= is_virtual_axis(stmt_thread_axis(write->loops.items[d])) &&
                          is_concurrent_at(write, d);
        }
        const char *why = threads && is_virtual ? "it stands under a virtual thread"
                          : is_spread           ? reduction_fault(program, write, whole)
                                                : NULL;
        if (why)
            findings_add(
                program->arena, findings,
                finding_new(program->arena, FINDING_DOUBT, "unreduced-threads", write, NULL,
                            "TVM 0.27 can build %s wrongly across the threads of %s, since %s",
                            stmt_label(program->arena, write->block),
                            stmt_label(program->arena, threads), why));
    }
}

const Stmt *threads_that_drop_guard(const Block *block, Stmts loops)
{
    const Expr *guard = block->predicate;
    const Stmt *threads = NULL;
    if (!block->init || guard->kind == EXPR_INT || expr_is_op(guard, OP_AND) ||
        !block->writes.count || block->writes.items[0].buffer->scope.kind == SCOPE_LOCAL)
        return NULL;
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (loop->kind != STMT_FOR || !binds_axis_kind(block, loop->loop.var, AXIS_REDUCE))
            continue;
        if (expr_uses(guard, loop->loop.var))
            return NULL;
        threads = is_thread_axis(loop->loop.axis) ? loop : threads;
    }
    return threads;
}

void find_dropped_guards(Program *program, Findings *findings)
{
    EACH (i, program->footprint.list) {
        const Access *write = &program->footprint.list.items[i];
        if (write->is_write && write->in_init &&
            threads_that_drop_guard(write->block->block, write->loops))
            findings_add(program->arena, findings,
                         finding_new(program->arena, FINDING_DOUBT, "unguarded-result", write, NULL,
                                     "TVM 0.27 stores the result of %s without its T.where, unless "
                                     "that has a second condition",
                                     stmt_label(program->arena, write->block)));
    }
}
