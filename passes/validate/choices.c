/* An update that an `if` skips, or a store that depends on data, may not happen, so no proof can
 * say which store a reader sees. Written with choices, it always stores, and leaves the same
 * values:
 *
 *     if x > best:               taken = x > best
 *         best = x       =>      best = T.if_then_else(taken, x, best)
 *         where = k              where = T.if_then_else(taken, k, where)
 *
 * That form has more accesses, so it serves only for comparing values. */
#include "passes/validate/proof.h"

#include "ir/query.h"
#include "ir/visit.h"

typedef struct {
    Rewriter base;
    bool in_reduction;
} Converter;

static bool only_computes(Stmts parts)
{
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        const bool is_scalar_store =
            part->kind == STMT_STORE && part->store.value->dtype.lanes == 1;
        if ((!is_scalar_store && part->kind != STMT_BIND && part->kind != STMT_ALLOC) ||
            part->holds & (HAS_EFFECT | HAS_DATA))
            return false;
    }
    return true;
}

/* The first store to a variable that the arm declares, which no one sees unless it is taken. */
static bool declares(Stmts parts, int at)
{
    return at > 0 && parts.items[at - 1]->kind == STMT_ALLOC &&
           parts.items[at - 1]->buffer == parts.items[at]->store.buffer;
}

static bool only_updates(Stmts parts)
{
    EACH (i, parts)
        if (parts.items[i]->kind == STMT_STORE && !declares(parts, i) &&
            !expr_uses_buffer(parts.items[i]->store.value, parts.items[i]->store.buffer))
            return false;
    return true;
}

static bool store_to_one_cell(const Stmt *a, const Stmt *b)
{
    return a->kind == STMT_STORE && b->kind == STMT_STORE && a->store.buffer == b->store.buffer &&
           exprs_equal(a->store.indices, b->store.indices);
}

static const Stmt *as_choices(const Converter *c, const Stmt *s)
{
    Arena *arena = c->base.arena;
    const Expr *condition = s->branch.condition;
    const Stmt *then = s->branch.then, *otherwise = s->branch.otherwise;
    Stmts parts = stmt_parts(arena, then);
    const int taken_parts = parts.count;
    if (otherwise)
        PUSH_ALL(arena, parts, stmt_parts(arena, otherwise));
    if (!only_computes(parts))
        return s;
    if (otherwise && store_to_one_cell(then, otherwise))
        return stmt_store(
            arena, then->store.buffer, then->store.indices,
            expr_if_then_else(arena, condition, then->store.value, otherwise->store.value));
    if (!c->in_reduction && !expr_reads_memory(condition) && !only_updates(parts))
        return s;
    const Expr *taken = expr_var(arena, "taken", condition->dtype);
    Stmts always = {0};
    PUSH(arena, always, stmt_new(arena, (Stmt){STMT_BIND, .bind = {taken, condition}}));
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        if (part->kind == STMT_STORE && !declares(parts, i)) {
            const Expr *cell = expr_load(arena, part->store.buffer, part->store.indices);
            const Expr *arms[] = {part->store.value, cell};
            part = stmt_store(
                arena, cell->buffer, cell->args,
                expr_if_then_else(arena, taken, arms[i >= taken_parts], arms[i < taken_parts]));
        }
        PUSH(arena, always, part);
    }
    return stmt_seq(arena, always);
}

static const Stmt *convert(Rewriter *r, const Stmt *s)
{
    Converter *c = (Converter *)r;
    const bool was_in_reduction = c->in_reduction;
    if (s->kind == STMT_BLOCK)
        c->in_reduction = has_reduce_axis(s->block);
    s = stmt_map(r, s);
    c->in_reduction = was_in_reduction;
    return s->kind == STMT_IF && !(s->holds & HAS_EFFECT) ? as_choices(c, s) : s;
}

Program *program_with_choices(Program *program)
{
    Arena *arena = program->arena;
    const Func *func = program->func;
    const Stmt *body = convert(&(Converter){{arena, .stmt = convert}, false}.base, func->body);
    return body == func->body
               ? program
               : program_new(arena, func_with_body(arena, func, body), program->facts);
}
