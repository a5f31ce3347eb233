/* Feeds ranges and conditions to an analyzer, and keeps them for the solver. */
#include "ir/analysis/premises.h"

#include "ir/query.h"

static void list_factors(Arena *arena, const Expr *e, Exprs *factors)
{
    if (expr_is_op(e, OP_MUL)) {
        list_factors(arena, e->a, factors);
        list_factors(arena, e->b, factors);
    } else {
        PUSH(arena, *factors, e);
    }
}

/* If a product is positive and at most one factor may be negative, each factor is positive. That
 * is how a fused loop that runs at all says that its parts would have. */
static void assume_positive_product(Premises *p, const Expr *product)
{
    Arena *arena = analyzer_arena(p->an);
    Exprs factors = {0}, doubtful = {0};
    list_factors(arena, product, &factors);
    int may_be_negative = 0;
    EACH (i, factors) {
        const int64_t least = const_bounds(p->an, factors.items[i]).min;
        may_be_negative += least < 0;
        if (least < 1)
            PUSH(arena, doubtful, expr_op_int(arena, OP_GE, factors.items[i], 1));
    }
    for (int i = 0; may_be_negative <= 1 && i < doubtful.count; i++) {
        analyzer_assume(p->an, doubtful.items[i]);
        PUSH(arena, p->conditions, doubtful.items[i]);
    }
}

Premises premises_with(Premises p, Domain domain, Exprs conditions)
{
    Arena *arena = analyzer_arena(p.an);
    /* Conditions on sizes come first, since a variable's bounds are found when it is bound. */
    for (int is_late = 0; is_late < 2; is_late++) {
        EACH (i, conditions)
            if (expr_uses_domain(conditions.items[i], domain) == is_late)
                analyzer_assume(p.an, conditions.items[i]);
        if (!is_late)
            analyzer_bind_domain(p.an, domain);
    }
    PUSH_ALL(arena, p.domain, domain);
    PUSH_ALL(arena, p.conditions, conditions);
    EACH (i, domain)
        if (expr_is_op(domain.items[i].range.extent, OP_MUL))
            assume_positive_product(&p, domain.items[i].range.extent);
    EACH (i, conditions) {
        const Expr *e = conditions.items[i];
        if (expr_is_op(e, OP_LT) && expr_is_op(e->b, OP_MUL) && const_bounds(p.an, e->a).min >= 0)
            assume_positive_product(&p, e->b);
    }
    p.mark = analyzer_mark(p.an);
    return p;
}

Premises premises_new(Arena *arena, Domain domain, Exprs conditions)
{
    return premises_with((Premises){.an = analyzer_new(arena)}, domain, conditions);
}

Premises premises_assuming(Premises p, const Expr *condition)
{
    Exprs parts = {0};
    expr_conjuncts(analyzer_arena(p.an), condition, &parts);
    return premises_with(p, (Domain){0}, parts);
}

void premises_restore(Premises p)
{
    analyzer_restore(p.an, p.mark);
}

static bool solver_proves(Premises p, const Expr *claim)
{
    Arena *arena = analyzer_arena(p.an);
    PUSH(arena, p.conditions, expr_not(arena, claim));
    return is_impossible(arena, p.domain, p.conditions);
}

/* The arguments come in the order of their cost. */
bool premises_imply(Premises p, const Expr *claim)
{
    if (expr_is_int(claim, 1) || exprs_find(p.conditions, claim) >= 0 ||
        holds_plainly(p.an, p.conditions, claim))
        return true;
    if (expr_is_op(claim, OP_AND))
        return premises_imply(p, claim->a) && premises_imply(p, claim->b);
    if (is_refuted(p.an, p.conditions, claim))
        return false;
    const Expr *simpler = cancel_sizes(p.an, claim);
    return can_prove(p.an, simpler) || (simpler != claim && can_prove(p.an, claim)) ||
           solver_proves(p, claim) || (simpler != claim && solver_proves(p, simpler));
}

bool premises_imply_all(Premises p, Exprs claims)
{
    EACH (i, claims)
        if (!premises_imply(p, claims.items[i]))
            return false;
    return true;
}

static void add_fact(Arena *arena, Exprs *facts, const Expr *fact)
{
    if (exprs_find(*facts, fact) < 0)
        PUSH(arena, *facts, fact);
}

Exprs func_facts(Arena *arena, const Func *func)
{
    Exprs facts = {0}, sizes = {0}, derived = {0};
    EACH (i, func->params) {
        const Exprs shape =
            func->params.items[i].buffer ? func->params.items[i].buffer->shape : (Exprs){0};
        EACH (d, shape) {
            expr_collect_vars(arena, shape.items[d], &sizes);
            if (shape.items[d]->depth > 1)
                PUSH(arena, derived, expr_op_int(arena, OP_GE, shape.items[d], 1));
        }
    }
    EACH (i, sizes)
        add_fact(arena, &facts, expr_op_int(arena, OP_GE, sizes.items[i], 1));
    Analyzer *an = derived.count ? premises_new(arena, (Domain){0}, facts).an : NULL;
    EACH (i, derived)
        if (!can_prove(an, derived.items[i]))
            add_fact(arena, &facts, derived.items[i]);
    const Stmt *body = func->body->kind == STMT_BLOCK ? func->body->block->body : func->body;
    for (int i = 0;
         body->kind == STMT_SEQ && i < body->seq.count && body->seq.items[i]->kind == STMT_ASSERT;
         i++)
        if (!expr_reads_memory(body->seq.items[i]->assertion.condition))
            expr_conjuncts(arena, body->seq.items[i]->assertion.condition, &facts);
    return facts;
}
