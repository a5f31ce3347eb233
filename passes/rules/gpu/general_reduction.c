/* gpu.GeneralReduction: a thread block for each row. The last, spatial block sets up the grid; each
 * reduction before it moves in, spreads its terms over the threads, and leaves its result in shared
 * memory. */
#include "passes/rules/gpu/family.h"
#include "passes/rules/operands.h"
#include "passes/schedule/scope.h"

static const struct RowThreads {
    unsigned families;
    int64_t threads, unroll;
} row_threads[] = {
    {GPU_CUDA, 256, 256},
    {GPU_OPENCL, 256, 64},
    {GPU_ANY, 64, 64},
};

static bool runs_once(Schedule *s, Value block)
{
    const Stmts loops = sch_loops(s, sch_stmt(s, block));
    EACH (i, loops)
        if (!expr_is_int(loops.items[i]->loop.extent, 1))
            return false;
    return true;
}

static bool is_private_to(Schedule *s, const Stmt *block, const Buffer *buffer)
{
    const Stmt *root = sch_root(s);
    if (!scope_is(buffer->scope, SCOPE_GLOBAL) || buffers_find(root->block->allocs, buffer) < 0)
        return false;
    const Stmts readers = scope_readers(s, root, buffer);
    return scope_writers(s, root, buffer).count == 1 &&
           (readers.count == 0 || (readers.count == 1 && readers.items[0]->id == block->id));
}

/* A scalar result has no rows: every block runs on one thread. */
static void schedule_scalar(Schedule *s, Values stages)
{
    for (int i = 0; i < stages.count - 1; i++) {
        /* Without a loop of its own, a buffer would be allocated inside the kernel, where global
         * memory cannot be. */
        const Regions writes = block_of(s, stages.items[i])->writes;
        EACH (k, writes)
            if (runs_once(s, stages.items[i]) &&
                is_private_to(s, sch_stmt(s, stages.items[i]), writes.items[k].buffer))
                DO(s, set_scope, stages.items[i], INT(k), SCOPE(SCOPE_LOCAL));
    }
    EACH (i, stages)
        bind_loop(s, DO(s, add_unit_loop, stages.items[i]), i == 0 ? BLOCK_X : THREAD_X);
}

/* Gives `last` as many axes as `first`: its own where the extents match in order, else at the end.
 */
static void add_unit_axes(Schedule *s, Value last, Value first)
{
    const Axes own = block_of(s, last)->axes, wanted = block_of(s, first)->axes;
    const Expr *zero = expr_int(s->arena, DT_INT64, 0);
    Analyzer *an = analyzer_new(s->arena);
    Exprs params = {0}, matched = {0}, padded = {0};
    EACH (i, own)
        PUSH(s->arena, params, expr_var(s->arena, arena_printf(s->arena, "i%d", i), DT_INT64));
    int next = 0;
    EACH (i, wanted) {
        const bool matches = next < own.count && can_prove_equal(an, wanted.items[i].domain.extent,
                                                                 own.items[next].domain.extent);
        PUSH(s->arena, matched, matches ? params.items[next++] : zero);
        const int from_end = wanted.count - i;
        PUSH(s->arena, padded, from_end <= own.count ? params.items[own.count - from_end] : zero);
    }
    DO(s, transform_block_layout, last,
       index_map_value(s, params, next == own.count ? matched : padded));
}

static int count_trailing(const char *kinds, char kind)
{
    int count = 0;
    for (; *kinds; kinds++)
        count = *kinds == kind ? count + 1 : 0;
    return count;
}

static void require_row_chain(Schedule *s, Values stages, const char *kinds)
{
    const Stmt *first = sch_stmt(s, stages.items[0]), *last = sch_stmt(s, LAST(stages));
    if (count_trailing(kinds, 'R') == 0)
        refuse(s, NODES(first), "the function starts with {0}, which %s",
               strchr(kinds, 'R') ? "does not end in a reduce loop" : "reduces nothing");
    for (int i = 1; i < stages.count - 1; i++)
        if (!same_text(stage_kinds(s, stages.items[i]), kinds))
            refuse(s, NODES(sch_stmt(s, stages.items[i]), first), "{0} has other axes than {1}");
    if (!stage_is_spatial(s, LAST(stages)))
        refuse(s, NODES(last), "no elementwise block follows {0}");
    if (strlen(stage_kinds(s, LAST(stages))) > strlen(kinds))
        refuse(s, NODES(last, first), "{0} has more axes than {1}");
}

/* The last block's loops, with those first by which it picks a result of the reductions. */
static Values put_rows_outside(Schedule *s, Values stages)
{
    const Block *last = block_of(s, LAST(stages));
    AxisSet rows = 0;
    for (int i = 0; i < stages.count - 1; i++) {
        const Regions results = block_of(s, stages.items[i])->writes;
        EACH (k, last->reads)
            if (regions_find(results, last->reads.items[k].buffer) >= 0)
                rows |= region_axes(last, last->reads.items[k]);
    }
    const Values loops = loops_of(s, LAST(stages));
    Values outer = {0}, inner = {0};
    EACH (i, loops) {
        if (axes_include(rows, i) || loop_size(s, loops.items[i]) == 1)
            PUSH(s->arena, outer, loops.items[i]);
        else
            PUSH(s->arena, inner, loops.items[i]);
    }
    const Values ordered = values_join(s, outer, inner);
    reorder_loops(s, ordered);
    return ordered;
}

static void stride_over_threads(Schedule *s, Value loop)
{
    const struct RowThreads *row = GPU_ROW(s, row_threads);
    const Value *parts = SPLIT(s, loop, NONE, INT(row->threads));
    REORDER(s, parts[1], parts[0]);
    bind_loop(s, parts[1], THREAD_X);
    unroll_within(s, parts[0], INT(row->unroll));
}

void rule_gpu_general_reduction(Schedule *s, const RuleRun *run)
{
    const Values stages = open_inlined(s, run);
    require_stages(s, stages);
    const char *kinds = stage_kinds(s, stages.items[0]);
    const size_t last_axes = strlen(stage_kinds(s, LAST(stages)));
    if (last_axes == 0 && *kinds) {
        schedule_scalar(s, stages);
        return;
    }
    require_row_chain(s, stages, kinds);
    if (last_axes < strlen(kinds))
        add_unit_axes(s, LAST(stages), stages.items[0]);

    const Values loops = put_rows_outside(s, stages);
    const Value row = fuse_loops(s, SLICE(Values, loops, 0, (int)strspn(kinds, "S")));
    bind_loop(s, row, BLOCK_X);
    stride_over_threads(s, LAST(loops));

    for (int i = stages.count - 2; i >= 0; i--) {
        const Value block = stages.items[i];
        EACH (k, block_of(s, block)->writes)
            DO(s, set_scope, block, INT(k), SCOPE(SCOPE_SHARED));
        produce_at(s, block, row);
        stride_over_threads(s, fuse_loops(s, loops_from(s, block, -count_trailing(kinds, 'R'))));
    }
}
