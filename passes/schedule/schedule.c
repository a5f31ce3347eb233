/* Running instructions: checking their arguments, tracing them, and undoing what was refused. */
#include "passes/schedule/internal.h"
#include "passes/schedule/verifier.h"

Schedule *sch_new(Arena *arena, const Func *func)
{
    Schedule *s = NEW(arena, Schedule);
    s->arena = s->lasting = arena;
    s->facts = NEW(arena, struct Facts);
    s->facts->input_size = func->body->size;
    sch_set_func(s, func);
    s->state.validated = func;
    return s;
}

ScheduleState sch_checkpoint(const Schedule *s)
{
    ScheduleState state = s->state;
    UNSHARE(s->lasting, state.trace);
    UNSHARE(s->lasting, state.revisions);
    UNSHARE(s->lasting, state.claims);
    return state;
}

Schedule *sch_fork(const Schedule *s)
{
    Schedule *fork = sch_new(s->lasting, s->state.func);
    fork->state = sch_checkpoint(s);
    fork->facts->input_size = s->facts->input_size;
    fork->broken_ir = s->broken_ir;
    fork->target = s->target;
    fork->intrinsics = s->intrinsics;
    fork->on_change = s->on_change;
    fork->observer = s->observer;
    return fork;
}

/* The lists of a state that have no longer copy. What a trial adds to those is dropped with it; or
 * else the next step would copy them, in each of a thousand nests. */
typedef struct {
    bool trace, revisions, claims;
} Tails;

#define IS_LONGEST(list) ((list).capacity && list_header((list).items)->used == (list).count)

static Tails free_tails(const ScheduleState *state)
{
    return (Tails){IS_LONGEST(state->trace), IS_LONGEST(state->revisions),
                   IS_LONGEST(state->claims)};
}

static void undo(Schedule *s, const ScheduleState *before, Tails tails)
{
    sch_restore(s, *before);
    if (tails.trace)
        TRUNCATE(s->state.trace, before->trace.count);
    if (tails.revisions)
        TRUNCATE(s->state.revisions, before->revisions.count);
    if (tails.claims)
        TRUNCATE(s->state.claims, before->claims.count);
}

bool would_accept(Schedule *s, InstrId id, Values args)
{
    const ScheduleState before = s->state;
    const Tails tails = free_tails(&before);
    const bool accepted = sch_try_do(s, id, args, NULL);
    undo(s, &before, tails);
    return accepted;
}

void sch_restore(Schedule *s, ScheduleState state)
{
    sch_set_func(s, state.func);
    s->state = state;
}

bool sch_try(Schedule *s, void (*body)(Schedule *, void *), void *context)
{
    const ScheduleState before = s->state;
    const Tails tails = free_tails(&before);
    const Instr *const running = s->running;
    const int hidden = s->hidden;
    Arena *const arena = s->arena;
    jmp_buf here, *const outer = s->on_refusal;
    s->on_refusal = &here;
    if (setjmp(here)) {
        s->on_refusal = outer;
        s->running = running;
        s->hidden = hidden;
        undo(s, &before, tails);
        if (s->arena != arena)
            scratch_abandon(s);
        return false;
    }
    body(s, context);
    s->on_refusal = outer;
    return true;
}

typedef struct {
    InstrId id;
    Values args;
    Value result;
} Attempt;

static void run_attempt(Schedule *s, void *context)
{
    Attempt *attempt = context;
    attempt->result = sch_do(s, attempt->id, attempt->args);
}

bool sch_try_do(Schedule *s, InstrId id, Values args, Value *result)
{
    Attempt attempt = {id, args, NONE};
    const bool done = sch_try(s, run_attempt, &attempt);
    if (done && result)
        *result = attempt.result;
    return done;
}

static Value checked_item(Schedule *s, const InstrParam *param, Value value)
{
    if (value.kind & param->types)
        return value;
    if (value.kind == V_STRING && param->types & V_BLOCK)
        return DO(s, get_sblock, value);
    if (value.kind == V_INT && param->types & V_BOOL)
        return BOOL(value.integer);
    if (value.kind == V_EXPR && value.expr->kind == EXPR_INT && param->types & V_INT)
        return INT(value.expr->value);
    reject(s, "wrong-type", "%s'%s' must be %s, not %s",
           param->flags & P_LIST ? "each item of " : "", param->name,
           value_kinds_text(s->arena, param->types), value_kind_name(value.kind));
}

Value sch_checked_arg(Schedule *s, const InstrParam *param, Value value)
{
    if (!value.kind && !param->fallback.kind && !(param->flags & P_VARIADIC))
        reject(s, "missing-argument", "'%s' is missing", param->name);
    if (!value.kind)
        return param->fallback.kind ? param->fallback : LIST_FROM((Values){.count = 0});
    value = value_copy(s->arena, value);
    if (!(param->flags & P_LIST))
        return checked_item(s, param, value);
    if (value.kind == V_NONE && param->fallback.kind == V_NONE)
        return value;
    if (value.kind != V_LIST && param->flags & P_VARIADIC)
        value = value_copy(s->arena, LIST(value));
    if (value.kind != V_LIST)
        reject(s, "wrong-type", "'%s' must be a list, not %s", param->name,
               value_kind_name(value.kind));
    EACH (i, value.list)
        value.list.items[i] = checked_item(s, param, value.list.items[i]);
    return value;
}

/* A None in a list uses up a number, as in TVM, but has no name. */
static void number_result(Schedule *s, Value *result)
{
    if (result->kind == V_LIST) {
        EACH (i, result->list) {
            const int number = ++s->state.traced_values;
            result->list.items[i].traced = result->list.items[i].kind == V_NONE ? 0 : number;
        }
    } else if (result->kind != V_NONE) {
        result->traced = ++s->state.traced_values;
    }
}

/* An index that doubles at each step is stopped long before the function is too large. */
static void require_within_limits(Schedule *s, const Stmt *before, const Stmt *after)
{
    if (after->size > MAX_SCHEDULED_NODES && after->size > before->size)
        reject(s, "limit", "the function would grow past the limit of %d nodes",
               MAX_SCHEDULED_NODES);
    enum { MOST_ADDED_NODES = 200000, MOST_ADDED_COPIES = 16 };
    const int64_t most_added = MOST_ADDED_NODES + (int64_t)MOST_ADDED_COPIES * s->facts->input_size;
    if ((int64_t)after->size - before->size > most_added)
        reject(s, "limit",
               "this step would add more than %lld nodes to the function, the limit; its "
               "expressions multiply from step to step",
               (long long)most_added);
    if (after->depth > MAX_SCHEDULED_DEPTH && after->depth > before->depth)
        reject(s, "limit", "the function would grow past the limit of %d nested statements",
               MAX_SCHEDULED_DEPTH);
}

/* A fault that the function had already is the input's. */
static void verify_step(Schedule *s, const Instr *instr, const Func *before)
{
    const char *fault = s->broken_ir ? NULL : ir_fault(s->lasting, s->state.func);
    if (fault && !ir_fault(s->lasting, before))
        s->broken_ir = arena_printf(s->lasting, "after %s, %s", instr->name, fault);
}

Value sch_do(Schedule *s, InstrId id, Values args)
{
    const Instr *instr = &instrs[id], *outer = s->running;
    if (!outer)
        s->running = instr;
    const int count = instr_param_count(instr);
    if (args.count > count && count)
        reject(s, "extra-argument", "%s takes at most %d arguments", instr->name, count);
    Value *arg = NEW_ARRAY(s->arena, Value, count);
    for (int i = 0; i < count; i++)
        arg[i] = sch_checked_arg(s, &instr->params[i], i < args.count ? args.items[i] : (Value){0});

    const ScheduleState start = s->state;
    const Func *before = start.func;
    const bool expands = instr->flags & INSTR_EXPANDS, is_step = !expands && !s->hidden;
    if (is_step)
        scratch_enter(s);
    s->state.has_own_step |= is_step && instr->flags & INSTR_OWN;
    s->hidden += !expands;
    Value result = instr->run(s, arg);
    s->hidden -= !expands;
    if (is_step)
        scratch_leave(s, (Values){arg, count, 0}, &result);
    else
        result = value_copy(s->arena, result);
    if (!expands && s->state.func != before)
        require_within_limits(s, before->body, s->state.func->body);
    if (is_step && s->state.func != before) {
        record_revision(s);
        if (s->scrutiny >= SCRUTINY_HARMLESS)
            sch_require_harmless_since(s, &start);
    }
    s->running = outer;
    if (VERIFIES_EACH_STEP && is_step && s->state.func != before)
        verify_step(s, instr, before);

    if (is_step && !(instr->flags & INSTR_OWN && s->state.func == before)) {
        number_result(s, &result);
        PUSH(s->arena, s->state.trace, (Step){instr, arg, value_copy(s->arena, result)});
        if (s->on_change && s->state.func != before)
            s->on_change(s, &LAST(s->state.trace), before);
    }
    return result;
}
