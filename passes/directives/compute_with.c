/* compute_with: two independent nests share their outer loops. */
#include "passes/directives/compute_with.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"
#include "passes/rewrite/accesses.h"
#include "passes/rewrite/loops.h"

/* The loops to share, outermost first, without those that the nests already have in common. */
typedef struct {
    Stmts own, sibling;
    bool *ends_together; /* for each */
} Pairing;

static bool *read_align(Schedule *s, Value align, int count)
{
    bool *at_end = NEW_ARRAY(s->arena, bool, count);
    for (int i = 0; align.kind && i < (align.kind == V_LIST ? align.list.count : count); i++) {
        const Value word = align.kind == V_LIST ? align.list.items[i] : align;
        if (word.kind != V_STRING)
            reject(s, "wrong-type", "'align' must be start or end, or a list of those");
        const bool is_end = word_index(s, "align", word.string, WORDS("start", "end"));
        if (i < count)
            at_end[i] = is_end;
    }
    if (align.kind == V_LIST && align.list.count != count)
        refuse(s, NO_NODES, "'align' has length %d, but the loop is at depth %d", align.list.count,
               count);
    return at_end;
}

static void require_shareable(Schedule *s, Stmts loops)
{
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (loop->loop.kind != LOOP_SERIAL)
            refuse(s, NODES(loop), "{0} is not serial, so it cannot be shared");
        require_unit_steps(s, loop);
        if (i + 1 < loops.count && loop->loop.body != loops.items[i + 1])
            refuse(s, NODES(loop, loops.items[i + 1]),
                   "{0} holds more than {1}, so the two cannot both be shared");
    }
}

/* Halide's own condition: neither stage uses what the other makes. */
static void require_independent_nests(Schedule *s, const Stmt *own, const Stmt *sibling)
{
    const Stmts parts = stmt_parts(s->arena, stmt_body(sch_parent(s, own)));
    if (stmts_find(parts, own) < 0 || stmts_find(parts, sibling) < 0)
        refuse(s, NODES(own, sibling), "{0} and {1} are not statements of one sequence");
    const Accesses first = sch_accesses_of(s, own), second = sch_accesses_of(s, sibling);
    EACH (i, first)
        EACH (j, second) {
            const Access *x = &first.items[i], *y = &second.items[j];
            if (x->buffer == y->buffer && (x->is_write || y->is_write))
                refuse_unsafe(s, NODES(x->stmt, y->stmt),
                              "the nests cannot share loops: %s conflicts with %s",
                              access_text(s->arena, x), access_text(s->arena, y));
        }
}

static Pairing pair_loops(Schedule *s, const Stmt *block, const Stmt *loop, Value align)
{
    Stmts own = sch_loops(s, block), sibling = sch_loops(s, loop);
    PUSH(s->arena, sibling, loop);
    bool *at_end = read_align(s, align, sibling.count);
    if (sch_scope(s, block) != sch_scope(s, loop) || stmts_find(own, loop) >= 0)
        refuse(s, NODES(loop, block), "{0} must belong to a nest beside that of {1}");
    if (own.count < sibling.count)
        refuse(s, NODES(block, loop), "{0} has %d loop%s, but {1} is at depth %d", own.count,
               own.count == 1 ? "" : "s", sibling.count);
    int common = 0;
    while (own.items[common] == sibling.items[common])
        common++;
    const Pairing pairing = {SLICE(Stmts, own, common, sibling.count),
                             SLICE(Stmts, sibling, common, sibling.count), at_end + common};
    require_shareable(s, pairing.own);
    require_shareable(s, pairing.sibling);
    require_independent_nests(s, pairing.own.items[0], pairing.sibling.items[0]);
    return pairing;
}

bool merge_equal_nests(Schedule *s, Value block, Value loop, Value align)
{
    const Pairing pairing = pair_loops(s, sch_stmt(s, block), sch_stmt(s, loop), align);
    EACH (i, pairing.own)
        if (!expr_is_int(pairing.own.items[i]->loop.min, 0) ||
            !expr_is_int(pairing.sibling.items[i]->loop.min, 0) ||
            !can_prove_equal(sch_analyzer(s), pairing.own.items[i]->loop.extent,
                             pairing.sibling.items[i]->loop.extent))
            return false;
    DO(s, merge, LIST(loop, traced_loop(s, block, LAST(pairing.own))));
    return true;
}

/* The body of `loops`, running under `shared` instead. */
static const Stmt *rebased_body(Schedule *s, Stmts loops, Domain shared, const bool *ends_together)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    Subst shifted = {0};
    const Expr *guard = expr_bool(arena, true);
    EACH (i, loops) {
        const Expr *var = shared.items[i].var, *extent = loops.items[i]->loop.extent;
        const Expr *slack = simplify(an, expr_sub(arena, shared.items[i].range.extent, extent));
        const Expr *value = expr_add(arena, ends_together[i] ? expr_sub(arena, var, slack) : var,
                                     expr_subst(arena, loops.items[i]->loop.min, &shifted));
        subst_add(arena, &shifted, loops.items[i]->loop.var,
                  expr_convert(arena, loops.items[i]->loop.var->dtype, value));
        if (!expr_is_int(slack, 0))
            guard = expr_and(arena, guard,
                             ends_together[i] ? expr_le(arena, slack, var)
                                              : expr_lt(arena, var, extent));
    }
    sch_claim_all(s, &shifted);
    const Stmt *body = stmt_subst(arena, LAST(loops)->loop.body, &shifted);
    return expr_is_int(guard, 1) ? body : guard_body(arena, body, guard);
}

Value prim_compute_with(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Pairing pairing = pair_loops(s, sch_stmt(s, arg[0]), sch_stmt(s, arg[1]), arg[2]);

    Domain shared = {0};
    Exprs vars = {0};
    EACH (i, pairing.own) {
        const Loop *own = &pairing.own.items[i]->loop, *sibling = &pairing.sibling.items[i]->loop;
        const Expr *extent =
            simplify(sch_analyzer(s), expr_max(arena, own->extent, sibling->extent));
        if (expr_uses_any(own->extent, vars) || expr_uses_any(sibling->extent, vars))
            refuse(s, NODES(pairing.own.items[i], pairing.sibling.items[i]),
                   "the extents of {0} and {1} must not depend on the other shared loops");
        PUSH(arena, vars, own->var);
        PUSH(arena, vars, sibling->var);
        PUSH(arena, shared,
             (VarRange){expr_var(arena, own->var->name, extent->dtype),
                        range_from_zero(arena, extent)});
    }
    const Stmt *nest =
        stmt_seq(arena, STMTS(rebased_body(s, pairing.sibling, shared, pairing.ends_together),
                              rebased_body(s, pairing.own, shared, pairing.ends_together)));
    for (int i = shared.count - 1; i >= 0; i--) {
        const VarRange loop = shared.items[i];
        nest = stmt_with_loop(
            arena, pairing.own.items[i],
            (Loop){
                .var = loop.var, .min = loop.range.min, .extent = loop.range.extent, .body = nest});
    }

    sch_replace(s, pairing.sibling.items[0], NULL);
    sch_replace(s, sch_current(s, pairing.own.items[0]), nest);
    return NONE;
}
