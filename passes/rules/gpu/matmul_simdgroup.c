/* A float16 contraction on Metal's 8x8 simdgroup matrices. Each simdgroup accumulates a few of
 * them; operands and results pass through shared memory, copied by the whole thread block. */
#include "passes/rules/gpu/matmul.h"

enum { SIDE = 8, SIMD_WIDTH = 32, COPY_LANES = 4 };
enum { ROW_GROUPS = 1, COLUMN_GROUPS = 4, MATRICES_A_SIDE = 2, SLICE_MATRICES = 4 };

typedef struct {
    Value row_groups, column_groups;
    Value thread_block, group, slice, step; /* the innermost loop of each level */
    Value matrix_row;
} Kernel;

static Kernel tile_over_groups(Schedule *s, const RuleRun *run, Value block)
{
    const Value row_groups = CHOOSE(s, run, ROW_GROUPS, 1, 2, 4);
    const Value column_groups = CHOOSE(s, run, COLUMN_GROUPS, 1, 2, 4);
    const Value rows = CHOOSE(s, run, MATRICES_A_SIDE, 1, 2, 4);
    const Value columns = CHOOSE(s, run, MATRICES_A_SIDE, 1, 2, 4);
    const Value steps = CHOOSE(s, run, SLICE_MATRICES, 2, 4, 8);
    const Value *loops =
        contraction_to_matmul(s, block, SIDE * row_groups.integer * rows.integer,
                              SIDE * column_groups.integer * columns.integer, SIDE * steps.integer);

    const Value *i = SPLIT(s, loops[ROLE_ROW], NONE, row_groups, rows, INT(SIDE));
    const Value *j = SPLIT(s, loops[ROLE_COLUMN], NONE, column_groups, columns, INT(SIDE));
    const Value *k = SPLIT(s, loops[ROLE_TERM], NONE, steps, INT(SIDE));
    REORDER(s, i[0], j[0], i[1], j[1], k[0], k[1], i[2], j[2], i[3], j[3], k[2]);
    bind_loop(s, i[0], BLOCK_X);
    bind_loop(s, j[0], BLOCK_Y);
    bind_loop(s, loops[ROLE_BATCH], BLOCK_Z);
    bind_loop(s, i[1], THREAD_Y);
    bind_loop(s, j[1], THREAD_Z);
    return (Kernel){row_groups, column_groups, j[0], j[1], k[0], k[1], i[3]};
}

static void copy_together(Schedule *s, const Kernel *kernel, Value copy)
{
    const Value *parts =
        SPLIT(s, fuse_loops(s, loops_from(s, copy, -2)), NONE, kernel->column_groups,
              kernel->row_groups, INT(SIMD_WIDTH), INT(COPY_LANES));
    bind_loop(s, parts[1], THREAD_Z);
    bind_loop(s, parts[2], THREAD_Y);
    bind_loop(s, parts[3], THREAD_X);
    DO(s, vectorize, parts[4]);
}

static void transpose_output(Schedule *s, Value block)
{
    const Expr *batch = expr_var(s->arena, "batch", DT_INT64),
               *i = expr_var(s->arena, "i", DT_INT64), *j = expr_var(s->arena, "j", DT_INT64);
    DO(s, transform_layout, block, LIST(STR("write"), INT(0)),
       index_map_value(s, EXPRS(batch, i, j), EXPRS(batch, j, i)));
}

static void use_intrinsic(Schedule *s, Value block, const char *name)
{
    DO(s, tensorize, tile_for_matrix_unit(s, block, SIDE)[2], STR(name));
}

void matmul_on_simdgroup(Schedule *s, const RuleRun *run, const Contraction *c)
{
    const Value block = c->block;
    if (!dtype_equal(c->a, DT_FLOAT16) || !dtype_equal(c->b, c->a) || !dtype_equal(c->c, c->a))
        refuse(s, NODES(sch_stmt(s, block)),
               "the operands and the result of {0} are not all float16");
    const Kernel kernel = tile_over_groups(s, run, block);

    Value shared[2], matrices[2];
    for (int i = 0; i < 2; i++) {
        shared[i] = cache_read_at(s, block, i, SCOPE_SHARED, kernel.slice);
        copy_together(s, &kernel, shared[i]);
    }
    for (int i = 0; i < 2; i++)
        inline_producers(s, shared[i]);
    for (int i = 0; i < 2; i++) {
        matrices[i] = DO(s, cache_read, block, INT(i), SCOPE(SCOPE_SIMDGROUP));
        DO(s, compute_at, matrices[i], kernel.step);
    }
    const Value store = DO(s, cache_write, block, INT(0), SCOPE(SCOPE_SIMDGROUP));
    const Value output = DO(s, cache_write, store, INT(0), SCOPE(SCOPE_SHARED));
    consume_at(s, store, kernel.group);
    consume_at(s, output, kernel.thread_block);
    transpose_output(s, matrices[1]);

    const Value init = DO(s, decompose_reduction, block, kernel.slice);
    use_intrinsic(s, matrices[0], "simdgroup_load_8x8x8_f16_shared");
    use_intrinsic(s, matrices[1], "simdgroup_load_8x8x8_f16_shared_trans");
    use_intrinsic(s, store, "simdgroup_store_8x8x8_f16_shared");
    use_intrinsic(s, init, "simdgroup_make_filled_8x8x8_f16");
    DO(s, tensorize, kernel.matrix_row, STR("simdgroup_multiply_accumulate_8x8x8_f16"));

    absorb_consumers(s, output);
    copy_together(s, &kernel, output);
}

void rule_gpu_simdgroup(Schedule *s, const RuleRun *run)
{
    const Contraction c = find_contraction(s);
    matmul_on_simdgroup(s, run, &c);
}
