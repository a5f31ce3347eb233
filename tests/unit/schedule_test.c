/* What a schedule's output cannot show: rollback, sharing, handles, and the shared rewrites. */
#include "ir/base/text.h"
#include "ir/print/print.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "parser/module/module.h"
#include "passes/rewrite/edit.h"
#include "passes/schedule/scope.h"
#include "tests/unit/suite.h"

/* The third stage reads B backwards, through a match-buffer. */
static const char kernel[] =
    "@T.prim_func(s_tir=True)\n"
    "def main(A: T.Buffer((4, 8), 'float32'), C: T.Buffer((4, 8), 'float32'),\n"
    "         D: T.Buffer((4,), 'float32')):\n"
    "    B = T.sblock_alloc_buffer((4, 8))\n"
    "    for i, j in T.grid(4, 8):\n"
    "        with T.sblock('B'):\n"
    "            vi, vj = T.axis.remap('SS', [i, j])\n"
    "            B[vi, vj] = A[vi, vj] * 2.0\n"
    "    for i, j in T.grid(4, 8):\n"
    "        with T.sblock('C'):\n"
    "            vi, vj = T.axis.remap('SS', [i, j])\n"
    "            C[vi, vj] = B[vi, vj] + 1.0\n"
    "    for i in range(4):\n"
    "        with T.sblock('D'):\n"
    "            vi = T.axis.spatial(4, i)\n"
    "            row = T.match_buffer(B[3 - vi, 0:8], (8,))\n"
    "            D[vi] = row[0]\n";

static Schedule *new_schedule(void)
{
    Arena *arena = arena_new();
    return sch_new(arena, read_func(arena, kernel, NULL));
}

static const Stmt *block_named(Schedule *s, const char *name)
{
    return sch_blocks_named(s, name).items[0];
}

static Value loop_of(Schedule *s, const char *block, int depth)
{
    return sch_handle(sch_loops(s, block_named(s, block)).items[depth]);
}

static const Stmt *nest_at(Schedule *s, int position)
{
    return sch_root(s)->block->body->seq.items[position];
}

static void assert_same_state(const Schedule *s, ScheduleState before)
{
    ck_assert_ptr_eq(s->state.func, before.func);
    ck_assert_int_eq(s->state.trace.count, before.trace.count);
    ck_assert_int_eq(s->state.traced_values, before.traced_values);
    ck_assert_int_eq(s->state.warnings.count, before.warnings.count);
    ck_assert_uint_eq(s->state.random, before.random);
}

/* set_scope rewrites the function first, and only then does the validator find the threads that
 * miss each other. */
START_TEST(a_late_refusal_changes_nothing)
{
    Schedule *s = new_schedule();
    DO(s, bind, loop_of(s, "B", 0), STR("threadIdx.x"));
    DO(s, bind, loop_of(s, "D", 0), STR("threadIdx.x"));
    const ScheduleState before = s->state;
    const char *text = func_text(s->arena, before.func);

    s->scrutiny = SCRUTINY_HARMLESS;
    ck_assert(!TRY(s, set_scope, STR("B"), INT(0), STR("local")));
    ck_assert_ptr_ne(s->refusal.func, before.func);
    assert_same_state(s, before);
    ck_assert_str_eq(func_text(s->arena, s->state.func), text);
    ck_assert_str_eq(block_named(s, "B")->block->writes.items[0].buffer->scope.name, "global");
    arena_free(s->arena);
}
END_TEST

static void tile_and_give_up(Schedule *s, void *inner)
{
    const Value loop = loop_of(s, "C", 1);
    const Value parts = DO(s, split, loop, DO(s, sample_perfect_tile, loop, INT(2)));
    *(Value *)inner = parts.list.items[1];
    DO(s, parallel, parts.list.items[0]);
    DO(s, parallel, parts.list.items[1]);
    ck_assert_int_eq(s->state.warnings.count, 1);
    refuse(s, NO_NODES, "given up");
}

START_TEST(a_refusal_undoes_steps_draws_and_warnings)
{
    Schedule *s = new_schedule();
    const Value loop = loop_of(s, "C", 1);
    const ScheduleState before = s->state;
    Value inner;

    ck_assert(!sch_try(s, tile_and_give_up, &inner));
    ck_assert_str_eq(s->refusal.message, "given up");
    assert_same_state(s, before);
    ck_assert(sch_is_alive(s, loop));
    ck_assert(!sch_is_alive(s, inner));
    ck_assert(TRY(s, vectorize, loop));
    arena_free(s->arena);
}
END_TEST

START_TEST(a_step_shares_what_it_leaves_alone)
{
    Schedule *s = new_schedule();
    const Func *old = s->state.func;
    const char *text = func_text(s->arena, old);
    const Stmt *first = nest_at(s, 0), *second = nest_at(s, 1), *third = nest_at(s, 2);
    const Stmt *store = block_named(s, "C")->block->body;

    DO(s, split, loop_of(s, "C", 1), LIST(NONE, INT(4)));
    ck_assert_ptr_eq(nest_at(s, 0), first);
    ck_assert_ptr_ne(nest_at(s, 1), second);
    ck_assert_ptr_eq(nest_at(s, 2), third);
    ck_assert_ptr_eq(block_named(s, "C")->block->body, store);
    ck_assert_str_eq(func_text(s->arena, old), text);
    arena_free(s->arena);
}
END_TEST

START_TEST(handles_follow_their_nodes)
{
    Schedule *s = new_schedule();
    const Value block = sch_handle(block_named(s, "C")), i = loop_of(s, "C", 0),
                j = loop_of(s, "C", 1);

    DO(s, reorder, LIST(j, i));
    ck_assert_ptr_eq(sch_parent(s, sch_stmt(s, block)), sch_stmt(s, i));
    const Value fused = DO(s, fuse, LIST(j, i));
    ck_assert_ptr_eq(sch_parent(s, sch_stmt(s, block)), sch_stmt(s, fused));
    ck_assert(!sch_is_alive(s, i) && !sch_is_alive(s, j));
    arena_free(s->arena);
}
END_TEST

START_TEST(copies_of_a_block_get_ids_of_their_own)
{
    Schedule *s = new_schedule();
    const Value block = sch_handle(block_named(s, "C"));
    DO(s, loop_partition, loop_of(s, "C", 0), LIST(INT(1), NONE));

    const Stmts blocks = stmt_blocks(s->arena, sch_root(s));
    EACH (i, blocks)
        ck_assert_ptr_eq(stmt_find_id(sch_root(s), blocks.items[i]->id), blocks.items[i]);
    ck_assert(!sch_is_alive(s, block));
    arena_free(s->arena);
}
END_TEST

START_TEST(an_annotation_changes_nothing_else)
{
    Schedule *s = new_schedule();
    const Stmt *old = block_named(s, "B");
    sch_set_annotation(s, old, "a", attr_int(s->arena, 1));
    sch_set_annotation(s, sch_current(s, old), "b", attr_int(s->arena, 2));
    sch_set_annotation(s, sch_current(s, old), "a", attr_int(s->arena, 3));

    const Stmt *now = sch_current(s, old);
    ck_assert_int_eq(old->annotations.count, 0);
    ck_assert_int_eq(now->annotations.count, 2);
    ck_assert_str_eq(attr_text(s->arena, attrs_find(now->annotations, "a")), "3");
    ck_assert_ptr_eq(now->block->body, old->block->body);
    arena_free(s->arena);
}
END_TEST

START_TEST(a_buffer_is_replaced_everywhere)
{
    Schedule *s = new_schedule();
    const Buffer *old = sch_root(s)->block->allocs.items[0];
    const Buffer *shared = buffer_in_scope(s->arena, old, scope_parse("shared.dyn"));
    ck_assert_str_eq(shared->name, "B_shared.dyn");
    ck_assert(exprs_equal(shared->shape, old->shape));
    ck_assert_str_eq(old->scope.name, "global");

    sch_replace_buffer(s, block_named(s, "B"), old, shared);
    const Match view = block_named(s, "D")->block->matches.items[0];
    ck_assert(!stmt_uses_buffer(sch_root(s), old));
    ck_assert_ptr_eq(sch_root(s)->block->allocs.items[0], shared);
    ck_assert_ptr_eq(block_named(s, "B")->block->writes.items[0].buffer, shared);
    ck_assert_ptr_eq(block_named(s, "C")->block->reads.items[0].buffer, shared);
    ck_assert_ptr_eq(view.source.buffer, shared);
    ck_assert_str_eq(view.buffer->scope.name, "shared.dyn");
    ck_assert(stmt_uses_buffer(block_named(s, "D")->block->body, view.buffer));
    ck_assert_ptr_eq(stmt_replace_buffer(s->arena, sch_root(s), old, shared), sch_root(s));
    arena_free(s->arena);
}
END_TEST

static void remove_named(Schedule *s, void *name)
{
    sch_remove_leaf(s, block_named(s, name));
}

START_TEST(a_leaf_takes_only_its_own_loops_along)
{
    Schedule *s = new_schedule();
    DO(s, reverse_compute_at, STR("C"), loop_of(s, "B", 0));
    const Value shared = loop_of(s, "C", 0), own = loop_of(s, "C", 1);

    ck_assert(sch_try(s, remove_named, "C"));
    ck_assert(sch_is_alive(s, shared) && !sch_is_alive(s, own));
    ck_assert(sch_try(s, remove_named, "B"));
    ck_assert(!sch_is_alive(s, shared));

    const ScheduleState before = s->state;
    ck_assert(!sch_try(s, remove_named, "D"));
    assert_same_state(s, before);
    arena_free(s->arena);
}
END_TEST

void add_schedule_tests(TCase *tests)
{
    tcase_add_test(tests, a_late_refusal_changes_nothing);
    tcase_add_test(tests, a_refusal_undoes_steps_draws_and_warnings);
    tcase_add_test(tests, a_step_shares_what_it_leaves_alone);
    tcase_add_test(tests, handles_follow_their_nodes);
    tcase_add_test(tests, copies_of_a_block_get_ids_of_their_own);
    tcase_add_test(tests, an_annotation_changes_nothing_else);
    tcase_add_test(tests, a_buffer_is_replaced_everywhere);
    tcase_add_test(tests, a_leaf_takes_only_its_own_loops_along);
}
