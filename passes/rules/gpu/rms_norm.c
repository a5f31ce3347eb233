/* gpu.RMSNorm: a thread block for each row. A thread loads its part of the row once, in vectors,
 * and keeps it in registers for both the sum and the scaling. */
#include "passes/rules/gpu/family.h"

static const struct RowThreads {
    unsigned families;
    int64_t threads;
} row_threads[] = {
    {GPU_CUDA, 512},
    {GPU_OPENCL, 256},
    {GPU_ANY, 64},
};

enum { LANES = 8 };
enum { LOAD, SQUARE, SUM, RSQRT, SCALE, STORE, STAGE_COUNT };

/* The value that a block of one operand stores, or NULL. */
static const Expr *unary_value(const Block *block)
{
    if (block->reads.count != 1 || block->writes.count != 1 || block->body->kind != STMT_STORE)
        return NULL;
    return block->body->store.value;
}

static bool is_rsqrt(const Block *block)
{
    const Expr *value = unary_value(block);
    return value && expr_is_call(value, BUILTIN_RSQRT);
}

static bool only_converts(const Block *block)
{
    const Expr *value = unary_value(block);
    if (value && value->kind == EXPR_CAST)
        value = value->a;
    return value && value->kind == EXPR_LOAD &&
           exprs_equal(value->args, block->body->store.indices);
}

/* Puts register copies of the input and the output in the place of the casts. */
static const Value *find_stages(Schedule *s)
{
    const Values given = top_blocks(s);
    bool has_rsqrt = false;
    EACH (i, given)
        has_rsqrt |= is_rsqrt(block_of(s, given.items[i]));
    if (!has_rsqrt)
        refuse(s, NO_NODES, "no block computes only an rsqrt");

    DO(s, cache_read, given.items[0], INT(0), SCOPE(SCOPE_LOCAL));
    DO(s, cache_write, LAST(given), INT(0), SCOPE(SCOPE_LOCAL));
    EACH (i, given)
        if (only_converts(block_of(s, given.items[i])))
            DO(s, compute_inline, given.items[i]);

    const Values stages = top_blocks(s);
    if (stages.count != STAGE_COUNT || !is_rsqrt(block_of(s, stages.items[RSQRT])))
        refuse(s, NO_NODES,
               "apart from casts, the blocks are not a square, a sum, an rsqrt and a scaling");
    return stages.items;
}

/* Divides a row among the threads; returns (thread, vector, lane). */
static const Value *divide_row(Schedule *s, Value block)
{
    const struct RowThreads *row = GPU_ROW(s, row_threads);
    const Value *parts =
        SPLIT(s, loops_exactly(s, block, 2)[1], INT(row->threads), NONE, INT(LANES));
    bind_loop(s, parts[0], THREAD_X);
    return parts;
}

void rule_gpu_rms_norm(Schedule *s, const RuleRun *run)
{
    (void)run;
    const Value *stage = find_stages(s);
    for (int i = 0; i < STAGE_COUNT; i++) {
        const Values loops = loops_of(s, stage[i]);
        if (loops.count < 2)
            refuse(s, NODES(sch_stmt(s, stage[i])),
                   "{0} has fewer than the 2 loops that the rule needs");
        fuse_loops(s, SLICE(Values, loops, 0, loops.count - 1));
    }

    const Value row = loop_at(s, stage[LOAD], 0);
    bind_loop(s, row, BLOCK_X);
    const Value *load = divide_row(s, stage[LOAD]);
    DO(s, vectorize, load[2]);
    DO(s, reverse_compute_at, stage[SQUARE], load[0]);
    DO(s, reverse_compute_at, stage[SUM], load[0]);
    DO(s, reverse_compute_at, stage[RSQRT], row);
    DO(s, reverse_compute_at, stage[SCALE], row);
    DO(s, reverse_compute_at, stage[STORE], divide_row(s, stage[SCALE])[0]);
    vectorize_innermost(s, stage[STORE]);

    for (int i = SQUARE; i <= SCALE; i++)
        move_to_scope(s, stage[i], i == RSQRT ? SCOPE_SHARED : SCOPE_LOCAL);
}
