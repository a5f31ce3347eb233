/* gpu.LowBatchGEMV: a product of one matrix with a symbolic number of vectors, as in batched
 * decoding. The vectors are padded to whole buckets, and a thread block multiplies a bucket by its
 * rows, so that each weight is loaded and decoded once for the bucket. See gemv_reduction.h. */
#include "passes/rules/gpu/gemv_reduction.h"
#include "passes/rules/gpu/threads.h"
#include "passes/schedule/scope.h"

typedef struct {
    int64_t groups, members;
    bool members_along_y;
} Shape;

/* For a matrix whose rows are contiguous. */
static const struct AlongRows {
    unsigned families;
    Shape tall, wide; /* by the number of rows against that of terms */
    int64_t lanes, unroll;
} along_rows[] = {
    {GPU_CUDA, {4, 64, false}, {16, 32, false}, 4, 256},
    {GPU_METAL, {8, 32, false}, {8, 32, true}, 4, 8},
    {GPU_ROCM, {1, 128, false}, {8, 64, false}, 4, 256},
    {GPU_VULKAN, {4, 32, false}, {16, 32, false}, 4, 256},
    {GPU_ANDROID, {2, 32, true}, {2, 32, true}, 8, 8},
    {GPU_MALI, {1, 64, false}, {1, 64, false}, 8, 64},
    {GPU_ANY, {1, 64, false}, {1, 64, false}, 1, 64},
};

/* For one whose columns are: in practice quantised weights. */
static const struct AlongColumns {
    unsigned families;
    int64_t groups, members, lanes;
    bool shares_vectors;
} along_columns[] = {
    {GPU_METAL, 64, 4, 4, true},
    {GPU_ANY, 32, 4, 1, false},
};
enum { ROWS_PER_GROUP = 2, MOST_BUCKET_ALONG_COLUMNS = 4 };

typedef struct {
    Matvec product;
    Value bucket;
    Value decoder; /* of the weights; may be ABSENT */
    Values padded; /* the blocks that pad the inputs */
    Values apart;  /* the stages after the product that cannot be inlined, as a broadcast cannot */
} Batched;

static Values reductions_among(Schedule *s, Values stages)
{
    Values found = {0};
    EACH (i, stages) {
        const Stmt *node = sch_stmt(s, stages.items[i]);
        if (node->block->init && is_reduction_block(s, node))
            PUSH(s->arena, found, stages.items[i]);
    }
    return found;
}

static int batch_axis(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Axes axes = node->block->axes;
    int found = 0, count = 0;
    EACH (i, axes)
        if (static_size(axes.items[i].domain.extent) == SYMBOLIC)
            found = i, count++;
    if (count != 1)
        refuse(s, NODES(node), "{0} has %d axes of symbolic extent, and the rule needs one", count);
    if (axes.items[found].kind != AXIS_SPATIAL)
        refuse(s, NODES(node), "the symbolic axis of {0} is not a spatial one");
    return found;
}

static void require_plain_reads(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    EACH (i, node->block->reads) {
        const Region read = node->block->reads.items[i];
        EACH (k, read.ranges)
            if (read.ranges.items[k].min->depth > 1)
                refuse(s, NODES(node),
                       "{0} computes an index of %s; only a block with dequantize in its name may",
                       read.buffer->name);
    }
}

static void pad_to_buckets(Schedule *s, Value block, Value bucket)
{
    const int batch = batch_axis(s, block);
    matvec_vectors(s, block, static_axes(block_of(s, block)));
    require_plain_reads(s, block);
    Values padding = {0};
    EACH (i, block_of(s, block)->axes)
        PUSH(s->arena, padding, i == batch ? bucket : INT(1));
    DO(s, pad_einsum, block, LIST_FROM(padding));
}

/* Pads, sets the padding blocks and the decoder aside, and inlines the rest. */
static Batched open_batched(Schedule *s, const RuleRun *run)
{
    Batched b = {.bucket = INT(run->args[0])};
    const Values given = open_normalized(s, run);
    const Value block = only_reduction(s, reductions_among(s, given));
    pad_to_buckets(s, block, b.bucket);

    const Values stages = normalize_stages(s);
    Values rest = {0};
    bool before_product = true;
    EACH (i, stages) {
        const Value stage = stages.items[i];
        before_product &= stage.id != block.id;
        if (!values_include(given, stage)) {
            if (before_product)
                PUSH(s->arena, b.padded, stage);
        } else if (before_product && !is_present(b.decoder) && is_decoder(block_of(s, stage))) {
            b.decoder = stage;
        } else {
            PUSH(s->arena, rest, stage);
        }
    }
    rest = inline_spatial_runs(s, rest);
    EACH (i, rest)
        if (i ? !stage_is_spatial(s, rest.items[i]) : rest.items[0].id != block.id)
            refuse(s, NODES(sch_stmt(s, rest.items[i])), "{0} cannot be inlined");
    b.apart = SLICE(Values, rest, 1, rest.count);
    require_plain_reads(s, block);
    b.product = matvec_find(s, SLICE(Values, rest, 0, 1), static_axes(block_of(s, block)));
    return b;
}

/* Brings the loops to (batch, rows, terms). */
static void order_loops(Schedule *s, Matvec *p)
{
    const Value block = p->stage.main;
    const MatvecLoops loops = matvec_sort_loops(s, p, static_axes(block_of(s, block)), false);
    p->batch = loop_at(s, block, batch_axis(s, block));
    reorder_loops(s, values_join(s, VALUES(p->batch), values_join(s, loops.rows, loops.terms)));
    p->rows = fuse_loops(s, loops.rows);
    p->terms = fuse_loops(s, loops.terms);
    loops_exactly(s, block, 3);
}

static void inline_padding(Schedule *s, Values blocks)
{
    EACH (i, blocks)
        DO(s, compute_inline, blocks.items[i]);
}

static void decode_at(Schedule *s, Value decoder, Value loop)
{
    produce_at(s, decoder, loop);
    move_to_scope(s, decoder, SCOPE_LOCAL);
}

/* The block that drops the padding has absorbed any epilogue. */
static void place_epilogue(Schedule *s, const GroupReduction *t)
{
    const Values consumers = DO(s, get_consumers, t->group_sum).list;
    if (consumers.count == 0)
        return;
    if (epilogue_broadcasts(s, t->group_sum, consumers.items[0]))
        groups_broadcast(s, t, consumers.items[0], t->groups, group_axis(t));
    else
        groups_finish_rows(s, t, consumers.items[0]);
}

static void schedule_along_rows(Schedule *s, const Batched *b)
{
    const Matvec *p = &b->product;
    const struct AlongRows *row = GPU_ROW(s, along_rows);
    Shape shape = loop_size(s, p->rows) > loop_size(s, p->terms) ? row->tall : row->wide;
    groups_fit(s, &shape.groups, &shape.members);
    GroupReduction t = {INT(shape.groups), INT(shape.members), shape.members_along_y,
                        ROWS_PER_GROUP,    .batched = true,    .group_sum = p->stage.main};

    const int64_t run = lanes_dividing(loop_size(s, p->terms), shape.members);
    const RowLoops loops =
        groups_sum_along_rows(s, &t, p->rows, p->terms, run, run < row->lanes ? run : row->lanes);
    const Value *batch = SPLIT(s, loops.batch, NONE, b->bucket);
    bind_loop(s, batch[0], BLOCK_Y);
    REORDER(s, t.thread_block, loops.group, loops.member, loops.rounds, batch[1]);

    if (is_present(b->decoder)) {
        decode_at(s, b->decoder, loops.rounds);
        const Value *weights = loops_from(s, b->decoder, -2).items;
        const Value *rows = SPLIT(s, weights[0], NONE, INT(1));
        REORDER(s, weights[1], rows[1]);
        DO(s, vectorize, rows[1]);
    }
    inline_padding(s, b->padded);

    const Values inside = groups_combine(s, &t);
    groups_use_registers(s, &t, loops.rounds, LAST(inside));
    unroll_within(s, loops.rounds, INT(row->unroll));
    unroll_within(s, inside.items[0], INT(row->unroll));
    place_epilogue(s, &t);
}

/* The loops of the first level, once they are in their final order. */
enum { BUCKET, THREAD_BLOCK, GROUP, MEMBER, ROUND, WORD, VECTOR, LANE, LOOP_COUNT };

static Value elements_under(Schedule *s, Value block, int loop)
{
    return fuse_loops(s, loops_from(s, block, loop + 1));
}

static void decode_by_words(Schedule *s, Value decoder, const Value *loops, int64_t lanes)
{
    decode_at(s, decoder, loops[WORD]);
    vectorize_up_to(s, elements_under(s, decoder, WORD), lanes);
    for (int i = 0; i < block_of(s, decoder)->reads.count && i < 2; i++) {
        const Value cache = cache_read_at(s, decoder, i, SCOPE_LOCAL, loops[ROUND]);
        vectorize_up_to(s, elements_under(s, cache, ROUND), lanes);
    }
}

static void share_vectors(Schedule *s, const GroupReduction *t, Value padded, Value round,
                          int64_t lanes)
{
    move_to_scope(s, padded, SCOPE_SHARED);
    produce_at(s, padded, round);
    DO(s, storage_align, padded, INT(0), INT(-2), INT(8), INT(1));
    const Value *parts = SPLIT(s, elements_under(s, padded, ROUND), t->members, t->groups, NONE);
    bind_loop(s, parts[0], member_axis(t));
    bind_loop(s, parts[1], group_axis(t));
    vectorize_up_to(s, parts[2], lanes);
}

static void schedule_along_columns(Schedule *s, const Batched *b)
{
    const Matvec *p = &b->product;
    const struct AlongColumns *row = GPU_ROW(s, along_columns);
    GroupReduction t = {INT(row->groups), INT(row->members), true, .batched = true,
                        .group_sum = p->stage.main};

    const Value *batch = SPLIT(s, p->batch, NONE, b->bucket);
    const Value *rows = SPLIT(s, p->rows, NONE, t.groups);
    const Value *terms = SPLIT(s, p->terms, NONE, t.members, INT(SCALE_WORDS), INT(WORD_TERMS));
    REORDER(s, rows[0], rows[1], terms[0], batch[1], terms[2], terms[1]);
    const Value *f = groups_factor(s, &t, terms[1], terms[3]).items;
    Value loops[LOOP_COUNT] = {
        f[0], f[1], f[2], [MEMBER] = f[6], [ROUND] = f[3], [WORD] = f[5], [VECTOR] = f[4], f[7]};
    reorder_loops(s, (Values){loops, LOOP_COUNT, 0});
    bind_loop(s, loops[BUCKET], BLOCK_Y);
    groups_bind(s, &t, loops[THREAD_BLOCK], loops[GROUP], loops[MEMBER]);
    vectorize_up_to(s, loops[LANE], row->lanes);

    if (is_present(b->decoder))
        decode_by_words(s, b->decoder, loops, row->lanes);
    if (row->shares_vectors && b->padded.count == 1)
        share_vectors(s, &t, b->padded.items[0], loops[ROUND], row->lanes);
    else
        inline_padding(s, b->padded);

    groups_use_registers(s, &t, loops[ROUND], groups_combine(s, &t).items[0]);
    place_epilogue(s, &t);
}

void rule_gpu_low_batch_gemv(Schedule *s, const RuleRun *run)
{
    Batched b = open_batched(s, run);
    order_loops(s, &b.product);
    if (b.product.reduce_is_innermost)
        schedule_along_rows(s, &b);
    else if (b.bucket.integer <= MOST_BUCKET_ALONG_COLUMNS)
        schedule_along_columns(s, &b);
    else
        refuse(s, NODES(sch_stmt(s, b.product.stage.main)),
               "the reduce axis of {0} is not innermost in its matrix, which needs a bucket of at "
               "most %d",
               MOST_BUCKET_ALONG_COLUMNS);
    EACH (i, b.apart)
        spread_over_grid(s, fuse_loops(s, loops_of(s, b.apart.items[i])),
                         INT(gpu_max_threads(s->target)));
}
