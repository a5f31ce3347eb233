/* Code that an unknown decides about. It runs all the same, under a doubt: what it changes of older
 * objects becomes unknown, and a jump that it takes is only noted, and puts in doubt all the code
 * up to where that jump leads. A path that ends the script with an error is disregarded. */
#include "parser/eval/internal.h"

enum { MAX_PASSES = 100 };

void doubt_enter(Py *py, const Unknown *cause)
{
    if (py->cx.is_strict)
        py_give_up(py, cause);
    if (cause->holds.count || cause->path || cause->only_reads) {
        Unknown *bare =
            arena_copy(py->arena, py_holding(py, cause, (Objects){0}).unknown, sizeof *bare);
        bare->holds = (Objects){0};
        bare->only_reads = false;
        cause = bare;
    }
    py->doubt = (Doubt){++py->last_serial, cause};
}

void note_maybe(Py *py, Flow flow)
{
    if (flow == FLOW_NEXT || flow == FLOW_RAISE)
        return;
    py->pending |= 1U << flow;
    Activation *call = py->cx.activation;
    if (flow == FLOW_RETURN)
        call->maybe = call->maybe.kind == OBJECT_UNBOUND
                          ? call->result
                          : py_merge(py, call->maybe, call->result, py->doubt.cause);
}

Flow branch_close(Py *py, Branch branch, unsigned consumed, Flow flow)
{
    if (py->doubt.serial != branch.doubt.serial) {
        if (py->pending & consumed) {
            note_maybe(py, flow);
            flow = FLOW_NEXT;
        }
        py->pending &= ~consumed;
        if (py->pending)
            doubt_enter(py, py->doubt.cause);
        else
            py->doubt =
                branch.doubt.serial >= py->exit_doubt.serial ? branch.doubt : py->exit_doubt;
    }
    py->pending |= branch.pending;
    return flow;
}

void may_raise(Py *py, const Unknown *cause)
{
    if (!py->cx.guards || py->cx.is_strict || py->pending & MAYBE(RAISE))
        return;
    doubt_enter(py, cause);
    py->pending |= MAYBE(RAISE);
}

void pass_over_exception(Py *py)
{
    if (py_has_exited(py))
        py->exit_doubt = py->doubt;
    else if (py->cx.handlers && !py_stop_is(py, PY_SYSTEM_EXIT))
        py->pending |= MAYBE(RAISE);
}

typedef struct {
    Step step;
    const void *context;
    Flow flow;
} Trial;

static void run_trial(Py *py, void *context)
{
    Trial *trial = context;
    trial->flow = trial->step(py, trial->context);
}

bool try_step(Py *py, Step step, const void *context, Flow *flow)
{
    Trial trial = {step, context, FLOW_RAISE};
    const bool is_done = py_try(py, run_trial, &trial);
    if (!is_done && py->stop.kind != STOP_EXCEPTION)
        py_rethrow(py);
    *flow = trial.flow;
    return is_done;
}

/* A loop is run until a pass makes nothing more unknown. */
void speculate(Py *py, const Unknown *cause, Times times, Step step, const void *context)
{
    const Branch branch = branch_open(py);
    uint32_t oldest_change = py->oldest_change;
    for (int pass = 0;; pass++) {
        if (pass == MAX_PASSES)
            py_fail(py, "limit", "this loop, whose length is unknown, does not settle in %d passes",
                    MAX_PASSES);
        doubt_enter(py, cause);
        const uint32_t serial = py->doubt.serial;
        const unsigned earlier = py->pending;
        py->pending = 0;
        py->oldest_change = UINT32_MAX;
        Flow flow;
        if (try_step(py, step, context, &flow))
            note_maybe(py, flow);
        else
            pass_over_exception(py);
        py->pending |= earlier;
        oldest_change = (uint32_t)int_min(oldest_change, py->oldest_change);
        if (times == ONCE || py->oldest_change >= serial)
            break;
    }
    py->oldest_change = oldest_change;
    branch_close(py, branch, times == REPEATEDLY ? MAYBE(BREAK) | MAYBE(CONTINUE) : 0, FLOW_NEXT);
}

static Flow call_on_unknowns(Py *py, const void *function)
{
    py_escape(py, call_function(py, (PyFunction *)function, NULL), py->doubt.cause);
    return FLOW_NEXT;
}

void speculate_call(Py *py, PyFunction *function, const Unknown *cause)
{
    if (function->is_speculated ||
        (function->closure->kind == NAMES_OF_MODULE && function->closure->module &&
         function->closure->module->is_library))
        return;
    function->is_speculated = true;
    speculate(py, cause, REPEATEDLY, call_on_unknowns, function);
    function->is_speculated = false;
}
