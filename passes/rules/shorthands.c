/* Thin wrappers around instructions; each declines where the block lacks what is asked for. */
#include "passes/rules/shorthands.h"

Values loops_of(Schedule *s, Value block)
{
    return DO(s, get_loops, block).list;
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

const Value *loops_exactly(Schedule *s, Value block, int count)
{
    const Values loops = loops_of(s, block);
    if (loops.count != count)
        refuse(s, NODES(sch_stmt(s, block)), "{0} has %d loop%s where the rule needs %d",
               loops.count, plural(loops.count), count);
    return loops.items;
}

Values loops_from(Schedule *s, Value block, int position)
{
    const Values loops = loops_of(s, block);
    const int needed = position < 0 ? -position : position + 1;
    if (loops.count < needed)
        refuse(s, NODES(sch_stmt(s, block)), "{0} has %d loop%s where the rule needs at least %d",
               loops.count, plural(loops.count), needed);
    return SLICE(Values, loops, position < 0 ? loops.count + position : position, loops.count);
}

Value loop_at(Schedule *s, Value block, int position)
{
    return loops_from(s, block, position).items[0];
}

Values values_join(Schedule *s, Values a, Values b)
{
    Values all = {NEW_ARRAY(s->arena, Value, a.count + b.count), 0, 0};
    for (int i = 0; i < a.count + b.count; i++) {
        const Value value = i < a.count ? a.items[i] : b.items[i - a.count];
        if (is_present(value))
            all.items[all.count++] = value;
    }
    return all;
}

int values_find(Values handles, Value handle)
{
    EACH (i, handles)
        if (handles.items[i].id == handle.id)
            return i;
    return -1;
}

bool values_include(Values handles, Value handle)
{
    return values_find(handles, handle) >= 0;
}

Value fuse_loops(Schedule *s, Values loops)
{
    if (loops.count == 0)
        refuse(s, NO_NODES, "a block has no loop of the kind that the rule spreads");
    return DO(s, fuse, LIST_FROM(loops));
}

void reorder_loops(Schedule *s, Values loops)
{
    const Values present = values_join(s, loops, (Values){0});
    if (present.count > 1)
        DO(s, reorder, LIST_FROM(present));
}

void bind_loop(Schedule *s, Value loop, ThreadAxis thread_axis)
{
    DO(s, bind, loop, THREAD(thread_axis));
}

void move_to_scope(Schedule *s, Value block, ScopeKind scope)
{
    DO(s, set_scope, block, INT(0), SCOPE(scope));
}

void produce_at(Schedule *s, Value block, Value loop)
{
    DO(s, compute_at, block, loop, BOOL(true));
}

void consume_at(Schedule *s, Value block, Value loop)
{
    DO(s, reverse_compute_at, block, loop, BOOL(true));
}

Value cache_read_at(Schedule *s, Value block, int index, ScopeKind scope, Value loop)
{
    const Value cache = DO(s, cache_read, block, INT(index), SCOPE(scope));
    produce_at(s, cache, loop);
    return cache;
}

Value cache_write_at(Schedule *s, Value block, ScopeKind scope, Value loop)
{
    const Value cache = DO(s, cache_write, block, INT(0), SCOPE(scope));
    consume_at(s, cache, loop);
    return cache;
}

void unroll_within(Schedule *s, Value loop, Value steps)
{
    DO(s, annotate, loop, STR("pragma_auto_unroll_max_step"), steps);
    DO(s, annotate, loop, STR("pragma_unroll_explicit"), INT(1));
}

void vectorize_innermost(Schedule *s, Value block)
{
    DO(s, vectorize, loop_at(s, block, -1));
}

void vectorize_up_to(Schedule *s, Value loop, int64_t lanes)
{
    const int64_t size = loop_size(s, loop);
    if (size != SYMBOLIC)
        DO(s, vectorize, size <= lanes ? loop : SPLIT(s, loop, NONE, INT(lanes))[1]);
}

int64_t static_size(const Expr *extent)
{
    return extent->kind == EXPR_INT && extent->value >= 0 ? extent->value : SYMBOLIC;
}

int64_t size_product(int64_t a, int64_t b)
{
    int64_t product;
    if (a == SYMBOLIC || b == SYMBOLIC)
        return SYMBOLIC;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

int64_t loop_size(Schedule *s, Value loop)
{
    return static_size(sch_stmt(s, loop)->loop.extent);
}

int64_t power_of_two_dividing(int64_t size, int64_t most)
{
    const int64_t lowest_bit = size & -size;
    return size > 0 && lowest_bit < most ? lowest_bit : most;
}

int64_t lanes_dividing(int64_t size, int64_t threads)
{
    int64_t lanes = size == SYMBOLIC ? 1 : 8;
    while (lanes > 1 && size % (threads * lanes) != 0)
        lanes /= 2;
    return lanes;
}

const Block *block_of(Schedule *s, Value block)
{
    return sch_stmt(s, block)->block;
}

Value index_map_value(Schedule *s, Exprs params, Exprs results)
{
    IndexMap *map = NEW(s->arena, IndexMap);
    PUSH_ALL(s->arena, map->params, params);
    PUSH_ALL(s->arena, map->results, results);
    return INDEX_MAP(map);
}

bool try_surely(Schedule *s, InstrId id, Value handle)
{
    const ScheduleState before = s->state;
    if (sch_try_do(s, id, VALUES(handle), NULL) && s->state.doubts == before.doubts)
        return true;
    sch_restore(s, before);
    return false;
}
