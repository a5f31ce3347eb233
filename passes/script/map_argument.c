/* From a mapping function to the index map that a step takes.
 *
 * The function says nothing of its types. As in TVM, its parameters take the type of the block's
 * axes, or int64 within IndexMap.from_func. */
#include "passes/schedule/scope.h"
#include "passes/script/argument.h"

const ForeignType index_map_type = {.noun = "an index map"};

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

void convert_map(Py *py, Conversion *c)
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

void choose_map_shape(Runner *r, Conversion *c, const Value *earlier)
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
