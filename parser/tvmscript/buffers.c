/* The many ways to make a buffer. All take the same options, in slightly different orders. */
#include "ir/base/text.h"
#include "ir/query.h"
#include "parser/lines.h"
#include "parser/tvmscript/form.h"

#include <ctype.h>

enum { DEFAULT_ALIGNMENT = 64 };

/* The argument for the parameter `name`; None if the form has no such parameter. */
static Object option(const Call *call, const char *name)
{
    for (int i = 0; i < call->count; i++)
        if (is_given(call->arg[i]) && is_param_name(call->names[i], name))
            return call->arg[i];
    return no_result(call);
}

static Exprs read_shape(Reader *r, Object shape)
{
    const Objects sizes = as_list_or_one(r, shape);
    Exprs list = {0};
    EACH (i, sizes) {
        const Object size = sizes.items[i];
        const Expr *e = as_index(r, size.kind == OBJECT_STRING ? eval_quoted(r, size) : size);
        if (e->kind == EXPR_INT && e->value < 0)
            read_fail(r, size.node, "a size cannot be negative");
        PUSH(r->arena, list, e);
    }
    return list;
}

/* A string names a new variable; in a signature, a size. A TypeVar would stand without quotes. */
static const Expr *read_symbol(Reader *r, Object value, DType dtype)
{
    if (value.kind != OBJECT_STRING)
        return as_index(r, value);
    const Source text = {"", value.string, .length = strlen(value.string)};
    const bool is_name = text.length && !isdigit((unsigned char)*value.string) &&
                         span_leading_name(source_span(&text)).length == text.length;
    if (!is_name || (r->in_signature && !scope_is_only_type_var(r, value.string)))
        return eval_quoted(r, value).expr;
    return expr_var(r->arena, as_string(r, value), r->in_signature ? DT_INT32 : dtype);
}

static Exprs read_strides(Reader *r, const Call *call, Exprs shape)
{
    const Object strides = option(call, "strides");
    const Objects values = is_given(strides) ? as_list(r, strides) : (Objects){0};
    /* TVM's cache_index allocates with strides=(1,) whatever the rank. */
    const bool is_tolerated = values.count == 1 && shape.count && strstr(call->name, "alloc");
    if (values.count && values.count != shape.count && !is_tolerated)
        read_fail(r, strides.node, "%d stride%s for %d dimension%s", values.count,
                  values.count == 1 ? "" : "s", shape.count, shape.count == 1 ? "" : "s");
    Exprs list = {0};
    EACH (i, values) {
        const Expr *stride = read_symbol(r, values.items[i], shape.items[0]->dtype);
        PUSH(r->arena, list, stride);
    }
    return list;
}

static int read_count(Reader *r, Object value)
{
    const int64_t count = is_given(value) ? as_int(r, value) : 0;
    if (count > INT32_MAX)
        read_fail(r, value.node, "this is too large");
    return count < 0 ? 0 : (int)count;
}

/* In a printed module a parameter's int64 offset has a name, save in the 0.26 dialect. */
static DType implicit_offset_type(const Reader *r, DType index_type)
{
    const bool is_param = r->is_classic ? r->block == &r->root : r->in_signature;
    return r->is_dumped && is_param && r->dialect != DIALECT_0_26 ? DT_INT32 : index_type;
}

/* An offset_factor makes the offset a variable, unless that is given too. */
static void read_offset(Reader *r, const Call *call, Buffer *buffer)
{
    const DType type =
        buffer->shape.count ? buffer_index_type(buffer) : DT_INT32; /* of a variable */
    const Object elements = option(call, "elem_offset"), bytes = option(call, "byte_offset");
    const int factor = read_count(r, option(call, "offset_factor"));
    const Expr *zero = buffer_offset(r, buffer), *offset = zero;
    if (is_given(elements) && is_given(bytes))
        read_fail(r, bytes.node, "give elem_offset or byte_offset, not both");
    if (is_given(elements))
        offset = read_symbol(r, elements, type);
    else if (is_given(bytes))
        offset =
            expr_op_int(r->arena, OP_FLOORDIV,
                        expr_mul(r->arena, as_index(r, bytes), expr_int(r->arena, DT_INT32, 8)),
                        buffer->dtype.bits);
    else if (factor)
        offset = expr_var(r->arena, "elem_offset", implicit_offset_type(r, type));
    buffer->elem_offset = offset == zero ? NULL : offset;
    buffer->offset_factor = factor > 1 ? factor : 0;
}

/* What no schedule looks at, as text to print again. */
static const char *read_other_options(Reader *r, const Call *call)
{
    const Object layout = option(call, "layout"), type = option(call, "buffer_type");
    if (is_given(layout) && !same_text(as_string(r, layout), "default"))
        read_fail(r, layout.node, "buffers with a layout are not supported");
    Text text = {.arena = r->arena};
    if (is_given(type) && same_text(as_string(r, type), "auto"))
        text_add(&text, "buffer_type=\"auto\"");
    const Object separators = option(call, "axis_separators");
    const Objects axes = is_given(separators) ? as_list(r, separators) : (Objects){0};
    EACH (i, axes) {
        text_add(&text, i ? ", " : text.length ? ", axis_separators=[" : "axis_separators=[");
        text_add_int(&text, as_int(r, axes.items[i]));
        text_add(&text, i + 1 == axes.count ? "]" : "");
    }
    return text.length ? text_string(&text) : NULL;
}

static const Expr *read_data(Reader *r, const Call *call)
{
    const Object data = option(call, "data");
    if (!is_given(data))
        return NULL;
    if (data.kind != OBJECT_EXPR || data.expr->dtype.code != TYPE_HANDLE)
        fail_expected(r, data, "a pointer");
    return data.expr;
}

/* `buffer` holds the defaults. */
static Buffer read_buffer(Reader *r, const Call *call, Buffer buffer)
{
    const Object shape = option(call, "shape"), dtype = option(call, "dtype");
    const Object scope = option(call, "scope");
    buffer.name = target_name(r, call->target, "buffer");
    if (is_given(shape))
        buffer.shape = read_shape(r, shape);
    if (is_given(dtype))
        buffer.dtype = as_dtype(r, dtype);
    else if (buffer.dtype.code == TYPE_VOID)
        buffer.dtype = DT_FLOAT32;
    if (buffer.dtype.code == TYPE_VOID)
        read_fail(r, dtype.node, "a buffer cannot hold void");
    if (is_given(scope))
        buffer.scope = scope_parse(as_string(r, scope));
    buffer.strides = read_strides(r, call, buffer.shape);
    buffer.align = read_count(r, option(call, "align"));
    buffer.align = buffer.align == DEFAULT_ALIGNMENT ? 0 : buffer.align;
    buffer.options = read_other_options(r, call);
    read_offset(r, call, &buffer);
    return buffer;
}

static Object buffer_object(const Call *call, const Buffer *buffer)
{
    return (Object){OBJECT_BUFFER, true, call->node, .buffer = buffer};
}

/* Where a block's regions name a buffer that its body declares, TVM first prints a T.Buffer of
 * the same name. The two are one buffer, which the first learns only now how to be. */
static const Buffer *define(Reader *r, Buffer fields)
{
    const Object *earlier = r->free_buffers.count ? scope_find(r, fields.name) : NULL;
    Buffer *buffer = earlier && earlier->kind == OBJECT_BUFFER
                         ? map_get(&r->free_buffers, earlier->buffer)
                         : NULL;
    if (buffer && dtype_equal(buffer->dtype, fields.dtype) &&
        exprs_equal(buffer->shape, fields.shape) &&
        (fields.scope.name ? scope_equal(buffer->scope, fields.scope)
                           : scope_is(buffer->scope, fields.scope.kind))) {
        map_put(r->scratch, &r->free_buffers, buffer, NULL);
        fields.serial = buffer->serial;
        fields.mention = buffer->mention;
        fields.scope = buffer->scope;
        *buffer = fields;
        return buffer;
    }
    return buffer_new(r->arena, fields);
}

static const Buffer *declare(Reader *r, StmtKind kind, Buffer fields, Attrs annotations)
{
    const Buffer *buffer = define(r, fields);
    emit(r, (Stmt){kind, .annotations = annotations, .buffer = buffer});
    return buffer;
}

const Buffer *declare_scalar(Reader *r, const char *name, DType dtype, StorageScope scope)
{
    Exprs shape = {0};
    PUSH(r->arena, shape, expr_int(r->arena, DT_INT32, 1));
    const Buffer fields = {name, dtype, shape, .scope = scope,
                           .is_scalar = scope_is(scope, SCOPE_LOCAL)};
    return declare(r, STMT_ALLOC, fields, (Attrs){0});
}

static Object read_scalar(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object dtype = option(call, "dtype"), scope = option(call, "scope");
    const StorageScope storage = is_given(scope) ? scope_parse(as_string(r, scope))
                                                 : (StorageScope){.kind = (ScopeKind)call->variant};
    const Buffer *scalar =
        declare_scalar(r, target_name(r, call->target, "v"),
                       is_given(dtype) ? as_dtype(r, dtype) : DT_FLOAT32, storage);
    return (Object){OBJECT_SCALAR, true, call->node, .buffer = scalar};
}

static Object read_buffer_type(Reader *r, const Call *call)
{
    Buffer fields = read_buffer(r, call, (Buffer){0});
    if (r->def && !r->in_signature && (fields.data = read_data(r, call)))
        return buffer_object(call, declare(r, STMT_DECL, fields, (Attrs){0}));
    const Buffer *buffer = buffer_new(r->arena, fields);
    if (!r->in_signature)
        map_put(r->scratch, &r->free_buffers, buffer, buffer);
    return buffer_object(call, buffer);
}

static Object read_block_alloc(Reader *r, const Call *call)
{
    require_function(r, call);
    const Buffer *buffer = define(r, read_buffer(r, call, (Buffer){0}));
    PUSH(r->arena, r->block->fields.allocs, buffer);
    r->wrote_header = true;
    return buffer_object(call, buffer);
}

static Object read_alloc(Reader *r, const Call *call)
{
    if (r->is_classic && call->variant == SCOPE_GLOBAL)
        return read_block_alloc(r, call);
    require_function(r, call);
    Buffer fields = read_buffer(r, call, (Buffer){.scope.kind = (ScopeKind)call->variant});
    /* Outside the schedulable dialect, TVM does not tell such a buffer from a variable. */
    fields.is_scalar = !r->func.is_s_tir && scope_is(fields.scope, SCOPE_LOCAL) &&
                       fields.shape.count == 1 && expr_is_int(fields.shape.items[0], 1);
    const Attrs annotations = as_attrs(r, option(call, "annotations"), (Attrs){0});
    return buffer_object(call, declare(r, STMT_ALLOC, fields, annotations));
}

static Object read_decl(Reader *r, const Call *call)
{
    if (!r->def)
        return read_buffer_type(r, call);
    require_function(r, call);
    Buffer fields = read_buffer(r, call, (Buffer){0});
    fields.data = read_data(r, call);
    return buffer_object(call,
                         declare(r, fields.data ? STMT_DECL : STMT_ALLOC, fields, (Attrs){0}));
}

/* The classic T.allocate gives a pointer. */
static Object read_allocate(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object condition = option(call, "condition");
    if (is_given(condition) && !expr_is_int(as_condition(r, condition), 1))
        read_fail(r, condition.node, "a conditional allocation is not supported");
    const Buffer fields =
        read_buffer(r, call, (Buffer){.shape = read_shape(r, option(call, "extents"))});
    const Attrs annotations = as_attrs(r, option(call, "annotations"), (Attrs){0});
    return alias_object(call->node,
                        expr_data(r->arena, declare(r, STMT_ALLOC, fields, annotations)));
}

/* The IR has no constant arrays, so the values are stored one by one. */
static Object read_constants(Reader *r, const Call *call)
{
    require_function(r, call);
    const Objects values = as_list(r, call->arg[0]);
    const Exprs extents = read_shape(r, call->arg[2]);
    int64_t count = 1;
    EACH (i, extents)
        count = int_min(
            count * int_min(as_int(r, expr_object(call->arg[2].node, extents.items[i])), INT32_MAX),
            INT32_MAX);
    if (count != values.count)
        read_fail(r, call->arg[0].node, "%d values for %lld elements", values.count,
                  (long long)count);
    const Buffer fields = {target_name(r, call->target, "constants"), as_dtype(r, call->arg[1]),
                           .shape = EXPRS(expr_int(r->arena, DT_INT32, count))};
    const Buffer *table = declare(r, STMT_ALLOC, fields, (Attrs){0});
    EACH (i, values)
        emit_store(r, expr_load(r->arena, table, EXPRS(expr_int(r->arena, DT_INT32, i))),
                   values.items[i]);
    return alias_object(call->node, expr_data(r->arena, table));
}

/* It told the passes of TVM 0.9 and 0.10 what shape a parameter had had, and changes no value. */
static Object read_preflattened(Reader *r, const Call *call)
{
    require_function(r, call);
    as_buffer(r, call->arg[0]);
    r->wrote_header = true;
    return no_result(call);
}

static Exprs view_shape(Reader *r, const Call *call, const Buffer *base)
{
    const Objects sizes =
        call->rest.count == 1 ? as_list_or_one(r, call->rest.items[0]) : call->rest;
    const Expr *left = expr_int(r->arena, DT_INT32, 1);
    EACH (i, base->shape)
        left = expr_mul(r->arena, left, base->shape.items[i]);
    Exprs shape = {0};
    int open = -1;
    EACH (i, sizes) {
        const Expr *size = as_index(r, sizes.items[i]);
        if (expr_is_int(size, -1) && open < 0)
            open = i;
        else if (size->kind == EXPR_INT && size->value <= 0)
            read_fail(r, sizes.items[i].node, "the size of a view must be positive");
        else
            left = expr_floordiv(r->arena, left, size);
        PUSH(r->arena, shape, size);
    }
    if (open >= 0)
        shape.items[open] = left;
    return shape;
}

/* A.view(4, 4) or A.view("int8") */
Object read_view(Reader *r, const Call *call)
{
    require_function(r, call);
    const Buffer *base = as_buffer(r, call->arg[0]);
    Buffer view = *base;
    view.name = target_name(r, call->target, "view");
    view.data = expr_data(r->arena, base);
    view.is_scalar = false;
    if (base->strides.count)
        read_fail(r, call->node, "a view of a strided buffer is not supported");
    if (call->rest.count == 1 && call->rest.items[0].kind == OBJECT_STRING) {
        view.dtype = as_dtype(r, call->rest.items[0]);
        const int from = base->dtype.bits * base->dtype.lanes,
                  to = view.dtype.bits * view.dtype.lanes;
        if (to <= 0 || from <= 0 || (from != to && (!base->shape.count || base->elem_offset)))
            read_fail(r, call->node, "'%s' cannot be viewed as this type", base->name);
        if (from != to) {
            UNSHARE(r->arena, view.shape);
            const Expr *bits =
                expr_mul(r->arena, LAST(view.shape), expr_int(r->arena, DT_INT32, from));
            LAST(view.shape) = expr_floordiv(r->arena, bits, expr_int(r->arena, DT_INT32, to));
        }
    } else {
        view.shape = view_shape(r, call, base);
    }
    return buffer_object(call, declare(r, STMT_DECL, view, (Attrs){0}));
}

/* A parameter's sizes are known before the body runs. */
static void check_known_at_entry(Reader *r, const Node *node, Exprs sizes)
{
    EACH (i, sizes) {
        bool is_late = sizes.items[i]->holds & (HAS_LOAD | HAS_DATA);
        EACH (k, r->parts)
            is_late |= r->parts.items[k]->kind == STMT_BIND &&
                       expr_uses(sizes.items[i], r->parts.items[k]->bind.var);
        EACH (k, r->frames) {
            const Stmt *s = &r->frames.items[k].frame->stmt;
            is_late |= s->kind != STMT_ATTR && expr_uses(sizes.items[i], s->loop.var);
        }
        if (is_late)
            read_fail(r, node, "a parameter's sizes cannot depend on what the body computes");
    }
}

/* The parameter becomes the buffer, and its old name a pointer to that. */
static const Buffer *match_param(Reader *r, const Call *call)
{
    const Object handle = call->arg[0];
    int index = r->func.params.count - 1;
    while (index >= 0 && r->func.params.items[index].var != handle.expr)
        index--;
    if (index < 0 || handle.expr->dtype.code != TYPE_HANDLE)
        fail_expected(r, handle, "a T.handle parameter that is not yet matched, or a region");
    if (!is_given(option(call, "shape")))
        read_fail(r, call->node, "match_buffer needs a shape for a parameter");
    bool is_used = r->block != &r->root;
    EACH (i, r->parts)
        is_used = is_used || stmt_uses(r->parts.items[i], handle.expr);
    if (is_used)
        read_fail(r, call->node,
                  "a parameter must be matched outside blocks, and before it is used");

    const Buffer *buffer = buffer_new(r->arena, read_buffer(r, call, (Buffer){0}));
    check_known_at_entry(r, call->node, buffer->shape);
    check_known_at_entry(r, call->node, buffer->strides);
    check_known_at_entry(r, call->node, EXPRS(buffer_offset(r, buffer)));
    r->func.params.items[index] = (Param){.buffer = buffer};
    const Expr *pointer =
        expr_call(r->arena, DT_HANDLE, BUILTIN_REINTERPRET, EXPRS(expr_data(r->arena, buffer)));
    scope_bind(r, handle.expr->name, expr_object(handle.node, pointer));
    return buffer;
}

static const Buffer *match_region(Reader *r, const Call *call)
{
    if (r->block == &r->root)
        read_fail(r, call->node, "a region can be matched only inside a block");
    const Region source = as_region(r, call->arg[0]);
    Buffer fields = {.dtype = source.buffer->dtype, .scope = source.buffer->scope};
    EACH (i, source.ranges)
        PUSH(r->arena, fields.shape, source.ranges.items[i].extent);
    fields = read_buffer(r, call, fields);
    if (!is_given(option(call, "shape"))) /* the source then gives the type too, as in TVM */
        fields.dtype = source.buffer->dtype;
    const Buffer *buffer = define(r, fields);
    if (!dtype_equal(buffer->dtype, source.buffer->dtype) ||
        !scope_equal(buffer->scope, source.buffer->scope))
        read_fail(r, call->node, "'%s' holds %s in %s memory, and so must its match",
                  source.buffer->name, DTYPE_NAME(source.buffer->dtype), source.buffer->scope.name);
    if (buffer->shape.count > source.ranges.count)
        read_fail(r, call->node, "the match has more dimensions than '%s'", source.buffer->name);
    const int skipped = source.ranges.count - buffer->shape.count;
    EACH (i, source.ranges) {
        const Expr *extent = source.ranges.items[i].extent;
        const Expr *size =
            i < skipped ? expr_int(r->arena, DT_INT32, 1) : buffer->shape.items[i - skipped];
        if (extent->kind == EXPR_INT && size->kind == EXPR_INT && extent->value != size->value)
            read_fail(r, call->node, "the region spans %lld in dimension %d, but the match %lld",
                      (long long)extent->value, i, (long long)size->value);
    }
    PUSH(r->arena, r->block->fields.matches, (Match){buffer, source});
    return buffer;
}

static Object read_match(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object source = call->arg[0];
    const bool is_param = source.kind == OBJECT_EXPR && source.expr->kind != EXPR_LOAD;
    r->wrote_header = true;
    return buffer_object(call, is_param ? match_param(r, call) : match_region(r, call));
}

#define LATER " align offset_factor layout buffer_type axis_separators"
#define BUFFER "shape | dtype data strides elem_offset byte_offset scope" LATER
#define BLOCK_BUFFER "dtype data strides elem_offset scope" LATER

const Form buffer_forms[] = {
    {"Buffer", read_buffer_type, BUFFER, 0},
    {"sblock_alloc_buffer", read_block_alloc, "shape | " BLOCK_BUFFER, 0},
    {"match_buffer", read_match, "param | shape " BLOCK_BUFFER, 0},
    {"alloc_buffer", read_alloc, BUFFER " annotations", SCOPE_GLOBAL},
    {"alloc_local", read_alloc, BUFFER " annotations", SCOPE_LOCAL},
    {"alloc_shared", read_alloc, BUFFER " annotations", SCOPE_SHARED},
    {"smem", read_alloc, BUFFER " annotations", SCOPE_SHARED},
    {"alloc_scalar", read_scalar, "| dtype scope", SCOPE_GLOBAL},
    {"local_scalar", read_scalar, "| dtype", SCOPE_LOCAL},
    {"shared_scalar", read_scalar, "| dtype", SCOPE_SHARED},
    {"decl_buffer", read_decl, BUFFER, 0},
    {"buffer", read_buffer_type, BUFFER, 0},
    {"buffer_decl", read_buffer_type, BUFFER, 0},
    {"allocate_const", read_constants, "data dtype extents | annotations", 0},
    {"preflattened_buffer", read_preflattened, "postflattened * =", 0},
    {"allocate", read_allocate, "extents dtype | scope condition annotations", 0},
    {0},
};
