/* `raise`, `try` and `with`. Unknown code may raise, so in a `try` it puts the rest of the body in
 * doubt, and every handler. */
#include "parser/eval/internal.h"

enum { IN_BODY = -1, IN_ELSE = -2 }; /* else the position of a handler */

static Object as_exception(Py *py, Object value)
{
    if (value.kind == OBJECT_CLASS &&
        is_subclass(value.class, py_exception_class(py, PY_BASE_EXCEPTION)))
        value = py_call_with(py, value, (Objects){0});
    if (unknown_of(value))
        return py_unknown(unknown_of(value));
    if (!is_exception(py, value, PY_BASE_EXCEPTION))
        py_raise_expected(py, value, "an exception");
    return value;
}

void run_raise(Py *py, const Node *node)
{
    if (!node->a && !py->cx.handling)
        py_raise(py, PY_RUNTIME_ERROR, "there is no exception to raise again");
    const Object exception = node->a ? as_exception(py, py_eval(py, node->a)) : *py->cx.handling;
    if (node->b)
        py_eval(py, node->b);
    py->at = node;
    py_throw(py, exception);
}

/* Whether the handler ends with `raise` or `exit(1)`, so that the script does not go on. */
static bool is_fatal(const Node *handler)
{
    const Node *last = LAST(handler->b->items);
    const Node *call = last->kind == NODE_EXPRESSION && last->a->kind == NODE_CALL ? last->a : NULL;
    return last->kind == NODE_RAISE ||
           (call && same_text(node_last_name(call), "exit") && call->items.count == 1 &&
            call->items.items[0]->kind == NODE_INT && call->items.items[0]->integer);
}

static bool names_one_of(const Node *handler, Strings classes)
{
    return handler->a && strings_find(classes, node_last_name(handler->a)) >= 0;
}

static Flow run_guarded_body(Py *py, const void *context)
{
    const Node *node = context;
    const Strings not_from_outside =
        LIST_LITERAL(Strings, const char *, "ScheduleError", "KeyboardInterrupt", "StopIteration");
    bool survives = false, guards = false;
    EACH (i, node->items) {
        survives |= !is_fatal(node->items.items[i]);
        guards |= !is_fatal(node->items.items[i]) &&
                  !names_one_of(node->items.items[i], not_from_outside);
    }
    py->cx.handlers += survives;
    py->cx.guards += guards;
    return run_statement(py, node->a);
}

/* A class from outside is no base of ours. */
static bool catches(Py *py, Object class, Object exception)
{
    if (class.kind == OBJECT_TUPLE) {
        bool found = false;
        py_descend(py);
        EACH (i, class.items)
            found |= catches(py, class.items.items[i], exception);
        py->cx.calls--;
        return found;
    }
    if (!unknown_of(class) &&
        (class.kind != OBJECT_CLASS ||
         !is_subclass(class.class, py_exception_class(py, PY_BASE_EXCEPTION))))
        py_raise_expected(py, class, "a class of exceptions");
    return class.kind == OBJECT_CLASS && is_subclass(exception.instance->class, class.class);
}

typedef struct {
    const Node *handler;
    Object exception;
    bool is_resumed;
} Handling;

static Flow run_handler_body(Py *py, const void *context)
{
    const Handling *h = context;
    py->cx.handling = &h->exception;
    return run_statement(py, h->handler->b);
}

static Flow run_handler(Py *py, const void *context)
{
    const Handling *h = context;
    const char *name = h->handler->text;
    if (name && !h->is_resumed)
        store_name(py, name, h->exception);
    Flow flow;
    const bool is_done = try_step(py, run_handler_body, h, &flow);
    if (name && flow != FLOW_YIELD) {
        store_name(py, name, PY_NONE);
        delete_name(py, name);
    }
    if (!is_done)
        py_rethrow(py);
    return flow;
}

static Flow run_part(Py *py, const Node *node, Resumption at, bool is_resumed)
{
    const Flow flow =
        at.position != IN_ELSE
            ? run_handler(py, &(Handling){node->items.items[at.position], at.object, is_resumed})
        : node->b ? run_statement(py, node->b)
                  : FLOW_NEXT;
    return flow == FLOW_YIELD ? suspend(py, at.position, at.object) : flow;
}

/* The body may have raised anything, or have ended with `flow`. */
static void speculate_handlers(Py *py, const Node *node, Flow flow, const Unknown *cause)
{
    py->pending &= ~MAYBE(RAISE);
    note_maybe(py, flow);
    if (flow == FLOW_NEXT && node->b)
        speculate(py, cause, ONCE, run_suite_step, node->b);
    bool catches_all = false;
    EACH (i, node->items) {
        const Node *handler = node->items.items[i];
        catches_all |=
            !handler->a || names_one_of(handler, LIST_LITERAL(Strings, const char *, "Exception",
                                                              "BaseException"));
        speculate(py, cause, ONCE, run_handler, &(Handling){handler, py_unknown(cause), false});
    }
    py->pending |= !catches_all && py->cx.handlers ? MAYBE(RAISE) : 0;
}

static Flow run_guarded(Py *py, const void *context)
{
    const Node *node = context;
    if (!node->items.count)
        return run_statement(py, node->a);
    Resumption at;
    if (resume(py, &at) && at.position != IN_BODY)
        return run_part(py, node, at, true);
    const Branch branch = branch_open(py);
    Flow flow;
    const bool is_done = try_step(py, run_guarded_body, node, &flow);
    const Stop stop = py->stop;
    const Unknown *cause =
        !is_done && unknown_of(stop.object) ? unknown_of(stop.object)
        : (is_done ? py->pending & MAYBE(RAISE) : py->doubt.serial != branch.doubt.serial)
            ? py->doubt.cause
            : NULL;
    if (cause) {
        py->stop = stop;
        if (!is_done && py_has_exited(py))
            py->exit_doubt = py->doubt;
        speculate_handlers(py, node, flow, cause);
        return branch_close(py, branch, 0, FLOW_NEXT);
    }
    flow = branch_close(py, branch, 0, flow);
    if (flow == FLOW_YIELD)
        return suspend(py, IN_BODY, PY_NONE);
    if (is_done)
        return flow == FLOW_NEXT ? run_part(py, node, (Resumption){.position = IN_ELSE}, false)
                                 : flow;
    EACH (i, node->items)
        if (!node->items.items[i]->a ||
            catches(py, py_eval(py, node->items.items[i]->a), stop.object))
            return run_part(py, node, (Resumption){i, stop.object}, false);
    py->stop = stop;
    py_rethrow(py);
}

static Flow suspend_before_cleanup(Py *py, Object manager)
{
    py->open_finalizers++;
    return suspend(py, 0, manager);
}

static bool resume_before_cleanup(Py *py, Resumption *at)
{
    const bool is_resumed = resume(py, at);
    py->open_finalizers -= is_resumed;
    return is_resumed;
}

Flow run_try(Py *py, const Node *node)
{
    if (!node->c)
        return run_guarded(py, node);
    resume_before_cleanup(py, &(Resumption){0});
    Flow flow;
    const bool is_done = try_step(py, run_guarded, node, &flow);
    if (flow == FLOW_YIELD)
        return suspend_before_cleanup(py, PY_NONE);
    const Stop stop = py->stop;
    const Object result = py->cx.activation ? py->cx.activation->result : PY_NONE;
    const Object *outer = py->cx.handling;
    py->cx.handling = is_done ? outer : &stop.object;
    const Flow last = run_statement(py, node->c);
    py->cx.handling = outer;
    if (last == FLOW_YIELD)
        py_fail(py, "unsupported", "a 'yield' within 'finally' is not supported");
    if (last != FLOW_NEXT)
        return last;
    if (py->cx.activation)
        py->cx.activation->result = result;
    py->stop = stop;
    if (!is_done)
        py_rethrow(py);
    return flow;
}

static bool returns_value(const Node *node)
{
    if (!node || node->kind < NODE_SUITE || node->kind == NODE_DEF)
        return false;
    bool found = node->kind == NODE_RETURN && node->a && node->a->kind != NODE_NONE &&
                 !(node->a->kind == NODE_BOOL && !node->a->integer);
    EACH (i, node->items)
        found = found || returns_value(node->items.items[i]);
    return found || returns_value(node->a) || returns_value(node->b) || returns_value(node->c);
}

typedef struct {
    const Node *body;
    bool may_swallow;
} Managed;

static Flow run_managed(Py *py, const void *context)
{
    const Managed *managed = context;
    py->cx.handlers += managed->may_swallow;
    py->cx.guards += managed->may_swallow;
    return run_statement(py, managed->body);
}

static Object enter_context(Py *py, const Node *node)
{
    const Object manager = py_eval(py, node->a);
    Object value, exit;
    py->at = node->a;
    if (unknown_of(manager))
        value = call_unknown(py, unknown_of(manager), &(Args){0});
    else if (manager.kind != OBJECT_INSTANCE ||
             !find_member(manager.instance->class, "__exit__", &exit) ||
             !call_special(py, manager, "__enter__", (Objects){0}, &value))
        py_raise_expected(py, manager, "a context manager");
    if (node->b)
        py_assign(py, node->b, value);
    return manager;
}

/* Only a manager that we do not know at all is suspected of swallowing an exception. */
static Flow run_under_unknown(Py *py, const Node *node, Object manager)
{
    Flow flow;
    const Unknown *unknown = unknown_of(manager);
    if (try_step(py, run_suite_step, node->c, &flow)) {
        if (flow != FLOW_YIELD)
            call_unknown(py, unknown, &(Args){0});
        return flow == FLOW_YIELD ? suspend_before_cleanup(py, manager) : flow;
    }
    if (unknown->only_reads || !py->cx.handlers)
        py_rethrow(py);
    py->at = node->a;
    py_fail_diag(py,
                 py_unknown_diag(py, unknown, py_here(py), "whether this exception is swallowed"));
}

Flow run_with(Py *py, const Node *node)
{
    Resumption at;
    const Object manager = resume_before_cleanup(py, &at) ? at.object : enter_context(py, node);
    if (unknown_of(manager))
        return run_under_unknown(py, node, manager);
    Object exit = PY_NONE, verdict = PY_NONE;
    find_member(manager.instance->class, "__exit__", &exit);
    const Managed managed = {node->c,
                             exit.kind != OBJECT_FUNCTION || returns_value(exit.function->def->c)};
    const Branch branch = branch_open(py);
    Flow flow;
    const bool is_done = try_step(py, run_managed, &managed, &flow);
    const Stop stop = py->stop;
    const bool is_unsure = is_done
                               ? py->pending & MAYBE(RAISE)
                               : py->doubt.serial != branch.doubt.serial || unknown_of(stop.object);
    const Object thrown =
        is_unsure ? py_unknown(py->doubt.cause ? py->doubt.cause : unknown_of(stop.object))
        : is_done ? PY_NONE
                  : stop.object;
    const unsigned swallowed = is_unsure && managed.may_swallow ? MAYBE(RAISE) : 0;
    py->pending |= swallowed;
    flow = branch_close(py, branch, py->cx.handlers ? 0 : swallowed, flow);
    if (flow == FLOW_YIELD)
        return suspend_before_cleanup(py, manager);
    const Object class =
        thrown.kind == OBJECT_INSTANCE ? class_object(thrown.instance->class) : thrown;
    py->at = node->a;
    if (unknown_of(manager))
        verdict = call_unknown(py, unknown_of(manager), &(Args){0});
    else
        call_special(py, manager, "__exit__", OBJECTS(class, thrown, PY_NONE), &verdict);
    if (is_done)
        return flow;
    if (swallowed || test_truth(py, &verdict) != TEST_FALSE)
        return FLOW_NEXT;
    py->stop = stop;
    py_rethrow(py);
}
