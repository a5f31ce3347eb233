/* The script's own functions and lambdas: defining, decorating and calling them. */
#include "parser/eval/internal.h"

enum { MAX_NESTED_SYNTAX = 2 * MAX_SYNTAX_DEPTH };

Object py_function_new(Py *py, const Node *def)
{
    Object *defaults = NEW_ARRAY(py->arena, Object, def->items.count);
    EACH (i, def->items)
        defaults[i] = def->items.items[i]->b ? py_eval(py, def->items.items[i]->b)
                                             : (Object){.kind = OBJECT_UNBOUND};
    PyFunction *function = NEW(py->arena, PyFunction);
    *function =
        (PyFunction){heap_new(py),
                     def,
                     py->cx.source,
                     closure_scope(py),
                     .defaults = defaults,
                     .owner = py->cx.scope->kind == NAMES_OF_CLASS ? py->cx.scope->class : NULL};
    return (Object){OBJECT_FUNCTION, .function = function};
}

Objects eval_decorators(Py *py, const Node *def)
{
    Objects decorators = {0};
    EACH (i, def->a->items) {
        const Object decorator = py_eval(py, def->a->items.items[i]);
        PUSH(py->arena, decorators, decorator);
    }
    return decorators;
}

/* An unknown decorator is trusted not to call what it decorates; using its result may. */
Object decorate(Py *py, Objects decorators, Object object)
{
    for (int i = decorators.count - 1; i >= 0; i--) {
        const Object decorator = decorators.items[i];
        py->at = object.node = decorator.node;
        object = unknown_of(decorator) ? py_holding(py, unknown_of(decorator), OBJECTS(object))
                                       : py_call_with(py, decorator, OBJECTS(object));
    }
    return object;
}

typedef struct {
    Py *py;
    const PyFunction *function;
    Variable *variables; /* one for each named parameter, in their order */
    int first_keyword;   /* the parameters before it go by position alone */
    Variable *more_keywords;
} Binder;

static void bind_keyword(Binder *b, const Object *keyword)
{
    Py *py = b->py;
    const Node *def = b->function->def;
    Variable *variable = b->variables;
    EACH (i, def->items) {
        const Node *param = def->items.items[i];
        if (param->op == PY_ADD && i >= b->first_keyword &&
            same_text(param->text, keyword->string)) {
            if (variable->value.kind != OBJECT_UNBOUND)
                py_raise(py, PY_TYPE_ERROR, "%s is given '%s' twice", def->text, keyword->string);
            variable->value = keyword[1];
            return;
        }
        variable += param->text != NULL;
    }
    if (!b->more_keywords)
        py_raise(py, PY_TYPE_ERROR, "%s has no parameter '%s'", def->text, keyword->string);
    if (py_dict_find(py, b->more_keywords->value.dict, keyword[0]))
        py_raise(py, PY_TYPE_ERROR, "%s is given '%s' twice", def->text, keyword->string);
    py_dict_set(py, b->more_keywords->value.dict, keyword[0], keyword[1]);
}

static void bind_arguments(Binder *b, const Args *args)
{
    Py *py = b->py;
    const Node *def = b->function->def;
    Objects left = args->positional;
    bool by_position = true;
    Variable *variable = b->variables;
    EACH (i, def->items) {
        const Node *param = def->items.items[i];
        if (param->op == PY_DIV) {
            b->first_keyword = i;
        } else if (param->op == PY_POW) {
            (b->more_keywords = variable)->value = py_dict(py, OBJECT_DICT);
        } else if (param->op == PY_MUL && param->text) {
            variable->value = py_tuple_of(py, left);
            left.count = 0;
        } else if (param->op == PY_ADD && by_position && left.count) {
            variable->value = left.items[0];
            left = SLICE(Objects, left, 1, left.count);
        }
        by_position &= param->op != PY_MUL;
        variable += param->text != NULL;
    }
    if (left.count)
        py_raise(py, PY_TYPE_ERROR, "%s is given %d argument%s too many", def->text, left.count,
                 left.count == 1 ? "" : "s");
    for (int i = 0; i < args->keywords.count; i += 2)
        bind_keyword(b, &args->keywords.items[i]);
}

PyScope *py_bind_parameters(Py *py, const PyFunction *function, const Args *args, PyScope *parent)
{
    const Node *def = function->def;
    PyScope *scope = scope_from_template(py, template_of(py, def), parent);
    Binder binder = {py, function, .variables = scope->variables.items};
    if (args)
        bind_arguments(&binder, args);
    Variable *variable = binder.variables;
    EACH (i, def->items) {
        if (!def->items.items[i]->text)
            continue;
        if (!args)
            variable->value = py_holding(py, py->doubt.cause, OBJECTS(function->defaults[i]));
        else if (variable->value.kind == OBJECT_UNBOUND)
            variable->value = function->defaults[i];
        if (variable->value.kind == OBJECT_UNBOUND)
            py_raise(py, PY_TYPE_ERROR, "%s needs the argument '%s'", def->text, variable->name);
        variable++->value.is_alias = false;
    }
    return scope;
}

void py_enter(Py *py, PyScope *scope, const Source *source, const Node *body)
{
    py_descend(py);
    if ((py->cx.depth += body->depth) > MAX_NESTED_SYNTAX)
        py_fail(py, "limit", "the expressions under way are nested more than %d deep, the limit",
                MAX_NESTED_SYNTAX);
    py->cx.caller = scope->module && scope->module->is_library ? py_here(py) : (Span){0};
    py->cx.scope = scope;
    py->cx.source = source;
}

static Object run_function(Py *py, PyFunction *function, PyScope *scope)
{
    const PyContext outer = py->cx;
    const Node *body = function->def->c, *at = py->at;
    Activation call = {PY_NONE, .maybe.kind = OBJECT_UNBOUND};
    py_enter(py, scope, function->source, body);
    py->cx.activation = &call;
    call.function = function;
    call.doubt = py->doubt.serial;
    call.caller = outer.activation;
    if (function->def->kind == NODE_LAMBDA) {
        call.result = py_eval(py, body);
    } else {
        const Branch branch = branch_open(py);
        Flow flow = run_statement(py, body);
        if (flow == FLOW_BREAK || flow == FLOW_CONTINUE)
            py_fail(py, "syntax", "'break' or 'continue' stands outside a loop");
        if (flow == FLOW_NEXT)
            call.result = PY_NONE, flow = FLOW_RETURN;
        if (branch_close(py, branch, MAYBE(RETURN), flow) == FLOW_NEXT)
            call.result = call.maybe;
    }
    py->cx = outer;
    py->at = at;
    return call.result;
}

/* A recursion that an unknown ends would not end for us. */
static bool recurses_in_doubt(const Py *py, const PyFunction *function)
{
    int levels = 0;
    uint32_t serial = py->doubt.serial;
    for (const Activation *a = py->cx.activation; a && serial; a = a->caller)
        if (a->function && a->function->def == function->def && a->doubt != serial) {
            serial = a->doubt;
            levels++;
        }
    return levels >= 2;
}

Object call_function(Py *py, PyFunction *function, const Args *args)
{
    if (args && recurses_in_doubt(py, function))
        return call_unknown(
            py,
            py_holding(py, py->doubt.cause, OBJECTS({OBJECT_FUNCTION, .function = function}))
                .unknown,
            args);
    PyScope *scope = py_bind_parameters(py, function, args, function->closure);
    scope->function = function;
    function->was_called = true;
    scope->is_staged &= function->def->kind == NODE_LAMBDA;
    if (template_of(py, function->def)->is_generator && function->def->kind == NODE_DEF)
        return generator_new(py, function->def->c, scope, function->source);
    return run_function(py, function, scope);
}
