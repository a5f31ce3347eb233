/* Running statements: suites, assignments and conditions. */
#include "parser/eval/internal.h"

static Object unpack_step(Py *py, const void *context)
{
    const Object *value = context;
    const Node *target = value->node;
    const int wanted = target->items.count, star = star_position(target->items);
    Objects items = {0};
    if (star >= 0 || is_sequence(*value)) {
        items = py_collect(py, *value);
    } else { /* one too many is all that Python draws */
        const Object iterator = py_iterate(py, *value);
        Object item;
        for (Next next;
             items.count <= wanted && (next = py_next(py, iterator, &item)) != NEXT_DONE;)
            PUSH(py->arena, items, next == NEXT_ITEM ? item : py_known(py, item));
    }
    const int extra = items.count - wanted, names = wanted - (star >= 0);
    py->at = target;
    if (star < 0 ? extra != 0 : extra < -1)
        py_raise(py, PY_VALUE_ERROR, "%d name%s given for %d%s value%s", names,
                 names == 1 ? " is" : "s are", items.count,
                 extra > 0 && !is_sequence(*value) ? " or more" : "", items.count == 1 ? "" : "s");
    Objects dealt = star < 0 ? items : (Objects){0};
    for (int i = 0; star >= 0 && i < wanted; i++)
        PUSH(py->arena, dealt,
             i == star ? py_list(py, py_tuple_of(py, SLICE(Objects, items, i, i + extra + 1)).items)
                       : items.items[i < star ? i : i + extra]);
    return py_tuple(dealt);
}

/* With an unbound value, deletes the target. -D replaces what `is_plain` assignments give. */
static void assign(Py *py, const Node *target, Object value, bool is_plain)
{
    const bool deletes = value.kind == OBJECT_UNBOUND;
    py->at = target;
    if (target->kind == NODE_NAME && deletes) {
        delete_name(py, target->text);
    } else if (target->kind == NODE_NAME) {
        if (is_plain && py->overrides.count && py->cx.scope == &py->main->names)
            py_find_override(py, target->text, &value);
        store_name(py, target->text, value);
    } else if (target->kind == NODE_ATTRIBUTE) {
        const Object owner = py_eval(py, target->a);
        py->at = target;
        set_attribute(py, owner, target->text, value);
    } else if (target->kind == NODE_INDEX) {
        const Object owner = py_eval(py, target->a);
        py_set_item(py, owner, py_eval_key(py, target), value);
    } else if (target->kind == NODE_TUPLE || target->kind == NODE_LIST) {
        value.node = target;
        const Object items = deletes ? value : py_attempt(py, unpack_step, &value, OBJECTS(value));
        EACH (i, target->items)
            assign(py, without_star(target->items.items[i]),
                   items.kind == OBJECT_TUPLE ? items.items.items[i] : items, is_plain);
    } else {
        py_fail(py, "syntax", "this cannot be assigned to");
    }
}

void py_assign(Py *py, const Node *target, Object value)
{
    assign(py, target, value, false);
}

/* A dataclass finds its fields there. The types are not evaluated. */
static void note_annotation(Py *py, const Node *node)
{
    PyScope *scope = py->cx.scope;
    if (scope->kind != NAMES_OF_CLASS || node->a->kind != NODE_NAME)
        return;
    if (!py_scope_find(scope, "__annotations__"))
        py_scope_set(py, scope, "__annotations__", py_dict(py, OBJECT_DICT));
    const Node *type = node->c->kind == NODE_INDEX ? node->c->a : node->c;
    py_set_item(py, py_scope_find(scope, "__annotations__")->value, py_string(node->a->text),
                py_string(node_last_name(type)));
}

static Flow run_assign(Py *py, const Node *node)
{
    Object value;
    const bool is_overridden = py->overrides.count && py->cx.scope == &py->main->names && node->b &&
                               !node->items.count && node->a->kind == NODE_NAME &&
                               py_find_override(py, node->a->text, &value);
    if (node->b && node->b->kind == NODE_YIELD) {
        const Flow flow = run_yield(py, node->b, &value);
        if (flow != FLOW_NEXT)
            return flow;
    } else if (node->b && !is_overridden) {
        value = py_eval_for(py, node->b, node->a);
    }
    if (node->c)
        note_annotation(py, node);
    if (node->b)
        assign(py, node->a, value, true);
    EACH (i, node->items)
        assign(py, node->items.items[i], value, true);
    return FLOW_NEXT;
}

static void run_update(Py *py, const Node *node)
{
    const Node *target = node->a;
    if (target->kind != NODE_NAME && target->kind != NODE_ATTRIBUTE && target->kind != NODE_INDEX)
        py_fail(py, "syntax", "this cannot be updated");
    const Object owner = py_eval(py, target->kind == NODE_NAME ? target : target->a);
    const Object key = target->kind == NODE_INDEX ? py_eval_key(py, target) : PY_NONE;
    py->at = target;
    const Object old = target->kind == NODE_NAME    ? owner
                       : target->kind == NODE_INDEX ? py_get_item(py, owner, key)
                                                    : py_attribute(py, owner, target->text);
    const Object operand = py_eval(py, node->b);
    py->at = node;
    const Object value = py_update(py, node->op, old, operand);
    if (target->kind == NODE_NAME)
        store_name(py, target->text, value);
    else if (target->kind == NODE_INDEX)
        py_set_item(py, owner, key, value);
    else
        set_attribute(py, owner, target->text, value);
}

Flow run_suite_step(Py *py, const void *suite)
{
    return run_statement(py, suite);
}

static Flow run_if(Py *py, const Node *node)
{
    Resumption at;
    if (!resume(py, &at)) {
        Object test = py_eval(py, node->a);
        at.position = test_truth(py, &test);
        if (at.position == TEST_UNKNOWN) {
            const Branch branch = branch_open(py);
            py->at = node->a;
            speculate(py, test.unknown, ONCE, run_suite_step, node->b);
            if (node->c)
                speculate(py, test.unknown, ONCE, run_suite_step, node->c);
            return branch_close(py, branch, 0, FLOW_NEXT);
        }
    }
    const Node *taken = at.position ? node->b : node->c;
    const Flow flow = taken ? run_statement(py, taken) : FLOW_NEXT;
    return flow == FLOW_YIELD ? suspend(py, at.position, PY_NONE) : flow;
}

static void run_assert(Py *py, const Node *node)
{
    Object test = py_eval(py, node->a);
    const Test truth = test_truth(py, &test);
    if (truth == TEST_UNKNOWN)
        may_raise(py, test.unknown);
    if (truth != TEST_FALSE)
        return;
    const Object message = node->b ? py_eval(py, node->b) : PY_NONE;
    const Object error = py_call_with(py, class_object(py_exception_class(py, PY_ASSERTION_ERROR)),
                                      (Objects){(Object *)&message, node->b != NULL, 0});
    py->at = node->a;
    const char *text = message.kind == OBJECT_STRING ? message.string : "";
    const Diag diag = {DIAG_BAD_INPUT, "exception", py_here(py),
                       .message = arena_printf(py->arena, "the assertion does not hold%s%.*s",
                                               *text ? ": " : "", (int)strcspn(text, "\n"), text)};
    error.instance->diag = arena_copy(py->arena, &diag, sizeof diag);
    py_throw(py, error);
}

static Flow run_suite(Py *py, const Node *suite)
{
    Resumption at = {0};
    resume(py, &at);
    for (int i = at.position; i < suite->items.count; i++) {
        Flow flow;
        if (!(py->pending & ~MAYBE(RAISE)))
            flow = run_statement(py, suite->items.items[i]);
        else if (!try_step(py, run_suite_step, suite->items.items[i], &flow))
            pass_over_exception(py);
        if (flow != FLOW_NEXT)
            return flow == FLOW_YIELD ? suspend(py, i, PY_NONE) : flow;
    }
    return FLOW_NEXT;
}

static Flow run_return(Py *py, const Node *node)
{
    if (!py->cx.activation || py->cx.scope->kind != NAMES_OF_FUNCTION)
        py_fail(py, "syntax", "'return' stands outside a function");
    py->cx.activation->result = node->a ? py_eval(py, node->a) : PY_NONE;
    return FLOW_RETURN;
}

void py_run_here(Py *py, const Node *definition)
{
    const Objects decorators = eval_decorators(py, definition);
    const Object function = py_function_new(py, definition);
    py->at = definition;
    store_name(py, definition->text, decorate(py, decorators, function));
}

Flow run_statement(Py *py, const Node *node)
{
    Object ignored;
    py->at = node;
    py->fuel--;
    switch (node->kind) {
    case NODE_SUITE:
        return run_suite(py, node);
    case NODE_EXPRESSION:
        if (node->a->kind == NODE_YIELD)
            return run_yield(py, node->a, &ignored);
        py_eval(py, node->a);
        break;
    case NODE_ASSIGN:
        return run_assign(py, node);
    case NODE_UPDATE:
        run_update(py, node);
        break;
    case NODE_DELETE:
        py_assign(py, node->a, (Object){.kind = OBJECT_UNBOUND});
        break;
    case NODE_IF:
        return run_if(py, node);
    case NODE_FOR:
        return run_for(py, node);
    case NODE_WHILE:
        return run_while(py, node);
    case NODE_TRY:
        return run_try(py, node);
    case NODE_WITH:
        return run_with(py, node);
    case NODE_DEF:
        py_run_here(py, node);
        break;
    case NODE_CLASS:
        run_class(py, node);
        break;
    case NODE_RETURN:
        return run_return(py, node);
    case NODE_RAISE:
        run_raise(py, node);
        break;
    case NODE_ASSERT:
        run_assert(py, node);
        break;
    case NODE_IMPORT:
        run_import(py, node);
        break;
    case NODE_BREAK:
        return FLOW_BREAK;
    case NODE_CONTINUE:
        return FLOW_CONTINUE;
    case NODE_GLOBAL:
    case NODE_NONLOCAL:
        if (py->cx.scope->kind == NAMES_OF_CLASS)
            py_fail(py, "unsupported",
                    "a class's body cannot declare a name global or nonlocal here");
        break;
    default:
        break;
    }
    return FLOW_NEXT;
}

void py_run(Py *py, PyModule *module, const Source *source, const Node *statement)
{
    const PyContext outer = py->cx;
    py_enter(py, &module->names, source, statement);
    py->cx.activation = NULL;
    const Flow flow = run_statement(py, statement);
    if (flow != FLOW_NEXT || py->pending & (MAYBE(BREAK) | MAYBE(CONTINUE)))
        py_fail(py, "syntax", "'break' or 'continue' stands outside a loop");
    py->cx = outer;
}
