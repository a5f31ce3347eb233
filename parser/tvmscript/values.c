/* The forms that build one value: casts, choices, vectors, variables, reducers and targets. */
#include "ir/base/text.h"
#include "parser/lines.h"
#include "parser/tvmscript/form.h"

#include <math.h>

static Object read_exact_cast(Reader *r, const Call *call)
{
    const DType dtype = as_dtype(r, call->arg[0]);
    const Expr *value = as_number(r, call->arg[1]);
    if (!is_numeric(dtype) || dtype.lanes != value->dtype.lanes)
        read_fail(r, call->node, "cannot cast %s to %s", DTYPE_NAME(value->dtype),
                  DTYPE_NAME(dtype));
    return expr_object(call->node, expr_cast(r->arena, dtype, value));
}

static Object read_cast(Reader *r, const Call *call)
{
    if (!is_given(call->arg[1]))
        return expr_object(call->node, as_expr(r, call->arg[0]));
    return expr_object(call->node, as_typed(r, call->arg[0], as_dtype(r, call->arg[1])));
}

static Object read_immediate(Reader *r, const Call *call)
{
    return expr_object(call->node, as_typed(r, call->arg[1], as_dtype(r, call->arg[0])));
}

static Object read_string(Reader *r, const Call *call)
{
    return expr_object(call->node, expr_string(r->arena, as_string(r, call->arg[0])));
}

static Object read_if_then_else(Reader *r, const Call *call)
{
    return expr_object(call->node,
                       apply_if_then_else(r, call->node, call->arg[0], call->arg[1], call->arg[2]));
}

static Object read_select(Reader *r, const Call *call)
{
    const Expr *condition = as_condition(r, call->arg[0]);
    const Expr *yes = operand_beside(r, call->arg[1], call->arg[2]);
    const Expr *no = operand_beside(r, call->arg[2], call->arg[1]);
    match_operands(r, call->node, &yes, &no);
    if (condition->dtype.lanes != 1 && condition->dtype.lanes != yes->dtype.lanes)
        read_fail(r, call->node, "the condition and the values differ in their lanes");
    return expr_object(call->node, expr_select(r->arena, condition, yes, no));
}

enum { LIMIT_LOWEST, LIMIT_HIGHEST, LIMIT_INFINITY };

static Object read_limit(Reader *r, const Call *call)
{
    const DType dtype = as_dtype(r, call->arg[0]);
    const int limit = call->variant;
    if (dtype.lanes != 1 || !(limit == LIMIT_INFINITY ? dtype_is_float(dtype) : is_numeric(dtype)))
        read_fail(r, call->node, "%s has no %s", DTYPE_NAME(dtype), call->name);
    return expr_object(call->node, limit == LIMIT_LOWEST ? expr_lowest(r->arena, dtype)
                                   : limit == LIMIT_HIGHEST
                                       ? expr_highest(r->arena, dtype)
                                       : expr_float(r->arena, dtype, INFINITY));
}

const Expr *as_lanes(Reader *r, Object object)
{
    const Expr *e = as_index(r, object), *count = e, *vscale = NULL;
    if (expr_is_op(e, OP_MUL) && (e->a->kind == EXPR_INT) != (e->b->kind == EXPR_INT)) {
        vscale = e->a->kind == EXPR_INT ? e->b : e->a;
        count = e->a->kind == EXPR_INT ? e->a : e->b;
    }
    if (count->kind != EXPR_INT || count->value < 2 || count->value > MAX_LANES ||
        (vscale && !expr_is_call(vscale, BUILTIN_VSCALE)))
        read_fail(r, object.node, "the lanes must be a constant from 2 to %d, or that times %s",
                  MAX_LANES, "T.vscale()");
    return vscale ? expr_binary(r->arena, OP_MUL, vscale, count) : count;
}

static Object read_ramp(Reader *r, const Call *call)
{
    const Expr *base = as_index(r, call->arg[0]);
    const Expr *stride = as_typed(r, call->arg[1], base->dtype);
    return expr_object(call->node, expr_ramp(r->arena, base, stride, as_lanes(r, call->arg[2])));
}

static Object read_broadcast(Reader *r, const Call *call)
{
    const Expr *value = as_number(r, call->arg[0]);
    if (value->dtype.lanes != 1)
        fail_expected(r, call->arg[0], "a scalar");
    return expr_object(call->node, expr_broadcast(r->arena, value, as_lanes(r, call->arg[1])));
}

static Object read_shuffle(Reader *r, const Call *call)
{
    const Objects vectors = as_list(r, call->arg[0]), indices = as_list(r, call->arg[1]);
    if (!vectors.count || !indices.count || indices.count > MAX_LANES)
        read_fail(r, call->node, "a shuffle needs vectors and indices");
    Exprs args = {0};
    EACH (i, vectors) {
        const Expr *vector = as_number(r, vectors.items[i]);
        PUSH(r->scratch, args, vector);
    }
    EACH (i, indices) {
        const Expr *index = as_index(r, indices.items[i]);
        PUSH(r->scratch, args, index);
    }
    const Expr shuffle = {EXPR_SHUFFLE,
                          .dtype = dtype_with_lanes(args.items[0]->dtype, indices.count),
                          .args = args, .split = vectors.count};
    return expr_object(call->node, expr_intern(r->arena, shuffle));
}

static Object read_let(Reader *r, const Call *call)
{
    const Objects where = as_pairs(r, call->arg[1]);
    if (where.count != 2 || where.items[0].kind != OBJECT_EXPR ||
        where.items[0].expr->kind != EXPR_VAR)
        read_fail(r, call->arg[1].node, "expected {variable: value}");
    const Expr *var = where.items[0].expr;
    const Expr *value = as_typed(r, where.items[1], var->dtype);
    return expr_object(call->node, expr_let(r->arena, var, value, as_expr(r, call->arg[0])));
}

static Object read_comm_reducer(Reader *r, const Call *call)
{
    const Node *combiner = call->arg[0].node;
    const Objects identities = as_list(r, call->arg[1]);
    const int count = identities.count;
    if (call->arg[0].kind != OBJECT_FUNCTION || !count ||
        call->arg[0].function->def->items.count != 2 * count)
        read_fail(r, combiner, "expected a lambda with two parameters for each identity");
    DType *types = NEW_ARRAY(r->scratch, DType, 2 * count);
    for (int i = 0; i < 2 * count; i++)
        types[i] = as_number(r, identities.items[i % count])->dtype;
    Object result;
    Exprs args =
        tvm_trace_function(r->py, r->arena, call->arg[0], (LambdaParams){types, 2 * count}, &result)
            .params;
    const Objects results = as_list_or_one(r, result);
    if (results.count != count || args.count != 2 * count)
        read_fail(r, combiner, "the lambda must give one value for each identity");
    for (int i = 0; i < 2 * count; i++) {
        const Expr *e = as_number(r, i < count ? results.items[i] : identities.items[i - count]);
        PUSH(r->scratch, args, e);
    }
    const Expr reducer = {EXPR_REDUCER, .dtype = DT_VOID, .args = args, .split = count};
    return expr_object(call->node, expr_intern(r->arena, reducer));
}

static TypeSpec pointer_type(Reader *r, Object pointee, Object scope)
{
    const bool is_void = !is_given(pointee) || as_dtype(r, pointee).code == TYPE_VOID;
    if (is_void && (!is_given(scope) || same_text(as_string(r, scope), "global")))
        return (TypeSpec){.dtype = DT_HANDLE};
    return (TypeSpec){DT_HANDLE, is_void ? DT_VOID : as_dtype(r, pointee),
                      is_given(scope) ? as_string(r, scope) : "global"};
}

static Object read_handle(Reader *r, const Call *call)
{
    const TypeSpec type = pointer_type(r, call->arg[0], call->arg[1]);
    return alias_object(call->node, new_var(r, target_name(r, call->target, "v"), type));
}

/* T.var(dtype, name) has the variant 0, and T.Var(name, dtype) the variant 1. A kernel names a
 * variable by its assignment. */
static Object read_var(Reader *r, const Call *call)
{
    const Object name = call->arg[!call->variant], dtype = call->arg[call->variant];
    const char *own = is_given(name) ? as_string(r, name) : "v";
    return alias_object(
        call->node, new_var(r, r->def || !is_given(name) ? target_name(r, call->target, own) : own,
                            is_given(dtype) ? as_type(r, dtype) : (TypeSpec){.dtype = DT_INT32}));
}

static Object read_meta_var(Reader *r, const Call *call)
{
    (void)r;
    Object value = call->arg[0];

    value.is_alias = true;
    return value;
}

static Object read_convert(Reader *r, const Call *call)
{
    return is_python_number(call->arg[0]) ? expr_object(call->node, as_expr(r, call->arg[0]))
                                          : call->arg[0];
}

static const Attr *as_target(Reader *r, Object config, Object host)
{
    if (config.kind == OBJECT_ATTR && !is_given(host))
        return config.data;
    Attrs map = {0};
    if (config.kind == OBJECT_STRING)
        PUSH(r->arena, map, (AttrEntry){"kind", as_attr(r, config)});
    else
        map = as_attrs(r, config, map);
    if (is_given(host)) {
        const Attr *target = as_target(r, host, (Object){.kind = OBJECT_NONE});
        if (target->kind != ATTR_TARGET)
            fail_expected(r, host, "a target");
        map = attrs_with(r->arena, map, "host",
                         attr_new(r->arena, (Attr){ATTR_MAP, .map = target->map}));
    }
    return attr_new(r->arena, (Attr){ATTR_TARGET, .map = map});
}

static Object read_target(Reader *r, const Call *call)
{
    return (Object){OBJECT_ATTR, .node = call->node,
                    .data = as_target(r, call->arg[0], call->arg[1])};
}

static Object read_verbatim(Reader *r, const Call *call)
{
    if (r->py->cx.caller.source)
        read_fail(r, call->node, "this is not a size");
    const char *text = span_copy(r->arena, node_span(r->py->cx.source, call->node));
    return (Object){OBJECT_ATTR, .node = call->node,
                    .data = attr_new(r->arena, (Attr){ATTR_VERBATIM, .string = text})};
}

static Object read_range(Reader *r, const Call *call)
{
    Objects ends = {0};
    PUSH(r->scratch, ends, call->arg[0]);
    PUSH(r->scratch, ends, call->arg[1]);
    return list_object(call->node, ends);
}

static Object read_load(Reader *r, const Call *call)
{
    const Buffer *buffer = as_buffer(r, call->arg[0]);
    return expr_object(call->node,
                       expr_load(r->arena, buffer, as_indices(r, call->arg[1], buffer)));
}

/* As many elements from `begin` as a value of the type `whole` takes. */
static const Expr *vector_at(Reader *r, const Call *call, DType whole)
{
    const Expr *cell = read_load(r, call).expr;
    if (whole.lanes == cell->dtype.lanes)
        return cell;
    if (cell->dtype.lanes != 1 || whole.lanes < 1 || !cell->args.count)
        read_fail(r, call->node, "'%s' cannot be accessed as %s", cell->buffer->name,
                  DTYPE_NAME(whole));
    Exprs indices = cell->args;
    UNSHARE(r->scratch, indices);
    LAST(indices) = expr_ramp(r->arena, LAST(indices), expr_int(r->arena, LAST(indices)->dtype, 1),
                              expr_int(r->arena, DT_INT32, whole.lanes));
    return expr_load(r->arena, cell->buffer, indices);
}

static Object read_vload(Reader *r, const Call *call)
{
    if (!is_given(call->arg[2]))
        return read_load(r, call);
    const DType dtype = as_dtype(r, call->arg[2]);
    const Expr *load = vector_at(r, call, dtype);
    if (!dtype_equal(load->dtype, dtype))
        read_fail(r, call->arg[2].node, "'%s' holds %s", load->buffer->name,
                  DTYPE_NAME(load->buffer->dtype));
    return expr_object(call->node, load);
}

static Object read_vstore(Reader *r, const Call *call)
{
    require_function(r, call);
    const DType dtype = as_expr(r, call->arg[2])->dtype;
    emit_store(r, dtype.lanes == 1 ? read_load(r, call).expr : vector_at(r, call, dtype),
               call->arg[2]);
    return no_result(call);
}

static Object read_ptr_to(Reader *r, const Call *call)
{
    return expr_object(call->node, expr_call(r->arena, DT_HANDLE, BUILTIN_ADDRESS_OF,
                                             EXPRS(read_load(r, call).expr)));
}

static Object read_equal(Reader *r, const Call *call)
{
    return expr_object(call->node, apply_op(r, call->node, OP_EQ, call->arg[0], call->arg[1]));
}

static Object read_scope(Reader *r, const Call *call)
{
    return (Object){OBJECT_STRING, .node = call->node,
                    .string = as_buffer(r, call->arg[0])->scope.name};
}

const Form value_forms[] = {
    {"Cast", read_exact_cast, "dtype value", 0},
    {"if_then_else", read_if_then_else, "cond t f | ; dtype", 0},
    {"Select", read_select, "condition true_value false_value", 0},
    {"cast", read_cast, "value dtype", 0},
    {"const", read_cast, "value | dtype", 0},
    {"IntImm", read_immediate, "dtype value", 0},
    {"FloatImm", read_immediate, "dtype value", 0},
    {"StringImm", read_string, "value", 0},
    {"llvm_lookup_intrinsic_id", read_string, "name", 0},
    {"min_value", read_limit, "dtype", LIMIT_LOWEST},
    {"max_value", read_limit, "dtype", LIMIT_HIGHEST},
    {"infinity", read_limit, "dtype", LIMIT_INFINITY},
    {"Ramp", read_ramp, "base stride lanes", 0},
    {"ramp", read_ramp, "base stride lanes", 0},
    {"Broadcast", read_broadcast, "value lanes", 0},
    {"broadcast", read_broadcast, "value lanes", 0},
    {"Shuffle", read_shuffle, "vectors indices", 0},
    {"BufferLoad", read_load, "buffer indices", 0},
    {"Let", read_let, "expr where", 0},
    {"comm_reducer", read_comm_reducer, "combiner identity", 0},
    {"handle", read_handle, "| dtype storage_scope is_size_var", 0},
    {"Ptr", read_handle, "dtype | storage_scope", 0},
    {"ptr", read_handle, "dtype | storage_scope", 0},
    {"buffer_var", read_handle, "dtype | storage_scope", 0},
    {"var", read_var, "dtype | name", 0},
    {"Var", read_var, "| name dtype", 1},
    {"SizeVar", read_var, "| name dtype", 1},
    {"meta_var", read_meta_var, "value", 0},
    {"convert", read_convert, "value", 0},
    {"target", read_target, "target_config | host", 0},
    {"Range", read_range, "begin end", 0},
    {"iter_var", read_verbatim, "v dom iter_type thread_tag", 0},
    {"index_map", read_verbatim, "mapping | inverse_index_map index_dtype", 0},
    {0},
};

const Form method_forms[] = {
    {"vstore", read_vstore, "self begin value", 0},
    {"astype", read_cast, "self dtype", 0},
    {"access_ptr", read_access_ptr, "self access_mask | ptr_type content_lanes offset extent", 0},
    {"view", read_view, "self *", 0},
    {"vload", read_vload, "self begin | dtype", 0},
    {"ptr_to", read_ptr_to, "self indices", 0},
    {"equal", read_equal, "self other", 0},
    {"scope", read_scope, "self", 0},
    {0},
};
