/* Python's own functions, on the lists, strings and numbers that a script computes with. */
#include "ir/base/text.h"
#include "parser/tvmscript/form.h"

#include <math.h>
#include <stdlib.h>

static Object python_extreme(Reader *r, const Call *call)
{
    const Op op = (Op)call->form->variant;
    const Objects values = call->rest.count == 1 ? as_list(r, call->rest.items[0]) : call->rest;
    if (!values.count)
        read_fail(r, call->node, "%s needs a value", call->form->name);
    Object best = values.items[0];
    for (int i = 1; i < values.count; i++) {
        const Object next = values.items[i];
        if (!is_python_number(best) || !is_python_number(next)) {
            best = expr_object(call->node, apply_op(r, call->node, op, best, next));
            check_depth(r, call->node, best.expr);
        } else if (apply_binary(r, call->node, op == OP_MIN ? PY_LT : PY_GT, next, best).integer) {
            best = next;
        }
    }
    return best;
}

static Object python_abs(Reader *r, const Call *call)
{
    const Object x = call->arg[0];
    if (!is_python_number(x))
        return read_abs(r, call);
    const bool is_negative = x.kind == OBJECT_FLOAT ? signbit(x.real) : x.integer < 0;
    return is_negative ? apply_unary(r, call->node, PY_SUB, x) : x;
}

Object float_of_string(Reader *r, Object string)
{
    char *end;
    const double value = strtod(string.string, &end);
    if (end == string.string || *end)
        read_fail(r, string.node, "this string is not a number");
    return (Object){OBJECT_FLOAT, .node = string.node, .real = value};
}

static Object python_float(Reader *r, const Call *call)
{
    const Object x = call->arg[0];
    if (x.kind == OBJECT_STRING)
        return float_of_string(r, x);
    if (x.kind == OBJECT_FLOAT)
        return x;
    return (Object){OBJECT_FLOAT, .node = call->node, .real = (double)as_int(r, x)};
}

static Object python_int(Reader *r, const Call *call)
{
    const Object x = expr_object(call->node, as_typed(r, call->arg[0], DT_INT64));
    return (Object){OBJECT_INT, .node = call->node, .integer = as_int(r, x)};
}

static Object python_len(Reader *r, const Call *call)
{
    return (Object){OBJECT_INT, .node = call->node, .integer = as_list(r, call->arg[0]).count};
}

static Object python_list(Reader *r, const Call *call)
{
    return list_object(call->node, as_list(r, call->arg[0]));
}

/* In a comprehension, say. As the range of a `for` statement it is T.serial. */
static Object python_range(Reader *r, const Call *call)
{
    const bool has_start = is_given(call->arg[1]);
    const int64_t stop = as_int(r, call->arg[has_start]);
    const int64_t step = is_given(call->arg[2]) ? as_int(r, call->arg[2]) : 1;
    Objects list = {0};
    for (int64_t i = has_start ? as_int(r, call->arg[0]) : 0; step < 0 ? i > stop : i < stop;) {
        spend_fuel(r, call->node, 4);
        PUSH(r->scratch, list, (Object){OBJECT_INT, .node = call->node, .integer = i});
        if (__builtin_add_overflow(i, step, &i))
            break;
    }
    return list_object(call->node, list);
}

static Object python_sum(Reader *r, const Call *call)
{
    const Objects terms = as_list(r, call->arg[0]);
    Object sum = is_given(call->arg[1]) ? call->arg[1] : (Object){OBJECT_INT, .node = call->node};
    spend_fuel(r, call->node, terms.count);
    EACH (i, terms) {
        sum = apply_binary(r, call->node, PY_ADD, sum, terms.items[i]);
        if (sum.kind == OBJECT_EXPR)
            check_depth(r, call->node, sum.expr);
    }
    return sum;
}

static Object python_reversed(Reader *r, const Call *call)
{
    const Objects items = as_list(r, call->arg[0]);
    Objects list = {0};
    spend_fuel(r, call->node, items.count);
    EACH (i, items)
        PUSH(r->scratch, list, items.items[items.count - 1 - i]);
    return list_object(call->node, list);
}

/* With the variant 1, as enumerate, each row opens with its position. */
static Object python_zip(Reader *r, const Call *call)
{
    const Objects columns = call->form->variant ? (Objects){(Object *)call->arg, 1, 0} : call->rest;
    for (Objects rows = {0};;) {
        Objects row = {0};
        spend_fuel(r, call->node, 4 + columns.count);
        if (call->form->variant)
            PUSH(r->scratch, row, (Object){OBJECT_INT, .node = call->node, .integer = rows.count});
        EACH (i, columns) {
            const Objects column = as_list(r, columns.items[i]);
            if (rows.count == column.count)
                return list_object(call->node, rows);
            PUSH(r->scratch, row, column.items[rows.count]);
        }
        if (!row.count)
            return list_object(call->node, rows);
        PUSH(r->scratch, rows, list_object(call->node, row));
    }
}

static Object python_str(Reader *r, const Call *call)
{
    const Object x = call->arg[0];
    const char *text =
        x.kind == OBJECT_INT ? arena_printf(r->arena, "%lld", (long long)x.integer) : text_of(r, x);
    if (!text)
        fail_expected(r, x, "a string, an integer or a type");
    return (Object){OBJECT_STRING, .node = call->node, .string = text};
}

static Object python_in(Reader *r, const Call *call)
{
    const Object item = call->arg[0], whole = call->arg[1];
    Object found = {OBJECT_BOOL, .node = call->node};
    if (text_of(r, whole))
        found.integer = strstr(text_of(r, whole), as_string(r, item)) != NULL;
    else if (whole.kind == OBJECT_DICT)
        found.integer = find_equal(r, item, whole.list, 2) >= 0;
    else
        found.integer = find_equal(r, item, as_list(r, whole), 1) >= 0;
    return found;
}

static Object python_is(Reader *r, const Call *call)
{
    if (is_given(call->arg[1]))
        fail_expected(r, call->arg[1], "None after 'is'");
    return (Object){OBJECT_BOOL, .node = call->node, .integer = !is_given(call->arg[0])};
}

const Form python_forms[] = {
    {"range", python_range, "start | stop step", 0},
    {"min", python_extreme, "*", OP_MIN},
    {"max", python_extreme, "*", OP_MAX},
    {"abs", python_abs, "x", 0},
    {"sum", python_sum, "list | start", 0},
    {"float", python_float, "x", 0},
    {"int", python_int, "x", 0},
    {"str", python_str, "x", 0},
    {"len", python_len, "list", 0},
    {"list", python_list, "list", 0},
    {"tuple", python_list, "list", 0},
    {"reversed", python_reversed, "list", 0},
    {"zip", python_zip, "*", 0},
    {"enumerate", python_zip, "list", 1},
    {"in", python_in, "item whole", 0},
    {"is", python_is, "a b", 0},
    {0},
};

/* math.NAME: a constant if `call` is NULL. */
Object eval_math(Reader *r, const Node *name, const Node *call)
{
    static const struct {
        const char *name;
        double value, (*function)(double);
        bool is_whole;
    } members[] = {
        {"pi", .value = M_PI},      {"e", .value = M_E},          {"inf", .value = INFINITY},
        {"sqrt", .function = sqrt}, {"exp", .function = exp},     {"log", .function = log},
        {"log2", .function = log2}, {"log10", .function = log10}, {"ceil", 0, ceil, true},
        {"floor", 0, floor, true},
    };
    for (int i = 0; i < COUNT_OF(members); i++) {
        if (!same_text(members[i].name, name->text) || !members[i].function != !call)
            continue;
        if (!call)
            return (Object){OBJECT_FLOAT, .node = name, .real = members[i].value};
        if (call->items.count != 1)
            read_fail(r, call, "math.%s takes one number", name->text);
        const Object x = eval(r, call->items.items[0]);
        const double y =
            members[i].function(x.kind == OBJECT_FLOAT ? x.real : (double)as_int(r, x));
        if (members[i].is_whole ? !(fabs(y) < 0x1p63) : !isfinite(y))
            read_fail(r, call, "math.%s has no value here", name->text);
        return members[i].is_whole ? (Object){OBJECT_INT, .node = call, .integer = (int64_t)y}
                                   : (Object){OBJECT_FLOAT, .node = call, .real = y};
    }
    read_fail_as(r, "unknown-name", name, "math.%s is not a %s that tirsched knows", name->text,
                 call ? "function" : "constant");
}
