/* Schedules for one stage at a time: parallel outside, vectors inside.
 *
 * A vector loop with a guard is run lane by lane, so an extent that no vector divides keeps a plain
 * innermost loop, which LLVM vectorises with a tail of its own. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "ir/visit.h"
#include "passes/schedule/scope.h"

enum { FEWEST_LANES = 4, MOST_UNROLLED_TERMS = 64, MOST_TINY = 16 };

Value fuse_if_several(Schedule *s, Values loops)
{
    return loops.count == 1 ? loops.items[0] : fuse_loops(s, loops);
}

typedef struct {
    Visitor base;
    bool found;
} NarrowSearch;

static void find_narrow_type(Visitor *v, const Expr *e)
{
    ((NarrowSearch *)v)->found |=
        e->dtype.code > TYPE_BFLOAT || (dtype_is_integer(e->dtype) && e->dtype.bits < 8);
    expr_walk(v, e);
}

/* TVM converts float8 and narrower types with scalar branches. */
static bool has_vector_types(const Block *block)
{
    NarrowSearch search = {{.expr = find_narrow_type}, false};
    visit_stmt(&search.base, block->body);
    return !search.found;
}

void vectorize_or_unroll(Schedule *s, Value block, Value loop)
{
    if (!has_vector_types(block_of(s, block)) || !TRY(s, vectorize, loop))
        DO(s, unroll, loop);
}

/* Whether the index is the axis plus an offset, or does not depend on it. */
static bool steps_evenly(const Expr *index, const Expr *axis)
{
    if (index == axis || !expr_uses(index, axis))
        return true;
    return (expr_is_op(index, OP_ADD) || expr_is_op(index, OP_SUB)) &&
           steps_evenly(index->a, axis) && steps_evenly(index->b, axis);
}

/* Whether the block stores consecutive cells along the axis, under no condition. */
static bool is_dense(Schedule *s, const Block *block, const Expr *axis)
{
    if (block->body->kind != STMT_STORE || (block->body->holds & HAS_EFFECT))
        return false;
    Exprs cells = stmt_loads(s->arena, block->body);
    PUSH(s->arena, cells,
         expr_load(s->arena, block->body->store.buffer, block->body->store.indices));
    EACH (i, cells)
        EACH (j, cells.items[i]->args)
            if (!steps_evenly(cells.items[i]->args.items[j], axis))
                return false;
    const Expr *value = block->body->store.value;
    return has_vector_types(block) && value->dtype.code != TYPE_BOOL &&
           !(expr_is_call(value, BUILTIN_IF_THEN_ELSE) && expr_uses(value->args.items[0], axis));
}

Value vectorize_if_dense(Plan *p, Value block, int axis, Value loop)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    if (!is_dense(s, b, b->axes.items[axis].var))
        return loop;
    const int64_t size = loop_size(s, loop), lanes = plan_lanes(p, b->body->store.buffer->dtype);
    const int64_t width = power_dividing(size, 4 * lanes);
    if (width > 1 && width == size)
        return TRY(s, vectorize, loop) ? ABSENT : loop;
    if (width < lanes)
        return loop;
    const Value *parts = SPLIT(s, loop, NONE, INT(width));
    TRY(s, vectorize, parts[1]);
    return parts[0];
}

static bool run_in_parallel(Plan *p, Values loops)
{
    Values rest = loops;
    while (rest.count && loop_size(p->s, rest.items[0]) == 1)
        rest = SLICE(Values, rest, 1, rest.count);
    return rest.count && TRY(p->s, parallel, fuse_if_several(p->s, rest));
}

void schedule_elementwise(Plan *p, Value block)
{
    Schedule *s = p->s;
    const int inner = last_long_axis(block_of(s, block), AXIS_SPATIAL);
    if (inner < 0)
        return;
    const int64_t work = expected_work(sch_stmt(s, block));
    const bool is_static =
        axes_count(static_axes(block_of(s, block))) == block_of(s, block)->axes.count;
    const Values loops = loops_of(s, block);
    const int64_t outer_size = work / expected_size(sch_stmt(s, block), inner);
    const Value rest = vectorize_if_dense(p, block, inner, loops.items[inner]);
    const bool has_vectors = rest.id != loops.items[inner].id;
    if (is_static && work < PARALLEL_WORK && has_vectors)
        return;
    if (is_static && work <= MOST_TINY && has_vector_types(block_of(s, block)) &&
        TRY(s, vectorize, rest))
        return;
    const bool is_parallel = outer_size > 1 ? run_in_parallel(p, SLICE(Values, loops, 0, inner))
                                            : is_present(rest) && TRY(s, parallel, rest);
    if (!is_parallel && !has_vectors)
        refuse(s, NODES(sch_stmt(s, block)), "the loops of {0} cannot run in parallel");
}

/* The leading spatial axes whose iterations share no input through a window: the planes. */
static int count_plane_axes(const Block *block, int inner)
{
    for (int axis = 0; axis < inner; axis++)
        EACH (i, block->reads)
            EACH (j, block->reads.items[i].ranges) {
                const Region read = block->reads.items[i];
                const Region one = {read.buffer, SLICE(Ranges, read.ranges, j, j + 1)};
                if (expr_uses(one.ranges.items[0].min, block->axes.items[axis].var) &&
                    is_sliding_window(block, one))
                    return axis;
            }
    return inner;
}

/* Pads or prepares each input one plane at a time, so that it is still in the cache. */
static void produce_inputs_at(Plan *p, Value block, Value plane)
{
    Schedule *s = p->s;
    const Regions reads = block_of(s, block)->reads;
    EACH (i, reads) {
        const Value producer = plan_producer(p, reads.items[i].buffer);
        if (is_present(producer) && is_sliding_window(block_of(s, block), reads.items[i]) &&
            TRY(s, compute_at, producer, plane))
            plan_mark_done(p, producer);
    }
}

/* Each output, or each few vectors of them, is accumulated in registers. */
void schedule_across(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner < 0 || !b->init || b->writes.count != 1)
        refuse(s, NODES(node), "{0} is not one reduction with several outputs");
    const char *kinds = stage_kinds(s, block);
    if (strspn(kinds, "S") <= (size_t)inner)
        refuse(s, NODES(node), "{0} has a reduce loop outside a spatial one");
    const Values loops = loops_of(s, block), terms = loops_of_kind(s, loops, kinds, 'R');
    int64_t term_count = 1, plane_count = 1;
    EACH (i, terms)
        term_count = size_product(term_count, loop_size(s, terms.items[i]));
    const bool is_short = term_count != SYMBOLIC && term_count <= MOST_UNROLLED_TERMS;
    const int planes = count_plane_axes(b, inner);
    for (int i = 0; i < planes; i++)
        plane_count = size_product(plane_count, expected_size(node, i));

    const int64_t lanes = plan_lanes(p, b->writes.items[0].buffer->dtype);
    const int64_t size = loop_size(s, loops.items[inner]);
    const int64_t widest = power_dividing(size, p->cpu.registers / 2 * lanes);
    Ints widths = {0};
    for (int64_t width = 1; width <= widest; width *= 2)
        PUSH(s->arena, widths, width);
    const Value width =
        rule_choose(s, p->run, is_short && has_sliding_window(b) ? 1 : widest, widths);
    if (width.integer < FEWEST_LANES && !is_short && size >= lanes) {
        /* No vector divides the row: accumulate all of it in memory, in a loop that LLVM can widen.
         */
        reorder_loops(s, values_join(s, terms, VALUES(loops.items[inner])));
        run_in_parallel(p, SLICE(Values, loops, 0, inner));
        DO(s, decompose_reduction, block, terms.items[0]);
        return;
    }

    const Value writer = DO(s, cache_write, block, INT(0), STR("local"));
    plan_absorb_epilogue(p, writer);
    Value tile = loops.items[inner], vector = ABSENT;
    if (width.integer > 1) {
        const Value *parts = SPLIT(s, tile, NONE, width);
        tile = parts[0];
        vector = parts[1];
        reorder_loops(s, values_join(s, terms, VALUES(vector)));
    }
    const int shared = plane_count > 1 ? planes : inner;
    Values outer = SLICE(Values, loops, 0, shared);
    if (expected_work(node) / expected_size(node, inner) == term_count || !outer.count)
        outer = values_join(s, SLICE(Values, loops, 0, inner), VALUES(tile));
    const Value task = fuse_if_several(s, outer);
    tile = LAST(outer).id == tile.id ? task : tile;
    if (plane_count > 1)
        produce_inputs_at(p, block, task);
    consume_at(s, writer, tile);
    if (expected_work(node) >= PARALLEL_WORK || !is_present(vector))
        DO(s, parallel, task);
    if (is_present(vector)) {
        vectorize_or_unroll(s, block, vector);
        vectorize_or_unroll(s, writer, loop_at(s, writer, inner - block_of(s, writer)->axes.count));
    }
    for (int i = 0; is_short && i < terms.count; i++)
        if (loop_size(s, terms.items[i]) > 1)
            DO(s, unroll, terms.items[i]);
    DO(s, decompose_reduction, block, terms.items[0]);
}

/* Takes a step only if it needs no assumption. */
static bool try_surely(Schedule *s, InstrId id, Value loop)
{
    const ScheduleState before = s->state;
    if (sch_try_do(s, id, VALUES(loop), NULL) && s->state.warnings.count == before.warnings.count)
        return true;
    sch_restore(s, before);
    return false;
}

/* The outermost loop around the block that can be parallel; else those of its children. */
void schedule_irregular(Plan *p, Value block)
{
    Schedule *s = p->s;
    const ScheduleState before = s->state;
    const Stmts around = sch_loops(s, sch_stmt(s, block));
    EACH (i, around)
        if (around.items[i]->loop.kind == LOOP_PARALLEL ||
            around.items[i]->loop.kind == LOOP_THREAD)
            return;
    const Values loops = around.count ? loops_of(s, block) : (Values){0};
    EACH (i, loops)
        if (around.items[i]->loop.kind == LOOP_SERIAL && loop_size(s, loops.items[i]) != 1 &&
            try_surely(s, I_parallel, loops.items[i]))
            return;
    sch_restore(s, before);
    if (!(block_of(s, block)->body->holds & HAS_BLOCK))
        return;
    const Values children = DO(s, get_child_blocks, block).list;
    EACH (i, children)
        schedule_irregular(p, children.items[i]);
    if (s->state.func == before.func)
        sch_restore(s, before);
}
