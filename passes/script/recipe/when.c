/* `when`: choosing functions by their kind of kernel, their element type and their extents. All the
 * keys that are given must hold, of the function as it stands when the entry is reached. */
#include "ir/analysis/kernel_kind.h"
#include "passes/script/recipe/recipe.h"

typedef struct {
    const char *selector; /* of a loop; NULL for the main block's axis at this position */
    enum { EXTENT_ANY, EXTENT_SYMBOLIC, EXTENT_CONSTANT } form;
    int64_t min, max, multiple_of;
} ExtentTest;

typedef struct Condition {
    Strings kinds;
    LIST_OF(DType) dtypes;
    bool tests_axes;
    LIST_OF(ExtentTest) extents;
} Condition;

static ExtentTest read_extent_test(RecipeReader *r, const char *selector, const Doc *doc)
{
    ExtentTest test = {selector, EXTENT_CONSTANT, 0, INT64_MAX, 1};
    doc = params_expand(r, doc);
    if (doc->kind == DOC_MAP) {
        expect_keys(r, doc, "a test of an extent", KEYS("min", "max", "multiple_of"));
        const Doc *min = doc_find(doc, "min"), *max = doc_find(doc, "max"),
                  *unit = doc_find(doc, "multiple_of");
        test.min = min ? expect_integer(r, min, "'min'") : test.min;
        test.max = max ? expect_integer(r, max, "'max'") : test.max;
        if (unit && (test.multiple_of = expect_integer(r, unit, "'multiple_of'")) < 1)
            recipe_fail(r, "wrong-type", unit->span, "'multiple_of' must be positive");
    } else if (doc_is_null(doc)) {
        test.form = EXTENT_ANY;
    } else if (doc->kind == DOC_SCALAR && doc_scalar(doc).kind == V_INT) {
        test.min = test.max = doc_scalar(doc).integer;
    } else if (doc->kind == DOC_SCALAR && same_text(doc->text, "symbolic")) {
        test.form = EXTENT_SYMBOLIC;
    } else {
        fail_type(r, doc, "a test of an extent",
                  "an integer, `symbolic`, null, or a mapping of min, max and multiple_of");
    }
    return test;
}

static void read_extents(RecipeReader *r, const Doc *doc, Condition *condition)
{
    doc = params_expand(r, doc);
    if (doc->kind == DOC_SCALAR)
        fail_type(r, doc, "'extents'", "a list, or a mapping from loops");
    condition->tests_axes = doc->kind == DOC_LIST;
    EACH (i, doc->items) {
        const char *selector =
            condition->tests_axes ? NULL : expect_text(r, doc->items.items[i++], "a loop");
        PUSH(r->arena, condition->extents, read_extent_test(r, selector, doc->items.items[i]));
    }
}

const Condition *read_condition(RecipeReader *r, const Doc *doc)
{
    doc = expect_keys(r, doc, "'when'", KEYS("kind", "dtype", "extents"));
    Condition *condition = NEW(r->arena, Condition);
    const Docs kinds = one_or_many(r, doc_find(doc, "kind")),
               dtypes = one_or_many(r, doc_find(doc, "dtype"));
    EACH (i, kinds) {
        const char *kind = expect_text(r, kinds.items[i], "'kind'");
        if (strings_find(KEYS(KERNEL_KINDS), kind) < 0)
            recipe_fail(r, "unknown-word", kinds.items[i]->span,
                        "the kinds of kernel are matmul, reduction, injective and other, not '%s'",
                        kind);
        PUSH(r->arena, condition->kinds, kind);
    }
    EACH (i, dtypes) {
        const char *name = expect_text(r, dtypes.items[i], "'dtype'");
        DType dtype;
        if (!dtype_parse(name, &dtype))
            recipe_fail(r, "unknown-word", dtypes.items[i]->span, "'%s' is not an element type",
                        name);
        PUSH(r->arena, condition->dtypes, dtype);
    }
    if (doc_find(doc, "extents"))
        read_extents(r, doc_find(doc, "extents"), condition);
    return condition;
}

/* That of the last buffer among the parameters, which by convention is the result. */
static bool has_dtype(const Func *func, const Condition *condition)
{
    const Buffer *result = NULL;
    EACH (i, func->params)
        result = func->params.items[i].buffer ? func->params.items[i].buffer : result;
    EACH (i, condition->dtypes)
        if (result && dtype_equal(result->dtype, condition->dtypes.items[i]))
            return true;
    return false;
}

static bool passes(const ExtentTest *test, const Expr *extent)
{
    if (test->form == EXTENT_ANY || extent->kind != EXPR_INT)
        return test->form != EXTENT_CONSTANT;
    return test->form == EXTENT_CONSTANT && extent->value >= test->min &&
           extent->value <= test->max && extent->value % test->multiple_of == 0;
}

static bool axes_pass(Schedule *s, const Condition *condition)
{
    const Stmt *block = kernel_main_block(s->arena, s->state.func);
    if (!block || block->block->axes.count != condition->extents.count)
        return false;
    EACH (i, condition->extents)
        if (!passes(&condition->extents.items[i], block->block->axes.items[i].domain.extent))
            return false;
    return true;
}

/* Refuses if a loop is not there, or fails its test. */
static void require_loops_pass(Schedule *s, void *context)
{
    const Condition *condition = context;
    Runner runner = runner_new(s);
    runner.in_recipe = true;
    EACH (i, condition->extents) {
        const ExtentTest *test = &condition->extents.items[i];
        if (!passes(test, sch_stmt(s, select_handle(&runner, test->selector, V_LOOP))->loop.extent))
            refuse(s, NO_NODES, "the extent of %s fails its test", test->selector);
    }
}

bool condition_holds(Schedule *s, const Condition *condition)
{
    const Func *func = s->state.func;
    if (condition->kinds.count && strings_find(condition->kinds, kernel_kind(s->arena, func)) < 0)
        return false;
    if (condition->dtypes.count && !has_dtype(func, condition))
        return false;
    if (condition->tests_axes)
        return axes_pass(s, condition);
    const ScheduleState before = s->state;
    const bool holds = sch_try(s, require_loops_pass, (void *)condition);
    sch_restore(s, before);
    return holds;
}
