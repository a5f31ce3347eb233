/* Statements, and the function as a whole. */
#include "ir/interp/compiler.h"

#include "ir/analysis/lifetime.h"
#include "ir/base/text.h"
#include "ir/query.h"

#include <math.h>

static void compile_guarded(Compiler *c, const Stmt *s)
{
    c->place.trips = 0;
    open_level(c);
    compile_stmt(c, s);
    close_level(c);
}

static void compile_if(Compiler *c, const Stmt *s)
{
    const int otherwise = new_label(c), end = new_label(c);
    compile_jump_unless(c, s->branch.condition, otherwise);
    compile_guarded(c, s->branch.then);
    if (s->branch.otherwise)
        emit_code(c, (Instruction){I_JUMP, .target = end});
    emit_label(c, otherwise);
    if (s->branch.otherwise)
        compile_guarded(c, s->branch.otherwise);
    emit_label(c, end);
}

/* The init runs when every reduce axis is at the start of its domain. */
static void compile_init(Compiler *c, const Block *block)
{
    const int skip = new_label(c);
    const double trips = c->place.trips;
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        if (axis.kind != AXIS_REDUCE)
            continue;
        const Operand start = compile_expr(c, axis.domain.min, 0);
        emit_branch(c, I_JUMP_NE, compile_expr(c, axis.var, 0), start, skip);
    }
    compile_guarded(c, block->init);
    emit_label(c, skip);
    c->place.trips = trips;
}

int open_block(Compiler *c, const Block *block)
{
    const int skip = new_label(c);
    compile_jump_unless(c, block->predicate, skip);
    if (!expr_is_int(block->predicate, 1))
        c->place.trips = 0;
    c->place.reduced |= reduced_axes(c, block);
    c->place.in_leaf_block = !(block->body->holds & HAS_BLOCK);
    open_level(c);
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        note_lane_binding(c, axis.var, axis.value);
        bind_scalar(c, axis.var, compile_expr(c, axis.value, 0));
    }
    c->place.block = block;
    EACH (i, block->allocs)
        declare_buffer(c, block->allocs.items[i]);
    EACH (i, block->matches)
        declare_match(c, block->matches.items[i]);
    return skip;
}

void close_block(Compiler *c, const Block *block, int skip)
{
    EACH (i, block->axes)
        map_put(c->arena, &c->variables, block->axes.items[i].var, NULL);
    EACH (i, block->allocs)
        map_put(c->arena, &c->views, block->allocs.items[i], NULL);
    EACH (i, block->matches)
        map_put(c->arena, &c->views, block->matches.items[i].buffer, NULL);
    close_level(c);
    emit_label(c, skip);
}

static void compile_block(Compiler *c, const Block *block)
{
    const int skip = open_block(c, block);
    if (block->init)
        compile_init(c, block);
    compile_stmt(c, block->body);
    close_block(c, block, skip);
}

static bool is_hint(const Expr *call)
{
    return builtins[call->builtin].effect == EFFECT_HINT || call->builtin == BUILTIN_STORAGE_SYNC ||
           expr_is_prefetch(call);
}

static void compile_evaluate(Compiler *c, const Expr *e)
{
    if (expr_is_call(e, BUILTIN_THREAD_ALLREDUCE))
        compile_allreduce(c, e);
    else if (expr_is_call(e, BUILTIN_STORAGE_SYNC) && c->place.in_team)
        emit_code(c, (Instruction){.op = I_YIELD});
    else if (e->holds & HAS_EFFECT && !(e->kind == EXPR_CALL && is_hint(e)))
        compile_lanes(c, e);
}

static void compile_assert(Compiler *c, const Stmt *s)
{
    const int holds = new_label(c);
    Text message = {.arena = c->arena};
    text_add(&message, "an assertion fails: ");
    EACH (i, s->assertion.message)
        text_add(&message, s->assertion.message.items[i]);
    emit_branch(c, I_JUMP_NE, compile_expr(c, s->assertion.condition, 0), CONSTANT(0), holds);
    emit_fault(c, FAULT_ASSERTION, "%s", text_string(&message));
    emit_label(c, holds);
}

static void compile_return(Compiler *c, const Stmt *s)
{
    const Buffer *result = c->result;
    if (s->value && result) {
        const Operand value =
            compile_cast(c, result->dtype, s->value->dtype, compile_expr(c, s->value, 0));
        compile_store(c, result, (Exprs){0}, LIST_LITERAL(Operands, Operand, value));
    }
    emit_code(c, (Instruction){.op = c->place.in_team ? I_END : I_RETURN});
}

static void compile_exit(Compiler *c, int label)
{
    if (label)
        emit_code(c, (Instruction){I_JUMP, .target = label});
    else
        emit_fault(c, FAULT_UNDEFINED, "a break or a continue stands outside any loop");
}

static void compile_seq(Compiler *c, Stmts parts)
{
    EACH (i, parts)
        compile_stmt(c, parts.items[i]);
    EACH (i, parts) {
        const Stmt *s = parts.items[i];
        if (s->kind == STMT_BIND)
            map_put(c->arena, &c->variables, s->bind.var, NULL);
        else if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
            map_put(c->arena, &c->views, s->buffer, NULL);
    }
}

static void compile_kind(Compiler *c, const Stmt *s)
{
    switch (s->kind) {
    case STMT_SEQ:
        compile_seq(c, stmt_parts(c->arena, s));
        break;
    case STMT_FOR:
    case STMT_LAUNCH:
        compile_loop(c, s);
        break;
    case STMT_BLOCK:
        compile_block(c, s->block);
        break;
    case STMT_STORE:
        if (!compile_accumulation(c, s))
            compile_store(c, s->store.buffer, s->store.indices, compile_lanes(c, s->store.value));
        break;
    case STMT_IF:
        compile_if(c, s);
        break;
    case STMT_WHILE:
        compile_while(c, s);
        break;
    case STMT_BIND:
        note_lane_binding(c, s->bind.var, s->bind.value);
        if (s->bind.value->kind == EXPR_DATA)
            map_put(c->arena, &c->views, s->bind.var, map_get(&c->views, s->bind.value->buffer));
        else
            bind_variable(c, s->bind.var, compile_lanes(c, s->bind.value));
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        declare_buffer(c, s->buffer);
        break;
    case STMT_ATTR:
        if (s->attr.node->kind == ATTR_EXPR && s->attr.node->expr->kind == EXPR_REDUCER)
            c->place.reducer = s->attr.node->expr;
        compile_stmt(c, s->attr.body);
        break;
    case STMT_ASSERT:
        compile_assert(c, s);
        break;
    case STMT_EVALUATE:
        compile_evaluate(c, s->value);
        break;
    case STMT_RETURN:
        compile_return(c, s);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        compile_exit(c, s->kind == STMT_BREAK ? c->place.break_label : c->place.continue_label);
        break;
    }
}

/* Threads synchronise before an exchange and after it, and before a condition that reads shared
 * memory. */
void compile_stmt(Compiler *c, const Stmt *s)
{
    const Place outer = c->place;
    const int exchanges = outer.may_yield ? count_exchanges(c, s) : 0;
    c->place.stmt = s;
    scalarize_if_needed(c, s);
    c->place.may_yield = exchanges > 1 || (exchanges && s->kind == STMT_SEQ);
    if (exchanges && s->kind != STMT_SEQ)
        emit_code(c, (Instruction){.op = I_YIELD});
    compile_kind(c, s);
    if (exchanges == 1 && s->kind != STMT_SEQ)
        emit_code(c, (Instruction){.op = I_YIELD});
    c->place = outer;
}

static bool is_hardware_thread_loop(const Stmt *s)
{
    return thread_axis(s) >= 0;
}

static void add_param(Compiler *c, const Buffer *buffer)
{
    const View *view = declare_param(c, buffer);
    ProgramParam param = {.storage = view->storage, .name = buffer->name, .dtype = buffer->dtype};
    EACH (i, view->extents)
        PUSH(c->arena, param.shape, view->extents.items[i].constant);
    if (!dtype_is_float(buffer->dtype))
        view->storage->sources = (ParamSet)1 << c->program->params.count % 64;
    PUSH(c->arena, c->program->params, param);
}

Program *program_compile(Arena *arena, const Func *func, const Cell *symbols, RunMode mode)
{
    Compiler c = {.arena = arena,
                  .program = NEW(arena, Program),
                  .mode = mode,
                  .has_threads = stmt_has(func->body, is_hardware_thread_loop, NULL)};
    c.place =
        (Place){.stmt = func->body, .trips = !(func->body->holds & HAS_JUMP), .most_trips = 1};
    if (!mode.as_written) {
        c.homes = place_buffers(arena, func->body);
        count_pipeline_copies(&c, func->body);
    }
    open_level(&c);
    in_register(&c, CONSTANT(0)); /* what an unused operand names */
    const Exprs vars = func_symbols(arena, func);
    EACH (i, vars)
        bind_scalar(&c, vars.items[i], CONSTANT(symbols[i].i));
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        if (param.buffer)
            add_param(&c, param.buffer);
        else
            PUSH(arena, c.program->params,
                 (ProgramParam){.name = param.var->name, .dtype = param.var->dtype});
    }
    if (func->result.code > TYPE_HANDLE) {
        c.result = buffer_new(arena, (Buffer){.name = "the result", .dtype = func->result});
        add_param(&c, c.result);
    }
    const double filling = (double)c.program->cell_count / CELLS_PER_ITERATION;
    compile_stmt(&c, func->body);
    c.program->least_iterations = fmax(c.program->least_iterations, filling);
    emit_code(&c, (Instruction){.op = I_END});
    c.program->code = link_code(&c);
    return c.program;
}
