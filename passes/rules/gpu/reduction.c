/* gpu.Reduction: each thread sums a share of the terms in a register, and the threads of a block
 * then add their sums. threadIdx.x runs along the innermost axis of the dominant read, whether that
 * is a reduce axis or a spatial one, so that loads coalesce. */
#include "passes/rules/gpu/family.h"
#include "passes/rules/operands.h"

static const struct Widths {
    unsigned families;
    int64_t most_threads;
} widths[] = {
    {GPU_CUDA, 1024},
    {GPU_ROCM | GPU_METAL | GPU_OPENCL, 256},
    {GPU_ANY, 64},
};

/* Where threadIdx.x is spatial: the most outputs of a thread block, and the threads for each. */
enum { MOST_COLUMNS = 16, COLUMN_THREADS = 16, UNROLL_STEPS = 256 };

typedef struct {
    MainStage stage;
    bool reduce_is_innermost;
    Ints spatial_axes;  /* in memory order */
    Ints spatial_sizes; /* of their loops */
    int packed; /* the position among them of one whose neighbours share an element, or -1 */
    int64_t pack;
    Value outputs, terms; /* the fused loops */
} Sum;

static void add_spatial(Schedule *s, Sum *sum, int axis, int64_t size)
{
    PUSH(s->arena, sum->spatial_axes, axis);
    PUSH(s->arena, sum->spatial_sizes, size);
}

/* Brings the loops to (outputs, terms, pack), each fused in the order of the dominant read. */
static void follow_memory_order(Schedule *s, Sum *sum)
{
    const Value block = sum->stage.main;
    const Stmt *node = sch_stmt(s, block);
    const AccessOrder order = dominant_read_order(s, block, ALL_AXES);
    if (!expr_is_int(order.offset, 0))
        refuse(s, NODES(node), "{0} reads its largest operand at an offset or in a window");
    const Value *loops = loops_exactly(s, block, node->block->axes.count);

    Values spatial = {0}, reduce = {0};
    Value pack = ABSENT;
    AxisSet seen = 0;
    EACH (i, order.digits) {
        const Digit digit = order.digits.items[i];
        Value loop = loops[digit.axis];
        if (axes_include(seen, digit.axis) || (digit.group > 1 && is_present(pack)))
            refuse(s, NODES(node), "{0} reads its largest operand in tiles");
        seen |= (AxisSet)1 << digit.axis % 64;
        const int64_t size = digit.group > 1 ? digit.extent : loop_size(s, loop);
        if (digit.group > 1) {
            const Value *parts = SPLIT(s, loop, NONE, INT(digit.group));
            loop = parts[0], pack = parts[1];
            if (!digit.is_reduce)
                sum->packed = spatial.count, sum->pack = digit.group;
        }
        sum->reduce_is_innermost = digit.is_reduce;
        if (digit.is_reduce) {
            PUSH(s->arena, reduce, loop);
        } else {
            PUSH(s->arena, spatial, loop);
            add_spatial(s, sum, digit.axis, size);
        }
    }
    EACH (i, node->block->axes) {
        if (axes_include(seen, i))
            continue;
        if (node->block->axes.items[i].kind != AXIS_SPATIAL || loop_size(s, loops[i]) != 1)
            refuse(s, NODES(node), "no operand of {0} depends on all of its axes");
        PUSH(s->arena, spatial, loops[i]);
        add_spatial(s, sum, i, 1);
    }

    if (!is_present(pack))
        pack = DO(s, add_unit_loop, block);
    reorder_loops(s, values_join(s, values_join(s, spatial, reduce), VALUES(pack)));
    sum->outputs = fuse_loops(s, spatial);
    sum->terms = fuse_loops(s, reduce);
}

static void keep_in_registers(Schedule *s, Value partial, Value terms)
{
    move_to_scope(s, partial, SCOPE_LOCAL);
    DO(s, decompose_reduction, partial, terms);
}

typedef struct {
    Value outputs, threads, pack; /* the pack may be ABSENT */
} WriteBack;

/* Moves the addition of the threads' sums into the thread block, and fuses its spatial loops. */
static WriteBack place_write_back(Schedule *s, const Sum *sum, Value thread_block)
{
    consume_at(s, sum->stage.main, thread_block);
    const Values loops = loops_from(s, sum->stage.main, 1);
    const Values spatial = SLICE(Values, loops, 1, loops.count);
    if (sum->packed < 0)
        return (WriteBack){fuse_loops(s, spatial), loops.items[0], ABSENT};
    if (spatial.count != sum->spatial_axes.count)
        refuse(s, NODES(sch_stmt(s, sum->stage.main)), "the outputs of {0} do not form a tile");

    /* The axis that is n-th in the block is the one that has n smaller numbers beside it. */
    Value *ordered = NEW_ARRAY(s->arena, Value, spatial.count);
    EACH (position, sum->spatial_axes) {
        int rank = 0;
        EACH (k, sum->spatial_axes)
            rank += sum->spatial_axes.items[k] < sum->spatial_axes.items[position];
        ordered[rank] = spatial.items[position];
    }
    const Values outputs = {ordered, spatial.count, 0};
    reorder_loops(s, outputs);
    const Value *parts = SPLIT(s, ordered[sum->packed], NONE, INT(sum->pack));
    ordered[sum->packed] = parts[0];
    reorder_loops(s, values_join(s, outputs, VALUES(parts[1])));
    return (WriteBack){fuse_loops(s, outputs), loops.items[0], parts[1]};
}

/* Moves the epilogue into the thread block. True if all its threads need the sums. */
static bool place_epilogue(Schedule *s, MainStage stage, Value thread_block)
{
    consume_at(s, stage.epilogue, thread_block);
    const bool broadcasts = epilogue_broadcasts(s, stage.main, stage.epilogue);
    move_to_scope(s, stage.main, broadcasts ? SCOPE_SHARED : SCOPE_LOCAL);
    return broadcasts;
}

static Value epilogue_elements(Schedule *s, MainStage stage)
{
    return fuse_loops(s, loops_from(s, stage.epilogue, 1));
}

/* A thread block for each output. */
static void sum_along_threads(Schedule *s, const Sum *sum)
{
    const struct Widths *row = GPU_ROW(s, widths);
    const int64_t terms = loop_size(s, sum->terms);
    int64_t threads = row->most_threads;
    while (terms != SYMBOLIC && threads > terms && threads > 1)
        threads /= 2;

    const Value partial = DO(s, rfactor, SPLIT(s, sum->terms, NONE, INT(threads))[1], INT(0));
    const Value *loops = loops_exactly(s, partial, 4);
    const Value thread_block = loops[0], own_terms = loops[1], thread = loops[2];
    REORDER(s, thread, own_terms);
    bind_loop(s, thread_block, BLOCK_X);
    bind_loop(s, thread, THREAD_X);
    unroll_within(s, thread, INT(UNROLL_STEPS));
    keep_in_registers(s, partial, own_terms);

    const WriteBack back = place_write_back(s, sum, thread_block);
    REORDER(s, back.outputs, back.threads, back.pack);
    bind_loop(s, back.threads, THREAD_X);

    if (is_present(sum->stage.epilogue) && place_epilogue(s, sum->stage, thread_block))
        bind_loop(s, SPLIT(s, epilogue_elements(s, sum->stage), NONE, INT(threads))[1], THREAD_X);
}

/* The outputs of a thread block: a divisor of the innermost axis, so that they form a box. */
static int64_t choose_columns(Schedule *s, const Sum *sum)
{
    const int64_t innermost = LAST(sum->spatial_sizes);
    int64_t columns = innermost == SYMBOLIC ? 1 : MOST_COLUMNS;
    while (innermost % columns != 0)
        columns--;
    int grid_axes = innermost == SYMBOLIC || columns < innermost;
    for (int i = 0; i < sum->spatial_sizes.count - 1; i++)
        grid_axes += sum->spatial_sizes.items[i] != 1;
    if (grid_axes > 2)
        refuse(s, NODES(sch_stmt(s, sum->stage.main)),
               "the thread blocks of {0} would span %d spatial axes, and 2 is the most", grid_axes);
    return columns;
}

/* threadIdx.x picks an output, and threadIdx.y a share of its terms. */
static void sum_across_threads(Schedule *s, const Sum *sum)
{
    const Value columns = INT(choose_columns(s, sum));
    DO(s, split, sum->outputs, LIST(NONE, columns));
    const Value partial =
        DO(s, rfactor, SPLIT(s, sum->terms, NONE, INT(COLUMN_THREADS))[1], INT(0));
    const Value *loops = loops_exactly(s, partial, 5);
    const Value thread_block = loops[0], column = loops[1], own_terms = loops[2], share = loops[3];
    REORDER(s, share, own_terms);
    bind_loop(s, column, THREAD_X);
    bind_loop(s, share, THREAD_Y);
    bind_loop(s, thread_block, BLOCK_X);
    keep_in_registers(s, partial, own_terms);

    const WriteBack back = place_write_back(s, sum, thread_block);
    REORDER(s, back.outputs, back.pack, back.threads);
    bind_loop(s, back.outputs, THREAD_X);
    bind_loop(s, back.threads, THREAD_Y);

    if (!is_present(sum->stage.epilogue))
        return;
    if (place_epilogue(s, sum->stage, thread_block)) {
        const Value *parts =
            SPLIT(s, epilogue_elements(s, sum->stage), NONE, columns, INT(COLUMN_THREADS));
        bind_loop(s, parts[1], THREAD_X);
        bind_loop(s, parts[2], THREAD_Y);
    } else {
        bind_loop(s, SPLIT(s, epilogue_elements(s, sum->stage), columns, NONE)[0], THREAD_X);
    }
}

void rule_gpu_reduction(Schedule *s, const RuleRun *run)
{
    Sum sum = {.stage = main_and_epilogue(s, open_inlined(s, run)), .packed = -1};
    require_sum(s, sum.stage.main);
    if (!strchr(stage_kinds(s, sum.stage.main), 'R'))
        refuse(s, NODES(sch_stmt(s, sum.stage.main)), "{0} has no reduce loop longer than 1");
    /* TVM's rfactor fails beside a block that has no loop, so the trace would not replay there. */
    if (is_present(sum.stage.epilogue) && !*stage_kinds(s, sum.stage.epilogue))
        DO(s, add_unit_loop, sum.stage.epilogue);
    follow_memory_order(s, &sum);
    if (sum.reduce_is_innermost)
        sum_along_threads(s, &sum);
    else
        sum_across_threads(s, &sum);
}
