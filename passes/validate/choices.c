/* A reduction that skips terms with an `if` stores nothing for some of them, so no proof can say
 * which store a reader sees. Written with choices, it always stores, and leaves the same values:
 *
 *     if x > best:               taken = x > best
 *         best = x       =>      best = T.if_then_else(taken, x, best)
 *         where = k              where = T.if_then_else(taken, k, where)
 *
 * That form has more accesses, so it serves only for comparing values. */
#include "passes/validate/proof.h"

#include "ir/visit.h"

static bool only_computes(Stmts parts)
{
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        const bool is_scalar_store =
            part->kind == STMT_STORE && part->store.value->dtype.lanes == 1;
        if ((!is_scalar_store && part->kind != STMT_BIND) || part->holds & (HAS_EFFECT | HAS_DATA))
            return false;
    }
    return true;
}

static const Stmt *if_to_choices(Rewriter *r, const Stmt *s)
{
    Arena *arena = r->arena;
    s = stmt_map(r, s);
    if (s->kind != STMT_IF || s->branch.otherwise || s->holds & HAS_EFFECT)
        return s;
    const Stmts parts = stmt_parts(arena, s->branch.then);
    if (!only_computes(parts))
        return s;
    const Expr *taken = expr_var(arena, "taken", s->branch.condition->dtype);
    Stmts always = {0};
    PUSH(arena, always, stmt_new(arena, (Stmt){STMT_BIND, .bind = {taken, s->branch.condition}}));
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        if (part->kind == STMT_STORE) {
            const Expr *cell = expr_load(arena, part->store.buffer, part->store.indices);
            part = stmt_store(arena, cell->buffer, cell->args,
                              expr_if_then_else(arena, taken, part->store.value, cell));
        }
        PUSH(arena, always, part);
    }
    return stmt_seq(arena, always);
}

static const Stmt *convert_reductions(Rewriter *r, const Stmt *s)
{
    if (s->kind != STMT_BLOCK || !has_reduce_axis(s->block) || s->block->body->holds & HAS_BLOCK)
        return s->holds & HAS_BLOCK ? stmt_map(r, s) : s;
    const Stmt *body = if_to_choices(&(Rewriter){r->arena, .stmt = if_to_choices}, s->block->body);
    return body == s->block->body ? s : stmt_with_body(r->arena, s, body);
}

Program *program_with_choices(Program *program)
{
    Arena *arena = program->arena;
    const Func *func = program->func;
    const Stmt *body =
        convert_reductions(&(Rewriter){arena, .stmt = convert_reductions}, func->body);
    return body == func->body
               ? program
               : program_new(arena, func_with_body(arena, func, body), program->facts);
}
