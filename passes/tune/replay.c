/* A record runs as any JSON trace does, but on a fork of the schedule. One of ours may be from a
 * kernel with other names, so each of its get_sblock steps is given the name that the block at the
 * recorded position has here. */
#include "passes/tune/replay.h"

#include "ir/query.h"
#include "passes/primitives/rfactor.h"
#include "passes/script/python.h"
#include "passes/script/trace/read.h"

typedef struct {
    ScriptInput input;
    Runner runner;
    ScriptHost *host;
    const Source *source;
    Diags diags;
} Replay;

static Runner *open_function(ScriptInput *input, Py *py, const char *name)
{
    (void)py, (void)name;
    return &((Replay *)input)->runner;
}

static bool run_statements(Replay *r, Nodes statements)
{
    Arena *arena = r->runner.arena;
    const Span start = {r->source, 0, 0};
    const Section section = {.span = start,
                             .python = node_of_items(arena, NODE_SUITE, start, statements),
                             .is_code = true};
    return !statements.count || script_run(r->host, arena_copy(arena, &section, sizeof section),
                                           false, &r->diags, &(const Runner *){NULL});
}

static bool finds_block(const Node *statement)
{
    return statement->kind == NODE_ASSIGN &&
           same_text(statement->b->a->text, instrs[I_get_sblock].name);
}

static const Node *finding_at(Replay *r, const Node *statement, int64_t position)
{
    Arena *arena = r->runner.arena;
    const Stmts blocks = stmt_blocks(arena, r->runner.s->state.func->body);
    if (position < 0 || position >= blocks.count)
        return statement;
    const Span span = node_span(r->source, statement);
    const StepSyntax call = {
        &instrs[I_get_sblock],
        .args = {node_of_text(arena, NODE_STRING, span, blocks.items[position]->block->name)}};
    return node_of_call(arena, span, &call, statement->a);
}

static bool run_trace(Replay *r, Nodes statements, Ints positions)
{
    int done = 0, found = 0;
    for (int i = 0; i < statements.count && found < positions.count; i++) {
        if (!finds_block(statements.items[i]))
            continue;
        if (!run_statements(r, SLICE(Nodes, statements, done, i)))
            return false;
        statements.items[done = i] = finding_at(r, statements.items[i], positions.items[found++]);
    }
    return run_statements(r, SLICE(Nodes, statements, done, statements.count));
}

static void validate_all(Schedule *s, void *context)
{
    (void)context;
    finish_partial_results(s);
    sch_validate(s, true);
}

const char *record_replay(Schedule *s, const ScheduleState *start, const Record *record)
{
    Arena *arena = s->arena;
    Schedule origin = *s;
    origin.state = *start;
    Replay *r = NEW(arena, Replay);
    *r = (Replay){{.open = open_function},
                  runner_new(sch_fork(&origin)),
                  .source = record->trace.source,
                  .diags = {.arena = arena}};
    r->host = script_host_new(arena, &r->input, (PyOptions){0}, s->intrinsics);
    Schedule *fork = r->runner.s;
    const Doc *doc = json_document_read(arena, record->trace);
    if (!doc)
        return "its trace is not JSON";
    const Node *suite = trace_read_doc(arena, doc, record->is_own, &r->diags);
    if (!suite || !run_trace(r, suite->items, record_blocks(arena, record)))
        return r->diags.list.items[0].message;
    if (!sch_try(fork, validate_all, NULL))
        return step_diag_text(arena, &fork->refusal);
    sch_restore(s, fork->state);
    s->broken_ir = fork->broken_ir;
    return NULL;
}
