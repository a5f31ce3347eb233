/* Short spellings for the instructions that rules use most. All that return handles are traced.
 * A loop's position counts from the outside, or from the inside if it is negative. */
#ifndef PASSES_RULES_SHORTHANDS_H
#define PASSES_RULES_SHORTHANDS_H

#include "passes/rules/table.h"

#define ABSENT ((Value){0})
static inline bool is_present(Value value)
{
    return value.kind != 0;
}

Values loops_of(Schedule *s, Value block);
/* Each of these declines a block that lacks the loops asked for. */
const Value *loops_exactly(Schedule *s, Value block, int count);
Values loops_from(Schedule *s, Value block, int position); /* that loop and those inside it */
Value loop_at(Schedule *s, Value block, int position);

/* `a`, then `b`, without the values that are ABSENT. */
Values values_join(Schedule *s, Values a, Values b);
int values_find(Values handles, Value handle); /* -1 if absent */
bool values_include(Values handles, Value handle);

/* The parts of the split, outermost first. */
#define SPLIT(s, loop, ...) ((const Value *)DO(s, split, loop, LIST(__VA_ARGS__)).list.items)
#define FUSE(s, ...) fuse_loops(s, VALUES(__VA_ARGS__))
#define REORDER(s, ...) reorder_loops(s, VALUES(__VA_ARGS__))
Value fuse_loops(Schedule *s, Values loops);   /* declines if there are none */
void reorder_loops(Schedule *s, Values loops); /* skips those that are ABSENT */
void bind_loop(Schedule *s, Value loop, ThreadAxis thread_axis);
void move_to_scope(Schedule *s, Value block, ScopeKind scope); /* the first buffer it writes */

/* compute_at and reverse_compute_at, keeping unit loops. */
void produce_at(Schedule *s, Value block, Value loop);
void consume_at(Schedule *s, Value block, Value loop);
/* A cache of one of the block's reads, filled at `loop`; and of its write, emptied there. */
Value cache_read_at(Schedule *s, Value block, int index, ScopeKind scope, Value loop);
Value cache_write_at(Schedule *s, Value block, ScopeKind scope, Value loop);

/* Has the code generator unroll the loops from `loop` inwards, up to `steps` statements. */
void unroll_within(Schedule *s, Value loop, Value steps);
void vectorize_innermost(Schedule *s, Value block);
/* Vectorises a static loop, or its innermost `lanes` iterations; leaves a symbolic one. */
void vectorize_up_to(Schedule *s, Value loop, int64_t lanes);

enum { SYMBOLIC = -1 };
int64_t static_size(const Expr *extent);    /* or SYMBOLIC */
int64_t size_product(int64_t a, int64_t b); /* SYMBOLIC if either is; stops at INT64_MAX */
int64_t loop_size(Schedule *s, Value loop);
/* The largest power of two that divides a size, up to `most`; `most` for a symbolic size. */
int64_t power_of_two_dividing(int64_t size, int64_t most);
/* The most lanes, of 8, 4 and 2, such that `threads` vectors divide `size`; else 1. */
int64_t lanes_dividing(int64_t size, int64_t threads);

const Block *block_of(Schedule *s, Value block);
Value index_map_value(Schedule *s, Exprs params, Exprs results); /* copies both lists */

/* Takes a step only if it is shown safe, and so needs no warning. */
bool try_surely(Schedule *s, InstrId id, Value handle);

#endif
