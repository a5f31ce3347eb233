/* gpu.GEMV: groups of threads share the rows of a matrix-vector product; see gemv_reduction.h. How
 * the terms are dealt out depends on which way the matrix lies in memory. */
#include "passes/rules/gpu/gemv_reduction.h"

typedef struct {
    int64_t groups, members;
} Shape;

/* For a matrix whose rows are contiguous. */
static const struct AlongRows {
    unsigned families;
    Shape tall, wide, symbolic; /* by the number of rows against that of terms */
    bool members_along_y;
    int64_t lanes, load_bytes;
    int64_t shared_lanes; /* of the copy of the vector to shared memory; 0 for no copy */
    bool has_shuffle;     /* else adding across threads takes shared memory too */
    int64_t unroll;
} along_rows[] = {
    {GPU_CUDA, {16, 32}, {16, 32}, {1, 64}, false, 4, 4, 8, true, 256},
    {GPU_METAL, {4, 16}, {2, 64}, {1, 64}, true, 1, 1, 0, true, 256},
    {GPU_ROCM, {1, 128}, {8, 64}, {1, 64}, false, 4, 1, 0, false, 256},
    {GPU_VULKAN, {4, 32}, {16, 32}, {1, 64}, false, 4, 1, 4, false, 256},
    {GPU_PHONE, {2, 32}, {2, 32}, {2, 32}, true, 8, 1, 0, false, 8},
    {GPU_MALI, {1, 64}, {1, 64}, {1, 64}, false, 8, 1, 0, false, 64},
    {GPU_ANY, {1, 64}, {1, 64}, {1, 64}, false, 1, 1, 0, false, 64},
};

/* For one whose columns are: in practice quantised weights. */
static const struct AlongColumns {
    unsigned families;
    Shape shape;
    int64_t lanes;
} along_columns[] = {
    {GPU_PHONE, {64, 4}, 8},
    {GPU_METAL, {128, 4}, 4},
};
enum { COLUMN_UNROLL = 8, MOST_ROWS_FOR_GROUPS = 96000 };
static const Shape symbolic_columns = {256, 1};

/* Without groups: a thread for each few rows. */
enum { ROW_THREADS = 128, MANY_ROWS = 4096, TERMS_AT_ONCE = 4, COPY_LANES = 8 };

/* The terms that a member takes at a time: one packed element, or as many as divide evenly. */
static int64_t run_length(Schedule *s, const Matvec *p, int64_t members)
{
    const int64_t pack = loop_size(s, p->pack);
    return pack > 1 ? pack : lanes_dividing(loop_size(s, p->terms), members);
}

static GroupReduction choose_row_groups(Schedule *s, const RuleRun *run, const Matvec *p,
                                        const struct AlongRows *row)
{
    const int64_t rows = size_product(loop_size(s, p->batch), loop_size(s, p->rows));
    const int64_t terms = size_product(loop_size(s, p->terms), loop_size(s, p->pack));
    Shape shape = rows == SYMBOLIC                    ? row->symbolic
                  : terms != SYMBOLIC && rows > terms ? row->tall
                                                      : row->wide;
    groups_fit(s, &shape.groups, &shape.members);
    GroupReduction t = {
        .members_along_y = row->members_along_y, .rows_per_group = 1, .group_sum = p->stage.main};
    t.groups = CHOOSE(s, run, shape.groups, 1, 2, 4, 8, 16, 32);
    t.members = CHOOSE(s, run, shape.members, 8, 16, 32, 64, 128, 256);
    return t;
}

static void load_matrix_in_vectors(Schedule *s, const GroupReduction *t, Value round, int64_t bytes)
{
    const Value cache = DO(s, cache_read, t->lane_sum, INT(1), SCOPE(SCOPE_LOCAL));
    const Buffer *matrix = block_of(s, cache)->reads.items[0].buffer;
    produce_at(s, cache, round);
    const Value elements =
        matrix->shape.count == 1 ? loop_at(s, cache, -1) : fuse_loops(s, loops_from(s, cache, -2));
    const int64_t lanes = bytes / element_bytes(matrix->dtype);
    DO(s, vectorize, SPLIT(s, elements, NONE, INT(lanes > 1 ? lanes : 1))[1]);
}

static bool vector_fits_shared(Schedule *s, const Matvec *p, const GroupReduction *t,
                               bool has_shuffle)
{
    const int64_t bytes =
        vectors_bytes(p->vectors, has_shuffle ? 0 : t->groups.integer * t->members.integer);
    return bytes != SYMBOLIC && bytes <= target_max_shared_bytes(s->target);
}

static void place_epilogue(Schedule *s, const Matvec *p, const GroupReduction *t,
                           Value broadcast_threads, ThreadAxis axis)
{
    if (!is_present(p->stage.epilogue))
        return;
    if (epilogue_broadcasts(s, p->stage.main, p->stage.epilogue))
        groups_broadcast(s, t, p->stage.epilogue, broadcast_threads, axis);
    else
        groups_finish_rows(s, t, p->stage.epilogue);
}

static void schedule_along_rows(Schedule *s, const RuleRun *run, const Matvec *p)
{
    const struct AlongRows *row = GPU_ROW(s, along_rows);
    GroupReduction t = choose_row_groups(s, run, p, row);
    const Value unroll = CHOOSE(s, run, row->unroll, 8, 64, 256);
    const int64_t length = run_length(s, p, t.members.integer);
    const int64_t lanes =
        int_min(lanes_dividing(length, 1), CHOOSE(s, run, row->lanes, 1, 2, 4).integer);
    const bool shares = row->shared_lanes && vector_fits_shared(s, p, &t, row->has_shuffle) &&
                        CHOOSE(s, run, 1, 0, 1).integer;
    if (shares && p->vectors.count != 1)
        refuse(s, NODES(sch_stmt(s, p->stage.main)), "{0} reads %d vectors, not one",
               p->vectors.count);

    const Value rows = FUSE(s, p->batch, p->rows), terms = FUSE(s, p->terms, p->pack);
    const RowLoops loops = groups_sum_along_rows(s, &t, rows, terms, length, lanes);
    load_matrix_in_vectors(s, &t, loops.rounds, row->load_bytes);
    if (shares)
        groups_share_vector(s, &t, loops.member, row->shared_lanes, unroll);

    const Values inside = groups_combine(s, &t);
    groups_use_registers(s, &t, loops.rounds, LAST(inside));
    unroll_within(s, loops.rounds, unroll);
    unroll_within(s, inside.items[0], unroll);
    place_epilogue(s, p, &t, t.members, THREAD_X);
}

static void share_vector_by_rounds(Schedule *s, const GroupReduction *t, Value round, int64_t lanes)
{
    const Value cache = cache_read_at(s, t->lane_sum, 0, SCOPE_SHARED, round);
    const Value *parts =
        SPLIT(s, loop_at(s, cache, -1), NONE, INT(1), t->groups, t->members, INT(lanes));
    bind_loop(s, parts[3], member_axis(t));
    bind_loop(s, parts[2], group_axis(t));
    DO(s, vectorize, parts[4]);
}

static void schedule_along_columns(Schedule *s, const RuleRun *run, const Matvec *p,
                                   const struct AlongColumns *row)
{
    const bool is_symbolic = loop_size(s, p->rows) == SYMBOLIC;
    const Shape shape = is_symbolic ? symbolic_columns : row->shape;
    GroupReduction t = {.members_along_y = true, .group_sum = p->stage.main};
    t.groups = CHOOSE(s, run, shape.groups, 16, 32, 64, 128, 256);
    t.members = CHOOSE(s, run, shape.members, 1, 2, 4, 8);
    const int64_t copy_lanes = int_min(lanes_dividing(run_length(s, p, t.members.integer), 1), 4);

    const Value rows = FUSE(s, p->batch, p->rows), terms = FUSE(s, p->terms, p->pack);
    DO(s, split, rows, LIST(NONE, t.groups));
    const Value *parts =
        SPLIT(s, terms, NONE, INT(1), t.members, INT(SCALE_WORDS), INT(WORD_TERMS));
    REORDER(s, parts[3], parts[2]);
    enum { THREAD_BLOCK, GROUP, ROUND, SCALE, WORD, MEMBER, LANE };
    const Value *l = groups_factor(s, &t, parts[2], parts[4]).items;
    REORDER(s, l[MEMBER], l[ROUND], l[SCALE], l[WORD]);
    groups_bind(s, &t, l[THREAD_BLOCK], l[GROUP], l[MEMBER]);
    vectorize_up_to(s, l[LANE], CHOOSE(s, run, row->lanes, 2, 4, 8).integer);

    if (block_of(s, t.lane_sum)->reads.count >= 3)
        cache_read_at(s, t.lane_sum, 2, SCOPE_LOCAL, l[SCALE]);
    cache_read_at(s, t.lane_sum, 1, SCOPE_LOCAL, l[WORD]);
    if (is_symbolic)
        share_vector_by_rounds(s, &t, l[ROUND], copy_lanes);

    const Value lane = groups_combine(s, &t).items[0];
    groups_use_registers(s, &t, l[MEMBER], lane);
    unroll_within(s, lane, INT(COLUMN_UNROLL));
    place_epilogue(s, p, &t, t.groups, group_axis(&t));
}

static void schedule_without_groups(Schedule *s, const RuleRun *run, const Matvec *p)
{
    const Value block = p->stage.main;
    const int64_t size = loop_size(s, p->rows);
    const Value threads = CHOOSE(s, run, ROW_THREADS, 32, 64, 128, 256);
    const Value lanes = CHOOSE(s, run, size == SYMBOLIC ? 1 : size > MANY_ROWS ? 4 : 2, 1, 2, 4);
    const Value *rows = SPLIT(s, p->rows, NONE, threads, lanes);
    const Value *terms = SPLIT(s, p->terms, NONE, CHOOSE(s, run, TERMS_AT_ONCE, 2, 4, 8));
    bind_loop(s, p->batch, BLOCK_Y);
    bind_loop(s, rows[0], BLOCK_X);
    bind_loop(s, rows[1], THREAD_X);
    REORDER(s, terms[0], terms[1], p->pack, rows[2]);
    unroll_within(s, rows[1], INT(COLUMN_UNROLL));

    const int vector = regions_find(block_of(s, block)->reads, p->vectors.items[0]);
    const Value cache = cache_read_at(s, block, vector, SCOPE_SHARED, rows[0]);
    const Value *copy = SPLIT(s, loop_at(s, cache, -1), NONE, threads, INT(COPY_LANES));
    bind_loop(s, copy[1], THREAD_X);
    DO(s, vectorize, copy[2]);
    DO(s, vectorize, rows[2]);

    if (is_present(p->stage.epilogue)) {
        consume_at(s, p->stage.epilogue, rows[0]);
        const Value *finish = SPLIT(s, loop_at(s, p->stage.epilogue, -1), threads, lanes);
        bind_loop(s, finish[0], THREAD_X);
        DO(s, vectorize, finish[1]);
        move_to_scope(s, block, SCOPE_LOCAL);
    }
    DO(s, decompose_reduction, block, terms[0]);
}

void rule_gpu_gemv(Schedule *s, const RuleRun *run)
{
    const Matvec p = open_matvec(s, run);
    if (p.reduce_is_innermost) {
        schedule_along_rows(s, run, &p);
        return;
    }
    const struct AlongColumns *row = GPU_ROW(s, along_columns);
    if (!row)
        refuse(s, NODES(sch_stmt(s, p.stage.main)),
               "the reduce axis of {0} is not innermost in its matrix, which suits only Metal, and "
               "OpenCL on Adreno");
    const int64_t round = row->shape.members * SCALE_WORDS * WORD_TERMS;
    if (loop_size(s, p.terms) >= round && loop_size(s, p.rows) <= MOST_ROWS_FOR_GROUPS)
        schedule_along_columns(s, run, &p, row);
    else if (gpu_family(s->target) & GPU_PHONE)
        schedule_without_groups(s, run, &p);
    else
        refuse(s, NODES(sch_stmt(s, p.stage.main)),
               "{0} needs a static reduce axis of %d or more, and at most %d rows", (int)round,
               MOST_ROWS_FOR_GROUPS);
}
