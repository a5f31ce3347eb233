#include "ir/query.h"
#include "ir/subst.h"
#include "parser/module/module.h"
#include "passes/schedule/verifier.h"
#include "tests/unit/suite.h"

static const char kernel[] = "@T.prim_func(s_tir=True)\n"
                             "def copy(A: T.Buffer((8,), 'int32'), B: T.Buffer((8,), 'int32')):\n"
                             "    for i in range(8):\n"
                             "        with T.sblock('B'):\n"
                             "            v = T.axis.spatial(8, i)\n"
                             "            B[v] = A[v]\n";

static const Stmt *unchanged(Arena *arena, const Stmt *loop)
{
    (void)arena;
    return loop;
}

static const Stmt *without_its_loop(Arena *arena, const Stmt *loop)
{
    (void)arena;
    return loop->loop.body;
}

static const Stmt *with_stray_annotation(Arena *arena, const Stmt *loop)
{
    const Buffer *gone = buffer_new(arena, (Buffer){.name = "gone", .dtype = DT_INT32});
    AttrArray list = {0};
    PUSH(arena, list,
         attr_new(arena, (Attr){ATTR_EXPR, .expr = expr_load(arena, gone, (Exprs){0})}));
    return stmt_with_annotations(arena, loop,
                                 attrs_with(arena, (Attrs){0}, "hint", attr_array(arena, list)));
}

static const Stmt *twice(Arena *arena, const Stmt *loop)
{
    return stmt_seq(arena, STMTS(loop, loop));
}

static const Stmt *with_index_too_many(Arena *arena, const Stmt *loop)
{
    const Stmt *store = stmt_stores(arena, loop).items[0];
    const Expr *index = store->store.indices.items[0];
    return stmt_replace(
        arena, loop, store,
        stmt_store(arena, store->store.buffer, EXPRS(index, index), store->store.value));
}

/* Text that is copied as it is, but reads as a number. */
static const Stmt *with_ambiguous_annotation(Arena *arena, const Stmt *loop)
{
    const Attr *text = attr_new(arena, (Attr){ATTR_VERBATIM, .string = "1"});
    return stmt_with_annotations(arena, loop, attrs_with(arena, (Attrs){0}, "hint", text));
}

static const struct {
    const Stmt *(*damage)(Arena *, const Stmt *loop);
    const char *fault; /* how it starts */
} cases[] = {
    {unchanged, ""},
    {without_its_loop, "i is used, but nothing defines it"},
    {with_stray_annotation, "gone is used, but nothing defines it"},
    {twice, "the id of loop i stands twice"},
    {with_index_too_many, "the text does not read back"},
    {with_ambiguous_annotation, "the text reads back as another function"},
};

START_TEST(finds_each_kind_of_damage)
{
    Arena *arena = arena_new();
    const Func *func = read_func(arena, kernel, NULL);
    const Stmt *loop = func->body->block->body;
    const Stmt *root = stmt_with_body(arena, func->body, cases[_i].damage(arena, loop));
    const char *fault = ir_fault(arena, func_with_body(arena, func, root));
    ck_assert_msg(*cases[_i].fault ? fault && starts_with(fault, cases[_i].fault) : !fault,
                  "got: %s", fault ? fault : "no fault");
    arena_free(arena);
}
END_TEST

void add_verifier_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_each_kind_of_damage, 0, COUNT_OF(cases));
}
