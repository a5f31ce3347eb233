/* From Python's objects to the arguments of a step. */
#include "passes/script/argument.h"

#include "ir/copy.h"
#include "ir/query.h"
#include "passes/script/document.h"

enum { MAX_LIST_DEPTH = 64 }; /* so that a trace in JSON or YAML stays within MAX_DOCUMENT_DEPTH */
enum { MAX_EXPRESSION_NODES = 1000000 };

static _Noreturn void raise_mismatch(Py *py, const char *code, const char *message)
{
    py_raise_diag(py, py_exception_class(py, PY_TYPE_ERROR),
                  (Diag){DIAG_BAD_INPUT, code, py_here(py), .message = message});
}

static void bind_keyword(Py *py, StepCall *call, const Object *keyword)
{
    const Instr *instr = call->instr;
    const char *key = keyword->string;
    /* TVM prints this key, though its own method does not take it. */
    const int index = instr == &instrs[I_get_output_blocks] && same_text(key, "block")
                          ? 0
                          : instr_param_index(instr, key);
    Object *slot = index >= 0                                         ? &call->args[index]
                   : step_takes_tail(instr) && same_text(key, "tail") ? &call->tail
                                                                      : NULL;
    if (slot && slot->kind == OBJECT_UNBOUND) {
        *slot = keyword[1];
        return;
    }
    py->at = keyword->node;
    if (slot)
        raise_mismatch(py, "repeated-key",
                       arena_printf(py->arena, "%s is given '%s' twice", instr->name, key));
    raise_mismatch(py, "unknown-key",
                   arena_printf(py->arena, "%s has no parameter '%s'%s", instr->name, key,
                                py_suggestion(py, key, step_keys(py->arena, instr))));
}

StepCall bind_step(Py *py, const Instr *instr, const Args *args)
{
    const Node *target = args->target;
    const bool is_counted = target && (target->kind == NODE_TUPLE || target->kind == NODE_LIST) &&
                            star_position(target->items) < 0;
    StepCall call = {instr, .tail.kind = OBJECT_UNBOUND,
                     .results = is_counted ? target->items.count : -1};
    const int count = instr_param_count(instr);
    const bool is_variadic = instr->params[0].flags & P_VARIADIC && args->positional.count;
    if (args->positional.count > count && !is_variadic)
        raise_mismatch(py, "extra-argument",
                       arena_printf(py->arena, "%s takes at most %d argument%s", instr->name, count,
                                    count == 1 ? "" : "s"));
    for (int i = 0; i < MAX_PARAMS; i++)
        call.args[i] = is_variadic && !i                            ? py_tuple(args->positional)
                       : !is_variadic && i < args->positional.count ? args->positional.items[i]
                                                                    : call.tail;
    for (int i = 0; i < args->keywords.count; i += 2)
        bind_keyword(py, &call, &args->keywords.items[i]);
    for (int i = 0; i < count; i++)
        if (call.args[i].kind == OBJECT_UNBOUND && !instr->params[i].fallback.kind &&
            !(instr->params[i].flags & P_VARIADIC))
            raise_mismatch(
                py, "missing-argument",
                arena_printf(py->arena, "%s needs '%s'", instr->name, instr->params[i].name));
    if (py_known(py, call.tail).kind != OBJECT_UNBOUND && call.tail.kind != OBJECT_NONE &&
        call.tail.kind != OBJECT_STRING)
        py_raise(py, PY_TYPE_ERROR, "'tail' must be a string, not %s", py_noun(py, call.tail));
    return call;
}

void run_python(Runner *r, void (*body)(Py *, void *), void *context)
{
    Py *py = &r->host->tvm.py;
    if (py_try(py, body, context))
        return;
    r->host->keeps_sampled = false;
    r->host->has_stopped = !r->in_recipe;
    if (!r->in_recipe)
        reject(r->s, "", "Python has stopped");
    const Diag diag = py_stop_diag(py, "this step");

    if (py_stop_is(py, PY_ZERO_DIVISION_ERROR) || py_stop_is(py, PY_INDEX_ERROR))
        refuse(r->s, NO_NODES, "%s", diag.message);
    reject(r->s, diag.code, "%s", diag.message);
}

/* A size of the function is known by its name. */
const Expr *import_expr(Py *py, const Runner *r, const Expr *e, Subst subst)
{
    if (e->size > MAX_EXPRESSION_NODES)
        py_fail(py, "limit", "an expression has more than %d nodes, the limit",
                MAX_EXPRESSION_NODES);
    Exprs vars = {0};
    expr_collect_vars(py->arena, e, &vars);
    const Exprs symbols = vars.count ? func_symbols(py->arena, r->s->state.func) : (Exprs){0};
    EACH (i, vars)
        EACH (k, symbols)
            if (vars.items[i] != symbols.items[k] &&
                same_text(vars.items[i]->name, symbols.items[k]->name) &&
                !subst_find(&subst, vars.items[i]) && exprs_find(symbols, vars.items[i]) < 0)
                subst_add(r->arena, &subst, vars.items[i], symbols.items[k]);
    return expr_copy(r->arena, e, &subst);
}

static Value value_of(Py *py, const Runner *r, Object object, int depth);

static Value list_value(Py *py, const Runner *r, Objects items, bool is_map, int depth)
{
    if (depth >= MAX_LIST_DEPTH)
        py_fail(py, "limit", "lists are nested more than %d deep, the limit", MAX_LIST_DEPTH);
    py_spend(py, 8 * (int64_t)items.count);
    const Values values = {NEW_ARRAY(r->arena, Value, items.count), items.count, 0};
    EACH (i, items) {
        values.items[i] = value_of(py, r, items.items[i], depth + 1);
        if (is_map && i % 2 == 0 && values.items[i].kind != V_STRING)
            py_raise_expected(py, items.items[i], "a string as the key");
        if (is_map && i % 2 == 0 && strlen(values.items[i].string) > MAX_KEY_BYTES)
            py_fail(py, "limit", "a key of a dictionary is longer than %d bytes, the limit",
                    MAX_KEY_BYTES);
    }
    return (Value){is_map ? V_MAP : V_LIST, .list = values};
}

static Value value_of(Py *py, const Runner *r, Object object, int depth)
{
    if (object.kind == OBJECT_HANDLE || object.kind == OBJECT_SAMPLED) {
        const Handle *handle = object.data;
        if (handle->family == r->family)
            return handle->value;
        if (object.kind == OBJECT_HANDLE)
            py_fail_diag(py,
                         (Diag){DIAG_REFUSED, "mixed-functions", py_here(py),
                                .message = "one step cannot work on the handles of two functions"});
    }
    if (object.kind == OBJECT_EXPR || (object.kind == OBJECT_UNKNOWN && object.unknown->literal))
        return EXPR(import_expr(py, r, tvm_expr(py, object), (Subst){.mentions = 0}));
    switch ((object = py_plain(py, object)).kind) {
    case OBJECT_NONE:
        return NONE;
    case OBJECT_BOOL:
        return BOOL(object.integer);
    case OBJECT_INT:
        if (object.integer == INT64_MIN) /* which has no literal */
            py_fail(py, "limit", "the number is not an integer of 64 bits");
        return INT(object.integer);
    case OBJECT_FLOAT:
        return (Value){.kind = V_FLOAT, .real = object.real};
    case OBJECT_STRING:
        return STR(object.string);
    case OBJECT_BUFFER:
        return STR(object.buffer->name);
    case OBJECT_TUPLE:
    case OBJECT_LIST:
    case OBJECT_RANGE:
        return list_value(
            py, r, object.kind == OBJECT_RANGE ? py_collect(py, object) : sequence_items(object),
            false, depth);
    case OBJECT_DICT:
        return list_value(py, r, object.dict->pairs, true, depth);
    case OBJECT_FUNCTION:
        py_raise(py, PY_TYPE_ERROR, "only an index map can be a lambda");
    default:
        py_raise(py, PY_TYPE_ERROR, "a step cannot take %s", py_noun(py, object));
    }
}

static void convert(Py *py, void *context)
{
    Conversion *c = context;
    py->cx.source = c->runner->s->span.source;
    py->cx.caller = c->runner->s->span;
    if (c->takes_map)
        convert_map(py, c);
    else
        c->value = value_of(py, c->runner, c->object, 0);
}

Value argument_value(Runner *r, const StepCall *call, int index, const Value *earlier,
                     Value *as_traced)
{
    const Object object = call->args[index];
    if (object.kind == OBJECT_STRING || object.kind == OBJECT_BOOL)
        return object.kind == OBJECT_STRING ? STR(object.string) : BOOL(object.integer);
    Conversion c = {r, object, .instr = call->instr};
    c.takes_map = call->instr->params[index].types & V_INDEX_MAP &&
                  (object.kind == OBJECT_FUNCTION || object.kind == OBJECT_METHOD ||
                   object.kind == OBJECT_INDEX_MAP);
    if (c.takes_map)
        choose_map_shape(r, &c, earlier);
    run_python(r, convert, &c);
    r->host->keeps_sampled = false;
    *as_traced = c.as_traced;
    return c.value;
}
