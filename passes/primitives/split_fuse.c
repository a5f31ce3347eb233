/* split and fuse, and the steps that add a loop or a root block. */
#include "ir/analysis/premises.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/loops.h"
#include "passes/schedule/scope.h"

/* The product of `factors`, skipping a NULL. Refuses constants whose product leaves the type. */
static const Expr *checked_product(Schedule *s, const Stmt *loop, DType type, Exprs factors)
{
    const Expr *product = expr_int(s->arena, type, 1);
    int64_t constant = 1;
    EACH (i, factors) {
        const Expr *factor = factors.items[i];
        if (!factor)
            continue;
        if (factor->kind == EXPR_INT &&
            (__builtin_mul_overflow(constant, factor->value, &constant) ||
             !dtype_holds(type, constant)))
            refuse_unsafe(s, NODES(loop), "the number of iterations from {0} on would overflow %s",
                          DTYPE_NAME(type));
        product = expr_mul(s->arena, product, factor);
    }
    return product;
}

/* A new loop is named after the old ones, so each split and fuse in turn would double its name.
 * One that has grown too long starts over from its first word. */
static const Expr *derived_var(Arena *arena, const char *stem, const char *suffix, DType type)
{
    if (strlen(stem) > LONGEST_DERIVED_NAME) {
        const size_t word = 1 + strcspn(stem + 1, "_");
        stem = word > LONGEST_DERIVED_NAME ? "i" : arena_strndup(arena, stem, word);
    }
    return expr_var(arena, text_concat(arena, stem, suffix), type);
}

/* The new loops count from 0. */
static const Expr *from_start(Arena *arena, const Stmt *loop, const Expr *count)
{
    return expr_is_int(loop->loop.min, 0) ? count : expr_add(arena, count, loop->loop.min);
}

/* Keeps what the user wrote at the loop with the nest that replaces it. */
static void replace_loop(Schedule *s, const Stmt *loop, const Stmt *nest, Analyzer *an,
                         bool preserve_unit_iters)
{
    nest = simplify_bindings(an, nest, sch_loops(s, loop), preserve_unit_iters);
    if (loop->comments) {
        Stmt copy = *nest;
        copy.comments = loop->comments;
        nest = stmt_new(s->arena, copy);
    }
    sch_replace(s, loop, nest);
}

static Exprs complete_factors(Schedule *s, Analyzer *an, const Stmt *loop, Values given)
{
    int missing;
    Exprs factors = loop_factors(s, loop, given, &missing);
    const Expr *extent = loop->loop.extent,
               *product = checked_product(s, loop, loop->loop.var->dtype, factors);
    if (missing >= 0) {
        const Expr *tiles = expr_ceildiv(s->arena, extent, product);
        /* TVM leaves a division by T.vscale() whole. */
        factors.items[missing] =
            product->holds & HAS_CALL && expr_is_op(tiles, OP_FLOORDIV)
                ? expr_binary(s->arena, OP_FLOORDIV, simplify(an, tiles->a), tiles->b)
                : simplify(an, tiles);
        checked_product(s, loop, loop->loop.var->dtype, factors);
    } else if (product->holds & HAS_CALL && !s->target) {
        refuse(s, NODES(loop),
               "T.vscale() has no known range without a target; leave one factor of {0} as None");
    } else if (!can_prove(an, expr_ge(s->arena, product, extent))) {
        refuse(s, NODES(loop),
               "the factors multiply to %s, which does not cover the %s iterations of {0}",
               expr_text(s->arena, product), expr_text(s->arena, extent));
    }
    return factors;
}

/* Whether constants divide is for the validator to see. */
static void omit_guard(Schedule *s, const Stmt *loop, const Expr *product)
{
    if (loop->loop.extent->kind == EXPR_INT && product->kind == EXPR_INT)
        return;
    s->state.is_step_trusted = true;
    sch_warn(s, "assumes-divisible", NODES(loop),
             "assuming that the factors divide %s, the extent of {0}; the last tile has no guard",
             expr_text(s->arena, loop->loop.extent));
}

Value prim_split(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *loop = sch_stmt(s, arg[0]);
    require_unit_steps(s, loop);
    Analyzer *an = sch_analyzer(s);
    const Exprs factors = complete_factors(s, an, loop, arg[1].list);

    const Expr *old = loop->loop.var, *value = expr_int(arena, old->dtype, 0);
    Domain parts = {0};
    EACH (i, factors) {
        const Expr *var = derived_var(arena, old->name, text_numbered(arena, "_", i), old->dtype);
        value = expr_add(arena, expr_mul(arena, value, factors.items[i]), var);
        PUSH(arena, parts, (VarRange){var, range_from_zero(arena, factors.items[i])});
    }
    const Subst subst = subst_of(arena, EXPRS(old), EXPRS(from_start(arena, loop, value)));
    sch_claim_all(s, &subst);
    const Stmt *body = stmt_subst(arena, loop->loop.body, &subst);

    const Expr *guard = expr_lt(arena, value, loop->loop.extent);
    const Expr *product = checked_product(s, loop, old->dtype, factors);
    if (product != loop->loop.extent) {
        const int mark = analyzer_mark(an);
        analyzer_bind_domain(an, parts);
        const bool needed = !can_prove(an, guard);
        analyzer_restore(an, mark);
        if (needed && arg[3].integer)
            omit_guard(s, loop, product);
        else if (needed)
            body = guard_body(arena, body, guard);
    }

    const Stmt *nest = nest_loops(arena, parts, body);
    replace_loop(s, loop, nest, an, arg[2].integer);
    Stmts loops = {0};
    for (; loops.count < parts.count; nest = nest->loop.body)
        PUSH(arena, loops, nest);
    return sch_handles(s, loops);
}

static void require_fusable(Schedule *s, Stmts loops)
{
    EACH (i, loops) {
        const Stmt *loop = loops.items[i], *outer = i ? loops.items[i - 1] : NULL;
        require_unit_steps(s, loop);
        if (outer && sch_parent(s, loop) != outer)
            refuse(s, NODES(outer, loop), "{1} is not directly inside {0}");
        if (outer && outer->loop.body != loop)
            refuse(s, NODES(outer, loop), "{1} is not all that {0} holds");
        for (int j = 0; j < i; j++)
            if (expr_uses(loop->loop.extent, loops.items[j]->loop.var) ||
                expr_uses(loop->loop.min, loops.items[j]->loop.var))
                refuse(s, NODES(loops.items[j], loop), "the extent of {1} depends on {0}");
        if (outer && loop->loop.extent->kind == EXPR_INT && loop->loop.extent->value <= 0)
            refuse_unsafe(s, NODES(loop),
                          "{0} has no iterations, so the fused index would divide by zero");
    }
}

/* Two loops that never run may have negative extents, whose product would be positive. */
static Exprs fusable_extents(Schedule *s, Stmts loops)
{
    Exprs extents = {0}, doubtful = {0};
    EACH (i, loops) {
        PUSH(s->arena, extents, loops.items[i]->loop.extent);
        if (LAST(extents)->kind != EXPR_INT && exprs_find(sch_sizes(s), LAST(extents)) < 0)
            PUSH(s->arena, doubtful, LAST(extents));
    }
    if (doubtful.count < 2)
        return extents;
    const Premises known = premises_new(s->arena, sch_loop_domain(s, loops.items[0], NULL),
                                        func_facts(s->arena, s->state.func));
    bool has_negative = false;
    EACH (i, extents) {
        if (premises_imply(known, expr_op_int(s->arena, OP_GE, extents.items[i], 0)))
            continue;
        if (has_negative)
            extents.items[i] = expr_op_int(s->arena, OP_MAX, extents.items[i], 0);
        has_negative = true;
    }
    return extents;
}

Value prim_fuse(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmts loops = sch_stmts(s, arg[0]);
    if (!loops.count)
        refuse(s, NO_NODES, "there are no loops to fuse");
    require_fusable(s, loops);

    Text name = {.arena = arena};
    DType type = loops.items[0]->loop.var->dtype;
    const Exprs extents = fusable_extents(s, loops);
    EACH (i, loops) {
        if (i)
            text_add_char(&name, '_');
        text_add(&name, loops.items[i]->loop.var->name);
        type = dtype_common(type, loops.items[i]->loop.var->dtype);
    }
    const Expr *fused = derived_var(arena, text_string(&name), "_fused", type);
    Analyzer *an = analyzer_new(arena);
    const Expr *extent = simplify(an, checked_product(s, loops.items[0], type, extents));

    Subst subst = {0};
    const Expr *inner = expr_int(arena, type, 1);
    for (int i = loops.count - 1; i >= 0; i--) {
        const Expr *span = i ? simplify(an, expr_mul(arena, extents.items[i], inner)) : NULL;
        const Expr *value =
            expr_floordiv(arena, span ? expr_floormod(arena, fused, span) : fused, inner);
        subst_add(arena, &subst, loops.items[i]->loop.var,
                  from_start(arena, loops.items[i],
                             expr_is_int(extents.items[i], 1) ? expr_int(arena, type, 0) : value));
        inner = span;
    }
    sch_claim_all(s, &subst);
    const Stmt *loop =
        stmt_for(arena, fused, extent, stmt_subst(arena, LAST(loops)->loop.body, &subst));
    replace_loop(s, loops.items[0], loop, an, arg[1].integer);
    return sch_handle(loop);
}

Value prim_add_root_block(Schedule *s, Value *arg)
{
    (void)arg;
    const Stmt *bare = sch_root(s);
    if (same_text(bare->block->name, "root"))
        refuse(s, NO_NODES, "the function has a root block already");
    const Stmt *root = stmt_block(s->arena, (Block){.name = "root", .body = bare});
    sch_replace(s, bare, root);
    return sch_handle(root);
}

Value prim_add_unit_loop(Schedule *s, Value *arg)
{
    const Stmt *node = sch_stmt(s, arg[0]);
    if (node->kind == STMT_BLOCK)
        sch_scope(s, node);
    const Stmt *loop = stmt_for(s->arena, expr_var(s->arena, "u", DT_INT32),
                                expr_int(s->arena, DT_INT32, 1), node);
    sch_replace(s, node, loop);
    return sch_handle(loop);
}
