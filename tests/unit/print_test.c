#include "ir/print/print.h"
#include "parser/module/module.h"
#include "parser/tvmscript/read.h"
#include "tests/unit/suite.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Arena *arena;
    uint64_t state;
    Exprs vars; /* two integers and a boolean */
} Generator;

static const Expr *random_integer(Generator *g, int depth);

static const Expr *random_condition(Generator *g, int depth)
{
    const int64_t choice = random_between(&g->state, 0, depth > 0 ? 3 : 0);
    if (choice == 0)
        return g->vars.items[2];
    if (choice == 1)
        return expr_unary(g->arena, EXPR_NOT, random_condition(g, depth - 1));
    const Op op = (Op)random_between(&g->state, OP_EQ, OP_OR);
    const bool of_conditions = op >= OP_AND || (op <= OP_NE && choice == 2);
    const Expr *a = (of_conditions ? random_condition : random_integer)(g, depth - 1);
    return expr_binary(g->arena, op, a,
                       (of_conditions ? random_condition : random_integer)(g, depth - 1));
}

/* Built without folding, so it holds such terms as x * 1 and 2 + 3. */
static const Expr *random_integer(Generator *g, int depth)
{
    const int64_t choice = random_between(&g->state, 0, depth > 0 ? 9 : 1);
    if (choice == 0)
        return g->vars.items[random_between(&g->state, 0, 1)];
    if (choice == 1)
        return expr_int(g->arena, DT_INT32, random_between(&g->state, -2, 3));
    const Expr *a = random_integer(g, depth - 1), *b = random_integer(g, depth - 1);
    if (choice == 2)
        return expr_select(g->arena, random_condition(g, depth - 1), a, b);
    const Op op = (Op)random_between(&g->state, OP_ADD, OP_BIT_XOR);
    /* TVMScript cannot spell these unfolded. */
    if ((op == OP_MOD || op >= OP_MIN) && (a == b || a->kind == EXPR_INT || b->kind == EXPR_INT))
        return a;
    return expr_binary(g->arena, op, a, b);
}

START_TEST(expressions_read_back_as_the_same_node)
{
    Arena *arena = arena_new();
    Generator g = {arena, 1,
                   EXPRS(expr_var(arena, "i", DT_INT32), expr_var(arena, "j", DT_INT32),
                         expr_var(arena, "b", DT_BOOL))};
    for (int round = 0; round < 3000; round++) {
        const Expr *e = random_integer(&g, 4);
        const char *text = expr_text(arena, e);
        const Expr *again = read_expr(arena, text, &(Names){.vars = g.vars}, NULL);
        if (again != e)
            ck_abort_msg("%s reads as %s", text, expr_text(arena, again));
    }
    arena_free(arena);
}
END_TEST

START_TEST(reals_read_back_exactly)
{
    Arena *arena = arena_new();
    uint64_t state = 2;
    for (int round = 0; round < 3000; round++) {
        const double mantissa = (double)random_between(&state, -(1LL << 53), 1LL << 53);
        const double value = ldexp(mantissa, (int)random_between(&state, -1100, 960));
        Text text = {.arena = arena};
        print_real(&text, value);
        if (strtod(text_string(&text), NULL) != value || !strpbrk(text.data, ".e"))
            ck_abort_msg("%a is printed as %s", value, text.data);
    }
    arena_free(arena);
}
END_TEST

START_TEST(excerpts_underline_loops_of_a_grid_and_blocks)
{
    Arena *arena = arena_new();
    const Func *func = read_func(arena,
                                 "@T.prim_func(s_tir=True)\n"
                                 "def f(A: T.Buffer((4, 4), 'int32')):\n"
                                 "  A[0, 0] = 0\n"
                                 "  for row, column in T.grid(4, 4):\n"
                                 "    with T.sblock('set'):\n"
                                 "      i, j = T.axis.remap('SS', [row, column])\n"
                                 "      A[i, j] = 1\n",
                                 NULL);
    const Stmt *column = LAST(func->body->block->body->seq)->loop.body;
    ck_assert_str_eq(print_excerpt(arena, func, STMTS(column, column->loop.body), DIALECT_CLASSIC),
                     "for row, column in T.grid(4, 4):\n"
                     "         ^^^^^^\n"
                     "    with T.block(\"set\"):\n"
                     "    ^^^^^^^^^^^^^^^^^^^^\n"
                     "        ...\n"
                     "        A[i, j] = 1\n");
    ck_assert_ptr_null(print_excerpt(arena, func, (Stmts){0}, DIALECT_0_27));
    arena_free(arena);
}
END_TEST

void add_print_tests(TCase *tests)
{
    tcase_add_test(tests, expressions_read_back_as_the_same_node);
    tcase_add_test(tests, reals_read_back_exactly);
    tcase_add_test(tests, excerpts_underline_loops_of_a_grid_and_blocks);
}
