/* The built-in functions that traces use, with a limit on the items that they may make. */
#include "passes/script/python.h"

#include <stdlib.h>

void count_item(Runner *r)
{
    if (++r->items_made > MAX_ITEMS)
        reject(r->s, "limit", "the script makes more than %d items of lists, the limit", MAX_ITEMS);
}

void values_append(Runner *r, Values *list, Value item)
{
    count_item(r);
    PUSH(r->arena, *list, item);
}

Values integers_between(Runner *r, int64_t from, int64_t to, int64_t step)
{
    if (step == 0)
        reject(r->s, "wrong-type", "the step of a range or a slice cannot be 0");
    Values values = {0};
    for (int64_t i = from; step > 0 ? i < to : i > to;) {
        values_append(r, &values, INT(i));
        if (__builtin_add_overflow(i, step, &i))
            break;
    }
    return values;
}

bool values_equal(Value a, Value b)
{
    if (a.kind != b.kind)
        return false;
    if (a.kind & (V_LIST | V_MAP)) {
        bool equal = a.list.count == b.list.count;
        for (int i = 0; equal && i < a.list.count; i++)
            equal = values_equal(a.list.items[i], b.list.items[i]);
        return equal;
    }
    if (a.kind & (V_BLOCK | V_LOOP))
        return a.id == b.id;
    if (a.kind & (V_INT | V_BOOL))
        return a.integer == b.integer;
    if (a.kind == V_STRING)
        return same_text(a.string, b.string);
    return a.kind == V_FLOAT ? a.real == b.real : a.kind == V_NONE || a.expr == b.expr;
}

static bool are_all(Values values, ValueKind kind)
{
    EACH (i, values)
        if (values.items[i].kind != kind)
            return false;
    return values.count > 0;
}

static Value zipped(Runner *r, Values columns)
{
    for (Values rows = {0};;) {
        Values row = {0};
        EACH (i, columns) {
            if (rows.count == columns.items[i].list.count)
                return LIST_FROM(rows);
            values_append(r, &row, columns.items[i].list.items[rows.count]);
        }
        values_append(r, &rows, LIST_FROM(row));
    }
}

static Value extreme(Values integers, bool is_min)
{
    int64_t best = integers.items[0].integer;
    EACH (i, integers)
        if ((integers.items[i].integer < best) == is_min)
            best = integers.items[i].integer;
    return INT(best);
}

static Value call_on_list(Runner *r, const char *name, Values list)
{
    if (same_text(name, "len"))
        return INT(list.count);
    if (same_text(name, "list") || same_text(name, "tuple"))
        return LIST_FROM(list);
    if (same_text(name, "enumerate"))
        return zipped(r, VALUES(LIST_FROM(integers_between(r, 0, list.count, 1)), LIST_FROM(list)));
    if (!same_text(name, "reversed"))
        return (Value){0};
    Values result = {0};
    EACH (i, list)
        values_append(r, &result, list.items[list.count - 1 - i]);
    return LIST_FROM(result);
}

static Value call_on_integers(Runner *r, const char *name, Values args)
{
    if (same_text(name, "range") && args.count <= 3)
        return LIST_FROM(integers_between(r, args.count > 1 ? args.items[0].integer : 0,
                                          args.items[args.count > 1].integer,
                                          args.count > 2 ? args.items[2].integer : 1));
    if (same_text(name, "str") && args.count == 1)
        return STR(arena_printf(r->arena, "%lld", (long long)args.items[0].integer));
    return same_text(name, "int") && args.count == 1 ? INT(args.items[0].integer) : (Value){0};
}

static Value call_on_string(const char *name, const char *text)
{
    char *end;
    const double real = strtod(text, &end);
    if (same_text(name, "float") && end > text && !*end)
        return (Value){.kind = V_FLOAT, .real = real};
    return same_text(name, "str") ? STR(text) : (Value){0};
}

static Value contains(Value item, Value whole)
{
    if (whole.kind == V_STRING && item.kind == V_STRING)
        return BOOL(strstr(whole.string, item.string));
    if (!(whole.kind & (V_LIST | V_MAP)))
        return (Value){0};
    for (int i = 0; i < whole.list.count; i += whole.kind == V_MAP ? 2 : 1)
        if (values_equal(item, whole.list.items[i]))
            return BOOL(true);
    return BOOL(false);
}

Value call_python(Runner *r, const char *name, Values args)
{
    const bool takes_list = args.count == 1 && args.items[0].kind == V_LIST;
    const Values items = takes_list ? args.items[0].list : args;
    if ((same_text(name, "min") || same_text(name, "max")) && are_all(items, V_INT))
        return extreme(items, same_text(name, "min"));
    if (same_text(name, "zip") && are_all(args, V_LIST))
        return zipped(r, args);
    if (same_text(name, "in"))
        return args.count == 2 ? contains(args.items[0], args.items[1]) : (Value){0};
    if (same_text(name, "is"))
        return args.count == 2 ? BOOL(values_equal(args.items[0], args.items[1])) : (Value){0};
    if (args.count == 1 && args.items[0].kind == V_STRING)
        return call_on_string(name, args.items[0].string);
    if (takes_list)
        return call_on_list(r, name, items);
    return are_all(args, V_INT) ? call_on_integers(r, name, args) : (Value){0};
}
