/* How the objects of a kernel's text behave in Python's expressions. */
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

static bool value_plain(Py *py, Object object, Object *value)
{
    (void)py;
    const Expr *e = object.kind == OBJECT_EXPR ? object.expr : NULL;
    if (!e || e->kind > EXPR_STRING ||
        (e->kind == EXPR_INT && e->dtype.code == TYPE_UINT && e->value < 0))
        return false;
    *value = e->kind == EXPR_INT     ? py_int(e->value)
             : e->kind == EXPR_FLOAT ? py_float(e->real)
                                     : py_string(e->string);
    return true;
}

/* As in TVM, `a == b` tells whether two variables are one. */
static bool value_truth(Py *py, Object object, bool *is_true)
{
    const Expr *e = object.kind == OBJECT_EXPR ? object.expr : NULL;
    const bool is_identity = e && (expr_is_op(e, OP_EQ) || expr_is_op(e, OP_NE)) &&
                             e->a->kind == EXPR_VAR && e->b->kind == EXPR_VAR && !py->cx.is_strict;
    if (is_identity || (e && e->kind == EXPR_INT))
        *is_true = is_identity ? (e->a == e->b) == (e->op == OP_EQ) : e->value != 0;
    return is_identity || (e && e->kind == EXPR_INT);
}

/* TVM's text for any other expression differs between its versions. */
static const char *value_text(Py *py, Object object)
{
    const Expr *e = object.kind == OBJECT_EXPR ? object.expr : NULL;
    if (e && e->kind == EXPR_INT && dtype_is_index(e->dtype))
        return arena_printf(py->arena, e->dtype.bits == 32 ? "%lld" : "T.int64(%lld)",
                            (long long)e->value);
    read_fail(reader_of(py), object.node, "expected a string, an integer or a type, not %s",
              py_noun(py, object));
}

static bool value_binary(Py *py, PyOp op, Object a, Object b, Object *result)
{
    Reader *r = reader_of(py);
    const Node *node = py->at;
    a = staged(r, a);
    b = staged(r, b);
    const bool is_equality = op == PY_EQ || op == PY_NE;
    for (int side = 0; side < 2; side++) {
        const Object operand = side ? b : a;
        if (!is_python_number(operand) &&
            (operand.kind < OBJECT_EXPR || operand.kind > OBJECT_REGION ||
             (operand.kind == OBJECT_BUFFER && is_equality)))
            return false;
    }
    *result = within_limits(r, apply_binary(r, node, op, a, b));
    return true;
}

static Object value_unary(Py *py, PyOp op, Object a)
{
    return within_limits(reader_of(py),
                         apply_unary(reader_of(py), py->at, op, staged(reader_of(py), a)));
}

static Object value_choose(Py *py, Object test, Object yes, Object no)
{
    Reader *r = reader_of(py);
    return within_limits(
        r, expr_object(py->at, apply_if_then_else(r, py->at, test, staged(r, yes), staged(r, no))));
}

typedef struct {
    Object owner;
    const char *name;
} Member;

static Object member_step(Py *py, const void *context)
{
    const Member *member = context;
    return member_of(reader_of(py), staged(reader_of(py), member->owner), member->name);
}

static Object value_attribute(Py *py, Object owner, const char *name)
{
    return py_attempt(py, member_step, &(Member){owner, name}, (Objects){0});
}

static Object buffer_subscript(Py *py, Object buffer, const Node *index)
{
    return within_limits(reader_of(py), eval_access(reader_of(py), index, buffer.buffer));
}

static bool type_plain(Py *py, Object type, Object *value)
{
    *value = py_string(as_string(reader_of(py), type));
    return true;
}

static Object type_attribute(Py *py, Object type, const char *name)
{
    const bool is_own =
        strings_find(LIST_LITERAL(Strings, const char *, "ty", "dtype", "bits", "lanes"), name) >=
        0;
    return is_own ? value_attribute(py, type, name) : py_attribute(py, py_plain(py, type), name);
}

static Object type_call(Py *py, Object type, const Args *args)
{
    return call_type(reader_of(py), type, args);
}

static Object namespace_attribute(Py *py, Object owner, const char *name)
{
    TypeSpec type = {.dtype = DT_HANDLE};
    if (*owner.string)
        return (Object){OBJECT_NAMESPACE,
                        .string = arena_printf(py->arena, "%s.%s", owner.string, name)};
    if (*name == 'v' && same_text(name, "void"))
        type.dtype = DT_VOID;
    else if (!dtype_of_constructor(name, &type.dtype) &&
             !(*name == 'h' && same_text(name, "handle")))
        return (Object){OBJECT_NAMESPACE, .string = name};
    return type_object(NULL, type);
}

static Object namespace_call(Py *py, Object callee, const Args *args)
{
    return call_in_namespace(reader_of(py), callee.string, args);
}

static bool namespace_is_instance(Object class, Object object, bool *is)
{
    static const char *const leaves[] = {[EXPR_INT] = "IntImm",
                                         [EXPR_FLOAT] = "FloatImm",
                                         [EXPR_STRING] = "StringImm",
                                         [EXPR_VAR] = "Var"};
    const int leaf =
        strings_find((Strings){(const char **)leaves, COUNT_OF(leaves), 0}, class.string);
    const int kind = same_text(class.string, "PrimFunc")                ? OBJECT_KERNEL
                     : same_text(class.string, "Buffer")                ? OBJECT_BUFFER
                     : leaf >= 0 || same_text(class.string, "PrimExpr") ? OBJECT_EXPR
                                                                        : OBJECT_NONE;
    *is = object.kind == kind && (leaf < 0 || (int)object.expr->kind == leaf);
    return kind != OBJECT_NONE && object.kind < FIRST_CLIENT_KIND;
}

static Object form_call(Py *py, Object method, const Args *args)
{
    return call_method(reader_of(py), method, args);
}

static Object macro_call(Py *py, Object macro, const Args *args)
{
    return expand_macro(reader_of(py), macro, args);
}

static Object own_module_attribute(Py *py, Object module, const char *name)
{
    (void)py;
    module.string = name;
    return module;
}

static Object own_module_call(Py *py, Object member, const Args *args)
{
    if (!member.string)
        fail_expected(reader_of(py), member, "something to call");
    return call_member(reader_of(py), member.string, args);
}

/* metadata["kind"][0] */
static Object metadata_subscript(Py *py, Object metadata, const Node *index)
{
    Reader *r = reader_of(py);
    if (index->a->kind != NODE_INDEX)
        return metadata;
    const char *text = span_copy(r->arena, node_span(py->cx.source, index));
    return (Object){OBJECT_ATTR, .data = attr_new(r->arena, (Attr){ATTR_VERBATIM, .string = text})};
}

#define OPERAND .binary = value_binary, .unary = value_unary, .attribute = value_attribute
#define VALUE                                                                                      \
    OPERAND, .plain = value_plain, .truth = value_truth, .text = value_text, .choose = value_choose
#define ROW(kind, ...)                                                                             \
    [(kind)-OBJECT_FOREIGN] = &(const ForeignType)                                                 \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const ForeignType *const tvmscript_types[MAX_FOREIGN_KINDS] = {
    ROW(OBJECT_EXPR, "an expression", VALUE),
    ROW(OBJECT_SCALAR, "a variable", VALUE, .subscript = buffer_subscript),
    ROW(OBJECT_REGION, "a region of a buffer", VALUE),
    ROW(OBJECT_TYPE_VAR, "a size", VALUE),
    ROW(OBJECT_BUFFER, "a buffer", OPERAND, .subscript = buffer_subscript),
    ROW(OBJECT_TYPE, "a type", .plain = type_plain, .attribute = type_attribute, .call = type_call),
    ROW(OBJECT_ATTR, .noun = "an attribute's value"),
    ROW(OBJECT_FRAME, .noun = "a scope"),
    ROW(OBJECT_NAMESPACE, "a name of TVMScript", .attribute = namespace_attribute,
        .call = namespace_call, .is_instance = namespace_is_instance),
    ROW(OBJECT_FORM, "a method", .call = form_call),
    ROW(OBJECT_MACRO, "a macro", .call = macro_call),
    ROW(OBJECT_OWN_MODULE, "the module", .attribute = own_module_attribute,
        .call = own_module_call),
    ROW(OBJECT_METADATA, "the metadata", .subscript = metadata_subscript),
    [OBJECT_DECORATOR - OBJECT_FOREIGN] = &decorator_type,
    [OBJECT_KERNEL - OBJECT_FOREIGN] = &kernel_type,
    [OBJECT_IR_MODULE - OBJECT_FOREIGN] = &ir_module_type,
};
