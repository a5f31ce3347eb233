/* A contraction on CUDA's tensor cores. Each warp accumulates a few 16x16 fragments. Operands pass
 * from global through double-buffered shared memory into fragments, in a software pipeline, and the
 * result passes back through shared memory, where the epilogue picks it up. */
#include "passes/rules/gpu/matmul.h"

enum { SIDE = 16, WARP = 32, COPY_LANES = 4, WARPS_A_SIDE = 4, FRAGMENTS_A_SIDE = 2 };

static const struct Precision {
    DType operand, result;
    const char *operand_name, *result_name; /* as the intrinsics spell them */
    int64_t slice_fragments;
    int64_t row_multiple; /* shared rows are padded by half of it, against bank conflicts */
} precisions[] = {
    {{TYPE_FLOAT, 16, 1}, {TYPE_FLOAT, 32, 1}, "f16", "f32", 4, 16},
    {{TYPE_FLOAT, 16, 1}, {TYPE_FLOAT, 16, 1}, "f16", "f16", 4, 16},
    {{TYPE_INT, 8, 1}, {TYPE_INT, 32, 1}, "s8", "s32", 1, 32},
};

static const struct Precision *find_precision(Schedule *s, const Contraction *c)
{
    if (attrs_find(s->state.func->attrs, "dlight.do_not_tensorize"))
        refuse(s, NO_NODES, "the function has the attribute dlight.do_not_tensorize");
    for (int i = 0; i < COUNT_OF(precisions); i++)
        if (dtype_equal(c->a, precisions[i].operand) && dtype_equal(c->b, c->a) &&
            dtype_equal(c->c, precisions[i].result))
            return &precisions[i];
    refuse(s, NODES(sch_stmt(s, c->block)),
           "tensor cores cannot multiply the %s and %s of {0} into %s", DTYPE_NAME(c->a),
           DTYPE_NAME(c->b), DTYPE_NAME(c->c));
}

typedef struct {
    const struct Precision *precision;
    Value fragment_product;  /* the block around one multiplication of fragments */
    Value warp, slice, step; /* loops: a slice goes to shared memory, and a step to fragments */
    int64_t warps;
} Kernel;

static void pipeline(Schedule *s, Value loop, Value order, Value stages)
{
    DO(s, annotate, loop, STR("software_pipeline_order"), order);
    DO(s, annotate, loop, STR("software_pipeline_stage"), stages);
}

static Kernel tile_over_warps(Schedule *s, const RuleRun *run, const Contraction *c)
{
    Kernel kernel = {.precision = find_precision(s, c)};
    const Value row_warps = CHOOSE(s, run, WARPS_A_SIDE, 1, 2, 4);
    const Value column_warps = CHOOSE(s, run, WARPS_A_SIDE, 1, 2, 4);
    const Value rows = CHOOSE(s, run, FRAGMENTS_A_SIDE, 1, 2, 4);
    const Value columns = CHOOSE(s, run, FRAGMENTS_A_SIDE, 1, 2, 4);
    const Value steps = CHOOSE(s, run, kernel.precision->slice_fragments, 2, 4);
    const Value *loops =
        contraction_to_matmul(s, c->block, SIDE * row_warps.integer * rows.integer,
                              SIDE * column_warps.integer * columns.integer, SIDE * steps.integer);

    const Value *i = SPLIT(s, loops[ROLE_ROW], NONE, INT(SIDE));
    const Value *j = SPLIT(s, loops[ROLE_COLUMN], NONE, INT(SIDE));
    const Value *k = SPLIT(s, loops[ROLE_TERM], NONE, INT(SIDE));
    REORDER(s, i[0], j[0], k[0], i[1], j[1], k[1]);
    kernel.fragment_product = DO(s, blockize, i[1]);

    i = SPLIT(s, i[0], NONE, INT(1), row_warps, rows);
    j = SPLIT(s, j[0], INT(1), NONE, column_warps, columns);
    k = SPLIT(s, k[0], NONE, steps);
    kernel.slice = k[0], kernel.step = k[1];
    /* A slice: each operand to registers and on to shared memory, then the three parts of the
     * inner pipeline. A step: two loads and a product. */
    pipeline(s, kernel.slice, LIST(INT(0), INT(3), INT(1), INT(4), INT(5), INT(2), INT(6)),
             LIST(INT(0), INT(0), INT(0), INT(0), INT(0), INT(1), INT(1)));
    pipeline(s, kernel.step, LIST(INT(0), INT(1), INT(2)), LIST(INT(0), INT(0), INT(1)));
    REORDER(s, i[0], j[0], i[1], j[1], j[2], i[2], k[0], k[1], i[3], j[3]);

    const Value grid_x = FUSE(s, i[0], j[0]), grid_y = FUSE(s, i[1], j[1]);
    kernel.warp = FUSE(s, j[2], i[2]);
    kernel.warps = row_warps.integer * column_warps.integer;
    bind_loop(s, loops[ROLE_BATCH], BLOCK_Z);
    bind_loop(s, grid_x, BLOCK_X);
    bind_loop(s, grid_y, BLOCK_Y);
    bind_loop(s, kernel.warp, THREAD_Y);
    return kernel;
}

static Value cache_operand(Schedule *s, const Kernel *kernel, int operand, ScopeKind scope,
                           Value loop)
{
    const Value cache = DO(s, cache_read, kernel->fragment_product, INT(operand), SCOPE(scope));
    DO(s, compute_at, cache, loop);
    return cache;
}

static Value share_operand(Schedule *s, const Kernel *kernel, int operand)
{
    const Value cache = cache_operand(s, kernel, operand, SCOPE_SHARED_DYNAMIC, kernel->slice);
    const Value elements = fuse_loops(s, loops_from(s, cache, -2));
    const Value *parts = SPLIT(s, elements, NONE, INT(kernel->warps), INT(WARP), INT(COPY_LANES));
    bind_loop(s, parts[2], THREAD_X);
    bind_loop(s, parts[1], THREAD_Y);
    DO(s, vectorize, parts[3]);
    const int64_t multiple = kernel->precision->row_multiple;
    DO(s, storage_align, cache, INT(0), INT(-2), INT(multiple), INT(multiple / 2));
    DO(s, annotate, cache, STR("tirx.manifest_shared_memory_local_stage"), INT(1));
    DO(s, annotate, cache, STR("double_buffer_scope"), INT(0));
    return cache;
}

static void use_intrinsic(Schedule *s, Value loop, const char *action, const char *type,
                          const char *suffix)
{
    DO(s, tensorize, loop,
       STR(arena_printf(s->arena, "wmma_%s_16x16x16_%s%s", action, type, suffix)));
}

static void load_fragments(Schedule *s, const Kernel *kernel, Value cache, const char *suffix)
{
    const Value *loops = tile_for_matrix_unit(s, cache, SIDE);
    DO(s, unroll, loops[0]);
    DO(s, unroll, loops[1]);
    use_intrinsic(s, loops[2], "load", kernel->precision->operand_name, suffix);
}

void matmul_on_wmma(Schedule *s, const RuleRun *run, const Contraction *c)
{
    const Kernel kernel = tile_over_warps(s, run, c);
    const char *operand = kernel.precision->operand_name, *result = kernel.precision->result_name;
    const Value shared_a = share_operand(s, &kernel, 0), shared_b = share_operand(s, &kernel, 1);
    inline_producers(s, shared_a);
    inline_producers(s, shared_b);
    const Value a = cache_operand(s, &kernel, 0, SCOPE_WMMA_A, kernel.step);
    const Value b = cache_operand(s, &kernel, 1, SCOPE_WMMA_B, kernel.step);

    const Value output =
        DO(s, cache_write, kernel.fragment_product, INT(0), SCOPE(SCOPE_SHARED_DYNAMIC));
    DO(s, storage_align, output, INT(0), INT(-2), INT(SIDE), INT(COPY_LANES));
    const Value store =
        DO(s, cache_write, kernel.fragment_product, INT(0), SCOPE(SCOPE_WMMA_ACCUMULATOR));
    DO(s, reverse_compute_at, store, kernel.warp);
    DO(s, reverse_compute_at, output, kernel.warp);
    const Value stored_row = tile_for_matrix_unit(s, store, SIDE)[2];
    const Value init = DO(s, decompose_reduction, kernel.fragment_product, kernel.slice);

    load_fragments(s, &kernel, a, "_a_shared_dyn");
    load_fragments(s, &kernel, b, "_b_trans_shared_dyn");
    use_intrinsic(s, loop_at(s, DO(s, get_child_blocks, init).list.items[0], -2), "fill", result,
                  "");
    use_intrinsic(s, stored_row, "store", result, "_shared_dyn");
    use_intrinsic(s, loop_at(s, c->block, -3), "sync",
                  arena_printf(s->arena, "%s%s%s", operand, operand, result), "_trans");

    absorb_consumers(s, output);
    const Value *parts =
        SPLIT(s, fuse_loops(s, loops_from(s, output, -2)), NONE, INT(WARP), INT(COPY_LANES));
    bind_loop(s, parts[1], THREAD_X);
    DO(s, vectorize, parts[2]);
}

static void wmma_if_operands_are(Schedule *s, const RuleRun *run, DType operand)
{
    const Contraction c = find_contraction(s);
    if (!dtype_equal(c.a, operand))
        refuse(s, NODES(sch_stmt(s, c.block)), "{0} multiplies %s, not %s", DTYPE_NAME(c.a),
               DTYPE_NAME(operand));
    matmul_on_wmma(s, run, &c);
}

void rule_gpu_wmma_float16(Schedule *s, const RuleRun *run)
{
    wmma_if_operands_are(s, run, DT_FLOAT16);
}

void rule_gpu_wmma_int8(Schedule *s, const RuleRun *run)
{
    wmma_if_operands_are(s, run, (DType){TYPE_INT, 8, 1});
}
