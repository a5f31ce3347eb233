/* `for` and `while`. Once it is unknown whether a loop goes on, its body is speculated. */
#include "parser/eval/internal.h"

/* A loop that computes with unknown arrays is not followed to its end. */
enum { MAX_UNKNOWN_USES = 50000 };

enum { IN_BODY, IN_ELSE };

typedef struct {
    const Node *loop, *body, *otherwise;
    Object iterator; /* of a `for` */
    Object item;     /* an unknown, for the rounds that are speculated */
} Loop;

/* The flow is FLOW_BREAK or FLOW_NEXT, unless it leaves more than the loop. */
static Flow run_body(Py *py, const Loop *loop)
{
    py_spend(py, 1);
    const Branch branch = branch_open(py);
    const Flow flow = branch_close(py, branch, MAYBE(CONTINUE), run_statement(py, loop->body));
    return flow == FLOW_CONTINUE ? FLOW_NEXT : flow;
}

static Flow speculated_round(Py *py, const void *context)
{
    const Loop *loop = context;
    if (loop->loop->kind == NODE_FOR) {
        py_assign(py, loop->loop->a, loop->item);
    } else {
        Object test = py_eval(py, loop->loop->a);
        if (test_truth(py, &test) == TEST_FALSE)
            return FLOW_NEXT;
    }
    return run_body(py, loop);
}

static Next next_round(Py *py, Loop *loop, Doubt start, int64_t uses_before)
{
    if (loop->loop->kind == NODE_WHILE) {
        loop->item = py->doubt.serial == start.serial ? py_eval(py, loop->loop->a)
                                                      : py_unknown(py->doubt.cause);
        const Test test = test_truth(py, &loop->item);
        return test == TEST_UNKNOWN ? NEXT_UNKNOWN : test == TEST_TRUE ? NEXT_ITEM : NEXT_DONE;
    }
    if (py->unknown_uses - uses_before > MAX_UNKNOWN_USES &&
        loop->iterator.kind == OBJECT_ITERATOR &&
        loop->iterator.iterator->source.kind == OBJECT_RANGE) {
        py->at = loop->loop->b;
        make_unknown(py, loop->iterator, py_unknown_new(py, "a long loop over unknown data"));
    }
    const Next next = py_next(py, loop->iterator, &loop->item);
    if (next == NEXT_ITEM)
        py_assign(py, loop->loop->a, loop->item);
    return next;
}

static Flow run_else(Py *py, const Loop *loop)
{
    const Flow flow = loop->otherwise ? run_statement(py, loop->otherwise) : FLOW_NEXT;
    return flow == FLOW_YIELD ? suspend(py, IN_ELSE, PY_NONE) : flow;
}

static Flow run_loop(Py *py, Loop *loop, bool is_resumed)
{
    const Branch branch = branch_open(py);
    const int64_t uses_before = py->unknown_uses;
    Flow flow = FLOW_NEXT;
    Next next = NEXT_ITEM;
    while (flow == FLOW_NEXT &&
           (is_resumed || (next = next_round(py, loop, branch.doubt, uses_before)) == NEXT_ITEM)) {
        is_resumed = false;
        flow = run_body(py, loop);
    }
    if (next == NEXT_UNKNOWN)
        speculate(py, loop->item.unknown, REPEATEDLY, speculated_round, loop);
    const Unknown *if_finished = next == NEXT_UNKNOWN         ? loop->item.unknown
                                 : py->pending & MAYBE(BREAK) ? py->doubt.cause
                                                              : NULL;
    flow = branch_close(py, branch, MAYBE(BREAK), flow);
    if (flow == FLOW_YIELD)
        return suspend(py, IN_BODY, loop->iterator);
    if (next == NEXT_ITEM)
        return flow == FLOW_BREAK ? FLOW_NEXT : flow;
    if (!if_finished)
        return run_else(py, loop);
    if (loop->otherwise)
        speculate(py, if_finished, ONCE, run_suite_step, loop->otherwise);
    return FLOW_NEXT;
}

/* The first clause of a comprehension has no range, which was evaluated outside. */
Flow run_for(Py *py, const Node *node)
{
    Loop loop = {node, node->c, .otherwise = node->items.count ? node->items.items[0] : NULL};
    Resumption at;
    const bool is_resumed = resume(py, &at);
    if (is_resumed && at.position == IN_ELSE)
        return run_else(py, &loop);
    loop.iterator = is_resumed ? at.object
                    : node->b  ? py_iterate(py, py_eval(py, node->b))
                               : py->cx.activation->generator->source;
    return run_loop(py, &loop, is_resumed);
}

Flow run_while(Py *py, const Node *node)
{
    Loop loop = {node, node->b, .otherwise = node->c};
    Resumption at;
    const bool is_resumed = resume(py, &at);
    return is_resumed && at.position == IN_ELSE ? run_else(py, &loop)
                                                : run_loop(py, &loop, is_resumed);
}
