/* Random edits of a sequence in runs and of long allocations, against those of a plain list. */
#include "ir/allocations.h"
#include "ir/sequence.h"
#include "tests/unit/suite.h"

enum { FIRST_LENGTH = 500, EDITS = 300, SEEDS = 4 };

/* Mostly a loop; else a definition, which may not stand in a run. */
static const Stmt *random_part(Arena *arena, uint64_t *state)
{
    const Expr *var = expr_var(arena, "i", DT_INT32), *two = expr_int(arena, DT_INT32, 2);
    if (random_between(state, 0, 99) == 0)
        return stmt_new(arena, (Stmt){.kind = STMT_BIND, .bind = {var, two}});
    return stmt_for(arena, var, two, stmt_evaluate(arena, var));
}

static Stmts random_parts(Arena *arena, uint64_t *state, int64_t count)
{
    Stmts parts = {0};
    while (parts.count < count) {
        const Stmt *part = random_part(arena, state);
        PUSH(arena, parts, part);
    }
    return parts;
}

static Stmts spliced_list(Arena *arena, Stmts list, int from, int to, Stmts more)
{
    Stmts result = SLICE(Stmts, list, 0, from);
    PUSH_ALL(arena, result, more);
    PUSH_ALL(arena, result, SLICE(Stmts, list, to, list.count));
    return result;
}

static void assert_holds(Arena *arena, const Stmt *seq, Stmts list)
{
    const Stmts parts = stmt_parts(arena, seq);
    bool is_same = parts.count == list.count;
    for (int i = 0; is_same && i < list.count; i++)
        is_same = parts.items[i] == list.items[i] && stmt_part(seq, i) == list.items[i] &&
                  seq_find(seq, list.items[i]) == i &&
                  (list.items[i]->id || stmts_find(seq->seq, list.items[i]) >= 0);
    ck_assert(is_same);
}

typedef struct {
    Arena *arena;
    Stmts old, new;
} Differences;

static void note_pair(void *context, const Stmt *old, const Stmt *new)
{
    Differences *d = context;
    PUSH(d->arena, d->old, old);
    PUSH(d->arena, d->new, new);
}

static void assert_compared(Arena *arena, const Stmt *old, const Stmt *new, Stmts gone, Stmts come)
{
    Differences d = {.arena = arena};
    seq_compare(arena, old, new, note_pair, &d);
    EACH (i, gone)
        ck_assert_int_ge(stmts_find(d.old, gone.items[i]), 0);
    EACH (i, come)
        ck_assert_int_ge(stmts_find(d.new, come.items[i]), 0);
    ck_assert_int_lt(d.old.count, FIRST_LENGTH / 4);
}

START_TEST(edits_agree_with_a_plain_list)
{
    Arena *arena = arena_new();
    uint64_t state = (uint64_t)_i + 1;
    Stmts list = random_parts(arena, &state, FIRST_LENGTH);
    const Stmt *seq = stmt_seq(arena, list);
    int edits_in_runs = 0;
    for (int n = 0; n < EDITS && list.count > 2; n++) {
        const Stmt *before = seq = seq_in_runs(arena, seq);
        const Stmts list_before = list;
        edits_in_runs += seq->seq.count < list.count;
        const bool inserts = random_between(&state, 0, 2) == 0;
        const int at = (int)random_between(&state, 0, list.count - !inserts);
        const Stmts more = random_parts(arena, &state, random_between(&state, inserts, 2));
        const Stmt *stmt = more.count ? stmt_seq(arena, more) : NULL;
        seq = inserts ? seq_insert(arena, seq, at, stmt)
                      : seq_replace(arena, seq, list.items[at], stmt);
        list = spliced_list(arena, list, at, at + !inserts, more);

        assert_holds(arena, seq, list);
        assert_holds(arena, before, list_before);
        ck_assert(inserts || seq_find(seq, list_before.items[at]) < 0);
        assert_compared(arena, before, seq, SLICE(Stmts, list_before, at, at + !inserts), more);
    }
    ck_assert_int_gt(edits_in_runs, EDITS / 2);
    arena_free(arena);
}
END_TEST

static const Buffer *new_buffer(Arena *arena)
{
    return buffer_new(arena, (Buffer){.name = "B", .dtype = DT_INT32, .scope.kind = SCOPE_GLOBAL});
}

START_TEST(retired_allocations_agree_with_a_plain_list)
{
    Arena *arena = arena_new();
    uint64_t state = (uint64_t)_i + 1;
    Block block = {0};
    while (block.allocs.count < EDITS)
        PUSH(arena, block.allocs, new_buffer(arena));
    Buffers list = block.allocs;
    UNSHARE(arena, list);
    int edits_with_retired = 0;
    for (int n = 0; n < EDITS; n++) {
        const int at = (int)random_between(&state, 0, list.count - 1);
        const Buffer *replacement = random_between(&state, 0, 1) ? new_buffer(arena) : NULL;
        block_replace_alloc(arena, &block, list.items[at], replacement);
        list.items[at] = replacement;
        if (!replacement)
            REMOVE(arena, list, at);
        edits_with_retired += block.retired.count > 0;
        const Buffers allocs = block_allocs(arena, &block);
        ck_assert_int_eq(allocs.count, list.count);
        ck_assert_mem_eq(allocs.items, list.items, sizeof *list.items * (size_t)list.count);
    }
    ck_assert_int_gt(edits_with_retired, EDITS / 2);
    arena_free(arena);
}
END_TEST

void add_sequence_tests(TCase *tests)
{
    tcase_add_loop_test(tests, edits_agree_with_a_plain_list, 0, SEEDS);
    tcase_add_loop_test(tests, retired_allocations_agree_with_a_plain_list, 0, SEEDS);
}
