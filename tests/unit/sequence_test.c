/* Random edits of a sequence that is kept in runs, against the same edits of a plain list. */
#include "ir/sequence.h"
#include "tests/unit/suite.h"

enum { FIRST_LENGTH = 100, EDITS = 300, SEEDS = 4 };

/* Mostly a loop; else a definition, which may not stand in a run. */
static const Stmt *random_part(Arena *arena, uint64_t *state)
{
    const Expr *var = expr_var(arena, "i", DT_INT32), *two = expr_int(arena, DT_INT32, 2);
    if (random_between(state, 0, 19) == 0)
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
        is_same =
            parts.items[i] == list.items[i] && stmt_may_hold(seq, list.items[i]) &&
            (list.items[i]->id || seq->seq.items[seq_find(seq, list.items[i])]->kind != STMT_SEQ);
    ck_assert(is_same);
}

static void assert_order(const Stmt *seq, Stmts list, int a, int b)
{
    ck_assert_int_eq(seq_precedes(seq, list.items[a], list.items[b]), a < b);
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
        const bool inserts = random_between(&state, 0, 7) == 0;
        const int at = (int)random_between(&state, 0, list.count - !inserts);
        const Stmts more = random_parts(arena, &state, random_between(&state, inserts, 2));
        const Stmt *stmt = more.count ? stmt_seq(arena, more) : NULL;
        seq = inserts ? seq_insert(arena, seq, at, stmt)
                      : seq_replace(arena, seq, list.items[at], stmt);
        list = spliced_list(arena, list, at, at + !inserts, more);

        assert_holds(arena, seq, list);
        assert_holds(arena, before, list_before);
        ck_assert(inserts || seq_find(seq, list_before.items[at]) < 0);
        const int a = (int)random_between(&state, 0, list.count - 1);
        assert_order(seq, list, a, (int)random_between(&state, 0, list.count - 1));
    }
    ck_assert_int_gt(edits_in_runs, EDITS / 2);
    arena_free(arena);
}
END_TEST

void add_sequence_tests(TCase *tests)
{
    tcase_add_loop_test(tests, edits_agree_with_a_plain_list, 0, SEEDS);
}
