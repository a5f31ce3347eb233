/* What names mean: the function's own first, then the caller's Names or the file's. */
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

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

static bool is_sequence(const Node *target)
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
    if (!is_sequence(target))
        read_fail(r, target, "expected a name");
    const Objects values = target_values(r, target, value);
    EACH (i, values)
        scope_bind_target(r, without_star(target->items.items[i]), values.items[i]);
}

const char *target_name(Reader *r, const Node *target, const char *fallback)
{
    if (target && is_sequence(target))
        return target_item_name(r, target, 0, 1, fallback);
    const bool is_name = target && (target->kind == NODE_NAME || target->kind == NODE_PARAM);
    return is_name ? arena_strdup(r->arena, target->text) : fallback;
}

const char *target_item_name(Reader *r, const Node *target, int index, int count,
                             const char *fallback)
{
    if (!target || !is_sequence(target)) {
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

/* The last one above the function, as Python would have it; else the first one below. */
static const Definition *find_definition(const Reader *r, const char *name)
{
    const Definition *found = r->module ? map_get_text(&r->module->globals, name) : NULL;
    while (found && found->earlier && found->item->span.offset > r->def->offset)
        found = found->earlier;
    return found;
}

static const ModuleItem *find_global(const Reader *r, const char *name)
{
    const Definition *definition = find_definition(r, name);
    return definition ? definition->item : NULL;
}

bool scope_has_function(const Reader *r, const char *name)
{
    const ModuleItem *item = find_global(r, name);
    return item && item->kind == ITEM_VERBATIM && item_is_definition(item);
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

static Object assigned_value(Reader *r, const Node *use, const Node *s)
{
    if (s->kind != NODE_ASSIGN || !s->b)
        read_fail(r, s, "a PrimFunc cannot use '%s', which this statement changes", use->text);
    const int mark = scope_mark(r);
    const Object whole = eval_for(r, s->b, s->a);
    scope_bind_target(r, s->a, whole);
    EACH (i, s->items)
        scope_bind_target(r, s->items.items[i], whole);
    const Binding *binding = scope_find(r, use->text);
    if (!binding)
        read_fail(r, use, "'%s' is not defined", use->text);
    scope_restore(r, mark);
    return binding->value;
}

/* A constant or a macro of the file, evaluated where none of the function's names are visible. */
static const Binding *evaluate_global(Reader *r, const Node *use, const ModuleItem *item)
{
    static const Macro nowhere = {0};
    static const Expansion isolated = {&nowhere};
    Binding *binding = remember_global(r, use->text, (Object){.kind = OBJECT_NONE});
    const Expansion *outer = r->expansion;
    const Node *quote = r->quote, *s = reader_parse(r, item->span)->items.items[0];
    const int64_t fuel = r->fuel;
    descend(r, use);
    binding->cost = UNDER_WAY;
    r->expansion = arena_copy(r->scratch, &isolated, sizeof isolated);
    r->quote = NULL;
    r->globals_open++;
    binding->value = s->kind == NODE_DEF ? define_macro(r, s) : assigned_value(r, use, s);
    binding->cost = fuel - r->fuel;
    r->globals_open--;
    r->quote = quote;
    r->expansion = outer;
    r->depth--;
    return binding;
}

/* Each of the file's names has one value for us, that which the function sees. */
static void check_same_value(Reader *r, const Node *name)
{
    const Definition *definition = find_definition(r, name->text);
    if (definition && definition->earlier && definition->item->kind == ITEM_VERBATIM &&
        name->offset < definition->item->span.offset + definition->item->span.length)
        read_fail(r, name, "'%s' is assigned again after this use; give each value its own name",
                  name->text);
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
    if (!binding && r->globals_open)
        check_same_value(r, name);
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
    const Definition *member = map_get_text(&r->module->members, callee->text);
    const ModuleItem *item = member ? member->item : NULL;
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
