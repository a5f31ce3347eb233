/* A function that was built in scratch memory must outlive it once promoted. */
#include "ir/print/print.h"
#include "ir/promote.h"
#include "parser/module/module.h"
#include "tests/unit/suite.h"

enum { ROOM = 1 << 20 };

static const char every_kind[] =
    "@T.prim_func(s_tir=True)\n"
    "def f(A: T.Buffer((8, 8), 'int32'), p: T.handle('int32', 'shared'), n: T.int32):\n"
    "    '''A docstring.'''\n"
    "    T.func_attr({'list': [1, 'two', {'three': 3.0}], 'target': T.target('cuda')})\n"
    "    with T.sblock('root'):\n"
    "        B = T.sblock_alloc_buffer((8,), 'int32', scope='local')\n"
    "        assert n > 0, 'positive'\n"
    "        # before\n"
    "        for i in T.thread_binding(8, 'blockIdx.x', annotations={'key': 'value'}):  # beside\n"
    "            for k in range(8):\n"
    "                with T.sblock('sum'):\n"
    "                    vi, vk = T.axis.remap('SR', [i, k])\n"
    "                    T.sblock_attr({'note': 1})\n"
    "                    row = T.match_buffer(A[vi, 0:8], (8,), 'int32')\n"
    "                    with T.init():\n"
    "                        B[vi] = 0\n"
    "                    B[vi] = B[vi] + row[vk]\n"
    "        with T.launch_thread('threadIdx.x', 8) as t:\n"
    "            X = T.alloc_buffer((2,), 'int32')\n"
    "            with T.attr(0, 'pragma', 1):\n"
    "                while X[0] < t:\n"
    "                    if n > 1:\n"
    "                        T.call_extern('int32', 'step', p)\n"
    "                    else:\n"
    "                        break\n";

static const char *text_of(Arena *arena, const Func *func)
{
    Text text = {.arena = arena};
    print_func(&text, func, (PrintStyle){.dialect = DIALECT_0_27});
    return text_string(&text);
}

static void release_and_overwrite(Arena *scratch, const ArenaMark *mark)
{
    arena_release(scratch, mark);
    memset(arena_alloc_raw(scratch, ROOM), 0xAB, ROOM);
}

START_TEST(keeps_every_field)
{
    Arena *home = arena_new(), *scratch = arena_scratch(home);
    const ArenaMark mark = arena_mark(scratch, ROOM);
    const Func *func = read_func(scratch, every_kind, NULL);
    ck_assert_ptr_nonnull(func);
    const char *before = text_of(home, func);

    const Promotion promotion = promotion_begin(home, scratch, mark);
    func = promote_func(&promotion, func);
    release_and_overwrite(scratch, &mark);
    ck_assert_str_eq(text_of(home, func), before);
    arena_free(home);
}
END_TEST

START_TEST(copies_only_new_nodes_and_each_once)
{
    Arena *home = arena_new(), *scratch = arena_scratch(home);
    const Stmt *old = stmt_evaluate(home, expr_int(home, DT_INT32, 7));
    const ArenaMark mark = arena_mark(scratch, ROOM);
    const Stmt *fresh = stmt_evaluate(scratch, expr_int(scratch, DT_INT32, 7));
    arena_alloc_raw(scratch, (size_t)8 * ROOM); /* so that the scratch memory is in two pieces */
    const Stmt *seq = stmt_seq(scratch, STMTS(old, fresh, fresh));

    const Promotion promotion = promotion_begin(home, scratch, mark);
    seq = promote_stmt(&promotion, seq);
    release_and_overwrite(scratch, &mark);
    ck_assert_ptr_eq(seq->seq.items[0], old);
    ck_assert_ptr_eq(seq->seq.items[1], seq->seq.items[2]);
    ck_assert_ptr_eq(seq->seq.items[1]->value, old->value);
    arena_free(home);
}
END_TEST

/* A short list and a long one take different paths. */
START_TEST(mends_what_was_pushed_into_an_older_list)
{
    Arena *home = arena_new(), *scratch = arena_scratch(home);
    const Stmt *loop = stmt_for(home, expr_var(home, "i", DT_INT32), expr_int(home, DT_INT32, 2),
                                stmt_seq(home, (Stmts){0}));
    Attrs attrs = attrs_with(home, (Attrs){0}, "key0", attr_int(home, 0));
    for (int i = 1; i < 40; i++) {
        const ArenaMark mark = arena_mark(scratch, ROOM);
        attrs = attrs_with(scratch, attrs, text_numbered(scratch, "key", i), attr_int(scratch, i));
        const Stmt *annotated = stmt_with_annotations(scratch, loop, attrs);
        const Promotion promotion = promotion_begin(home, scratch, mark);
        attrs = promote_stmt(&promotion, annotated)->annotations;
        release_and_overwrite(scratch, &mark);
        arena_release(scratch, &mark);
    }
    EACH (i, attrs)
        ck_assert_int_eq(attrs_find(attrs, text_numbered(home, "key", i))->integer, i);
    ck_assert_int_eq(attrs.count, 40);
    arena_free(home);
}
END_TEST

void add_promote_tests(TCase *tests)
{
    tcase_add_test(tests, keeps_every_field);
    tcase_add_test(tests, copies_only_new_nodes_and_each_once);
    tcase_add_test(tests, mends_what_was_pushed_into_an_older_list);
}
