/* gpu.Transpose: whichever way a copy with swapped axes is walked, one side is strided. So each
 * thread block passes a tile through shared memory, where strides are cheap: its threads fill the
 * tile along the input's rows and empty it along the output's, and both sides coalesce.
 *
 * A thread moves one word of the input. That is one element, or, if a decoder unpacks the input,
 * all the elements that were packed together. */
#include "passes/rules/gpu/threads.h"
#include "passes/rules/operands.h"

static const struct ThreadTile {
    unsigned families;
    int64_t rows, columns, unroll;
} thread_tiles[] = {
    {GPU_CUDA, 8, 16, 256},
    {GPU_OPENCL, 8, 16, 64},
    {GPU_ANY, 4, 8, 64},
};

enum { MOST_LANES = 4, SHARED_BANKS = 32 };

typedef struct {
    Value copy, decoder; /* the decoder may be ABSENT */
    Value rows, columns; /* the copy's loops */
    int64_t word;        /* in elements */
    const struct ThreadTile *threads;
} Transpose;

/* out[i, j] = in[j, i]: both sides are indexed by the same plain variables, in another order. */
static bool swaps_axes(const Stmt *body)
{
    if (body->kind != STMT_STORE || body->store.value->kind != EXPR_LOAD)
        return false;
    const Exprs sides[] = {body->store.indices, body->store.value->args};
    for (int side = 0; side < 2; side++)
        EACH (i, sides[side])
            if (sides[side].items[i]->depth > 1 ||
                exprs_find(sides[!side], sides[side].items[i]) < 0)
                return false;
    return !exprs_equal(sides[0], sides[1]);
}

/* Takes the last such copy. The stage before it is its decoder, into which all earlier ones fold.
 */
static Transpose open_transpose(Schedule *s, const RuleRun *run)
{
    Values stages = open_normalized(s, run);
    for (; stages.count && !swaps_axes(block_of(s, LAST(stages))->body); stages.count--)
        if (!stage_is_spatial(s, LAST(stages)))
            refuse(s, NODES(sch_stmt(s, LAST(stages))),
                   "{0} is a reduction, and no transpose follows it");
    if (!stages.count)
        refuse(s, NO_NODES, "no block is a copy that swaps its axes");
    const Value *loops = loops_exactly(s, LAST(stages), 2);
    Transpose t = {LAST(stages), ABSENT, loops[0], loops[1], 1, GPU_ROW(s, thread_tiles)};
    if (stages.count == 1)
        return t;

    t.decoder = stages.items[stages.count - 2];
    const Values left = inline_spatial_runs(s, SLICE(Values, stages, 0, stages.count - 2));
    if (left.count)
        refuse(s, NODES(sch_stmt(s, left.items[0])), "{0} cannot be inlined");
    const AccessOrder order = dominant_read_order(s, t.decoder, ALL_AXES);
    t.word = order.digits.count ? order.digits.items[0].group : 1;
    return t;
}

typedef struct {
    Value y, x;
} Grid;

static void bind_grid(Schedule *s, Grid loops, ThreadAxis y, ThreadAxis x)
{
    bind_loop(s, loops.y, y);
    bind_loop(s, loops.x, x);
}

/* Returns the loops over the tiles. */
static Grid empty_along_output(Schedule *s, const Transpose *t)
{
    const Value *words = SPLIT(s, t->rows, NONE, INT(t->word));
    const Value *y = SPLIT(s, words[0], NONE, INT(t->threads->rows));
    const Value *x = SPLIT(s, t->columns, NONE, INT(t->threads->columns));
    const Grid tiles = {y[0], x[0]}, threads = {y[1], x[1]};
    REORDER(s, tiles.y, tiles.x, threads.y, threads.x, words[1]);
    bind_grid(s, tiles, BLOCK_Y, BLOCK_X);
    bind_grid(s, threads, THREAD_Y, THREAD_X);
    const Value lanes =
        SPLIT(s, words[1], NONE, INT(t->word < MOST_LANES ? t->word : MOST_LANES))[1];
    if (t->word > 1)
        DO(s, vectorize, lanes);
    return tiles;
}

static void fill_along_input(Schedule *s, const Transpose *t, Grid tiles)
{
    const Value fill = DO(s, cache_read, t->copy, INT(0), SCOPE(SCOPE_SHARED));
    DO(s, compute_at, fill, tiles.x);
    const Value elements = fuse_loops(s, loops_from(s, fill, 2));
    enum { ROUND, Y, X, ELEMENT };
    const Value *part =
        SPLIT(s, elements, NONE, INT(t->threads->rows), INT(t->threads->columns), INT(t->word));
    bind_grid(s, (Grid){part[Y], part[X]}, THREAD_Y, THREAD_X);
    DO(s, unroll, part[ELEMENT]);
    /* A row stride of 1 modulo the banks puts the cells of a column in different banks. */
    DO(s, storage_align, fill, INT(0), INT(0), INT(SHARED_BANKS), INT(1));
}

void rule_gpu_transpose(Schedule *s, const RuleRun *run)
{
    const Transpose t = open_transpose(s, run);
    const Grid tiles = empty_along_output(s, &t);
    fill_along_input(s, &t, tiles);
    unroll_within(s, tiles.y, INT(t.threads->unroll));
    if (is_present(t.decoder))
        DO(s, compute_inline, t.decoder);
    warn_of_host_nests(s);
}
