/* loop_partition: consecutive copies of a loop, each over a part of its range. As in TVM, each copy
 * stands in a block of its own, and all of those in a common one. */
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/loops.h"
#include "passes/schedule/scope.h"

/* A region that the axes index directly, whether it is declared so or by their old domains, is
 * declared as all that they now span; as in TVM, not one that only the init uses. `real` are the
 * regions that the block touches. */
static Regions spanned_regions(Arena *arena, const Block *block, Regions regions, Regions real,
                               Axes old)
{
    const Axes axes = block->axes;
    UNSHARE(arena, regions);
    EACH (i, regions) {
        if (block->init && !stmt_uses_buffer(block->body, regions.items[i].buffer))
            continue;
        const Ranges declared = regions.items[i].ranges;
        const int at = regions_find(real, regions.items[i].buffer);
        Ranges spans = {0};
        EACH (j, declared)
            EACH (k, axes) {
                Range range = declared.items[j];
                if (at >= 0 && range.min == old.items[k].domain.min &&
                    range.extent == old.items[k].domain.extent)
                    range = real.items[at].ranges.items[j];
                if (range.min == axes.items[k].var && expr_is_int(range.extent, 1))
                    PUSH(arena, spans, axes.items[k].domain);
            }
        if (spans.count == declared.count)
            regions.items[i].ranges = spans;
    }
    return regions;
}

typedef struct {
    Rewriter base;
    const Loop *part;
    const Expr *whole_min;
} PartRewriter;

/* An axis that is the loop itself gets the part's range. An init runs at the start of its reduce
 * axes, so the parts that lose that start lose the init. */
static void narrow_axes(const PartRewriter *r, Block *block)
{
    Arena *arena = r->base.arena;
    const Axes old = block->axes;
    bool narrowed = false;
    UNSHARE(arena, block->axes);
    EACH (i, block->axes) {
        Axis *axis = &block->axes.items[i];
        const bool starts_init = axis->kind == AXIS_REDUCE && block->init;
        if (axis->value != r->part->var ||
            (starts_init && !can_prove_equal(analyzer_new(arena), axis->domain.min, r->whole_min)))
            continue;
        if (starts_init && r->part->min != r->whole_min)
            block->init = NULL;
        axis->domain = (Range){expr_convert(arena, axis->var->dtype, r->part->min),
                               expr_convert(arena, axis->var->dtype, r->part->extent)};
        narrowed = true;
    }
    if (narrowed) {
        Regions reads, writes;
        block_infer_regions(arena, block, &reads, &writes);
        block->reads = spanned_regions(arena, block, block->reads, reads, old);
        block->writes = spanned_regions(arena, block, block->writes, writes, old);
    }
}

static const Stmt *adapt_blocks(Rewriter *r, const Stmt *node)
{
    node = stmt_map(r, node);
    if (node->kind != STMT_BLOCK)
        return node;
    const PartRewriter *rewriter = (const PartRewriter *)r;
    Block block = *node->block;
    block.name = arena_printf(r->arena, "%s_%s", block.name, rewriter->part->var->name);
    const bool had_init = block.init;
    narrow_axes(rewriter, &block);
    for (int i = 0; had_init && !block.init && i < block.writes.count; i++)
        if (regions_find(block.reads, block.writes.items[i].buffer) < 0)
            PUSH(r->arena, block.reads, block.writes.items[i]);
    return stmt_with_block(r->arena, node, block);
}

/* Each variable of the loop lives on in every part, and an axis as its value there. */
static void claim_copies(Schedule *s, const Stmt *loop, const Stmt *part)
{
    const Exprs old = stmt_defined_vars(s->arena, loop), new = stmt_defined_vars(s->arena, part);
    EACH (i, old)
        sch_claim(s, old.items[i], new.items[i]);
    const Stmts blocks = stmt_blocks(s->arena, part);
    EACH (i, blocks) {
        const Subst bindings = subst_bindings(s->arena, blocks.items[i]->block);
        sch_claim_all(s, &bindings);
    }
}

static const Stmt *make_part(Arena *arena, const Stmt *loop, int index, Range range)
{
    const Expr *var = expr_var_with_suffix(arena, loop->loop.var, text_numbered(arena, "", index));
    const Subst subst = subst_of(arena, EXPRS(loop->loop.var), EXPRS(var));
    Loop part = {.var = var, .min = range.min, .extent = range.extent};
    const Stmt *body = stmt_subst(arena, stmt_clone(arena, loop->loop.body), &subst);
    part.body = adapt_blocks(
        &(PartRewriter){{.arena = arena, .stmt = adapt_blocks}, &part, loop->loop.min}.base, body);
    return stmt_new(arena, (Stmt){.kind = STMT_FOR, .loop = part});
}

/* What the given factors leave goes to the one that is None, or else to a further part. */
static Exprs part_extents(Schedule *s, Analyzer *an, const Stmt *loop, Values factors)
{
    int missing;
    Exprs extents = loop_factors(s, loop, factors, &missing);
    const Expr *sum = expr_int(s->arena, DT_INT64, 0), *extent = loop->loop.extent;
    EACH (i, extents)
        if (extents.items[i])
            sum = expr_add(s->arena, sum, extents.items[i]);
    if (expr_is_int(simplify(an, expr_ge(s->arena, sum, extent)), 1) ||
        !can_prove(an, expr_le(s->arena, sum, extent)))
        refuse(s, NODES(loop),
               "the parts add up to %s, which %s less than the %s iterations of {0}",
               expr_text(s->arena, expr_convert(s->arena, DT_INT32, sum)),
               extent->kind == EXPR_INT ? "is not" : "may not be", expr_text(s->arena, extent));
    const Expr *rest =
        simplify(an, expr_sub(s->arena, extent, expr_convert(s->arena, extent->dtype, sum)));
    if (missing < 0)
        PUSH(s->arena, extents, rest);
    else
        extents.items[missing] = rest;
    return extents;
}

Value prim_loop_partition(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *loop = sch_stmt(s, arg[0]);
    require_unit_steps(s, loop);
    Analyzer *an = sch_analyzer(s);
    const Exprs extents = part_extents(s, an, loop, arg[1].list);
    const Stmts blocks = stmt_child_blocks(arena, loop);
    const char *stem = blocks.count ? blocks.items[0]->block->name : "loop";

    Stmts parts = {0}, wrappers = {0};
    const Expr *start = loop->loop.min;
    EACH (i, extents) {
        const Stmt *part = make_part(arena, loop, i, (Range){start, extents.items[i]});
        const char *name = arena_printf(arena, "%s_%s_partition", stem, part->loop.var->name);
        claim_copies(s, loop, part);
        PUSH(arena, parts, part);
        PUSH(arena, wrappers, stmt_block(arena, (Block){.name = name, .body = part}));
        start = simplify(an, expr_add(arena, start, extents.items[i]));
    }
    const char *name = arena_printf(arena, "%s_%s_common", stem, loop->loop.var->name);
    sch_replace(s, loop,
                stmt_block(arena, (Block){.name = name, .body = stmt_seq(arena, wrappers)}));
    return sch_handles(s, parts);
}
