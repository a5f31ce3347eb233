/* Random systems in a small box, against trying every point of the box. */
#include "ir/analysis/linear.h"
#include "tests/unit/suite.h"

enum { UNKNOWNS = 3, WIDTH = UNKNOWNS + 1, RADIUS = 5, SYSTEMS = 150 };

static bool satisfies(Rows rows, const int64_t *x)
{
    EACH (i, rows) {
        int64_t value = rows.items[i].cell[0];
        for (int j = 1; j < WIDTH; j++)
            value += rows.items[i].cell[j] * x[j];
        if (rows.items[i].is_equation ? value != 0 : value < 0)
            return false;
    }
    return true;
}

static bool has_solution(Rows rows, int64_t *x, int unknown)
{
    if (unknown == WIDTH)
        return satisfies(rows, x);
    for (x[unknown] = -RADIUS; x[unknown] <= RADIUS; x[unknown]++)
        if (has_solution(rows, x, unknown + 1))
            return true;
    return false;
}

static Rows random_system(Arena *arena, uint64_t *state)
{
    Rows rows = {0};
    for (int side = 0; side < 2 * UNKNOWNS; side++) {
        const Row row = {.cell = NEW_ARRAY(arena, int64_t, WIDTH)};
        row.cell[0] = RADIUS;
        row.cell[1 + side / 2] = side % 2 ? 1 : -1;
        PUSH(arena, rows, row);
    }
    for (int64_t left = random_between(state, 2, 5); left > 0; left--) {
        const Row row = {.cell = NEW_ARRAY(arena, int64_t, WIDTH),
                         .is_equation = random_between(state, 0, 3) == 0};
        for (int j = 0; j < WIDTH; j++)
            row.cell[j] = j ? random_between(state, -7, 7) : random_between(state, -25, 15);
        PUSH(arena, rows, row);
    }
    return rows;
}

START_TEST(agrees_with_enumeration)
{
    Arena *arena = arena_new();
    uint64_t state = (uint64_t)_i + 1;
    int solvable = 0;
    for (int n = 0; n < SYSTEMS; n++) {
        const Rows rows = random_system(arena, &state);
        int64_t x[WIDTH] = {0}, any[WIDTH] = {0}, budget = 1000000;
        const LinearResult result = linear_solve(arena, rows, WIDTH, x, &budget);
        ck_assert_int_eq(result, has_solution(rows, any, 1) ? LINEAR_FOUND : LINEAR_NONE);
        ck_assert(result == LINEAR_NONE || satisfies(rows, x));
        solvable += result == LINEAR_FOUND;
    }
    ck_assert(solvable > SYSTEMS / 10 && solvable < SYSTEMS - SYSTEMS / 10);
    arena_free(arena);
}
END_TEST

START_TEST(gives_up_rather_than_overflow)
{
    Arena *arena = arena_new();
    int64_t cells[WIDTH] = {INT64_MAX, INT64_MAX, 1, 0}, x[WIDTH], budget = 1000;
    const Rows rows = LIST_LITERAL(Rows, Row, {.cell = cells, .is_equation = true});
    ck_assert_int_eq(linear_solve(arena, rows, WIDTH, x, &budget), LINEAR_GAVE_UP);
    arena_free(arena);
}
END_TEST

void add_linear_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_enumeration, 0, 8);
    tcase_add_test(tests, gives_up_rather_than_overflow);
}
