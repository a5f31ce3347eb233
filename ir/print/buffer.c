/* The declarations of buffers, and of the variables that their shapes and strides introduce.
 *
 * A stride or an offset that is a new variable, used once in the declaration, gets no name of its
 * own: it is known as A.strides[0] or A.elem_offset from then on. */
#include "ir/print/printer.h"
#include "ir/query.h"

static bool is_new_var(const Printer *p, const Expr *e)
{
    return e->kind == EXPR_VAR && !name_find(p, e);
}

static int count_uses(Exprs list, const Expr *var)
{
    int count = 0;
    EACH (i, list)
        count += expr_uses(list.items[i], var);
    return count;
}

static bool can_stay_anonymous(const Printer *p, const Buffer *buffer, const Expr *e)
{
    /* It is read back as an int32, or in the newer dialects in the type of the shape. */
    const bool keeps_type =
        dtype_equal(e->dtype, DT_INT32) || (!is_classic(p) && buffer->shape.count &&
                                            dtype_equal(e->dtype, buffer->shape.items[0]->dtype));
    if (!is_new_var(p, e) || !keeps_type)
        return false;
    const bool in_offset = buffer->elem_offset && expr_uses(buffer->elem_offset, e);
    return count_uses(buffer->shape, e) + count_uses(buffer->strides, e) + in_offset == 1;
}

static void put_size(Printer *p, const Expr *e, Exprs *undeclared)
{
    if (is_new_var(p, e) && p->func) {
        name_define_free(p, e);
        PUSH(p->arena, *undeclared, e);
    }
    put_expr(p, e);
}

/* Python evaluates a signature before the body has declared anything, and a TypeVar has no
 * arithmetic. */
static bool needs_quotes(Printer *p, const Expr *size)
{
    if (size->kind == EXPR_INT)
        return false;
    Exprs vars = {0};
    expr_collect_vars(p->arena, size, &vars);
    EACH (i, vars) {
        const Name *name = name_find(p, vars.items[i]);
        if (!name || name->is_unseen || (name->is_type_var && size->kind != EXPR_VAR))
            return true;
    }
    return false;
}

static void put_quoted_size(Printer *p, const Expr *size, Exprs *undeclared)
{
    Text *out = p->out;
    const size_t start = out->length;
    put_size(p, size, undeclared);
    const char *plain = arena_strndup(p->arena, out->data + start, out->length - start);
    out->length = start;
    put_quoted(p, plain);
}

static void put_shape(Printer *p, Exprs shape, bool in_signature, Exprs *undeclared)
{
    PUT(p, "(");
    EACH (i, shape) {
        put_comma(p, i);
        if (in_signature && needs_quotes(p, shape.items[i]))
            put_quoted_size(p, shape.items[i], undeclared);
        else
            put_size(p, shape.items[i], undeclared);
    }
    put(p, shape.count == 1 ? ",)" : ")");
}

static const char *name_of(Printer *p, const Buffer *buffer)
{
    const Name *name = name_find(p, buffer);
    return name ? name->text : buffer->name;
}

static void put_strides(Printer *p, const Buffer *buffer, Exprs *undeclared)
{
    PUT(p, ", strides=(");
    EACH (i, buffer->strides) {
        const Expr *stride = buffer->strides.items[i];
        put_comma(p, i);
        if (can_stay_anonymous(p, buffer, stride)) {
            name_alias(p, stride, arena_printf(p->arena, "%s.strides[%d]", name_of(p, buffer), i));
            put_quoted(p, stride->name);
        } else {
            put_size(p, stride, undeclared);
        }
    }
    put(p, buffer->strides.count == 1 ? ",)" : ")");
}

static void put_int_option(Printer *p, const char *keyword, int value)
{
    put(p, keyword);
    text_add_int(p->out, value);
}

void put_buffer_fields(Printer *p, const Buffer *buffer, unsigned flags)
{
    Exprs undeclared = {0};
    put_shape(p, buffer->shape, flags & IN_SIGNATURE, &undeclared);
    if ((flags & SHOW_DTYPE) || !dtype_equal(buffer->dtype, DT_FLOAT32)) {
        PUT(p, ", ");
        put_dtype_string(p, buffer->dtype);
    }
    if (buffer->data) {
        PUT(p, ", data=");
        put_size(p, buffer->data, &undeclared);
    }
    if (buffer->strides.count > 0)
        put_strides(p, buffer, &undeclared);

    const Expr *offset = buffer->elem_offset;
    const bool offset_is_implied = offset && can_stay_anonymous(p, buffer, offset);
    if (offset_is_implied) {
        name_alias(p, offset, arena_printf(p->arena, "%s.elem_offset", name_of(p, buffer)));
    } else if (offset) {
        PUT(p, ", elem_offset=");
        put_size(p, offset, &undeclared);
    } else if (buffer->offset_factor > 1) { /* which alone would make the offset a variable */
        PUT(p, ", elem_offset=");
        put_expr(p, expr_int(p->arena, buffer_index_type(buffer), 0));
    }
    if (!(flags & HIDE_SCOPE) && !scope_is(buffer->scope, SCOPE_GLOBAL)) {
        PUT(p, ", scope=");
        put_quoted(p, buffer->scope.name);
    }
    if (buffer->align)
        put_int_option(p, ", align=", buffer->align);
    if (offset_is_implied || buffer->offset_factor > 1)
        put_int_option(p, ", offset_factor=", buffer->offset_factor ? buffer->offset_factor : 1);
    if (buffer->options) {
        PUT(p, ", ");
        put(p, buffer->options);
    }
    declare_vars(p, undeclared);
}

void put_buffer_definition(Printer *p, const Buffer *buffer)
{
    const Name *name = name_find(p, buffer);
    put_name(p, name ? name : name_define(p, buffer, buffer->name));
    PUT(p, " = ");
}

static bool is_compact(const Buffer *buffer)
{
    return buffer->shape.count && !buffer->strides.count && !buffer->elem_offset &&
           !buffer->align && buffer->offset_factor <= 1 && !buffer->options && !buffer->is_scalar;
}

static bool is_reshaped(const Buffer *view, const Buffer *base)
{
    EACH (i, view->shape)
        if (view->shape.items[i]->kind == EXPR_INT && view->shape.items[i]->value <= 0)
            return false;
    return dtype_equal(view->dtype, base->dtype) && !exprs_equal(view->shape, base->shape);
}

/* The same rows, cut into elements of another type. */
static bool is_retyped(const Buffer *view, const Buffer *base)
{
    const int rows = base->shape.count - 1;
    const Expr *from = LAST(base->shape), *to = LAST(view->shape);
    if (dtype_equal(view->dtype, base->dtype) || view->dtype.lanes != 1 || base->dtype.lanes != 1 ||
        !exprs_equal(SLICE(Exprs, view->shape, 0, view->shape.count - 1),
                     SLICE(Exprs, base->shape, 0, rows)))
        return false;
    if (view->dtype.bits == base->dtype.bits)
        return from == to;
    return from->kind == EXPR_INT && to->kind == EXPR_INT && dtype_equal(from->dtype, to->dtype) &&
           dtype_is_index(from->dtype) && from->value < 1 << 24 && to->value < 1 << 24 &&
           from->value * base->dtype.bits == to->value * view->dtype.bits;
}

/* A.view(4, 4) or A.view("int8"), if that says all. */
static bool put_view(Printer *p, const Buffer *view)
{
    const Buffer *base = view->data && view->data->kind == EXPR_DATA ? view->data->buffer : NULL;
    if (p->style.dialect != DIALECT_0_27 || !base || !is_compact(base) || !is_compact(view) ||
        !scope_equal(base->scope, view->scope) ||
        !dtype_equal(base->shape.items[0]->dtype, view->shape.items[0]->dtype) ||
        !(is_reshaped(view, base) || is_retyped(view, base)))
        return false;
    put_buffer_name(p, base);
    PUT(p, ".view(");
    if (dtype_equal(view->dtype, base->dtype))
        put_exprs(p, view->shape);
    else
        put_dtype_string(p, view->dtype);
    PUT(p, ")");
    return true;
}

void put_allocation(Printer *p, const Stmt *s)
{
    const Buffer *buffer = s->buffer;
    unsigned flags = HIDE_SCOPE;
    put_buffer_definition(p, buffer);
    if (s->kind == STMT_DECL && put_view(p, buffer))
        return;
    if (s->kind == STMT_DECL || is_classic(p)) {
        PUT(p, "T.decl_buffer(");
        flags = 0;
    } else if (scope_is(buffer->scope, SCOPE_LOCAL)) {
        PUT(p, "T.alloc_local(");
    } else if (scope_is(buffer->scope, SCOPE_SHARED)) {
        PUT(p, "T.alloc_shared(");
    } else {
        PUT(p, "T.alloc_buffer(");
        flags = 0;
    }
    put_buffer_fields(p, buffer, flags);
    if (s->annotations.count > 0) {
        PUT(p, ", annotations=");
        put_attrs(p, s->annotations);
    }
    PUT(p, ")");
}
