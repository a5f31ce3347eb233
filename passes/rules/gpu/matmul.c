/* gpu.Matmul: picks a path, and holds the plain one. There a thread block computes a tile of the
 * output, each thread a small tile of it in registers, and the threads together copy each slice of
 * the operands to shared memory. */
#include "passes/rules/gpu/matmul.h"

#include "passes/rules/gpu/threads.h"

#include <stdlib.h>

static const struct Tiling {
    unsigned families;
    int64_t threads_x, threads_y, tile_x, tile_y, slice, lanes, unroll;
    bool x_along_columns; /* else threadIdx.x runs along the rows */
    bool uses_shared, pads_shared;
} tilings[] = {
    {GPU_CUDA | GPU_ROCM, 8, 16, 4, 4, 16, 2, 256, false, true, true},
    {GPU_PHONE, 32, 4, 8, 2, 16, 8, 16, true, false, false},
    {GPU_ANY, 8, 8, 4, 4, 8, 1, 256, false, true, false},
};

enum { FIRST_WMMA_ARCH = 70, TOO_SMALL_FOR_WMMA = 64 };

/* How one side of the output is divided. */
typedef struct {
    Value virtual_threads, threads, tile;
} Side;

static Side choose_side(Schedule *s, const RuleRun *run, int64_t threads, int64_t tile)
{
    Side side;
    side.virtual_threads = CHOOSE(s, run, 1, 1, 2);
    side.threads = CHOOSE(s, run, threads, 4, 8, 16, 32);
    side.tile = CHOOSE(s, run, tile, 1, 2, 4, 8);
    return side;
}

static int64_t side_size(Side side)
{
    return side.virtual_threads.integer * side.threads.integer * side.tile.integer;
}

static void vectorize_if_even(Schedule *s, Value loop, Value tile, Value lanes)
{
    if (tile.integer % lanes.integer == 0)
        DO(s, vectorize, SPLIT(s, loop, NONE, lanes)[1]);
}

typedef struct {
    Side x, y;
    Value slice, lanes;
} Choices;

static Value share_operand(Schedule *s, Value block, int operand, Value slice, const Choices *c)
{
    const struct Tiling *tiling = GPU_ROW(s, tilings);
    const Value cache = cache_read_at(s, block, operand, SCOPE_SHARED, slice);
    const Value elements = fuse_loops(s, loops_from(s, cache, -3));
    const Value *parts = SPLIT(s, elements, c->y.threads, c->x.threads, NONE, c->lanes);
    DO(s, vectorize, parts[3]);
    bind_loop(s, parts[0], THREAD_Y);
    bind_loop(s, parts[1], THREAD_X);
    if (tiling->pads_shared)
        DO(s, storage_align, cache, INT(0), INT(1), INT(8), INT(c->lanes.integer));
    return cache;
}

typedef struct {
    Value thread, slice; /* the innermost thread loop, and the loop over slices inside it */
} TileLoops;

static TileLoops tile_over_threads(Schedule *s, Value block, const Choices *c, bool x_along_columns)
{
    const Side rows = x_along_columns ? c->y : c->x, columns = x_along_columns ? c->x : c->y;
    const Value *loops =
        contraction_to_matmul(s, block, side_size(rows), side_size(columns), c->slice.integer);
    const Value *y = SPLIT(s, loops[x_along_columns ? ROLE_ROW : ROLE_COLUMN], NONE,
                           c->y.virtual_threads, c->y.threads, c->y.tile);
    const Value *x = SPLIT(s, loops[x_along_columns ? ROLE_COLUMN : ROLE_ROW], NONE,
                           c->x.virtual_threads, c->x.threads, c->x.tile);
    const Value *k = SPLIT(s, loops[ROLE_TERM], NONE, c->slice);
    const Value row = (x_along_columns ? y : x)[3], column = (x_along_columns ? x : y)[3];
    REORDER(s, y[0], x[0], y[1], x[1], y[2], x[2], k[0], k[1], row, column);

    const Value grid_y = FUSE(s, loops[ROLE_BATCH], y[0]);
    bind_loop(s, x[0], BLOCK_X);
    bind_loop(s, grid_y, BLOCK_Y);
    bind_loop(s, y[1], VTHREAD_Y);
    bind_loop(s, x[1], VTHREAD_X);
    bind_loop(s, y[2], THREAD_Y);
    bind_loop(s, x[2], THREAD_X);
    vectorize_if_even(s, column, columns.tile, c->lanes);
    return (TileLoops){x[2], k[0]};
}

static void matmul_on_threads(Schedule *s, const RuleRun *run, Value block)
{
    const struct Tiling *tiling = GPU_ROW(s, tilings);
    Choices c;
    c.x = choose_side(s, run, tiling->threads_x, tiling->tile_x);
    c.y = choose_side(s, run, tiling->threads_y, tiling->tile_y);
    c.slice = CHOOSE(s, run, tiling->slice, 4, 8, 16, 32);
    c.lanes = CHOOSE(s, run, tiling->lanes, 1, 2, 4);

    const TileLoops loops = tile_over_threads(s, block, &c, tiling->x_along_columns);
    unroll_within(s, loops.thread, CHOOSE(s, run, tiling->unroll, 16, 64, 256, 1024));
    const Value output = cache_write_at(s, block, SCOPE_LOCAL, loops.thread);
    vectorize_if_even(s, loop_at(s, output, -1), (tiling->x_along_columns ? c.x : c.y).tile,
                      c.lanes);

    if (tiling->uses_shared) {
        const Value a = share_operand(s, block, 0, loops.slice, &c);
        const Value b = share_operand(s, block, 1, loops.slice, &c);
        inline_producers(s, a);
        inline_producers(s, b);
    } else {
        inline_producers(s, block);
    }
    absorb_consumers(s, output);
    DO(s, decompose_reduction, block, loops.slice);
}

const Value *tile_for_matrix_unit(Schedule *s, Value block, int64_t side)
{
    const Value *loops = loops_from(s, block, -2).items;
    const Value *rows = SPLIT(s, loops[0], NONE, INT(side));
    const Value *columns = SPLIT(s, loops[1], NONE, INT(side));
    REORDER(s, columns[0], rows[1]);
    return values_join(s, VALUES(rows[0], columns[0]), VALUES(rows[1])).items;
}

/* As in TVM, an architecture with a suffix, such as sm_90a, is not recognised. */
static bool suits_wmma(const Target *target, const Contraction *c)
{
    const char *arch = target_string(target, "arch");
    char *end;
    if (!starts_with(arch, "sm_") || strtol(arch + 3, &end, 10) < FIRST_WMMA_ARCH || *end)
        return false;
    for (Role role = ROLE_ROW; role < ROLE_COUNT; role++)
        if (c->size[role] != SYMBOLIC && c->size[role] <= TOO_SMALL_FOR_WMMA)
            return false;
    return true;
}

static MatmulPath *special_path(const Target *target, const Contraction *c)
{
    const unsigned family = gpu_family(target);
    if (family & GPU_PHONE)
        return matmul_for_prefill;
    if (family == GPU_METAL)
        return matmul_on_simdgroup;
    return family == GPU_CUDA && suits_wmma(target, c) ? matmul_on_wmma : NULL;
}

typedef struct {
    MatmulPath *path;
    const RuleRun *run;
    Contraction contraction;
} Trial;

static void follow_path(Schedule *s, void *context)
{
    const Trial *trial = context;
    trial->path(s, trial->run, &trial->contraction);
}

void rule_gpu_matmul(Schedule *s, const RuleRun *run)
{
    Trial trial = {.run = run, .contraction = find_contraction(s)};
    trial.path = special_path(s->target, &trial.contraction);
    if (!trial.path || !sch_try(s, follow_path, &trial))
        matmul_on_threads(s, run, trial.contraction.block);
    map_host_nests(s, run);
}
