/* What names mean in a kernel. Each body has a scope of its own; around them all stands one that
 * holds the sizes, and leads on to the Python around the kernel. */
#include "parser/tvmscript/reader.h"

PyScope *scope_nest(Reader *r)
{
    PyScope *outer = r->py->cx.scope;
    r->py->cx.scope = py_scope_new(r->py, NAMES_OF_MODULE, outer);
    return outer;
}

void scope_bind(Reader *r, const char *name, Object value)
{
    py_scope_set(r->py, r->py->cx.scope, name, value);
}

const Object *scope_find(const Reader *r, const char *name)
{
    for (const PyScope *s = r->py->cx.scope; s && s->is_staged && !s->resolve; s = s->parent) {
        const Variable *variable = s->variables.count ? py_scope_find(s, name) : NULL;
        if (variable)
            return &variable->value;
    }
    return NULL;
}

static bool is_pattern(const Node *target)
{
    return target->kind == NODE_TUPLE || target->kind == NODE_LIST;
}

Objects target_values(Reader *r, const Node *target, Object value)
{
    const Objects values = as_list_or_one(r, value);
    const int star = star_position(target->items), extra = values.count - target->items.count;
    if (star < 0 ? extra != 0 : extra < -1)
        read_fail(r, target, "%d names for %d value%s", target->items.count, values.count,
                  values.count == 1 ? "" : "s");
    if (star < 0)
        return values;
    Objects dealt = {0};
    EACH (i, target->items)
        PUSH(r->scratch, dealt,
             i == star ? list_object(target, SLICE(Objects, values, i, i + extra + 1))
                       : values.items[i < star ? i : i + extra]);
    return dealt;
}

void scope_bind_target(Reader *r, const Node *target, Object value)
{
    if (target->kind == NODE_NAME) {
        scope_bind(r, target->text, value);
        return;
    }
    if (!is_pattern(target))
        read_fail(r, target, "expected a name");
    const Objects values = target_values(r, target, value);
    EACH (i, values)
        scope_bind_target(r, without_star(target->items.items[i]), values.items[i]);
}

const char *target_name(Reader *r, const Node *target, const char *fallback)
{
    if (target && is_pattern(target))
        return target_item_name(r, target, 0, 1, fallback);
    const bool is_name = target && (target->kind == NODE_NAME || target->kind == NODE_PARAM);
    return is_name ? arena_strdup(r->arena, target->text) : fallback;
}

const char *target_item_name(Reader *r, const Node *target, int index, int count,
                             const char *fallback)
{
    if (!target || !is_pattern(target)) {
        const char *name = target_name(r, target, fallback);
        return count == 1 || name == fallback ? name : arena_printf(r->arena, "%s_%d", name, index);
    }
    const int star = star_position(target->items), extra = count - target->items.count;
    if (star >= 0 && index >= star && index <= star + extra)
        return target_item_name(r, target->items.items[star]->a, index - star, extra + 1, fallback);
    index -= star >= 0 && index >= star ? extra : 0;
    return index < target->items.count ? target_name(r, target->items.items[index], fallback)
                                       : fallback;
}

static bool constructor_dtype(Reader *r, const Node *node, DType *dtype)
{
    const char *path = node ? namespace_member(r, node) : NULL;
    return path && dtype_of_constructor(path, dtype);
}

static bool assignment_declares(Reader *r, const Node *target, const Node *value, const char *name,
                                DType *dtype)
{
    if (target->kind == NODE_NAME)
        return value->kind == NODE_CALL && same_text(target->text, name) &&
               (!value->items.count || value->items.items[0]->kind == NODE_KEYWORD) &&
               constructor_dtype(r, value->a, dtype);
    if (target->kind == NODE_TUPLE && value->kind == NODE_TUPLE &&
        target->items.count == value->items.count)
        EACH (i, target->items)
            if (assignment_declares(r, target->items.items[i], value->items.items[i], name, dtype))
                return true;
    return false;
}

/* A signature may use a size before a later parameter, or `n = T.int64()` in the body, types it. */
static bool declared_later(Reader *r, const char *name, DType *dtype)
{
    EACH (i, r->def->items) {
        const Node *param = r->def->items.items[i];
        if (same_text(param->text, name))
            return constructor_dtype(r, param->a, dtype);
    }
    EACH (i, r->def->c->items) {
        const Node *s = r->def->c->items.items[i];
        if (s->kind == NODE_ASSIGN && s->b && assignment_declares(r, s->a, s->b, name, dtype))
            return true;
    }
    return false;
}

/* A name of the Python around the kernel; in a dump, which is not run, a TypeVar or a class. */
static bool find_outside(Reader *r, const char *name, Object *value)
{
    if (r->outer && r->outer->parent && py_find(r->py, r->outer->parent, name, value))
        return true;
    const ModuleItem *item = r->module ? map_get_text(&r->module->globals, name) : NULL;
    *value = item && item->kind == ITEM_TYPE_VAR ? (Object){OBJECT_TYPE_VAR, .string = name}
                                                 : (Object){.kind = OBJECT_OWN_MODULE};
    return item || (r->in_class && same_text(name, "Module"));
}

static bool is_type_var(Reader *r, const char *name)
{
    Object value;
    return find_outside(r, name, &value) && value.kind == OBJECT_TYPE_VAR;
}

bool scope_is_only_type_var(Reader *r, const char *name)
{
    DType dtype;
    return is_type_var(r, name) && !declared_later(r, name, &dtype);
}

const Expr *scope_find_size(const Reader *r, const char *name)
{
    const Variable *size = py_scope_find(r->outer, name);
    return size && size->value.kind == OBJECT_EXPR && exprs_find(r->sizes, size->value.expr) >= 0
               ? size->value.expr
               : NULL;
}

/* The one variable that a size's name stands for throughout the function. */
const Expr *scope_size_var(Reader *r, const char *name, DType fallback)
{
    if (!r->outer)
        read_fail(r, NULL, "the TypeVar %s means a size only within a kernel", name);
    const Variable *known = py_scope_find(r->outer, name);
    if (known && known->value.kind == OBJECT_EXPR)
        return known->value.expr;
    DType dtype = is_type_var(r, name) ? DT_INT64 : fallback;
    if (r->in_signature)
        declared_later(r, name, &dtype);
    const Expr *var = expr_var(r->arena, arena_strdup(r->arena, name), dtype);
    py_scope_set(r->py, r->outer, var->name, expr_value(var));
    if (r->in_signature)
        PUSH(r->scratch, r->sizes, var);
    return var;
}

static bool find_in_names(const Names *names, const char *name, Object *value)
{
    for (int i = names->vars.count - 1; i >= 0; i--)
        if (same_text(names->vars.items[i]->name, name))
            return *value = expr_value(names->vars.items[i]), true;
    EACH (i, names->buffers)
        if (same_text(names->buffers.items[i]->name, name))
            return *value = (Object){OBJECT_BUFFER, .buffer = names->buffers.items[i]}, true;
    return false;
}

static _Noreturn void fail_undefined(Reader *r, const Node *name)
{
    Strings known = {0};
    for (int i = 0; r->names && i < r->names->vars.count; i++)
        PUSH(r->scratch, known, r->names->vars.items[i]->name);
    for (int i = 0; r->names && i < r->names->buffers.count; i++)
        PUSH(r->scratch, known, r->names->buffers.items[i]->name);
    if (r->def && strings_find(py_assigned_names(r->py, r->def->c), name->text) >= 0)
        read_fail_as(r, "undefined-name", name, "'%s' is used outside the scope that defines it",
                     name->text);
    if (name->end < r->py->cx.source->length && r->py->cx.source->text[name->end] == '(' &&
        namespace_has(name->text))
        read_fail_as(r, "undefined-name", name, "'%s' is not defined; did you mean 'T.%s'?",
                     name->text, name->text);
    py_raise_undefined(r->py, name, known);
}

static bool is_python(Object value)
{
    return value.kind != OBJECT_NAMESPACE && value.kind != OBJECT_OWN_MODULE &&
           !(value.kind == OBJECT_UNKNOWN && value.unknown->path);
}

static Object resolve(Py *py, PyScope *scope, const Node *node)
{
    Reader *r = reader_of(py);
    const char *name = node->text;
    Object value;
    DType dtype;
    if (scope != r->outer)
        py_fail(py, "unsupported", "a function that a kernel defined is used outside it");
    if (r->names && find_in_names(r->names, name, &value))
        return value;
    if (same_text(name, "metadata") && !r->in_quotes)
        return (Object){.kind = OBJECT_METADATA};
    const bool is_alias = same_text(name, "T") || (r->alias && same_text(name, r->alias));
    if (r->class_name && same_text(name, r->class_name))
        return (Object){.kind = OBJECT_OWN_MODULE};
    if (find_outside(r, name, &value) && !(is_alias && unknown_of(value))) {
        if (value.kind == OBJECT_TYPE_VAR)
            return expr_value(scope_size_var(r, name, DT_INT64));
        if (is_python(value) && !r->borrowed.source)
            r->borrowed = py_here(py);
    } else if (is_alias) {
        value = (Object){OBJECT_NAMESPACE, .string = ""};
    } else if (r->in_signature && (r->in_quotes || declared_later(r, name, &dtype))) {
        return expr_value(scope_size_var(r, name, DT_INT32));
    } else if (!tvm_find_usual(py, name, &value)) {
        fail_undefined(r, node);
    }
    if (value.kind == OBJECT_NAMESPACE)
        py_scope_set(py, scope, name, value);
    return value;
}

void scope_begin(Reader *r, PyScope *closure)
{
    r->outer = r->py->cx.scope = py_scope_new(r->py, NAMES_OF_MODULE, closure);
    r->outer->is_staged = true;
    r->outer->resolve = resolve;
    scope_nest(r);
}

const char *namespace_member(Reader *r, const Node *node)
{
    static const char *const spellings[] = {
        "tvm.tirx", "tvm.tir", "tvm.script.tirx", "tvm.script.tir", "tirx", "tir", "T"};
    if (node->kind != NODE_ATTRIBUTE)
        return NULL;
    Object owner;
    bool is_namespace =
        node->a->kind == NODE_NAME &&
        ((r->alias && same_text(node->a->text, r->alias)) ||
         (find_outside(r, node->a->text, &owner) && owner.kind == OBJECT_NAMESPACE));
    for (int i = COUNT_OF(spellings) - 1; i >= 0 && !is_namespace; i--)
        is_namespace = node_is_path(node->a, spellings[i]);
    return is_namespace ? node->text : NULL;
}

static const Node *class_def(const PyClass *class, const char *name)
{
    const Variable *member = py_scope_find(&class->members, name);
    return member && member->value.kind == OBJECT_DECORATOR
               ? ((const Decorator *)member->value.data)->function->def
               : NULL;
}

static const Node *callee_def(Reader *r, const char *name)
{
    const Node *def = r->class ? class_def(r->class, name) : NULL;
    const ModuleItem *item =
        !def && r->module ? module_member(r->scratch, r->module, r->class_name, name) : NULL;
    return item && item->kind == ITEM_PRIM_FUNC ? py_parse(r->py, item->span)->items.items[0] : def;
}

DType scope_callee_type(Reader *r, const char *name)
{
    const DType *known = map_get_text(&r->callee_types, name);
    if (known)
        return *known;
    const Node *callee = r->py->at->kind == NODE_CALL ? r->py->at->a : r->py->at,
               *def = callee_def(r, name);
    if (!def) {
        Strings functions = {0};
        for (int i = 0; r->module && i < r->module->items.count; i++)
            if (r->module->items.items[i].kind == ITEM_PRIM_FUNC)
                PUSH(r->scratch, functions, r->module->items.items[i].name);
        read_fail_as(r, "undefined-name", callee, "the module has no PrimFunc '%s'%s", name,
                     py_suggestion(r->py, name, functions));
    }
    const DType dtype =
        def->b && def->b->kind != NODE_NONE ? as_dtype(r, eval(r, def->b)) : DT_VOID;
    map_put_text(r->scratch, &r->callee_types, name, arena_copy(r->scratch, &dtype, sizeof dtype));
    return dtype;
}
