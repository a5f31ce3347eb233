/* Factors a sum into its three levels, and places each in the thread block. */
#include "passes/rules/gpu/gemv_reduction.h"

ThreadAxis group_axis(const GroupReduction *t)
{
    return t->members_along_y ? THREAD_X : THREAD_Y;
}

ThreadAxis member_axis(const GroupReduction *t)
{
    return t->members_along_y ? THREAD_Y : THREAD_X;
}

void groups_fit(Schedule *s, int64_t *groups, int64_t *members)
{
    const int64_t limit = target_int(s->target, "max_num_threads", gpu_max_threads(s->target));
    while (*groups * *members > limit)
        *(*groups > 1 ? groups : members) /= 2;
}

Values groups_factor(Schedule *s, GroupReduction *t, Value member, Value lane)
{
    t->lane_sum = DO(s, rfactor, FUSE(s, member, lane), INT(0));
    const Value members = SPLIT(s, loop_at(s, t->group_sum, -1), t->members, NONE)[0];
    t->thread_sum = DO(s, rfactor, members, INT(0));

    const Values loops = loops_of(s, t->lane_sum);
    const Value *parts = SPLIT(s, LAST(loops), t->members, NONE);
    return values_join(s, SLICE(Values, loops, 0, loops.count - 1), VALUES(parts[0], parts[1]));
}

static void bind_threads(Schedule *s, const GroupReduction *t, Value group, Value member)
{
    bind_loop(s, group, group_axis(t));
    bind_loop(s, member, member_axis(t));
}

void groups_bind(Schedule *s, GroupReduction *t, Value thread_block, Value group, Value member)
{
    t->thread_block = thread_block;
    bind_loop(s, thread_block, BLOCK_X);
    bind_threads(s, t, group, member);
}

RowLoops groups_sum_along_rows(Schedule *s, GroupReduction *t, Value rows, Value terms, int64_t run,
                               int64_t lanes)
{
    DO(s, split, rows, LIST(NONE, t->groups, INT(t->rows_per_group)));
    const Value *parts = SPLIT(s, terms, NONE, t->members, INT(run / lanes), INT(lanes));
    REORDER(s, parts[2], parts[1]);
    const Values loops = groups_factor(s, t, parts[1], parts[3]);

    enum { THREAD_BLOCK, GROUP, ROW, ROUND, VECTOR, MEMBER, LANE, LOOP_COUNT };
    if (loops.count != LOOP_COUNT + t->batched)
        refuse(s, NODES(sch_stmt(s, t->group_sum)), "{0} has a loop that its matrix does not use");
    const Value *l = loops.items + t->batched;
    REORDER(s, l[MEMBER], l[ROUND], l[ROW], l[VECTOR]);
    groups_bind(s, t, l[THREAD_BLOCK], l[GROUP], l[MEMBER]);
    DO(s, vectorize, l[LANE]);
    return (RowLoops){t->batched ? loops.items[0] : ABSENT, l[GROUP], l[MEMBER], l[ROUND]};
}

int64_t vectors_bytes(Buffers vectors, int64_t extra)
{
    const int64_t enough = INT32_MAX; /* more than any device has, and safe to add up */
    int64_t bytes = 0;
    EACH (i, vectors) {
        const Buffer *vector = vectors.items[i];
        int64_t elements = 1;
        EACH (k, vector->shape)
            elements = size_product(elements, static_size(vector->shape.items[k]));
        if (elements == SYMBOLIC)
            return SYMBOLIC;
        bytes += ((elements < enough ? elements : enough) + extra) * element_bytes(vector->dtype);
    }
    return bytes;
}

void groups_share_vector(Schedule *s, const GroupReduction *t, Value member, int64_t most_lanes,
                         Value unroll)
{
    const Value cache = cache_read_at(s, t->lane_sum, 0, SCOPE_SHARED, member);
    const Value elements = loop_at(s, cache, -1);
    const int64_t size = loop_size(s, elements);
    const int64_t even = lanes_dividing(size, t->groups.integer * t->members.integer);
    const int64_t lanes = size == SYMBOLIC || even > most_lanes ? most_lanes : even;

    const Value *parts = t->members_along_y
                             ? SPLIT(s, elements, NONE, t->members, t->groups, INT(lanes))
                             : SPLIT(s, elements, NONE, t->groups, t->members, INT(lanes));
    bind_loop(s, parts[1], THREAD_Y);
    bind_loop(s, parts[2], THREAD_X);
    DO(s, vectorize, parts[3]);
    DO(s, annotate, parts[0], STR("pragma_unroll_explicit"), unroll);
    DO(s, annotate, parts[0], STR("pragma_vectorize"), INT(1));
}

typedef struct {
    Value member, lane, batch; /* the last two may be ABSENT */
    Values rows;
} LevelLoops;

static LevelLoops move_level(Schedule *s, const GroupReduction *t, Value block, bool has_lanes)
{
    consume_at(s, block, t->thread_block);
    const Values loops = loops_from(s, block, 1 + t->batched);
    const int first_row = 1 + has_lanes + t->batched;
    if (loops.count <= first_row || (!t->rows_per_group && loops.count > first_row + 1))
        refuse(s, NODES(sch_stmt(s, block)), "a thread block's rows of {0} do not form one range");
    return (LevelLoops){loops.items[0], has_lanes ? loops.items[1] : ABSENT,
                        t->batched ? loops.items[first_row - 1] : ABSENT,
                        SLICE(Values, loops, first_row, loops.count)};
}

typedef struct {
    Value group, row; /* the row is ABSENT if the rows are not tiled */
} GroupRows;

static GroupRows deal_rows(Schedule *s, const GroupReduction *t, Value block, Values rows)
{
    if (!t->rows_per_group)
        return (GroupRows){rows.items[0], ABSENT};
    const Value *parts = SPLIT(s, fuse_loops(s, rows), NONE, t->groups, INT(t->rows_per_group));
    if (loop_size(s, parts[0]) != 1)
        refuse(s, NODES(sch_stmt(s, block)), "a thread block's rows of {0} do not form one tile");
    return (GroupRows){FUSE(s, parts[0], parts[1]), parts[2]};
}

Values groups_combine(Schedule *s, const GroupReduction *t)
{
    const LevelLoops lanes = move_level(s, t, t->thread_sum, true);
    GroupRows rows = deal_rows(s, t, t->thread_sum, lanes.rows);
    Value row_vector = ABSENT;
    if (t->rows_per_group) {
        const Value *parts = SPLIT(s, rows.row, NONE, INT(lanes_dividing(t->rows_per_group, 1)));
        rows.row = parts[0], row_vector = parts[1];
    }
    const Values inside =
        values_join(s, VALUES(rows.row, lanes.batch), VALUES(row_vector, lanes.lane));
    reorder_loops(s, values_join(s, VALUES(rows.group, lanes.member), inside));
    bind_threads(s, t, rows.group, lanes.member);
    if (is_present(row_vector))
        DO(s, vectorize, row_vector);

    const LevelLoops members = move_level(s, t, t->group_sum, false);
    rows = deal_rows(s, t, t->group_sum, members.rows);
    REORDER(s, rows.row, members.batch, rows.group, members.member);
    bind_threads(s, t, rows.group, members.member);
    return inside;
}

void groups_use_registers(Schedule *s, const GroupReduction *t, Value lane_loop, Value thread_loop)
{
    DO(s, decompose_reduction, t->lane_sum, lane_loop);
    DO(s, decompose_reduction, t->thread_sum, thread_loop);
    move_to_scope(s, t->lane_sum, SCOPE_LOCAL);
    move_to_scope(s, t->thread_sum, SCOPE_LOCAL);
}

void groups_broadcast(Schedule *s, const GroupReduction *t, Value epilogue, Value count,
                      ThreadAxis axis)
{
    DO(s, reverse_compute_at, epilogue, t->thread_block);
    move_to_scope(s, t->group_sum, SCOPE_SHARED);
    const Value elements = fuse_loops(s, loops_from(s, epilogue, 2 + t->batched));
    bind_loop(s, SPLIT(s, elements, NONE, count)[1], axis);
}

void groups_finish_rows(Schedule *s, const GroupReduction *t, Value epilogue)
{
    consume_at(s, epilogue, t->thread_block);
    const Values rows = loops_from(s, epilogue, t->batched ? 3 : 1);
    const Value group = t->rows_per_group || t->batched
                            ? deal_rows(s, t, epilogue, rows).group
                            : SPLIT(s, fuse_loops(s, rows), t->groups, NONE)[0];
    bind_loop(s, group, group_axis(t));
    move_to_scope(s, t->group_sum, SCOPE_LOCAL);
}
