/* Generators, and comprehensions, which the parser writes as generators.
 *
 * A `yield` unwinds the statements around it, each noting where it stood, and the next request
 * runs them again from those notes. One that stands under a doubt cannot wait: the generator then
 * runs to its end, and what it gives from there on is unknown. */
#include "parser/eval/internal.h"

Object generator_new(Py *py, const Node *body, PyScope *scope, const Source *source)
{
    const Object object = iterator_over(py, PY_NONE);
    PyIterator *g = object.iterator;
    g->kind = OVER_CODE;
    g->body = body;
    g->text = source;
    g->scope = scope;
    g->activation = (Activation){.maybe.kind = OBJECT_UNBOUND, .generator = g};
    return object;
}

Flow suspend(Py *py, int position, Object object)
{
    PUSH(py->arena, py->cx.activation->generator->resumptions, (Resumption){position, object});
    return FLOW_YIELD;
}

bool resume(Py *py, Resumption *at)
{
    PyIterator *g = py->cx.activation ? py->cx.activation->generator : NULL;
    if (!g || !g->resumptions.count)
        return false;
    *at = LAST(g->resumptions);
    TRUNCATE(g->resumptions, g->resumptions.count - 1);
    return true;
}

static Flow give(Py *py, PyIterator *g, Object value, Object delegate)
{
    if (!g->heap.unknown && py->doubt.serial == g->resumed_under) {
        g->activation.result = value;
        return suspend(py, 0, delegate);
    }
    g->heap.unknown =
        py_holding(py, g->heap.unknown ? g->heap.unknown : py->doubt.cause, OBJECTS(value)).unknown;
    g->activation.result = PY_NONE;
    doubt_enter(py, g->heap.unknown);
    note_maybe(py, FLOW_RETURN);
    return FLOW_NEXT;
}

Flow run_yield(Py *py, const Node *yield, Object *received)
{
    PyIterator *g = py->cx.activation ? py->cx.activation->generator : NULL;
    if (!g)
        py_fail(py, "syntax", "'yield' stands outside a function");
    Resumption at;
    const bool is_resumed = resume(py, &at), delegates = yield->op == PY_MUL;
    if (is_resumed && delegates && (g->is_thrown || g->sent.kind != OBJECT_NONE))
        py_fail(py, "unsupported", "sending or throwing through 'yield from' is not supported");
    if (is_resumed && g->is_thrown)
        py_throw(py, g->sent);
    *received = g->sent;
    if (is_resumed && !delegates)
        return FLOW_NEXT;
    Object value = is_resumed ? at.object : yield->a ? py_eval(py, yield->a) : PY_NONE;
    const Object delegate = delegates && !is_resumed ? py_iterate(py, value) : value;
    const Next next = delegates ? py_next(py, delegate, &value) : NEXT_ITEM;
    if (next == NEXT_DONE) {
        *received = delegate.iterator->activation.result;
        return FLOW_NEXT;
    }
    if (next == NEXT_UNKNOWN)
        doubt_enter(py, value.unknown);
    if (give(py, g, value, delegate) == FLOW_YIELD)
        return FLOW_YIELD;
    if (next == NEXT_ITEM && delegates && py_next(py, delegate, &value) != NEXT_DONE)
        give(py, g, value, delegate);
    *received = py_unknown(py->doubt.cause);
    return FLOW_NEXT;
}

static Flow run_generator(Py *py, const void *context)
{
    PyIterator *g = (PyIterator *)context;
    py_enter(py, g->scope, g->text, g->body);
    g->activation.caller = py->cx.activation;
    py->cx.activation = &g->activation;
    if (g->is_thrown && !g->resumptions.count)
        py_throw(py, g->sent);
    const Branch branch = branch_open(py);
    const Flow flow = run_statement(py, g->body);
    if (flow == FLOW_NEXT)
        g->activation.result = PY_NONE;
    if (py->pending & MAYBE(RETURN) && !g->heap.unknown)
        g->activation.result = py_unknown(py->doubt.cause);
    return branch_close(py, branch, MAYBE(RETURN), flow);
}

/* The library's generators stand for iterators in C, which StopIteration ends, and which may go on
 * after any other exception. */
static void pass_on_failure(Py *py, PyIterator *g)
{
    const bool is_stop = !g->is_eager && py_stop_is(py, PY_STOP_ITERATION);
    if (is_stop && g->scope->module && g->scope->module->is_library)
        return;
    if (is_stop)
        py_raise(py, PY_RUNTIME_ERROR, "a generator raises StopIteration");
    if (g->scope->module && g->scope->module->is_library && !g->heap.unknown)
        g->heap.unknown = py_unknown_new(py, "what an iterator gives after an exception");
    py_rethrow(py);
}

Next generator_next(Py *py, PyIterator *g, Object *item)
{
    if (g->is_running && !g->heap.unknown && g->scope->module && g->scope->module->is_library)
        py_not_followed(py, "an iterator that is used while it computes an item");
    if (g->is_running && !g->heap.unknown)
        py_raise(py, PY_VALUE_ERROR, "the generator is already running");
    if (g->is_done && !g->heap.unknown)
        g->activation.result = PY_NONE;
    if (!g->is_done && !g->is_running) {
        py_may_change(py, (Object){OBJECT_ITERATOR, .iterator = g});
        g->is_running = true;
        g->resumed_under = py->doubt.serial;
        Flow flow;
        const bool is_done = try_step(py, run_generator, g, &flow);
        g->is_running = g->is_thrown = false;
        g->is_done = flow != FLOW_YIELD;
        g->sent = PY_NONE;
        if (!is_done)
            pass_on_failure(py, g);
    }
    *item = g->heap.unknown ? py_unknown(g->heap.unknown) : g->activation.result;
    return g->heap.unknown ? NEXT_UNKNOWN : g->is_done ? NEXT_DONE : NEXT_ITEM;
}

enum { SEND, THROW };

static Object resume_with(Py *py, const Call *call)
{
    PyIterator *g = call->arg[0].iterator;
    const Object value = py_known(py, call->arg[1]);
    if (g->kind != OVER_CODE)
        py_raise(py, PY_ATTRIBUTE_ERROR, "only a generator has '%s'", call->name);
    g->is_thrown = call->variant == THROW;
    g->sent =
        g->is_thrown && value.kind == OBJECT_CLASS ? py_call_with(py, value, (Objects){0}) : value;
    if (g->is_thrown && !is_exception(py, g->sent, PY_BASE_EXCEPTION))
        g->is_thrown = false, py_raise_expected(py, value, "an exception");
    if (g->is_thrown && g->is_done)
        py_throw(py, g->sent);
    if (!g->is_thrown && value.kind != OBJECT_NONE && !g->is_done && !g->resumptions.count)
        g->sent = PY_NONE,
        py_raise(py, PY_TYPE_ERROR, "a generator that has not started can be sent only None");
    Object item;
    if (generator_next(py, g, &item) == NEXT_DONE)
        raise_stop_iteration(py, item);
    return item;
}

const Native generator_methods[] = {
    {"send", resume_with, "self value", SEND},
    {"throw", resume_with, "self exception", THROW},
    {0},
};

typedef struct {
    NodeKind makes;
    Object generator;
} Gathering;

static Object gather(Py *py, const void *context)
{
    const Gathering *g = context;
    const Call call = {.arg = {g->generator}, .count = 1};
    return g->makes == NODE_LIST  ? py_list(py, py_collect(py, g->generator))
           : g->makes == NODE_SET ? construct_set(py, &call)
                                  : construct_dict(py, &call);
}

Object eval_comprehension(Py *py, const Node *node)
{
    const Object first = py_iterate(py, py_eval(py, node->b));
    PyScope *scope = scope_from_template(py, template_of(py, node), closure_scope(py));
    const Gathering g = {(NodeKind)node->integer, generator_new(py, node->c, scope, py->cx.source)};
    g.generator.iterator->source = first;
    g.generator.iterator->is_eager = g.makes != NODE_YIELD;
    return g.makes == NODE_YIELD ? g.generator : py_attempt(py, gather, &g, (Objects){0});
}
