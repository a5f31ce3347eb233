/* Assignments. `x = e` stores to a variable, which it first declares if need be; in the classic
 * dialect it is a binding, as `x: T.let = e` is in the newer ones. */
#include "ir/base/text.h"
#include "ir/query.h"
#include "parser/tvmscript/reader.h"

static TypeSpec type_of(const Expr *e)
{
    if (e->kind == EXPR_VAR)
        return (TypeSpec){e->dtype, e->pointee, e->pointer_scope};
    if (e->kind == EXPR_DATA)
        return (TypeSpec){DT_HANDLE, e->buffer->dtype, e->buffer->scope.name};
    if (expr_is_call(e, BUILTIN_ADDRESS_OF) && e->args.items[0]->kind == EXPR_LOAD)
        return (TypeSpec){DT_HANDLE, e->args.items[0]->buffer->dtype,
                          e->args.items[0]->buffer->scope.name};
    if (expr_is_call(e, BUILTIN_ACCESS_PTR)) {
        const char *scope = type_of(e->args.items[1]).pointer_scope;
        return (TypeSpec){DT_HANDLE, e->args.items[0]->dtype, scope ? scope : "global"};
    }
    return (TypeSpec){.dtype = e->dtype};
}

const Expr *emit_bind(Reader *r, const char *name, const TypeSpec *type, Object value)
{
    const Expr *e = type ? as_typed(r, value, type->dtype) : as_expr(r, value);
    if (e->dtype.code == TYPE_VOID)
        read_fail(r, value.node, "this has no value");
    const Expr *var = new_var(r, name, type ? *type : type_of(e));
    emit(r, (Stmt){STMT_BIND, .bind = {var, e}});
    return var;
}

static void bind_let(Reader *r, const Node *target, const TypeSpec *type, Object value)
{
    const Expr *var = emit_bind(r, target_name(r, target, ""), type, value);
    scope_bind(r, target->text, expr_object(target, var));
}

static const Buffer *bind_scalar(Reader *r, const Node *target, DType dtype)
{
    const Buffer *scalar =
        declare_scalar(r, target_name(r, target, ""), dtype, (StorageScope){.kind = SCOPE_LOCAL});
    scope_bind(r, target->text, (Object){OBJECT_SCALAR, .node = target, .buffer = scalar});
    return scalar;
}

/* The variable, or the buffer of one element, that an assignment to this name stores to. */
static const Buffer *assignable(const Object *binding)
{
    if (!binding || (binding->kind != OBJECT_SCALAR && binding->kind != OBJECT_BUFFER))
        return NULL;
    const Exprs shape = binding->buffer->shape;
    return shape.count == 1 && expr_is_int(shape.items[0], 1) ? binding->buffer : NULL;
}

/* `n = T.int64()` after a signature that has used n declares that same size. */
static void bind_alias(Reader *r, const Node *target, Object value)
{
    const bool declares = value.kind == OBJECT_EXPR && value.expr->kind == EXPR_VAR && value.node &&
                          value.node->kind == NODE_CALL && !value.node->items.count;
    if (declares && r->block == &r->root) {
        r->wrote_header = true;
        const Expr *size = scope_find_size(r, target->text);
        if (size && !scope_find(r, target->text))
            value.expr = size;
    }
    scope_bind(r, target->text, value);
}

static void assign_name(Reader *r, const Node *target, Object value)
{
    if (value.kind == OBJECT_FRAME) {
        open_bare_frame(r, value);
        scope_bind(r, target->text, ((const Frame *)value.data)->result);
        return;
    }
    value =
        value.kind == OBJECT_TYPE_VAR || value.kind == OBJECT_UNKNOWN ? staged(r, value) : value;
    const bool is_value = unknown_of(value) || is_python_number(value) ||
                          value.kind == OBJECT_EXPR || value.kind == OBJECT_SCALAR;
    if (value.is_alias || !is_value) {
        bind_alias(r, target, value);
        return;
    }
    const Expr *e = as_expr(r, value);
    const Object *earlier = scope_find(r, target->text);
    const Buffer *cell = r->is_classic ? NULL : assignable(earlier);
    if (!cell && earlier && earlier->kind == OBJECT_BUFFER)
        read_fail(r, target, "'%s' is a buffer; a store to it needs indices", target->text);
    if (!cell && (r->is_classic || !is_numeric(e->dtype)))
        bind_let(r, target, NULL, value);
    else
        emit_store(r, load_scalar(r, cell ? cell : bind_scalar(r, target, e->dtype)), value);
}

static const Expr *eval_cell(Reader *r, const Node *target)
{
    const Buffer *buffer = as_buffer(r, eval(r, target->a));
    return as_expr(r, eval_access(r, target, buffer));
}

static void assign(Reader *r, const Node *target, Object value)
{
    if (target->kind == NODE_NAME) {
        assign_name(r, target, value);
    } else if (target->kind == NODE_INDEX) {
        emit_store(r, eval_cell(r, target), value);
    } else if (target->kind == NODE_TUPLE || target->kind == NODE_LIST) {
        const Objects values = target_values(r, target, value);
        EACH (i, values) {
            Object item = values.items[i];
            item.is_alias |= value.is_alias;
            assign(r, without_star(target->items.items[i]), item);
        }
    } else {
        read_fail(r, target, "this cannot be assigned to");
    }
}

/* In `m, n = T.int32(), T.int32()` each call learns its name. */
static Object eval_assigned(Reader *r, const Node *value, const Node *target)
{
    if (value->kind != NODE_TUPLE || target->kind != NODE_TUPLE ||
        value->items.count != target->items.count)
        return eval_for(r, value, target);
    Objects list = {0};
    EACH (i, value->items) {
        const Object item = eval_assigned(r, value->items.items[i], target->items.items[i]);
        PUSH(r->scratch, list, item);
    }
    return list_object(value, list);
}

/* Python would evaluate all of `a, b = b, a` first, where our stores happen one by one. */
static void check_simultaneous(Reader *r, const Node *target, Object value)
{
    if (target->kind != NODE_TUPLE || value.kind != OBJECT_TUPLE || value.is_alias)
        return;
    for (int i = 0; i < target->items.count && i < value.items.count; i++) {
        const Node *item = target->items.items[i],
                   *name = item->kind == NODE_INDEX ? item->a : item;
        const Object *stored = name->kind == NODE_NAME ? scope_find(r, name->text) : NULL;
        if (!stored || (stored->kind != OBJECT_BUFFER && stored->kind != OBJECT_SCALAR))
            continue;
        for (int j = i + 1; j < value.items.count; j++) {
            const Object later = value.items.items[j];
            if ((later.kind == OBJECT_SCALAR || later.kind == OBJECT_EXPR) &&
                expr_uses_buffer(as_expr(r, later), stored->buffer))
                read_fail(r, later.node, "this reads '%s', which the same statement assigns first",
                          name->text);
        }
    }
}

static bool is_let(Reader *r, const Node *annotation)
{
    const char *path = namespace_member(r, annotation);
    return path && same_text(path, "let");
}

/* x: T.float32[4] */
static void declare_array(Reader *r, const Node *node)
{
    Buffer fields = {target_name(r, node->a, ""), as_dtype(r, eval(r, node->c->a)),
                     .scope.kind = SCOPE_LOCAL};
    if (node->b)
        read_fail(r, node->b, "an array cannot have an initial value");
    EACH (i, node->c->items) {
        const Expr *size = as_index(r, eval(r, node->c->items.items[i]));
        PUSH(r->arena, fields.shape, size);
    }
    const Buffer *buffer = buffer_new(r->arena, fields);
    emit(r, (Stmt){STMT_ALLOC, .buffer = buffer});
    scope_bind(r, node->a->text, (Object){OBJECT_BUFFER, .node = node->a, .buffer = buffer});
}

static void lower_annotated(Reader *r, const Node *node)
{
    const Node *target = node->a, *annotation = node->c;
    if (target->kind != NODE_NAME)
        read_fail(r, target, "only a name can have a type");
    const bool is_typed_let =
        annotation->kind == NODE_INDEX && is_let(r, annotation->a) && annotation->items.count == 1;
    if (annotation->kind == NODE_INDEX && !is_typed_let) {
        declare_array(r, node);
        return;
    }
    const bool is_untyped = is_let(r, annotation);
    const TypeSpec type =
        is_untyped ? (TypeSpec){0}
                   : as_type(r, eval(r, is_typed_let ? annotation->items.items[0] : annotation));
    if (is_untyped || is_typed_let || r->is_classic || !is_numeric(type.dtype)) {
        if (!node->b)
            read_fail(r, node, "a binding needs a value");
        bind_let(r, target, is_untyped ? NULL : &type, eval(r, node->b));
        return;
    }
    const Object value = node->b ? eval(r, node->b) : (Object){.kind = OBJECT_NONE};
    const Buffer *scalar = bind_scalar(r, target, type.dtype);
    if (node->b)
        emit_store(r, load_scalar(r, scalar), value);
}

void lower_assign(Reader *r, const Node *node)
{
    if (node->c) {
        lower_annotated(r, node);
        return;
    }
    if (node->items.count)
        read_fail(r, node->items.items[0], "a statement of a PrimFunc assigns to one target");
    const Object value = eval_assigned(r, node->b, node->a);
    check_simultaneous(r, node->a, value);
    assign(r, node->a, value);
}

void lower_update(Reader *r, const Node *node)
{
    const Node *target = node->a;
    const Expr *cell;
    if (target->kind == NODE_INDEX) {
        cell = eval_cell(r, target);
    } else {
        eval(r, target);
        const Buffer *scalar =
            target->kind == NODE_NAME ? assignable(scope_find(r, target->text)) : NULL;
        if (!scalar)
            read_fail(r, target, "only a variable or an element of a buffer can be updated");
        cell = load_scalar(r, scalar);
    }
    emit_store(
        r, cell,
        apply_binary(r, node, node->op, expr_object(target, cell), staged(r, eval(r, node->b))));
}
