/* From Python's objects to the arguments of a step, and from its results back.
 *
 * A mapping function says nothing of its types. As in TVM, its parameters take the type of the
 * block's axes, or int64 within IndexMap.from_func. */
#include "ir/copy.h"
#include "ir/fold.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"
#include "passes/script/document.h"
#include "passes/script/host.h"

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
                                text_suggestion(py->arena, key, step_keys(py->arena, instr))));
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
const ForeignType index_map_type = {.noun = "an index map"};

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

typedef struct {
    Runner *runner;
    Object object;
    const Instr *instr;
    bool takes_map;
    DType dtype; /* of a mapping function's parameters */
    int rank;    /* for `lambda *i` */
    Value value, as_traced;
} Conversion;

/* A size of the function is known by its name. */
static const Expr *import_expr(Py *py, const Runner *r, const Expr *e, Subst subst)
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

static const IndexMap *import_map(Py *py, const Runner *r, const IndexMap *old)
{
    IndexMap map = {0};
    EACH (i, old->params)
        PUSH(r->arena, map.params,
             expr_var(r->arena, old->params.items[i]->name, old->params.items[i]->dtype));
    const Subst params = subst_of(r->arena, old->params, map.params);
    EACH (i, old->results)
        PUSH(r->arena, map.results, import_expr(py, r, old->results.items[i], params));
    return arena_copy(r->arena, &map, sizeof map);
}

/* [(i - 1, i + 1), j]  =>  (i - 1, i + 1, j, j + 1) */
static Object flat_ranges(Py *py, Object ranges)
{
    const Objects items =
        is_sequence(py_known(py, ranges)) ? sequence_items(ranges) : (Objects){&ranges, 1, 0};
    Objects ends = {0};
    EACH (i, items) {
        const Object range = py_known(py, items.items[i]);
        const Objects pair = is_sequence(range)
                                 ? sequence_items(range)
                                 : OBJECTS(range, py_binary(py, PY_ADD, range, py_int(1)));
        if (pair.count != 2)
            py_raise(py, PY_TYPE_ERROR,
                     "a range must be an index, or a pair of a start and an end");
        PUSH_ALL(py->arena, ends, pair);
    }
    return py_tuple(ends);
}

static bool has_rest_param(Object function)
{
    for (int i = 0; function.kind == OBJECT_FUNCTION && i < function.function->def->items.count;
         i++)
        if (function.function->def->items.items[i]->op == PY_MUL &&
            function.function->def->items.items[i]->text)
            return true;
    return false;
}

static const IndexMap *trace_map(Py *py, Object function, DType dtype, int rank, bool gives_ranges)
{
    DType *types = NEW_ARRAY(py->arena, DType, rank + 1);
    for (int i = 0; i <= rank; i++)
        types[i] = dtype;
    Object result;
    Lambda lambda = tvm_trace_function(py, tvm_host_of(py)->arena, function,
                                       (LambdaParams){types, rank ? rank : 1}, &result);
    lambda = tvm_lambda_results(py, lambda, gives_ranges ? flat_ranges(py, result) : result);
    if (lambda.separators.count)
        py_fail(py, "unsupported", "axis separators are not supported, as in TVM 0.27");
    return arena_copy(py->arena, &(IndexMap){lambda.params, lambda.results, NULL},
                      sizeof(IndexMap));
}

static const PyIndexMap *index_map_of(Py *py, Object function, DType dtype, int rank)
{
    if (py_known(py, function).kind == OBJECT_INDEX_MAP)
        return function.data;
    const PyIndexMap map = {function, dtype, rank,
                            .traced = rank || !has_rest_param(function)
                                          ? trace_map(py, function, dtype, rank, false)
                                          : NULL};
    return arena_copy(py->arena, &map, sizeof map);
}

Object index_map_from_func(Py *py, const Call *call)
{
    const int64_t rank =
        py_known(py, call->arg[1]).kind == OBJECT_NONE ? 0 : py_as_int(py, call->arg[1]);
    DType dtype = DT_INT64;
    if (rank < 0 || rank > MAX_BRACKET_DEPTH ||
        (call->count > 3 &&
         (!dtype_parse(py_as_string(py, call->arg[3]), &dtype) || !dtype_is_index(dtype))))
        py_raise(py, PY_TYPE_ERROR,
                 "IndexMap.from_func takes a lambda, a count and an integer type");
    ScriptHost *host = script_host_of(py);
    host->has_met_sampled = false;
    PyIndexMap map = *index_map_of(py, call->arg[0], dtype, (int)rank);
    if (py_known(py, call->arg[2]).kind != OBJECT_NONE)
        map.inverse =
            index_map_of(py, call->arg[2], dtype, map.traced ? map.traced->results.count : 0);
    map.traced =
        host->has_met_sampled ? NULL : map.traced; /* to be traced again, with their names */
    return (Object){OBJECT_INDEX_MAP, .data = arena_copy(py->arena, &map, sizeof map)};
}

static const IndexMap *finish_map(Py *py, const Conversion *c, const PyIndexMap *source, int rank)
{
    const bool gives_ranges = c->instr == &instrs[I_annotate_buffer_access];
    rank = source->rank ? source->rank : rank;
    if (!source->traced && c->runner->record && has_rest_param(source->function) && !rank)
        py_fail(py, "needs-ir",
                "the number of a lambda's parameters depends on the IR; apply the script with "
                "--trace, and convert that trace");
    IndexMap map =
        *import_map(py, c->runner,
                    source->traced && !gives_ranges
                        ? source->traced
                        : trace_map(py, source->function, source->dtype, rank, gives_ranges));
    map.inverse = source->inverse ? finish_map(py, c, source->inverse, map.results.count) : NULL;
    return arena_copy(c->runner->arena, &map, sizeof map);
}

static void convert_map(Py *py, Conversion *c)
{
    ScriptHost *host = script_host_of(py);
    const PyIndexMap *source = c->object.kind == OBJECT_INDEX_MAP
                                   ? c->object.data
                                   : &(PyIndexMap){c->object, .dtype = c->dtype};
    host->has_met_sampled = host->keeps_sampled = false;
    c->value = INDEX_MAP(finish_map(py, c, source, c->rank));
    if ((host->keeps_sampled = host->has_met_sampled))
        c->as_traced = INDEX_MAP(finish_map(py, c, source, c->rank));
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

static DType index_type(const Block *block)
{
    if (block->axes.count)
        return block->axes.items[0].var->dtype;
    for (int side = 0; side < 2; side++) {
        const Regions regions = side ? block->writes : block->reads;
        EACH (i, regions)
            if (regions.items[i].ranges.count)
                return regions.items[i].ranges.items[0].min->dtype;
    }
    return DT_INT64;
}

static bool mentions_int64(const Node *node)
{
    if (!node)
        return false;
    bool found = node_is_path(node, "T.int64") || mentions_int64(node->a) ||
                 mentions_int64(node->b) || mentions_int64(node->c);
    EACH (i, node->items)
        found = found || mentions_int64(node->items.items[i]);
    return found;
}

static void choose_shape(Runner *r, Conversion *c, const Value *earlier)
{
    c->dtype = c->object.kind == OBJECT_FUNCTION && mentions_int64(c->object.function->def)
                   ? DT_INT64
                   : DT_INT32;
    if (r->record || earlier[0].kind != V_BLOCK)
        return;
    const Stmt *block = sch_stmt(r->s, earlier[0]);
    c->dtype = index_type(block->block);
    c->rank = block->block->axes.count;
    Value buffer = earlier[1];
    if (c->instr == &instrs[I_transform_layout] && earlier[2].kind == V_INDEX_MAP)
        c->rank = earlier[2].index_map->results.count;
    else if (c->instr == &instrs[I_transform_layout] && buffer.kind & (V_LIST | V_STRING | V_INT))
        c->rank = sch_choose_buffer(r->s, block, &buffer).buffer->shape.count;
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
        choose_shape(r, &c, earlier);
    run_python(r, convert, &c);
    r->host->keeps_sampled = false;
    *as_traced = c.as_traced;
    return c.value;
}
