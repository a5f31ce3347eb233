/* Proves `x <= m` by finding x among the operands of the maximum m.
 *
 * The maximum is opened through its partial results and parts. An operand that is x but for its
 * indices is then taken for a write that may cover the indices of x. */
#include "passes/validate/validate.h"

#include "ir/analysis/coverage.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/validate/proof.h"

enum { MOST_VISITED_NODES = 400 };

typedef struct {
    Dataflow *f;
    const Expr *x; /* over loops, and without maps */
    int fuel;
    const Expr *found; /* a condition on the loops, under which it is an operand */
} Search;

/* Gives `operands` the indices of `e`, and `cell` those of `x`; false if more differs. */
static bool pair_indices(Search *s, const Expr *e, const Expr *x, Access *operands, Exprs *cell)
{
    Arena *arena = s->f->arena;
    if (--s->fuel < 0 || (e->holds | x->holds) & HAS_EFFECT)
        return false;
    if (e == x && !expr_uses_domain(e, operands->domain))
        return true;
    if (dtype_is_index(e->dtype) && dtype_is_index(x->dtype) && !expr_reads_memory(e) &&
        !expr_reads_memory(x)) {
        const int known = exprs_find(operands->indices, e);
        if (known >= 0)
            return cell->items[known] == x;
        PUSH(arena, operands->indices, e);
        PUSH(arena, *cell, x);
        return true;
    }
    if (e->kind != x->kind || e->op != x->op || !dtype_equal(e->dtype, x->dtype) ||
        e->kind <= EXPR_VAR || e->kind == EXPR_LET || e->kind > EXPR_CALL ||
        (e->kind >= EXPR_LOAD && (e->buffer != x->buffer || e->builtin != x->builtin)))
        return false;
    const Exprs own = e->kind >= EXPR_LOAD ? e->args : EXPRS(e->a, e->b, e->c),
                wanted = x->kind >= EXPR_LOAD ? x->args : EXPRS(x->a, x->b, x->c);
    for (int i = 0; own.count == wanted.count && i < own.count && own.items[i]; i++)
        if (!pair_indices(s, own.items[i], wanted.items[i], operands, cell))
            return false;
    return own.count == wanted.count;
}

static bool note_if_alike(Search *s, Access operands, const Expr *e)
{
    Arena *arena = s->f->arena;
    Exprs cell = {0}, conditions = {0};
    e = unfold_all(s->f, e);
    if (!e || !pair_indices(s, e, s->x, &operands, &cell) ||
        !cover_conditions(arena, &operands, 0, cell, &conditions))
        return false;
    s->found = expr_or(arena, s->found, expr_conjunction(arena, conditions));
    return true;
}

/* `e` is an operand at each point of the domain of `around` at which its guards hold. */
static void open_maximum(Search *s, Access around, const Expr *e)
{
    Arena *arena = s->f->arena;
    const Definition *d = definition_loaded(s->f, e);
    const Expr *part[3];
    if (--s->fuel < 0 || note_if_alike(s, around, e))
        return;
    if (expr_is_op(e, OP_MAX)) {
        open_maximum(s, around, e->a);
        open_maximum(s, around, e->b);
    } else if (is_choice(e, part) && !expr_reads_memory(part[0])) {
        for (int arm = 1; arm <= 2; arm++) {
            Access within = around;
            expr_conjuncts(arena, arm == 1 ? part[0] : expr_not(arena, part[0]), &within.guards);
            open_maximum(s, within, part[arm]);
        }
    } else if (d && d->values.count && !d->fold) {
        open_maximum(s, around, unfold(s->f, e));
    } else if (d && d->fold && d->fold->term && d->fold->op == OP_MAX) {
        const FoldInstance fold = fold_instantiate(s->f, e);
        open_maximum(s, around, fold.starts.items[0]);
        PUSH_ALL(arena, around.domain, fold.terms);
        PUSH_ALL(arena, around.guards, fold.filters);
        open_maximum(s, around, fold.term);
    }
}

static bool is_at_most(Dataflow *f, const Access *store, const Expr *x, const Expr *maximum)
{
    Arena *arena = f->arena;
    const Subst bindings = access_bindings(arena, store);
    Search s = {f, unfold_all(f, expr_subst(arena, resolve_loads(f, store, x), &bindings)),
                MOST_VISITED_NODES, expr_bool(arena, false)};
    if (s.x)
        open_maximum(&s, (Access){0},
                     expr_subst(arena, resolve_loads(f, store, maximum), &bindings));
    return premises_imply(premises_at(f->program, store), s.found);
}

static bool is_exp_of_difference(const Expr *e)
{
    if (!expr_is_call(e, BUILTIN_EXP) || !dtype_is_float(e->dtype) || e->dtype.lanes != 1)
        return false;
    const Expr *exponent = e->args.items[0];
    return expr_is_op(exponent, OP_SUB) && exponent->b->holds & HAS_LOAD;
}

/* The calls of a store, as it spells them, for which the proof holds there. Its access has values
 * in place of names, so the same calls unless a value adds one. */
static Exprs nonpositive_exponentials(Dataflow *f, const Access *store)
{
    const NodeQuery query = {.kinds = KIND(EXPR_CALL), .holds = HAS_CALL};
    const Exprs spelled = find_subexprs(f->arena, store->stmt->store.value, query),
                calls = find_subexprs(f->arena, store->stored, query);
    Exprs proved = {0};
    for (int i = 0; i < calls.count && calls.count == spelled.count; i++) {
        const Expr *call = calls.items[i];
        if (is_exp_of_difference(call) &&
            is_at_most(f, store, call->args.items[0]->a, call->args.items[0]->b))
            PUSH(f->arena, proved, spelled.items[i]);
    }
    return proved;
}

typedef struct {
    Rewriter base;
    Map clamped; /* by the old store */
} Clamper;

static const Stmt *clamp_stmt(Rewriter *r, const Stmt *s)
{
    const Stmt *clamped = map_get(&((Clamper *)r)->clamped, s);
    return clamped ? clamped : s->holds & HAS_CALL ? stmt_map(r, s) : s;
}

const Stmt *clamp_nonpositive_exponents(Arena *arena, const Func *func, const Stmt *tree)
{
    if (!(tree->holds & HAS_CALL) || !stmt_has(tree, NULL, is_exp_of_difference))
        return tree;
    Program *program = program_new(arena, func, func_facts(arena, func));
    Dataflow *f = plain_dataflow(program);
    Clamper clamper = {.base = {arena, .stmt = clamp_stmt}};
    EACH (i, program->footprint.list) {
        const Access *store = &program->footprint.list.items[i];
        if (!store->stored || store->stmt->kind != STMT_STORE)
            continue;
        const Exprs calls = nonpositive_exponentials(f, store);
        Exprs clamped = {0};
        EACH (k, calls) {
            const Expr *exponent = calls.items[k]->args.items[0];
            /* LLVM makes two instructions of a minimum with the other zero. */
            const Expr *zero = expr_float(arena, exponent->dtype, -0.0);
            PUSH(arena, clamped,
                 expr_call(arena, exponent->dtype, BUILTIN_EXP,
                           EXPRS(expr_binary(arena, OP_MIN, zero, exponent))));
        }
        /* A statement that stands in two places is left as it is. */
        const bool is_kept = !calls.count || map_get(&clamper.clamped, store->stmt);
        map_put(arena, &clamper.clamped, store->stmt,
                is_kept ? store->stmt : stmt_replace_exprs(arena, store->stmt, calls, clamped));
    }
    return clamp_stmt(&clamper.base, tree);
}
