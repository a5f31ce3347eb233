/* What names mean: the function's own first, then the caller's Names or the file's. */
#include "ir/text.h"
#include "parser/lower/reader.h"
#include "parser/module_scope.h"

enum { UNDER_WAY = -1 }; /* the cost of a global while it is evaluated */

int scope_mark(const Reader *r)
{
    return r->bindings.count;
}

void scope_restore(Reader *r, int mark)
{
    for (int i = r->bindings.count - 1; i >= mark; i--)
        *r->bindings.items[i]->slot = r->bindings.items[i]->hidden;
    TRUNCATE(r->bindings, mark);
}

Binding *scope_bind(Reader *r, const char *name, Object value)
{
    Binding **slot = map_get_text(&r->slots, name);
    if (!slot) {
        slot = NEW(r->scratch, Binding *);
        map_put_text(r->scratch, &r->slots, name, slot);
    }
    Binding *binding = arena_alloc_raw(r->scratch, sizeof *binding);
    value.is_alias = false;
    *binding = (Binding){value, *slot, slot, r->expansion, r->bindings.count, 0};
    PUSH(r->scratch, r->bindings, binding);
    return *slot = binding;
}

static bool is_visible(const Reader *r, const Binding *binding)
{
    const Expansion *expansion = r->expansion;
    int limit = r->bindings.count;
    for (; expansion && expansion != binding->expansion; expansion = expansion->macro->expansion)
        limit = expansion->macro->scope_size;
    return expansion == binding->expansion && binding->index < limit;
}

const Binding *scope_find(const Reader *r, const char *name)
{
    Binding *const *slot = map_get_text(&r->slots, name);
    const Binding *binding = slot ? *slot : NULL;
    while (binding && !is_visible(r, binding))
        binding = binding->hidden;
    return binding;
}

void scope_bind_target(Reader *r, const Node *target, Object value)
{
    if (target->kind == NODE_NAME) {
        scope_bind(r, target->text, value);
        return;
    }
    if (target->kind != NODE_TUPLE && target->kind != NODE_LIST)
        read_fail(r, target, "expected a name");
    const Objects values = as_list_or_one(r, value);
    if (values.count != target->items.count)
        read_fail(r, target, "%d names for %d value%s", target->items.count, values.count,
                  values.count == 1 ? "" : "s");
    EACH (i, values)
        scope_bind_target(r, target->items.items[i], values.items[i]);
}

const char *target_name(Reader *r, const Node *target, int index, const char *fallback)
{
    if (target && (target->kind == NODE_TUPLE || target->kind == NODE_LIST)) {
        index = index < 0 ? 0 : index;
        return index < target->items.count
                   ? target_name(r, target->items.items[index], -1, fallback)
                   : fallback;
    }
    if (!target || (target->kind != NODE_NAME && target->kind != NODE_PARAM))
        return fallback;
    return index < 0 ? arena_strdup(r->arena, target->text)
                     : arena_printf(r->arena, "%s_%d", target->text, index);
}

static bool constructor_dtype(Reader *r, const Node *node, DType *dtype)
{
    const char *path = node ? namespace_path(r, node) : NULL;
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

static const ModuleItem *find_global(const Reader *r, const char *name)
{
    return r->module ? map_get_text(&r->module->scope->globals, name) : NULL;
}

bool scope_has_global(const Reader *r, const char *name)
{
    return find_global(r, name);
}

bool scope_is_only_type_var(Reader *r, const char *name)
{
    const ModuleItem *item = find_global(r, name);
    DType dtype;
    return item && item->kind == ITEM_TYPE_VAR && !declared_later(r, name, &dtype);
}

static Binding *remember_global(Reader *r, const char *name, Object value)
{
    Binding *binding = NEW(r->scratch, Binding);
    binding->value = value;
    map_put_text(r->scratch, &r->globals, name, binding);
    return binding;
}

/* The one variable that a size's name stands for throughout the function. */
const Expr *scope_size_var(Reader *r, const char *name, DType fallback)
{
    const Binding *known = scope_find(r, name);
    if (known || (known = map_get_text(&r->globals, name)))
        return known->value.kind == OBJECT_EXPR ? known->value.expr : NULL;
    const ModuleItem *global = find_global(r, name);
    DType dtype = global && global->kind == ITEM_TYPE_VAR ? DT_INT64 : fallback;
    if (r->in_signature)
        declared_later(r, name, &dtype);
    const Expr *var = expr_var(r->arena, arena_strdup(r->arena, name), dtype);
    remember_global(r, var->name, expr_object(NULL, var));
    if (r->in_signature)
        PUSH(r->scratch, r->sizes, var);
    return var;
}

/* A constant or a macro of the file, evaluated where none of the function's names are visible. */
static const Binding *evaluate_global(Reader *r, const Node *use, const ModuleItem *item)
{
    Binding *binding = remember_global(r, item->name, (Object){.kind = OBJECT_NONE});
    const Macro nowhere = {0};
    const Expansion *outer = r->expansion, isolated = {&nowhere};
    const Node *quote = r->quote, *s = reader_parse(r, item->span)->items.items[0];
    const int64_t fuel = r->fuel;
    descend(r, use);
    binding->cost = UNDER_WAY;
    r->expansion = &isolated;
    r->quote = NULL;
    if (s->kind == NODE_DEF) {
        binding->value = define_macro(r, s);
        binding->value.macro = arena_copy(r->scratch, &(Macro){.def = s}, sizeof(Macro));
    } else if (s->kind == NODE_ASSIGN && s->b) {
        binding->value = eval_for(r, s->b, s->a);
        binding->value.is_alias = false;
    }
    binding->cost = fuel - r->fuel;
    r->quote = quote;
    r->expansion = outer;
    r->depth--;
    return binding;
}

static bool lookup_in_module(Reader *r, const Node *node, Object *value)
{
    const ModuleItem *item = find_global(r, node->text);
    DType dtype;
    if (item && item->kind == ITEM_VERBATIM && !same_text(node->text, "metadata"))
        *value = evaluate_global(r, node, item)->value;
    else if (item ? item->kind == ITEM_CLASS : r->in_class && same_text(node->text, "Module"))
        *value = (Object){.kind = OBJECT_MODULE};
    else if ((item && item->kind == ITEM_TYPE_VAR) ||
             (r->in_signature && (r->quote || declared_later(r, node->text, &dtype))))
        *value = expr_object(node, scope_size_var(r, node->text, DT_INT32));
    else
        return false;
    return true;
}

static bool lookup_in_names(const Names *names, const Node *node, Object *value)
{
    for (int i = names->vars.count - 1; i >= 0; i--)
        if (same_text(names->vars.items[i]->name, node->text)) {
            *value = expr_object(node, names->vars.items[i]);
            return true;
        }
    EACH (i, names->buffers)
        if (same_text(names->buffers.items[i]->name, node->text)) {
            *value = (Object){OBJECT_BUFFER, .buffer = names->buffers.items[i]};
            return true;
        }
    *value = expr_object(node, names->lookup ? names->lookup(names->context, node->text) : NULL);
    return value->expr;
}

static _Noreturn void fail_undefined(Reader *r, const Node *node)
{
    Strings known = {0};
    for (int i = r->bindings.count - 1; i >= 0; i--) {
        const Object value = r->bindings.items[i]->value;
        if (value.kind == OBJECT_BUFFER || value.kind == OBJECT_SCALAR)
            PUSH(r->scratch, known, value.buffer->name);
        else if (value.kind == OBJECT_EXPR && value.expr->kind == EXPR_VAR)
            PUSH(r->scratch, known, value.expr->name);
    }
    if (r->names) {
        EACH (i, r->names->vars)
            PUSH(r->scratch, known, r->names->vars.items[i]->name);
        EACH (i, r->names->buffers)
            PUSH(r->scratch, known, r->names->buffers.items[i]->name);
    }
    if (map_get_text(&r->slots, node->text))
        read_fail_as(r, "undefined-name", node, "'%s' is used outside the scope that defines it",
                     node->text);
    read_fail_as(r, "undefined-name", node, "'%s' is not defined%s", node->text,
                 text_suggestion(r->scratch, node->text, known));
}

Object scope_lookup(Reader *r, const Node *name)
{
    Object value;
    const Binding *binding = scope_find(r, name->text);
    if (binding || (binding = map_get_text(&r->globals, name->text))) {
        if (binding->cost == UNDER_WAY)
            read_fail(r, name, "'%s' is defined in terms of itself", name->text);
        spend_fuel(r, name, binding->cost);
        value = binding->value;
    } else if (!(r->names && lookup_in_names(r->names, name, &value)) &&
               !lookup_in_module(r, name, &value)) {
        fail_undefined(r, name);
    }
    if (value.kind != OBJECT_LAMBDA)
        value.node = name;
    return value;
}

DType scope_callee_type(Reader *r, const Node *callee)
{
    const DType *known = map_get_text(&r->callee_types, callee->text);
    if (known)
        return *known;
    const ModuleItem *item = map_get_text(&r->module->scope->members, callee->text);
    DType dtype = DT_VOID;
    if (item && item->kind == ITEM_PRIM_FUNC) {
        const Node *result = reader_parse(r, item->span)->items.items[0]->b;
        if (result && result->kind != NODE_NONE)
            dtype = as_dtype(r, eval(r, result));
    } else {
        Strings functions = {0};
        EACH (i, r->module->items)
            if (r->module->items.items[i].kind == ITEM_PRIM_FUNC)
                PUSH(r->scratch, functions, r->module->items.items[i].name);
        read_fail_as(r, "undefined-name", callee, "the module has no PrimFunc '%s'%s", callee->text,
                     text_suggestion(r->scratch, callee->text, functions));
    }
    map_put_text(r->scratch, &r->callee_types, callee->text,
                 arena_copy(r->scratch, &dtype, sizeof dtype));
    return dtype;
}
