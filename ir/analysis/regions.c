/* Inferring a block's regions: each access is widened over the loops inside the block, and those of
 * one buffer are joined into one box. */
#include "ir/analysis/regions.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"

typedef struct {
    const Buffer *buffer;
    Intervals box;
} Touch;
typedef LIST_OF(Touch) Touches;

typedef struct {
    Visitor base;
    Analyzer *an;
    Arena *arena;
    const Block *block;
    Buffers locals;
    VarIntervals loops;
    Subst lets;
    Touches reads, writes;
} Inference;

/* Lets that each use the last one twice double at every line. NULL if they add too much to `e`. */
static const Expr *without_lets(Inference *in, const Expr *e)
{
    enum { MOST_ADDED_NODES = 10000 };
    const Expr *expanded = expr_subst(in->arena, e, &in->lets);
    return expanded->size <= e->size + MOST_ADDED_NODES ? expanded : NULL;
}

static Interval interval_without_lets(Inference *in, Range range)
{
    range = (Range){without_lets(in, range.min), without_lets(in, range.extent)};
    return range.min && range.extent ? interval_of_range(in->arena, range) : INTERVAL_EVERYTHING;
}

static Intervals box_of(Arena *arena, Ranges ranges)
{
    Intervals box = {0};
    EACH (i, ranges)
        PUSH(arena, box, interval_of_range(arena, ranges.items[i]));
    return box;
}

/* The matched buffer is the last dimensions of its source region. */
static Intervals box_in_source(Inference *in, Region source, Intervals box)
{
    Intervals outer = box_of(in->arena, source.ranges);
    const int skipped = outer.count - box.count;
    for (int i = skipped < 0 ? outer.count : skipped; i < outer.count; i++) {
        const Interval part = box.items[i - skipped];
        const Expr *start = source.ranges.items[i].min;
        if (interval_is_bounded(part))
            outer.items[i] =
                (Interval){simplify(in->an, expr_add(in->arena, start, part.min)),
                           simplify(in->an, expr_add(in->arena, start, part.max)), false};
    }
    return outer;
}

static void touch(Inference *in, Touches *touches, const Buffer *buffer, Intervals box)
{
    for (int i = in->block->matches.count - 1; i >= 0; i--) {
        const Match match = in->block->matches.items[i];
        if (match.buffer == buffer) {
            box = box_in_source(in, match.source, box);
            buffer = match.source.buffer;
        }
    }
    if (buffers_find(in->locals, buffer) >= 0)
        return;
    EACH (i, *touches) {
        const Touch known = touches->items[i];
        if (known.buffer != buffer)
            continue;
        for (int d = 0; d < box.count && d < known.box.count; d++)
            known.box.items[d] = interval_union(in->an, known.box.items[d], box.items[d]);
        return;
    }
    PUSH(in->arena, *touches, (Touch){buffer, box});
}

static void touch_element(Inference *in, Touches *touches, const Buffer *buffer, Exprs indices)
{
    Intervals box = {NEW_ARRAY(in->arena, Interval, indices.count), indices.count, 0};
    EACH (i, indices) {
        const Expr *index = without_lets(in, indices.items[i]);
        box.items[i] = index ? interval_eval(in->an, index, in->loops) : INTERVAL_EVERYTHING;
    }
    touch(in, touches, buffer, box);
}

static void touch_whole(Inference *in, Touches *touches, const Buffer *buffer)
{
    touch(in, touches, buffer, box_of(in->arena, region_whole(in->arena, buffer).ranges));
}

static void touch_regions(Inference *in, Touches *touches, Regions regions, const Subst *bindings)
{
    EACH (i, regions) {
        const Region bound = region_subst(in->arena, regions.items[i], bindings);
        Intervals box = {0};
        EACH (d, bound.ranges)
            PUSH(in->arena, box,
                 interval_eval_ends(in->an, interval_without_lets(in, bound.ranges.items[d]),
                                    in->loops));
        touch(in, touches, bound.buffer, box);
    }
}

/* Narrows the loops to where `condition` is `truth`; the result undoes that. */
static VarIntervals assume(Inference *in, const Expr *condition, bool truth)
{
    const VarIntervals before = in->loops;
    if (before.count && (condition = without_lets(in, condition)))
        in->loops = intervals_where(in->an, before, condition, truth);
    return before;
}

/* T.tvm_access_ptr(type, data, offset, extent, mask): bit 0 of the mask reads, bit 1 writes. */
static bool infer_access_pointer(Inference *in, const Expr *e)
{
    if (!expr_is_call(e, BUILTIN_ACCESS_PTR) || e->args.count != 5 ||
        e->args.items[1]->kind != EXPR_DATA || e->args.items[4]->kind != EXPR_INT)
        return false;
    if (e->args.items[4]->value & 1)
        touch_whole(in, &in->reads, e->args.items[1]->buffer);
    if (e->args.items[4]->value & 2)
        touch_whole(in, &in->writes, e->args.items[1]->buffer);
    return true;
}

static void infer_expr(Visitor *v, const Expr *e)
{
    Inference *in = (Inference *)v;
    if (!(e->holds & (HAS_LOAD | HAS_DATA)) || infer_access_pointer(in, e))
        return;
    if (expr_is_call(e, BUILTIN_IF_THEN_ELSE)) {
        infer_expr(v, e->args.items[0]);
        for (int branch = 1; branch <= 2; branch++) {
            const VarIntervals outside = assume(in, e->args.items[0], branch == 1);
            infer_expr(v, e->args.items[branch]);
            in->loops = outside;
        }
        return;
    }
    if (e->kind == EXPR_LOAD) {
        touch_element(in, &in->reads, e->buffer, e->args);
    } else if (e->kind == EXPR_DATA) {
        touch_whole(in, &in->reads, e->buffer);
        touch_whole(in, &in->writes, e->buffer);
    } else if (e->kind == EXPR_LET) {
        subst_add(in->arena, &in->lets, e->a, expr_subst(in->arena, e->b, &in->lets));
    }
    expr_walk(v, e);
}

static void infer_branch(Inference *in, const Expr *condition, bool truth, const Stmt *branch)
{
    const VarIntervals outside = assume(in, condition, truth);
    visit_stmt(&in->base, branch);
    in->loops = outside;
}

static void infer_stmt(Visitor *v, const Stmt *s)
{
    Inference *in = (Inference *)v;
    Arena *arena = in->arena;
    const VarIntervals outside = in->loops;
    switch (s->kind) {
    case STMT_BLOCK: {
        const Subst bindings = subst_bindings(arena, s->block);
        touch_regions(in, &in->reads, s->block->reads, &bindings);
        touch_regions(in, &in->writes, s->block->writes, &bindings);
        return;
    }
    case STMT_IF:
        infer_expr(v, s->branch.condition);
        infer_branch(in, s->branch.condition, true, s->branch.then);
        if (s->branch.otherwise)
            infer_branch(in, s->branch.condition, false, s->branch.otherwise);
        return;
    case STMT_FOR:
    case STMT_LAUNCH:
        PUSH(arena, in->loops,
             (VarInterval){s->loop.var, interval_without_lets(in, loop_range(s))});
        break;
    case STMT_STORE:
        touch_element(in, &in->writes, s->store.buffer, s->store.indices);
        infer_expr(v, s->store.value);
        EACH (i, s->store.indices)
            infer_expr(v, s->store.indices.items[i]);
        return;
    case STMT_BIND:
        subst_add(arena, &in->lets, s->bind.var, expr_subst(arena, s->bind.value, &in->lets));
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        PUSH(arena, in->locals, s->buffer);
        if (s->buffer->data)
            infer_expr(v, s->buffer->data);
        return;
    default:
        break;
    }
    stmt_walk(v, s);
    in->loops = outside;
}

static bool reads_local(const Inference *in, const Expr *e)
{
    if (e && (e->holds & HAS_LOAD))
        EACH (i, in->locals)
            if (expr_uses_buffer(e, in->locals.items[i]))
                return true;
    return false;
}

static Region region_of(Inference *in, Touch touched)
{
    Arena *arena = in->arena;
    Region region = {touched.buffer,
                     {NEW_ARRAY(arena, Range, touched.box.count), touched.box.count, 0}};
    EACH (i, touched.box) {
        Interval span = touched.box.items[i];
        if (reads_local(in, span.min) || reads_local(in, span.max))
            span = INTERVAL_EVERYTHING;
        if (interval_is_bounded(span) &&
            (span.min == span.max || can_prove_equal(in->an, span.min, span.max)))
            region.ranges.items[i] = (Range){span.min, expr_int(arena, span.min->dtype, 1)};
        else
            region.ranges.items[i] = interval_cover(
                in->an, span, range_from_zero(arena, touched.buffer->shape.items[i]));
    }
    return region;
}

/* The loads within regions that are declared already come first, as in TVM. */
static void infer_declared_indices(Inference *in, Regions declared)
{
    EACH (i, declared)
        EACH (d, declared.items[i].ranges) {
            infer_expr(&in->base, declared.items[i].ranges.items[d].min);
            infer_expr(&in->base, declared.items[i].ranges.items[d].extent);
        }
}

void block_infer_regions(Arena *arena, const Block *block, Regions *reads, Regions *writes)
{
    Inference in = {.base = {infer_stmt, infer_expr},
                    .an = analyzer_new(arena),
                    .arena = arena,
                    .block = block,
                    .locals = block->allocs};
    infer_declared_indices(&in, block->reads);
    infer_declared_indices(&in, block->writes);
    if (block->init)
        visit_stmt(&in.base, block->init);
    visit_stmt(&in.base, block->body);

    Regions found_reads = {0}, found_writes = {0};
    EACH (i, in.writes)
        PUSH(arena, found_writes, region_of(&in, in.writes.items[i]));
    /* What a reduction accumulates in counts as written only. */
    EACH (i, in.reads)
        if (!block->init || regions_find(found_writes, in.reads.items[i].buffer) < 0)
            PUSH(arena, found_reads, region_of(&in, in.reads.items[i]));
    *reads = found_reads;
    *writes = found_writes;
}
