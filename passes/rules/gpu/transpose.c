/* gpu.Transpose: a thread block reads a tile along the input's rows into shared memory and writes
 * it along the output's, so that both sides coalesce. */
#include "passes/rules/gpu/threads.h"
#include "passes/rules/operands.h"

static const struct Tile {
    unsigned families;
    int64_t rows, columns, unroll;
} tiles[] = {
    {GPU_CUDA, 8, 16, 256},
    {GPU_OPENCL, 8, 16, 64},
    {GPU_ANY, 4, 8, 64},
};

enum { MOST_LANES = 4, SHARED_BANKS = 32 };

static bool all_among(Exprs some, Exprs others)
{
    EACH (i, some)
        if (some.items[i]->depth > 1 || exprs_find(others, some.items[i]) < 0)
            return false;
    return true;
}

static bool permutes_indices(const Block *block)
{
    const Stmt *body = block->body;
    if (body->kind != STMT_STORE || body->store.value->kind != EXPR_LOAD)
        return false;
    const Exprs to = body->store.indices, from = body->store.value->args;
    return !exprs_equal(to, from) && all_among(to, from) && all_among(from, to);
}

static int find_transpose(Schedule *s, Values stages)
{
    for (int i = stages.count - 1; i >= 0; i--) {
        if (permutes_indices(block_of(s, stages.items[i])))
            return i;
        if (!stage_is_spatial(s, stages.items[i]))
            refuse(s, NODES(sch_stmt(s, stages.items[i])),
                   "{0} is a reduction, and no transpose follows it");
    }
    refuse(s, NO_NODES, "no block is a copy that swaps its axes");
}

/* Inlines the stages before `decoder`, and returns how many of its outputs share one input. */
static int64_t prepare_decoder(Schedule *s, Values before, Value decoder)
{
    const Values remaining = inline_spatial_runs(s, before);
    if (remaining.count)
        refuse(s, NODES(sch_stmt(s, remaining.items[0])), "{0} cannot be inlined");
    const AccessOrder order = dominant_read_order(s, decoder, ALL_AXES);
    return order.digits.count ? order.digits.items[0].group : 1;
}

void rule_gpu_transpose(Schedule *s, const RuleRun *run)
{
    const struct Tile *tile = GPU_ROW(s, tiles);
    const Values stages = open_normalized(s, run);
    const int position = find_transpose(s, stages);
    const Value block = stages.items[position];
    const Value decoder = position > 0 ? stages.items[position - 1] : ABSENT;
    const Value *loops = loops_exactly(s, block, 2);
    const int64_t pack =
        position > 0 ? prepare_decoder(s, SLICE(Values, stages, 0, position - 1), decoder) : 1;

    const Value *packs = SPLIT(s, loops[0], NONE, INT(pack));
    const Value *rows = SPLIT(s, packs[0], NONE, INT(tile->rows));
    const Value *columns = SPLIT(s, loops[1], NONE, INT(tile->columns));
    REORDER(s, rows[0], columns[0], rows[1], columns[1], packs[1]);
    bind_loop(s, rows[0], BLOCK_Y);
    bind_loop(s, columns[0], BLOCK_X);
    bind_loop(s, rows[1], THREAD_Y);
    bind_loop(s, columns[1], THREAD_X);
    const Value lanes = SPLIT(s, packs[1], NONE, INT(pack < MOST_LANES ? pack : MOST_LANES))[1];
    if (pack > 1)
        DO(s, vectorize, lanes);

    const Value cache = DO(s, cache_read, block, INT(0), SCOPE(SCOPE_SHARED));
    DO(s, compute_at, cache, columns[0]);
    const Value *fill = SPLIT(s, fuse_loops(s, loops_from(s, cache, 2)), NONE, INT(tile->rows),
                              INT(tile->columns), INT(pack));
    bind_loop(s, fill[1], THREAD_Y);
    bind_loop(s, fill[2], THREAD_X);
    DO(s, unroll, fill[3]);
    /* One element of padding puts the cells of a column in different banks. */
    DO(s, storage_align, cache, INT(0), INT(0), INT(SHARED_BANKS), INT(1));
    unroll_within(s, rows[0], INT(tile->unroll));
    if (is_present(decoder))
        DO(s, compute_inline, decoder);
    warn_of_host_nests(s);
}
