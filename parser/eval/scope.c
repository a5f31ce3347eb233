/* Names, by Python's rules: what a function assigns anywhere is local to all of it, and a class's
 * body encloses no function. */
#include "parser/eval/internal.h"

enum { FEW_VARIABLES = 16 };

PyScope *py_scope_new(Py *py, PyScopeKind kind, PyScope *parent)
{
    PyScope *scope = arena_alloc_raw(py->arena, sizeof *scope);
    *scope = (PyScope){heap_new(py), kind, parent && parent->is_staged, parent,
                       .module = parent ? parent->module : NULL};
    return scope;
}

/* Names are too short to repay a call of strcmp. */
static inline bool same_name(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static inline Variable *find_hashed(const PyScope *scope, const char *name, uint32_t hash)
{
    if (!(scope->filter >> hash % 64 & 1))
        return NULL;
    if (scope->positions) {
        const uintptr_t position = (uintptr_t)map_get_text(scope->positions, name);
        return position ? &scope->variables.items[position - 1] : NULL;
    }
    EACH (i, scope->variables)
        if (scope->variables.items[i].hash == hash &&
            same_name(scope->variables.items[i].name, name))
            return &scope->variables.items[i];
    return NULL;
}

Variable *py_scope_find(const PyScope *scope, const char *name)
{
    Variable *variable = find_hashed(scope, name, text_hash(name));
    return variable && variable->value.kind != OBJECT_UNBOUND ? variable : NULL;
}

static Variable *declare(Py *py, PyScope *scope, const char *name)
{
    const uint32_t hash = text_hash(name);
    Variable *known = find_hashed(scope, name, hash);
    if (known)
        return known;
    PUSH(py->arena, scope->variables, (Variable){name, hash, .value.kind = OBJECT_UNBOUND});
    scope->filter |= (uint64_t)1 << hash % 64;
    if (scope->variables.count > FEW_VARIABLES && !scope->positions)
        scope->positions = NEW(py->arena, Map);
    while (scope->positions && (int)scope->positions->count < scope->variables.count)
        map_put_text(py->arena, scope->positions,
                     scope->variables.items[scope->positions->count].name,
                     id_key(scope->positions->count + 1));
    return &LAST(scope->variables);
}

/* Under a doubt, a name that had no value takes the new one: where the assignment did not run, a
 * use of the name would end the script. */
static void set_variable(Py *py, PyScope *scope, Variable *variable, Object value)
{
    value.is_alias = false;
    if (scope->heap.born >= py->doubt.serial) {
        variable->if_bound = NULL;
    } else if (variable->value.kind == OBJECT_UNBOUND) {
        note_change(py, &scope->heap);
        variable->if_bound = py->doubt.cause;
    } else {
        if (value.kind == OBJECT_UNBOUND)
            variable->if_bound = py->doubt.cause;
        value = py_merge(py, variable->value, value, py->doubt.cause);
        if (value.kind != variable->value.kind)
            note_change(py, &scope->heap);
    }
    variable->value = value;
}

void py_scope_set(Py *py, PyScope *scope, const char *name, Object value)
{
    set_variable(py, scope, declare(py, scope, name), value);
}

void store_attribute(Py *py, PyScope *scope, const char *name, Object value)
{
    if (scope->heap.born < py->doubt.serial && !py_scope_find(scope, name))
        value = py_holding(py, py->doubt.cause, OBJECTS(value));
    py_scope_set(py, scope, name, value);
}

void py_forget(Py *py, PyScope *scope, const char *name, const Unknown *cause)
{
    Variable *variable = declare(py, scope, name);
    if (variable->value.kind != OBJECT_UNKNOWN)
        note_change(py, &scope->heap);
    variable->value = py_holding(py, cause, OBJECTS(variable->value));
}

/* Of a variable that may be unbound, which matters only where the script would catch that. */
static Object value_of(Py *py, const Variable *variable)
{
    may_raise(py, variable->if_bound);
    return variable->value;
}

/* Leaves in `*scope` the one that must resolve the name, or NULL. */
static inline bool search(Py *py, PyScope **scope, const char *name, Object *value)
{
    const uint32_t hash = text_hash(name);
    for (PyScope *s = *scope; (*scope = s); s = s->parent) {
        const Variable *variable = find_hashed(s, name, hash);
        if (variable && variable->is_global) {
            s = &s->module->names;
            variable = find_hashed(s, name, hash);
        }
        if (variable && variable->value.kind != OBJECT_UNBOUND) {
            *value = variable->if_bound ? value_of(py, variable) : variable->value;
            return true;
        }
        if (variable && (s->kind == NAMES_OF_FUNCTION || s->kind == NAMES_OF_COMPREHENSION))
            py_raise(py, s == py->cx.scope ? PY_UNBOUND_LOCAL_ERROR : PY_NAME_ERROR,
                     "'%s' is local, and is used before it is assigned", name);
        if (s->resolve) {
            *scope = s;
            return false;
        }
    }
    return false;
}

bool py_find(Py *py, PyScope *scope, const char *name, Object *value)
{
    return search(py, &scope, name, value);
}

bool py_find_builtin(Py *py, const char *name, Object *value)
{
    const PyModule *module = py->cx.scope ? py->cx.scope->module : NULL;
    const Native *native = native_find(builtin_functions, name);
    if (!native && module && module->is_library)
        native = native_find(library_functions, name);
    if (native)
        *value = py_native(native);
    else if (same_text(name, "NotImplemented") || same_text(name, "Ellipsis"))
        *value = (Object){OBJECT_SENTINEL, .string = *name == 'N' ? "NotImplemented" : "Ellipsis"};
    else if (find_class(py, name, value) || find_in_library(py, name, value))
        return true;
    else if (module && module->wildcard)
        *value = unknown_attribute(py, module->wildcard, name);
    else
        return false;
    return true;
}

void py_raise_undefined(Py *py, const Node *name, Strings more_candidates)
{
    Strings known = {0};
    for (const PyScope *s = py->cx.scope; s; s = s->parent)
        for (int i = s->variables.count - 1; i >= 0; i--)
            if (s->variables.items[i].value.kind != OBJECT_UNBOUND)
                PUSH(py->arena, known, s->variables.items[i].name);
    PUSH_ALL(py->arena, known, more_candidates);
    py->at = name;
    py_raise(py, PY_NAME_ERROR, "'%s' is not defined%s", name->text,
             py_suggestion(py, name->text, known));
}

/* What a class's body assigns is never sought in the functions around it. */
static bool skips_functions(Py *py, const PyScope *scope, const char *name)
{
    if (scope->kind != NAMES_OF_CLASS || scope->parent->kind == NAMES_OF_MODULE ||
        py_scope_find(scope, name))
        return false;
    const Node *body = scope->class->def->c;
    py_spend(py, (body->end - body->offset) / 8);
    return strings_find(py_assigned_names(py, body), name) >= 0;
}

Object lookup_name(Py *py, const Node *name)
{
    Object value;
    PyScope *scope = py->cx.scope;
    py->at = name;
    if (skips_functions(py, scope, name->text))
        scope = &scope->module->names;
    if (search(py, &scope, name->text, &value))
        return value;
    if (scope)
        return scope->resolve(py, scope, name);
    if (!py_find_builtin(py, name->text, &value))
        py_raise_undefined(py, name, (Strings){0});
    return value;
}

/* The scope to which an assignment goes. */
static PyScope *owner_of(Py *py, const char *name)
{
    const uint32_t hash = text_hash(name);
    PyScope *scope = py->cx.scope;
    while (scope->kind == NAMES_OF_COMPREHENSION && !find_hashed(scope, name, hash))
        scope = scope->parent;
    for (PyScope *s = scope; scope->kind == NAMES_OF_FUNCTION; s = s->parent) {
        const Variable *variable =
            s && s->kind != NAMES_OF_MODULE ? find_hashed(s, name, hash) : NULL;
        if (variable)
            return variable->is_global ? &s->module->names : s;
        if (!s || s->kind == NAMES_OF_MODULE)
            py_fail(py, "syntax", "no enclosing function has the nonlocal name '%s'", name);
    }
    return scope;
}

void store_name(Py *py, const char *name, Object value)
{
    PyScope *scope = owner_of(py, name);
    py_scope_set(py, scope, name, value);
    if (!py->main || scope != &py->main->names)
        return;
    Object *stored = &declare(py, scope, name)->value;
    if (stored->kind == OBJECT_UNKNOWN && !stored->unknown->path &&
        stored->unknown->variable != name) {
        Unknown *named = arena_copy(py->arena, stored->unknown, sizeof *named);
        named->variable = name;
        stored->unknown = named;
    }
}

void delete_name(Py *py, const char *name)
{
    PyScope *scope = owner_of(py, name);
    Variable *variable = py_scope_find(scope, name);
    if (!variable)
        py_raise(py,
                 scope->kind == NAMES_OF_FUNCTION && scope == py->cx.scope ? PY_UNBOUND_LOCAL_ERROR
                                                                           : PY_NAME_ERROR,
                 "'%s' is not defined", name);
    if (variable->if_bound)
        may_raise(py, variable->if_bound);
    set_variable(py, scope, variable, (Object){.kind = OBJECT_UNBOUND});
}

PyScope *closure_scope(const Py *py)
{
    PyScope *scope = py->cx.scope;
    while (scope->kind == NAMES_OF_CLASS)
        scope = scope->parent;
    return scope;
}

/* The names that a body binds. */

typedef struct {
    Py *py;
    Template *template;
    Strings nonlocals;
    bool in_comprehension; /* where only `:=` binds for the function around it */
    bool takes_walrus;
} Census;

static void count_name(Census *c, const char *name)
{
    if (name && strings_find(c->nonlocals, name) < 0)
        declare(c->py, &c->template->names, name);
}

static void count_target(Census *c, const Node *target)
{
    if (!target || c->in_comprehension)
        return;
    if (target->kind == NODE_NAME)
        count_name(c, target->text);
    else if (target->kind == NODE_STAR)
        count_target(c, target->a);
    else if (target->kind == NODE_TUPLE || target->kind == NODE_LIST)
        EACH (i, target->items)
            count_target(c, target->items.items[i]);
}

static void count_listed(Census *c, const Node *node, const Node *item)
{
    if (node->kind == NODE_GLOBAL)
        declare(c->py, &c->template->names, item->text)->is_global = true;
    else if (node->kind == NODE_NONLOCAL)
        PUSH(c->py->arena, c->nonlocals, item->text);
    else if (node->kind == NODE_ASSIGN)
        count_target(c, item);
    else if (node->kind == NODE_IMPORT)
        count_name(
            c, item->b ? item->b->text
                       : arena_strndup(c->py->arena, item->a->text, strcspn(item->a->text, ".")));
}

static void count_bindings(Census *c, const Node *node)
{
    if (!node)
        return;
    const NodeKind kind = node->kind;
    const bool is_definition = kind == NODE_DEF || kind == NODE_CLASS || kind == NODE_LAMBDA;
    if (kind == NODE_ASSIGN || kind == NODE_UPDATE || kind == NODE_FOR || kind == NODE_DELETE)
        count_target(c, node->a);
    else if (kind == NODE_WITH)
        count_target(c, node->b);
    else if (kind == NODE_DEF || kind == NODE_CLASS || kind == NODE_EXCEPT ||
             (kind == NODE_WALRUS && c->takes_walrus))
        count_name(c, node->text);
    c->template->is_generator |= kind == NODE_YIELD && !c->in_comprehension;
    const bool was_in_comprehension = c->in_comprehension;
    c->in_comprehension |= kind == NODE_COMPREHENSION;
    count_bindings(c, node->a);
    EACH (i, node->items)
        count_listed(c, node, node->items.items[i]);
    if (!is_definition)
        count_bindings(c, node->b), count_bindings(c, node->c);
    EACH (i, node->items)
        count_bindings(c, node->items.items[i]);
    c->in_comprehension = was_in_comprehension;
}

const Template *template_of(Py *py, const Node *def)
{
    Template *template = map_get(&py->templates, def);
    if (template)
        return template;
    const bool is_function = def->kind != NODE_COMPREHENSION;
    template = NEW(py->arena, Template);
    template->names.kind = is_function ? NAMES_OF_FUNCTION : NAMES_OF_COMPREHENSION;
    Census census = {py, template, .takes_walrus = is_function};
    EACH (i, def->items) {
        const char *name = def->items.items[i]->text;
        if (name && find_hashed(&template->names, name, text_hash(name)))
            py->at = def->items.items[i],
            py_fail(py, "syntax", "the parameter '%s' is named twice", name);
        count_name(&census, name);
    }
    count_bindings(&census, def->c);
    map_put(py->arena, &py->templates, def, template);
    return template;
}

PyScope *scope_from_template(Py *py, const Template *template, PyScope *parent)
{
    PyScope *scope = py_scope_new(py, template->names.kind, parent);
    scope->variables.items = template->names.variables.items;
    scope->variables.count = template->names.variables.count;
    UNSHARE(py->arena, scope->variables);
    scope->filter = template->names.filter;
    scope->positions = template->names.positions;
    py_spend(py, 1 + scope->variables.count / 8);
    return scope;
}

Strings py_assigned_names(Py *py, const Node *statement)
{
    Template template = {0};
    count_bindings(&(Census){py, &template, .takes_walrus = true}, statement);
    Strings names = {0};
    EACH (i, template.names.variables)
        PUSH(py->arena, names, template.names.variables.items[i].name);
    return names;
}
