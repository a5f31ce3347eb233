/* gpu.RMSNorm: y = x * rsqrt(mean(x * x)) reads each row twice, and is bound by memory. So a thread
 * block takes a row and loads it once; each thread keeps its slice in registers for both passes.
 * Only the factor, which all threads need, passes through shared memory. */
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

enum { LOAD, SQUARE, SUM, FACTOR, SCALE, STORE, STAGE_COUNT };

/* Where each stage runs, and where its result lives. */
static const struct Placement {
    enum {
        PER_ROW,     /* once in the thread block */
        NEW_SLICES,  /* the same, but it deals the row out to the threads */
        SAME_SLICES, /* in the threads of the last such stage */
    } where;
    ScopeKind result; /* SCOPE_GLOBAL leaves it where it is */
} placements[STAGE_COUNT] = {
    [LOAD] = {NEW_SLICES, SCOPE_GLOBAL}, [SQUARE] = {SAME_SLICES, SCOPE_LOCAL},
    [SUM] = {SAME_SLICES, SCOPE_LOCAL},  [FACTOR] = {PER_ROW, SCOPE_SHARED},
    [SCALE] = {NEW_SLICES, SCOPE_LOCAL}, [STORE] = {SAME_SLICES, SCOPE_GLOBAL},
};

typedef enum { COMPUTES_OTHER, COMPUTES_RSQRT, ONLY_CONVERTS } BlockRole;

static BlockRole role_of(Schedule *s, Value handle)
{
    const Block *block = block_of(s, handle);
    if (block->reads.count != 1 || block->writes.count != 1 || block->body->kind != STMT_STORE)
        return COMPUTES_OTHER;
    const Expr *value = block->body->store.value;
    if (expr_is_call(value, BUILTIN_RSQRT))
        return COMPUTES_RSQRT;
    const Expr *operand = value->kind == EXPR_CAST ? value->a : value;
    const bool is_same_cell =
        operand->kind == EXPR_LOAD && exprs_equal(operand->args, block->body->store.indices);
    return is_same_cell ? ONLY_CONVERTS : COMPUTES_OTHER;
}

static Values blocks_in_role(Schedule *s, Values blocks, BlockRole role)
{
    Values found = {0};
    EACH (i, blocks)
        if (role_of(s, blocks.items[i]) == role)
            PUSH(s->arena, found, blocks.items[i]);
    return found;
}

/* The function as the stages of `placements`, each over (row, element). Conversions between storage
 * and arithmetic types are no stages: they happen on the way to and from the registers. */
static const Value *open_stages(Schedule *s)
{
    const Values given = top_blocks(s);
    if (!blocks_in_role(s, given, COMPUTES_RSQRT).count)
        refuse(s, NO_NODES, "no block computes only an rsqrt");
    DO(s, cache_read, given.items[0], INT(0), SCOPE(SCOPE_LOCAL));
    DO(s, cache_write, LAST(given), INT(0), SCOPE(SCOPE_LOCAL));
    EACH (i, given)
        if (role_of(s, given.items[i]) == ONLY_CONVERTS)
            DO(s, compute_inline, given.items[i]);

    const Values stages = top_blocks(s);
    if (stages.count != STAGE_COUNT || role_of(s, stages.items[FACTOR]) != COMPUTES_RSQRT)
        refuse(s, NO_NODES,
               "apart from casts, the blocks are not a square, a sum, an rsqrt and a scaling");
    EACH (i, stages) {
        const Values loops = loops_of(s, stages.items[i]);
        if (loops.count < 2)
            refuse(s, NODES(sch_stmt(s, stages.items[i])),
                   "{0} has fewer than the 2 loops that the rule needs");
        fuse_loops(s, SLICE(Values, loops, 0, loops.count - 1));
    }
    return stages.items;
}

void rule_gpu_rms_norm(Schedule *s, const RuleRun *run)
{
    (void)run;
    const struct RowThreads *width = GPU_ROW(s, row_threads);
    const Value *stage = open_stages(s);
    const Value row = loop_at(s, stage[LOAD], 0);
    bind_loop(s, row, BLOCK_X);

    Value thread = ABSENT;
    for (int i = 0; i < STAGE_COUNT; i++) {
        if (i != LOAD)
            DO(s, reverse_compute_at, stage[i], placements[i].where == SAME_SLICES ? thread : row);
        if (placements[i].where != NEW_SLICES)
            continue;
        const Value *slices =
            SPLIT(s, loops_exactly(s, stage[i], 2)[1], INT(width->threads), NONE, INT(LANES));
        bind_loop(s, thread = slices[0], THREAD_X);
        if (i == LOAD)
            DO(s, vectorize, slices[2]);
    }
    vectorize_innermost(s, stage[STORE]);
    for (int i = 0; i < STAGE_COUNT; i++)
        if (placements[i].result != SCOPE_GLOBAL)
            move_to_scope(s, stage[i], placements[i].result);
}
