/* blockize: a new block around a loop, or around several blocks.
 *
 * Each axis of an old block is divided in two: the part that the loops inside the new block supply
 * stays with it, and the rest becomes an axis of the new block. */
#include "ir/analysis/regions.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

/* The two halves of an axis; the inner one is absent if it has but one value. */
typedef struct {
    Axis outer, inner;
} DividedAxis;

typedef struct {
    LIST_OF(DividedAxis) axes;
    const Expr *outer_predicate, *inner_predicate;
} Division;

static DividedAxis divided_axis(Arena *arena, const Axis *axis, Range outer,
                                const Expr *outer_value, Range inner, const Expr *inner_value)
{
    const DType type = axis->var->dtype;
    const Axis halves[] = {{axis->var, axis->kind, outer, outer_value},
                           {axis->var, axis->kind, inner, inner_value}};
    Axis typed[2];
    for (int i = 0; i < 2; i++)
        typed[i] = (Axis){expr_var_with_suffix(arena, axis->var, i ? "_i" : "_o"),
                          axis->kind,
                          {expr_convert(arena, type, halves[i].domain.min),
                           expr_convert(arena, type, halves[i].domain.extent)},
                          expr_convert(arena, type, halves[i].value)};
    return (DividedAxis){typed[0], typed[1]};
}

static bool divide_by_iterators(Schedule *s, Analyzer *an, const Nest *nest,
                                bool preserve_unit_iters, Division *division)
{
    Arena *arena = s->arena;
    const Block *block = nest->block->block;
    Subspaces parts;
    if (!iter_map_divide(an, block_values(arena, block),
                         sch_loop_domain(s, nest->block, sch_scope(s, nest->block)),
                         loop_vars(arena, nest->loops), block->predicate, ITER_MAP_SURJECTIVE,
                         !preserve_unit_iters, &parts))
        return false;
    const Domain inner_loops = nest_domain(arena, nest);
    EACH (i, block->axes) {
        const IterDivision *part = &parts.indices.items[i];
        const Region axis = {
            .ranges = {&(Range){part->inner, expr_constant(arena, part->inner->dtype, 1)}, 1, 0}};
        const Expr *lowest =
            region_upper_bound(an, axis, inner_loops, parts.inner_predicate).items[0].min;
        Range values = range_from_zero(arena, part->inner_extent);
        if (lowest)
            values.min = simplify(an, lowest);
        PUSH(arena, division->axes,
             divided_axis(arena, &block->axes.items[i], range_from_zero(arena, part->outer_extent),
                          part->outer, values, part->inner));
    }
    division->outer_predicate = parts.outer_predicate;
    division->inner_predicate = parts.inner_predicate;
    return true;
}

/* For bindings of any form, as long as none mixes inner and outer loops. */
static bool divide_by_sides(Schedule *s, const Nest *nest, Division *division)
{
    Arena *arena = s->arena;
    const Block *block = nest->block->block;
    const Exprs inner = loop_vars(arena, nest->loops);
    const Domain outer = sch_loop_domain(s, nest->loops.count ? nest->loops.items[0] : nest->block,
                                         sch_scope(s, nest->block));
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        const Expr *zero = expr_constant(arena, axis->var->dtype, 0);
        const Range unit = {zero, expr_constant(arena, axis->var->dtype, 1)};
        const bool is_inner = expr_uses_any(axis->value, inner);
        if (is_inner && expr_uses_domain(axis->value, outer))
            return false;
        PUSH(arena, division->axes,
             is_inner ? divided_axis(arena, axis, unit, zero, axis->domain, axis->value)
                      : divided_axis(arena, axis, axis->domain, axis->value, unit, zero));
    }
    division->outer_predicate = division->inner_predicate = block->predicate;
    return expr_is_int(block->predicate, 1);
}

static Division divide(Schedule *s, Analyzer *an, const Nest *nest, bool preserve_unit_iters)
{
    require_plain_nest(s, nest);
    const Domain outer = sch_loop_domain(s, nest->loops.count ? nest->loops.items[0] : nest->block,
                                         sch_scope(s, nest->block));
    EACH (i, nest->loops) {
        const Loop *loop = &nest->loops.items[i]->loop;
        if (expr_uses_domain(loop->min, outer) || expr_uses_domain(loop->extent, outer))
            refuse(s, NODES(nest->loops.items[i]),
                   "the bounds of {0} depend on a loop that would lie outside the new block");
    }
    Division division = {0};
    if (!divide_by_iterators(s, an, nest, preserve_unit_iters, &division) &&
        !divide_by_sides(s, nest, &division))
        refuse(s, NODES(nest->block),
               "the bindings and the guard of {0} do not divide into an outer and an inner part");
    return division;
}

/* Substitutes, and simplifies each expression that changed. */
typedef struct {
    Rewriter base;
    Analyzer *an;
    Subst axes;
} Renaming;

/* The simplifier takes integers never to wrap around, which holds of indices but not of data. */
static bool computes_with_integer_data(Arena *arena, const Expr *e)
{
    Exprs loads = {0};
    expr_collect_loads(arena, e, &loads);
    EACH (i, loads)
        if (dtype_is_index(loads.items[i]->dtype))
            return true;
    return false;
}

static const Expr *rename_axes(Rewriter *r, const Expr *e)
{
    const Renaming *renaming = (const Renaming *)r;
    if (!(e->mentions & renaming->axes.mentions))
        return e;
    if (computes_with_integer_data(r->arena, e))
        return expr_map(r, e);
    const Expr *renamed = expr_subst(r->arena, e, &renaming->axes);
    return renamed == e ? e : simplify(renaming->an, renamed);
}

/* The old block on the inner halves of its axes. */
static const Stmt *inner_block(Schedule *s, Analyzer *an, const Stmt *old, const Division *division,
                               bool preserve_unit_iters)
{
    Arena *arena = analyzer_arena(an);
    Renaming renaming = {{arena, .expr = rename_axes}, an, {.mentions = 0}};
    Block block = *old->block;
    block.axes = (Axes){0};
    block.predicate = division->inner_predicate;
    EACH (i, division->axes) {
        const Axis *outer = &division->axes.items[i].outer, *inner = &division->axes.items[i].inner;
        const bool outer_is_fixed = expr_is_int(outer->domain.extent, 1);
        const Expr *value;
        if (expr_is_int(inner->domain.extent, 1)) {
            value = expr_add(
                arena, outer_is_fixed && !preserve_unit_iters ? outer->domain.min : outer->var,
                inner->domain.min);
        } else {
            PUSH(arena, block.axes, *inner);
            analyzer_bind(an, inner->var, inner->domain);
            value = outer_is_fixed
                        ? inner->var
                        : expr_add(arena, expr_mul(arena, outer->var, inner->domain.extent),
                                   inner->var);
        }
        subst_add(arena, &renaming.axes, old->block->axes.items[i].var, value);
    }
    sch_claim_all(s, &renaming.axes);
    return stmt_map(&renaming.base, stmt_with_block(arena, old, block));
}

/* Adds what `regions` span as the axes of `block` range, one region for each of them. */
static void add_relaxed(Analyzer *an, const Block *block, Regions regions, Regions *result)
{
    Arena *arena = analyzer_arena(an);
    const Domain axes = axis_domain(arena, block);
    EACH (i, regions) {
        Region region = {regions.items[i].buffer, {0}};
        EACH (j, regions.items[i].ranges)
            PUSH(arena, region.ranges,
                 interval_cover(an, interval_relax(an, regions.items[i].ranges.items[j], axes),
                                range_from_zero(arena, region.buffer->shape.items[j])));
        PUSH(arena, *result, region);
    }
}

static Value blockize_loop(Schedule *s, const Stmt *loop, bool preserve_unit_iters)
{
    sch_absorb_conditions(s, only_block_under(s, loop));
    loop = sch_current(s, loop);
    Arena *arena = s->arena;
    const Stmt *old = only_block_under(s, loop);
    Nest nest = nest_of(s, loop, old);
    const Division division = divide(s, sch_analyzer(s), &nest, preserve_unit_iters);
    Analyzer *an = analyzer_new(arena); /* like TVM's, it does not know the signs of sizes */
    EACH (i, nest.loops)
        if (nest.loops.items[i]->loop.body->kind == STMT_SEQ)
            refuse(s, NODES(nest.loops.items[i], old), "{0} holds other statements beside {1}");

    Block outer = {.name = arena_printf(arena, "%s_o", old->block->name),
                   .predicate = division.outer_predicate};
    EACH (i, division.axes)
        PUSH(arena, outer.axes, division.axes.items[i].outer);
    const Stmt *inner = inner_block(s, an, old, &division, preserve_unit_iters);
    add_relaxed(an, inner->block, inner->block->reads, &outer.reads);
    add_relaxed(an, inner->block, inner->block->writes, &outer.writes);
    if (old->block->init && has_reduce_axis(old->block)) {
        Analyzer *inside = nest_analyzer(s, &nest);
        nest.block = inner;
        const Stmt *init_block;
        outer.init = nest_extract_init(
            s, inside, &nest, (InitStyle){"_init", "", .drops_unused_axes = true}, &init_block);
        Block update = *inner->block;
        update.init = NULL;
        update.reads = update.writes;
        PUSH_ALL(arena, update.reads, inner->block->reads);
        inner = stmt_with_block(arena, inner, update);
    }
    outer.body = stmt_replace(arena, loop, old, inner);

    const Stmt *result = stmt_block(arena, outer);
    sch_replace(s, loop, result);
    return sch_handle(result);
}

/* The statements of `parent` that hold `blocks`, which must follow each other and hold no others.
 */
static Stmts consecutive_nests(Schedule *s, const Stmt *parent, Stmts blocks)
{
    const Stmts parts = stmt_parts(s->arena, stmt_body(parent));
    int first = 0;
    while (first < parts.count && !stmt_find_id(parts.items[first], blocks.items[0]->id))
        first++;
    if (first == parts.count)
        refuse(s, NODES(blocks.items[0], parent), "{0} is in the init of {1}");
    EACH (i, blocks) {
        const Stmts held = first + i < parts.count
                               ? stmt_outer_blocks(s->arena, parts.items[first + i])
                               : (Stmts){0};
        if (held.count != 1 || held.items[0] != blocks.items[i])
            refuse(s, NODES(blocks.items[i]),
                   "the blocks must follow each other, each in loops of its own, but {0} does not");
        const StmtKind kind = parts.items[first + i]->kind;
        if (kind != STMT_FOR && kind != STMT_BLOCK)
            refuse(s, NODES(blocks.items[i]), "{0} lies under a condition");
    }
    return SLICE(Stmts, parts, first, first + blocks.count);
}

/* Lets an old block use the axis that the new one already has in the same position, if it is equal.
 */
static void share_outer_axes(Arena *arena, Block *outer, Division *division)
{
    EACH (i, division->axes) {
        Axis *axis = &division->axes.items[i].outer;
        const Axis *shared = i < outer->axes.count ? &outer->axes.items[i] : NULL;
        if (shared && shared->kind == axis->kind && shared->value == axis->value &&
            shared->domain.min == axis->domain.min && shared->domain.extent == axis->domain.extent)
            *axis = *shared;
        else
            PUSH(arena, outer->axes, *axis);
    }
}

/* One region for each buffer; the last to appear comes first, as in TVM. */
static Regions merged_regions(Analyzer *an, Regions regions)
{
    Arena *arena = analyzer_arena(an);
    Regions merged = {0};
    for (int i = regions.count - 1; i >= 0; i--) {
        Region region = regions.items[i];
        if (regions_find(regions, region.buffer) != i)
            continue;
        UNSHARE(arena, region.ranges);
        EACH (j, region.ranges) {
            Interval span = INTERVAL_EMPTY;
            EACH (k, regions)
                if (regions.items[k].buffer == region.buffer)
                    span = interval_union(
                        an, span, interval_of_range(arena, regions.items[k].ranges.items[j]));
            region.ranges.items[j] =
                interval_cover(an, span, range_from_zero(arena, region.buffer->shape.items[j]));
        }
        PUSH(arena, merged, region);
    }
    return merged;
}

static Value blockize_blocks(Schedule *s, Stmts blocks, bool preserve_unit_iters)
{
    Arena *arena = s->arena;
    if (!blocks.count)
        refuse(s, NO_NODES, "the list of blocks is empty");
    EACH (i, blocks) {
        if (blocks.items[i]->kind != STMT_BLOCK)
            refuse(s, NODES(blocks.items[i]), "a list may hold only blocks, but holds {0}");
        if (sch_scope(s, blocks.items[i]) != sch_scope(s, blocks.items[0]))
            refuse(s, NODES(blocks.items[0], blocks.items[i]),
                   "{0} and {1} are not in the same scope");
    }
    const Stmt *parent = sch_common_ancestor(s, blocks);
    if (stmts_find(blocks, parent) >= 0)
        parent = sch_parent(s, parent);
    const Stmts nests = consecutive_nests(s, parent, blocks);

    Analyzer *an = sch_analyzer(s);
    Block outer = {.name = "outer_"};
    Stmts body = {0};
    EACH (i, blocks) {
        const Stmt *old = blocks.items[i];
        const Nest nest =
            nests.items[i] == old ? (Nest){.block = old} : nest_of(s, nests.items[i], old);
        Division division = divide(s, an, &nest, preserve_unit_iters);
        outer.predicate = division.outer_predicate;
        outer.name = arena_printf(arena, "%s%s_", outer.name, old->block->name);
        share_outer_axes(arena, &outer, &division);
        const Stmt *inner = inner_block(s, an, old, &division, preserve_unit_iters);
        add_relaxed(an, inner->block, inner->block->reads, &outer.reads);
        add_relaxed(an, inner->block, inner->block->writes, &outer.writes);
        PUSH(arena, body, stmt_replace(arena, nests.items[i], old, inner));
    }
    outer.reads = merged_regions(an, outer.reads);
    outer.writes = merged_regions(an, outer.writes);
    outer.body = stmt_seq(arena, body);

    const Stmt *result = stmt_block(arena, outer), *rest = stmt_body(parent);
    for (int i = nests.count - 1; i >= 0; i--)
        rest = stmt_replace(arena, rest, nests.items[i], i == 0 ? result : NULL);
    sch_replace(s, parent, stmt_with_body(arena, parent, rest));
    return sch_handle(result);
}

Value prim_blockize(Schedule *s, Value *arg)
{
    return arg[0].kind == V_LOOP ? blockize_loop(s, sch_stmt(s, arg[0]), arg[1].integer)
                                 : blockize_blocks(s, sch_stmts(s, arg[0]), arg[1].integer);
}
