/* What the golden tests cannot see: the shape of the syntax tree, the tiling of a module, and that
 * no cut of a text gets past the reader without a located error. */
#include "ir/equal.h"
#include "parser/module/module.h"
#include "parser/tvmscript/read.h"
#include "tests/unit/suite.h"

static const Source *source_of(Arena *arena, const char *text, size_t length)
{
    const Source source = {"test", arena_strndup(arena, text, length), .length = length};
    return arena_copy(arena, &source, sizeof source);
}

static const char *bracketed(Arena *arena, const Source *source, const Node *node)
{
    static const char *const signs[] = {
        [PY_ADD] = "+",     [PY_SUB] = "-",    [PY_MUL] = "*",     [PY_POW] = "**", [PY_SHL] = "<<",
        [PY_BIT_AND] = "&", [PY_BIT_OR] = "|", [PY_BIT_XOR] = "^", [PY_EQ] = "==",  [PY_LT] = "<",
        [PY_AND] = "and",   [PY_OR] = "or",    [PY_NOT] = "not"};
    switch (node->kind) {
    case NODE_BINARY:
        return arena_printf(arena, "(%s %s %s)", bracketed(arena, source, node->a), signs[node->op],
                            bracketed(arena, source, node->b));
    case NODE_UNARY:
        return arena_printf(arena, "(%s %s)", signs[node->op], bracketed(arena, source, node->a));
    case NODE_CONDITIONAL:
        return arena_printf(arena, "(%s ? %s : %s)", bracketed(arena, source, node->a),
                            bracketed(arena, source, node->b), bracketed(arena, source, node->c));
    case NODE_LAMBDA:
        return arena_printf(arena, "(lambda %s)", bracketed(arena, source, node->c));
    default:
        return arena_strndup(arena, source->text + node->offset, node->end - node->offset);
    }
}

static const struct {
    const char *text, *want;
} precedences[] = {
    {"a - b - c * d", "((a - b) - (c * d))"},
    {"-a ** -b ** c", "(- (a ** (- (b ** c))))"},
    {"-a * b", "((- a) * b)"},
    {"a << 1 + b & c | d ^ e", "(((a << (1 + b)) & c) | (d ^ e))"},
    {"a & b == c", "((a & b) == c)"},
    {"not a < b and c or d", "(((not (a < b)) and c) or d)"},
    {"a < b <= c != d or e", "(a < b <= c != d or e)"},
    {"(a < b) < c", "((a < b) < c)"},
    {"a if b else c if d else e", "(b ? a : (d ? c : e))"},
    {"lambda i, j: i if j else -f(i)[0].x", "(lambda (j ? i : (- f(i)[0].x)))"},
};

START_TEST(operators_bind_as_in_python)
{
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    const Source *source = source_of(arena, precedences[_i].text, strlen(precedences[_i].text));
    const Node *node = parse_expression(arena, source_span(source), &diags);
    ck_assert_ptr_nonnull(node);
    ck_assert_str_eq(bracketed(arena, source, node), precedences[_i].want);
    arena_free(arena);
}
END_TEST

START_TEST(a_lambda_takes_its_types_from_the_caller)
{
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    const DType types[] = {DT_INT64, DT_INT32, DT_INT32};
    const Names names = {.vars = EXPRS(expr_var(arena, "n", DT_INT64))};
    Lambda lambda;
    ck_assert(read_lambda(arena, "lambda i, *rest: (i % n, IndexMap.AXIS_SEPARATOR, *rest)",
                          (LambdaParams){types, 3}, &names, &diags, &lambda));
    ck_assert_int_eq(lambda.params.count, 3);
    ck_assert_int_eq(lambda.results.count, 3);
    ck_assert_str_eq(expr_text(arena, lambda.results.items[0]), "i % n");
    ck_assert_ptr_eq(lambda.results.items[0]->b, names.vars.items[0]);
    ck_assert_ptr_eq(lambda.results.items[2], lambda.params.items[2]);
    ck_assert_int_eq(lambda.separators.count, 1);
    ck_assert_int_eq(lambda.separators.items[0], 1);
    arena_free(arena);
}
END_TEST

static const char module_text[] =
    "# from tvm.script import tirx as T\n"
    "\n"
    "n = TypeVar(\"n\")\n"
    "@I.ir_module\n"
    "class Module:\n"
    "    I.module_attrs({\"a\":\n"
    "1})\n"
    "    @T.prim_func(s_tir=True)\n"
    "    def sum(A: T.Buffer((n, \"n + 1\"), \"float32\"), B: T.Buffer((n,), \"float32\")):\n"
    "        '''It's a (docstring.'''\n"
    "        for i, k in T.grid(n, n + T.int64(1)):  # a [comment\n"
    "            with T.sblock(\"B#\"):\n"
    "                vi, vk = T.axis.remap(\"SR\", [i, k])\n"
    "                with T.init():\n"
    "                    B[vi] = 0\n"
    "                B[vi] += A[vi, vk]\n"
    "\n"
    "    @T.prim_func(s_tir=True)\n"
    "    def unreadable():\n"
    "        T.no_such_thing()\n"
    "\n"
    "    @R.function\n"
    "    def main(x: R.Tensor):\n"
    "        return f\"{x!r}\"\n"
    "\n"
    "# Metadata omitted.\n";

START_TEST(items_tile_the_source_and_read_alone)
{
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    static const ItemKind kinds[] = {ITEM_TYPE_VAR,  ITEM_CLASS,     ITEM_VERBATIM,
                                     ITEM_PRIM_FUNC, ITEM_PRIM_FUNC, ITEM_VERBATIM};
    const Module *module =
        module_split(arena, source_of(arena, module_text, strlen(module_text)), &diags);
    ck_assert_int_eq(module->items.count, COUNT_OF(kinds));
    uint32_t offset = 0;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        ck_assert_int_eq(item->kind, kinds[i]);
        ck_assert_uint_eq(item->gap.offset, offset);
        ck_assert_uint_eq(item->span.offset, offset + item->gap.length);
        offset = item->span.offset + item->span.length;
    }
    ck_assert_str_eq(module_text + offset, "\n# Metadata omitted.\n");
    ck_assert_uint_eq(module->tail.offset, offset);

    const Func *sum = module_read_func(arena, module, &module->items.items[3], &diags);
    ck_assert_int_eq(diags.list.count, 0);
    const char *text = arena_printf(arena, "n = TypeVar(\"n\")\n%s", func_text(arena, sum));
    ck_assert(func_equal(arena, sum, read_func(arena, text, NULL)));
    ck_assert_ptr_null(module_read_func(arena, module, &module->items.items[4], &diags));
    ck_assert_str_eq(diags.list.items[0].code, "unknown-name");
    arena_free(arena);
}
END_TEST

START_TEST(every_truncation_reads_or_is_located)
{
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    int read = 0;
    for (size_t length = 0; length < sizeof module_text; length++) {
        diags = (Diags){.arena = arena};
        const Func *func = read_func(arena, source_of(arena, module_text, length)->text, &diags);
        ck_assert(diags_have_error(&diags) == !func);
        read += func != NULL;
        if (!func) {
            const Span span = diags.list.items[0].span;
            ck_assert_ptr_nonnull(span.source);
            ck_assert_uint_le(span.offset + span.length, length);
        }
    }
    ck_assert_int_gt(read, 0);
    arena_free(arena);
}
END_TEST

void add_parser_tests(TCase *tests)
{
    tcase_add_loop_test(tests, operators_bind_as_in_python, 0, COUNT_OF(precedences));
    tcase_add_test(tests, a_lambda_takes_its_types_from_the_caller);
    tcase_add_test(tests, items_tile_the_source_and_read_alone);
    tcase_add_test(tests, every_truncation_reads_or_is_located);
}
