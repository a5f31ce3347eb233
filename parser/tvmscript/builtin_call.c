/* Calls of the functions in ir/builtins.def, of devices' instructions and of other PrimFuncs. */
#include "ir/base/text.h"
#include "parser/tvmscript/form.h"

#include <math.h>

bool find_builtin(const char *name, Builtin *builtin)
{
    if (starts_with(name, "tvm_call_"))
        name += strlen("tvm_");
    for (int i = BUILTIN_DEVICE + 1; i < BUILTIN_COUNT; i++) {
        const char *classic = builtin_classic_name((Builtin)i);
        if ((classic[0] == name[0] && same_text(classic, name)) ||
            (classic != builtins[i].name && same_text(builtins[i].name, name))) {
            *builtin = (Builtin)i;
            return true;
        }
    }
    return false;
}

static const Expr *int32(Reader *r, int64_t value)
{
    return expr_int(r->arena, DT_INT32, value);
}

static const Expr *type_annotation(Reader *r, DType dtype)
{
    return expr_call(r->arena, dtype, BUILTIN_TYPE_ANNOTATION, (Exprs){0});
}

/* The DLTensor through which a packed function sees a buffer. */
static const Expr *packed_buffer(Reader *r, const Buffer *buffer)
{
    Arena *arena = r->arena;
    const Expr *shape = expr_call(arena, DT_HANDLE, BUILTIN_STACK_MAKE_SHAPE, buffer->shape);
    const Expr *strides =
        buffer->strides.count
            ? expr_call(arena, DT_HANDLE, BUILTIN_STACK_MAKE_SHAPE, buffer->strides)
            : int32(r, 0);
    return expr_call(arena, DT_HANDLE, BUILTIN_STACK_MAKE_ARRAY,
                     EXPRS(expr_data(arena, buffer), shape, strides, int32(r, buffer->shape.count),
                           expr_constant(arena, buffer->dtype, 0), buffer_offset(r, buffer)));
}

static const Expr *first_element(Reader *r, const Buffer *buffer)
{
    Exprs zeros = {0};
    EACH (i, buffer->shape)
        PUSH(r->scratch, zeros, int32(r, 0));
    return expr_load(r->arena, buffer, zeros);
}

static const Expr *lower_argument(Reader *r, Builtin builtin, int position, Object argument)
{
    if (argument.kind == OBJECT_BUFFER) {
        if (builtin >= BUILTIN_CALL_PACKED && builtin <= BUILTIN_CALL_CPACKED_LOWERED)
            return packed_buffer(r, argument.buffer);
        if (builtin == BUILTIN_ADDRESS_OF)
            return first_element(r, argument.buffer);
        return expr_data(r->arena, argument.buffer);
    }
    if (argument.kind == OBJECT_STRING || argument.kind == OBJECT_TYPE) {
        if ((builtin == BUILTIN_ACCESS_PTR && position == 0) ||
            (builtin == BUILTIN_PTR_BYTE_OFFSET && position == 2))
            return type_annotation(r, as_dtype(r, argument));
        if (builtin == BUILTIN_STACK_MAKE_ARRAY && position == 4)
            return as_typed(r, (Object){OBJECT_INT, .node = argument.node}, as_dtype(r, argument));
    }
    if ((builtin == BUILTIN_MASKED_LOAD || builtin == BUILTIN_MASKED_STORE) && position == 0)
        fail_expected(r, argument, "a buffer");
    return argument.kind == OBJECT_TYPE ? expr_string(r->arena, as_string(r, argument))
                                        : as_expr(r, argument);
}

static Exprs lower_arguments(Reader *r, Builtin builtin, Objects args)
{
    Exprs list = {0};
    EACH (i, args) {
        const Expr *e = lower_argument(r, builtin, i, args.items[i]);
        PUSH(r->scratch, list, e);
    }
    return list;
}

/* Fills in the trailing arguments that may be left out. */
static Objects with_defaults(Reader *r, const Node *node, Builtin builtin, Objects args)
{
    enum { NO = INT32_MIN }; /* False */
    static const struct {
        Builtin builtin;
        int count, values[5];
    } defaults[] = {
        {BUILTIN_STORAGE_SYNC, 2, {NO, -1}},
        {BUILTIN_DP4A, 1, {0}},
        {BUILTIN_SIMDGROUP_FILL, 2, {8, 8}},
        {BUILTIN_SIMDGROUP_LOAD, 3, {8, 8, NO}},
        {BUILTIN_SIMDGROUP_STORE, 3, {8, 8, NO}},
        {BUILTIN_COOPERATIVE_TENSOR_LOAD, 5, {NO, 0, 0, 0, 0}},
        {BUILTIN_COOPERATIVE_TENSOR_STORE, 5, {NO, 0, 0, 0, 0}},
        {BUILTIN_COOPERATIVE_TENSOR_MULTIPLY_ACCUMULATE, 2, {NO, NO}},
    };
    const int missing = builtins[builtin].arity - args.count;
    for (int i = 0; i < COUNT_OF(defaults); i++) {
        if (defaults[i].builtin != builtin || missing > defaults[i].count)
            continue;
        for (int j = defaults[i].count - missing; j < defaults[i].count; j++) {
            const int value = defaults[i].values[j];
            PUSH(r->scratch, args,
                 (Object){value == NO ? OBJECT_BOOL : OBJECT_INT, .node = node,
                          .integer = value == NO ? 0 : value});
        }
    }
    return args;
}

/* Removes the result's type from the arguments, unless it came as a keyword. */
static DType take_named_type(Reader *r, const Node *node, Builtin builtin, Objects *args,
                             Object keyword)
{
    const bool is_first = builtins[builtin].result == RESULT_NAMED_FIRST;
    if (!is_given(keyword)) {
        if (args->count)
            keyword = args->items[is_first ? 0 : args->count - 1];
        if (builtin == BUILTIN_DP4A && keyword.kind != OBJECT_STRING && keyword.kind != OBJECT_TYPE)
            return DT_INT32;
        if (!args->count)
            read_fail(r, node, "%s needs the type of its result", builtins[builtin].name);
        *args = SLICE(Objects, *args, is_first, args->count - !is_first);
    }
    const TypeSpec type = as_type(r, keyword);
    if (type.pointer_scope)
        read_fail(r, keyword.node, "a call cannot give a typed pointer; write \"handle\"");
    return type.dtype;
}

static DType result_type(ResultRule rule, Exprs args)
{
    switch (rule) {
    case RESULT_BOOL:
        return dtype_with_lanes(DT_BOOL, args.items[0]->dtype.lanes);
    case RESULT_INT32:
        return DT_INT32;
    case RESULT_UINT32:
        return (DType){TYPE_UINT, 32, 1};
    case RESULT_HANDLE:
        return DT_HANDLE;
    case RESULT_OF_FIRST:
        return args.items[0]->dtype;
    case RESULT_OF_SECOND:
        return args.items[1]->dtype;
    default:
        return DT_VOID;
    }
}

/* What TVM's builder writes in place of the call, or NULL. */
static const Expr *fold_call(Reader *r, Builtin builtin, DType dtype, const Expr *x)
{
    switch (builtin) {
    case BUILTIN_FLOOR:
    case BUILTIN_CEIL:
    case BUILTIN_TRUNC:
    case BUILTIN_ROUND:
    case BUILTIN_NEARBYINT:
        if (x->kind != EXPR_FLOAT)
            return dtype_is_float(dtype) ? NULL : x;
        return expr_float(r->arena, dtype,
                          builtin == BUILTIN_FLOOR   ? floor(x->real)
                          : builtin == BUILTIN_CEIL  ? ceil(x->real)
                          : builtin == BUILTIN_TRUNC ? trunc(x->real)
                                                     : nearbyint(x->real));
    case BUILTIN_LIKELY:
        return x->kind == EXPR_INT ? x : NULL;
    case BUILTIN_REINTERPRET:
        return dtype_equal(dtype, x->dtype) && is_numeric(dtype) ? x : NULL;
    default:
        return NULL;
    }
}

static void check_arguments(Reader *r, const Node *node, Builtin builtin, DType dtype, Objects args)
{
    if (builtin >= BUILTIN_EXP && builtin <= BUILTIN_Q_MULTIPLY_SHIFT_PER_AXIS)
        EACH (i, args)
            as_number(r, args.items[i]);
    if (builtin == BUILTIN_ASSUME)
        as_condition(r, args.items[0]);
    if (builtin != BUILTIN_REINTERPRET)
        return;
    const DType from = as_expr(r, args.items[0])->dtype;
    if (is_numeric(from) && is_numeric(dtype) && from.bits * from.lanes != dtype.bits * dtype.lanes)
        read_fail(r, node, "cannot reinterpret %s as %s, which differs in size", DTYPE_NAME(from),
                  DTYPE_NAME(dtype));
}

Object call_builtin(Reader *r, const Node *node, Builtin builtin, Objects args, Object dtype)
{
    const BuiltinInfo *info = &builtins[builtin];
    const bool names_type = info->result >= RESULT_NAMED_FIRST;
    DType result = names_type ? take_named_type(r, node, builtin, &args, dtype) : DT_VOID;
    /* These are written with a type, which TVM does not print. */
    if ((builtin == BUILTIN_MMA_FILL_LEGACY || builtin == BUILTIN_MMA_STORE_LEGACY) &&
        args.count == info->arity + 1)
        args = SLICE(Objects, args, 1, args.count);
    /* TVM's own passes leave this short form in a module, and the module is to print as it was. */
    if (!(builtin == BUILTIN_STORAGE_SYNC && args.count == 1 && r->is_dumped)) {
        args = with_defaults(r, node, builtin, args);
        if (info->arity != ANY_ARITY && args.count != info->arity)
            read_fail(r, node, "%s takes %d argument%s%s, not %d", info->name, info->arity,
                      info->arity == 1 ? "" : "s", names_type ? " besides the type" : "",
                      args.count);
    }
    check_arguments(r, node, builtin, result, args);

    const Exprs exprs = lower_arguments(r, builtin, args);
    if (!names_type)
        result = result_type(info->result, exprs);
    const Expr *folded = exprs.count ? fold_call(r, builtin, result, exprs.items[0]) : NULL;
    return expr_object(node, folded ? folded : expr_call(r->arena, result, builtin, exprs));
}

Object call_by_name(Reader *r, const Node *node, Builtin builtin, const char *callee, DType dtype,
                    Objects args)
{
    const Expr call = {EXPR_CALL, .dtype = dtype, .args = lower_arguments(r, builtin, args),
                       .callee = arena_strdup(r->arena, callee), .builtin = builtin};
    return expr_object(node, expr_intern(r->arena, call));
}

/* T.ptx.cp.async_.wait_group(0) is T.ptx.cp(0, "async", "wait_group", ""). */
static const char *spell_out_modifiers(Reader *r, const Node *node, const char *path, Objects *args)
{
    const char *dot = starts_with(path, "ptx.cp.async_.") ? path + strlen("ptx.cp") : NULL;
    if (!dot || !(same_text(dot, ".async_.commit_group") || same_text(dot, ".async_.wait_group")))
        return path;
    const char *const modifiers[] = {"async", strrchr(dot, '.') + 1, ""};
    for (int i = 0; i < COUNT_OF(modifiers); i++)
        PUSH(r->scratch, *args,
             (Object){OBJECT_STRING, .node = node, .string = arena_strdup(r->arena, modifiers[i])});
    return "ptx.cp";
}

/* We know nothing of its result, so it can only be a statement. */
Object call_device(Reader *r, const Node *node, const char *path, Objects args, Object dtype)
{
    const LegacyCall *legacy = legacy_call_named(path, false);
    if (legacy) {
        /* These may open with a type that TVM does not keep. */
        if (args.count == legacy->arity + 1 && args.items[0].kind == OBJECT_STRING)
            args = SLICE(Objects, args, 1, args.count);
    } else if (starts_with(path, "ptx_") && is_given(dtype)) {
        Objects typed = {0};
        PUSH(r->scratch, typed, dtype);
        PUSH_ALL(r->scratch, typed, args);
        args = typed;
    }
    path = spell_out_modifiers(r, node, path, &args);
    return call_by_name(r, node, BUILTIN_DEVICE, path, DT_VOID, args);
}

static Object read_call_intrin(Reader *r, const Call *call)
{
    Object dtype = call->arg[0];
    Objects args = call->rest;
    if (!is_given(dtype) && args.count) {
        dtype = args.items[0];
        args = SLICE(Objects, args, 1, args.count);
    }
    if (!args.count)
        read_fail(r, call->node, "call_intrin needs a type and the name of a function");
    const char *name = as_string(r, args.items[0]), *dot = strchr(name, '.');
    Builtin builtin;
    if (!dot || !find_builtin(dot + 1, &builtin))
        read_fail_as(r, "unknown-name", args.items[0].node, "unknown intrinsic '%s'", name);
    const Object result =
        call_builtin(r, call->node, builtin, SLICE(Objects, args, 1, args.count), dtype);
    if (is_numeric(result.expr->dtype) && !dtype_equal(result.expr->dtype, as_dtype(r, dtype)))
        read_fail(r, dtype.node, "%s gives %s here", name, DTYPE_NAME(result.expr->dtype));
    return result;
}

static int64_t access_mask(Reader *r, Object mask)
{
    if (mask.kind != OBJECT_STRING)
        return as_int(r, mask);
    if (mask.string[strspn(mask.string, "rw")])
        read_fail(r, mask.node, "an access mask is \"r\", \"w\" or \"rw\"");
    return (strchr(mask.string, 'r') ? 1 : 0) | (strchr(mask.string, 'w') ? 2 : 0);
}

static const Expr *elements_spanned(Reader *r, const Buffer *buffer)
{
    if (buffer->strides.count)
        return expr_mul(r->arena, buffer->strides.items[0], buffer->shape.items[0]);
    const Expr *size = int32(r, 1);
    EACH (i, buffer->shape)
        size = expr_mul(r->arena, size, buffer->shape.items[i]);
    return size;
}

/* self access_mask ptr_type content_lanes offset extent */
Object read_access_ptr(Reader *r, const Call *call)
{
    const Buffer *buffer = as_buffer(r, call->arg[0]);
    const int64_t lanes = is_given(call->arg[3]) ? as_int(r, call->arg[3]) : 1;
    if (lanes < 1 || lanes > MAX_LANES)
        read_fail(r, call->arg[3].node, "this is not a number of lanes");
    const Expr *skipped = is_given(call->arg[4]) ? as_index(r, call->arg[4]) : int32(r, 0);
    const Expr *offset = expr_add(r->arena, buffer_offset(r, buffer), skipped);
    const Expr *extent = expr_sub(r->arena, elements_spanned(r, buffer), skipped);
    DType dtype = buffer->dtype;
    if (lanes > 1) {
        dtype = dtype_with_lanes(dtype, (int)lanes);
        offset = expr_op_int(r->arena, OP_DIV, buffer_offset(r, buffer), lanes);
        extent = expr_op_int(r->arena, OP_DIV, extent, lanes);
    }
    const Exprs args = EXPRS(type_annotation(r, dtype), expr_data(r->arena, buffer), offset,
                             is_given(call->arg[5]) ? as_index(r, call->arg[5]) : extent,
                             int32(r, access_mask(r, call->arg[1]) & 3));
    return expr_object(call->node, expr_call(r->arena, DT_HANDLE, BUILTIN_ACCESS_PTR, args));
}

const Form foreign_forms[] = {
    {"call_intrin", read_call_intrin, "| * dtype", 0},
    {0},
};
