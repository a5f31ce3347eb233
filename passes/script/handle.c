/* The results of steps as Python sees them: handles, and sampled integers. */
#include "passes/script/host.h"

Object object_of_value(Py *py, Value value, const void *family)
{
    if (value.traced || value.kind & (V_BLOCK | V_LOOP))
        return (Object){value.kind & (V_BLOCK | V_LOOP) ? OBJECT_HANDLE : OBJECT_SAMPLED,
                        .data = arena_copy(py->arena, &(Handle){value, family}, sizeof(Handle))};
    if (value.kind == V_LIST) {
        const Objects items = {NEW_ARRAY(py->arena, Object, value.list.count), value.list.count, 0};
        EACH (i, items)
            items.items[i] = object_of_value(py, value.list.items[i], family);
        return py_list(py, items);
    }
    return value.kind == V_INT      ? py_int(value.integer)
           : value.kind == V_BOOL   ? py_bool(value.integer)
           : value.kind == V_STRING ? py_string(value.string)
                                    : PY_NONE;
}

/* Without IR its value is not known, and it is a variable. */
static bool sampled_plain(Py *py, Object sampled, Object *plain)
{
    ScriptHost *host = script_host_of(py);
    const Value value = ((const Handle *)sampled.data)->value;
    host->has_met_sampled |= value.kind == V_INT;
    if (value.kind == V_INT && host->keeps_sampled) {
        const char *name = text_numbered(host->tvm.arena, "v", value.traced - 1),
                   *key = text_concat(py->arena, "$", name);
        if (!map_get_text(&host->symbols, key))
            map_put_text(py->arena, &host->symbols, key, expr_var(host->tvm.arena, name, DT_INT32));
        *plain = expr_value(map_get_text(&host->symbols, key));
    } else {
        *plain = value.kind == V_INT ? py_int(value.integer) : expr_value(value.expr);
    }
    return true;
}

static bool sampled_binary(Py *py, PyOp op, Object a, Object b, Object *result)
{
    *result = py_binary(py, op, a.kind == OBJECT_SAMPLED ? py_plain(py, a) : a,
                        b.kind == OBJECT_SAMPLED ? py_plain(py, b) : b);
    return true;
}

static Object sampled_unary(Py *py, PyOp op, Object a)
{
    return py_unary(py, op, py_plain(py, a));
}

static bool sampled_truth(Py *py, Object sampled, bool *is_true)
{
    *is_true = py_truth(py, py_plain(py, sampled));
    return true;
}

const ForeignType sampled_type = {"a sampled integer", .plain = sampled_plain,
                                  .truth = sampled_truth, .binary = sampled_binary,
                                  .unary = sampled_unary};
const ForeignType handle_type = {.noun = "a handle"};
