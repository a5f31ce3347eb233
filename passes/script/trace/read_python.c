/* Reading a Python trace: checking its calls, and finding the function that each statement is for.
 *
 * That is the one which its func_name names, else the one whose handles it uses, else that of the
 * last work_on. A statement that gives no sign waits, and goes with the next one that does. */
#include "ir/base/text.h"
#include "passes/script/trace/read.h"

/* In `owners`, for a variable of a waiting statement. */
#define UNDECIDED ""

typedef struct {
    Arena *arena;
    TraceReader *state;
    const Source *source;
    Sections *sections;
    Diags *diags;
    int first_section;
    Actions waiting;

    /* Of the statement at hand. */
    const char *function;
    Span function_span;
    bool needs_schedule;
} Reading;

static bool fail(Reading *r, const Node *node, const char *message)
{
    diag_add(r->diags, DIAG_BAD_INPUT, "unsupported", node_span(r->source, node), "%s", message);
    return false;
}

static bool note_function(Reading *r, const Node *node, const char *function)
{
    if (r->function && !same_text(r->function, function)) {
        diag_add(r->diags, DIAG_REFUSED, "mixed-functions", node_span(r->source, node),
                 "one statement cannot work on both '%s' and '%s'", r->function, function);
        return false;
    }
    r->function = function;
    r->function_span = node_span(r->source, node);
    return true;
}

static bool check_call(Reading *r, const Node *node)
{
    Call call;
    if (!call_bind(r->arena, r->source, node, &call, r->diags))
        return false;
    r->needs_schedule = true;
    if (call.instr == &script_steps[STEP_WORK_ON])
        return fail(r, node, "work_on must be a statement of its own, with the name as a string");
    if (!call.instr->run && call.instr != &script_steps[STEP_SEED])
        return fail(r, node, "this step is only for recipes");
    const Node *name = call.instr == &instrs[I_get_sblock] ? call.args[1] : NULL;
    if (name && name->kind != NODE_STRING && name->kind != NODE_NONE)
        return fail(r, name, "func_name must be written as a string");
    return !name || name->kind == NODE_NONE || note_function(r, name, name->text);
}

static bool check(Reading *r, const Node *node);

static bool check_children(Reading *r, const Node *node, const Node *skipped)
{
    const Node *const children[] = {node->a, node->b, node->c};
    for (int i = 0; i < COUNT_OF(children); i++)
        if (children[i] && children[i] != skipped && !check(r, children[i]))
            return false;
    EACH (i, node->items)
        if (!check(r, node->items.items[i]))
            return false;
    return true;
}

static bool check(Reading *r, const Node *node)
{
    const char *step = call_step_name(node);
    const char *owner =
        node->kind == NODE_NAME ? map_get_text(&r->state->owners, node->text) : NULL;
    r->needs_schedule |= owner != NULL;
    if (owner && owner[0])
        return note_function(r, node, owner);
    if (is_display(node) || node->kind == NODE_LAMBDA)
        return true;
    if (step)
        return (is_inspection(step) || check_call(r, node)) && check_children(r, node, node->a);
    switch (node->kind) {
    case NODE_ASSIGN:
        if (node->items.count)
            return fail(r, node->items.items[0], "a statement of a trace assigns to one target");
        return check_children(r, node, node->a);
    case NODE_FOR:
        return check_children(r, node, node->a);
    case NODE_LIST_FOR:
        return check_children(r, node, node->b);
    case NODE_UPDATE:
    case NODE_WHILE:
    case NODE_WITH:
    case NODE_DEF:
    case NODE_RETURN:
    case NODE_BREAK:
    case NODE_CONTINUE:
        return fail(r, node, "a trace can hold only calls, assignments, `for`, `if` and `assert`");
    default:
        return check_children(r, node, NULL);
    }
}

static void set_owner(Reading *r, const Node *target, const char *owner)
{
    if (target->kind == NODE_NAME)
        map_put_text(r->arena, &r->state->owners, target->text, owner);
    else if (target->kind == NODE_STAR)
        set_owner(r, target->a, owner);
    EACH (i, target->items)
        set_owner(r, target->items.items[i], owner);
}

static void set_owners(Reading *r, const Node *statement, const char *owner)
{
    if (statement->kind == NODE_ASSIGN || statement->kind == NODE_FOR)
        set_owner(r, statement->a, owner);
    if (statement->kind == NODE_IF)
        set_owners(r, statement->b, owner);
    if (statement->kind == NODE_FOR || (statement->kind == NODE_IF && statement->c))
        set_owners(r, statement->c, owner);
    if (statement->kind == NODE_SUITE)
        EACH (i, statement->items)
            set_owners(r, statement->items.items[i], owner);
}

static Section *section_for(Reading *r, const char *function, Span span)
{
    Sections *sections = r->sections;
    const Section *last = sections->count > r->first_section ? &LAST(*sections) : NULL;
    if (!last || !function != !last->function || (function && !same_text(function, last->function)))
        PUSH(r->arena, *sections, (Section){.function = function, .span = span});
    return &LAST(*sections);
}

/* The shared statements that stand before `action` run first. */
static void add_action(Reading *r, Section *section, Action action, bool is_waiting)
{
    const char *key = section->function ? section->function : UNDECIDED;
    int *given = map_get_text(&r->state->shared_given, key);
    if (!given) {
        given = NEW(r->arena, int);
        map_put_text(r->arena, &r->state->shared_given, key, given);
    }
    for (; *given < r->state->shared.count; ++*given) {
        const Action shared = r->state->shared.items[*given];
        if (is_waiting && shared.span.source == action.span.source &&
            shared.span.offset > action.span.offset)
            break;
        PUSH(r->arena, section->actions, shared);
    }
    PUSH(r->arena, section->actions, action);
}

static void flush_waiting(Reading *r, const char *function, Span span)
{
    EACH (i, r->waiting)
        add_action(r, section_for(r, function, span.source ? span : r->waiting.items[0].span),
                   r->waiting.items[i], true);
    r->waiting = (Actions){0};
}

static const Node *work_on_name(Reading *r, const Node *statement)
{
    const char *step = statement->kind == NODE_EXPRESSION ? call_step_name(statement->a) : NULL;
    Diags ignored = {.arena = r->arena};
    Call call;
    if (!step || !same_text(step, "work_on") ||
        !call_bind(r->arena, r->source, statement->a, &call, &ignored))
        return NULL;
    return call.args[0]->kind == NODE_STRING ? call.args[0] : NULL;
}

/* Imports, docstrings, `return sch` and `sch = s_tir.Schedule(...)`. */
static bool is_scaffolding(const Node *statement)
{
    const Node *value = statement->kind == NODE_ASSIGN ? statement->b : NULL;
    const Node *callee = value && value->kind == NODE_CALL ? value->a : NULL;
    if (callee && (callee->kind == NODE_NAME || callee->kind == NODE_ATTRIBUTE))
        return same_text(callee->text, "Schedule");
    if (statement->kind == NODE_EXPRESSION)
        return statement->a->kind == NODE_STRING || is_display(statement->a);
    return statement->kind == NODE_IMPORT || statement->kind == NODE_PASS;
}

static bool read_statement(Reading *r, const Node *statement)
{
    const Action action = {.statement = statement, .span = node_span(r->source, statement)};
    const Node *name = work_on_name(r, statement);
    if (name) {
        flush_waiting(r, r->state->last_function, (Span){0});
        r->state->working_on = r->state->last_function = name->text;
        section_for(r, name->text, node_span(r->source, name));
        return true;
    }
    r->function = NULL;
    r->function_span = action.span;
    r->needs_schedule = false;
    if (!check(r, statement))
        return false;
    const char *function = r->function ? r->function : r->state->working_on;
    set_owners(r, statement, !r->needs_schedule ? NULL : function ? function : UNDECIDED);
    if (!r->needs_schedule) {
        PUSH(r->arena, r->state->shared, action);
    } else if (!function) {
        PUSH(r->arena, r->waiting, action);
    } else {
        flush_waiting(r, function, r->function_span);
        add_action(r, section_for(r, function, r->function_span), action, false);
        r->state->last_function = function;
    }
    return true;
}

/* One function may stand around the steps, as TVM prints them. */
static bool read_body(Reading *r, Nodes statements, bool may_define)
{
    EACH (i, statements) {
        const Node *statement = statements.items[i];
        if (statement->kind == NODE_DEF && may_define) {
            if (statement->a && statement->a->items.count)
                return fail(r, statement->a->items.items[0],
                            "this is TVMScript, not a trace; give the IR as the input, and the "
                            "steps with -r");
            may_define = false;
            if (!read_body(r, statement->c->items, false))
                return false;
        } else if (statement->kind == NODE_RETURN && i == statements.count - 1) {
            break;
        } else if (!is_scaffolding(statement) && !read_statement(r, statement)) {
            return false;
        }
    }
    return true;
}

bool trace_read_statements(Arena *arena, TraceReader *reader, const Source *source,
                           Nodes statements, Sections *sections, Diags *diags)
{
    Reading r = {arena, reader, source, sections, diags, .first_section = sections->count};
    const int shared_before = reader->shared.count;
    if (!read_body(&r, statements, true))
        return false;
    flush_waiting(&r, reader->last_function, (Span){0});
    /* Statements after the last step still run, so that a fault in them is not passed over. */
    if (reader->shared.count > shared_before) {
        static const Node nothing = {.kind = NODE_PASS};
        const Span span = LAST(reader->shared).span;
        add_action(&r, section_for(&r, reader->last_function, span),
                   (Action){.statement = &nothing, .span = span}, false);
    }
    return true;
}

bool trace_read_python(Arena *arena, TraceReader *reader, const Source *source, Sections *sections,
                       Diags *diags)
{
    const Node *suite = parse_statements(arena, source_span(source), diags);
    return suite && trace_read_statements(arena, reader, source, suite->items, sections, diags);
}
