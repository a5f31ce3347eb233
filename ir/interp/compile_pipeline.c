/* Software pipelines. A statement of stage s runs its iteration i in round i + s, at its place in
 * the pipeline's order. A temporary has a copy for each iteration that is under way. A pipeline
 * that is a statement of another runs there in three sections. */
#include "ir/interp/compiler.h"

#include "ir/analysis/pipeline.h"
#include "ir/query.h"

#include <math.h>

typedef enum { PROLOGUE, STEADY_STATE, EPILOGUE, ALL_ROUNDS } Section;

/* Annotations that do not fit cannot be built, so the loop stays as it is written. */
static bool read_pipeline(Compiler *c, const Stmt *loop, SoftwarePipeline *pipeline)
{
    return !c->mode.as_written &&
           software_pipeline_of(c->arena, loop, pipeline) == PIPELINE_VALID &&
           (loop->loop.kind == LOOP_SERIAL || loop->loop.kind == LOOP_UNROLLED) &&
           pipeline->parts.count > 1;
}

void count_pipeline_copies(Compiler *c, const Stmt *body)
{
    const Stmts loops = find_stmts(c->arena, body, (NodeQuery){.kinds = KIND(STMT_FOR)});
    EACH (i, loops) {
        SoftwarePipeline pipeline;
        if (!read_pipeline(c, loops.items[i], &pipeline))
            continue;
        double *copies = NEW(c->arena, double);
        *copies = pipeline_copies(c, loops.items[i]) * (double)(pipeline.last_stage + 1);
        map_put(c->arena, &c->copies, loops.items[i], copies);
        EACH (k, pipeline.parts)
            if (is_software_pipeline(pipeline.parts.items[k]))
                map_put(c->arena, &c->copies, pipeline.parts.items[k], copies);
    }
}

double pipeline_copies(const Compiler *c, const Stmt *loop)
{
    const double *copies = loop ? map_get(&c->copies, loop) : NULL;
    return copies ? *copies : 1;
}

/* A part runs whole, in its first slot; TVM gives each statement of a block a slot of its own. */
static bool is_torn(const SoftwarePipeline *pipeline, int part)
{
    const int64_t first = pipeline->first_slots.items[part];
    const int64_t end = part + 1 < pipeline->parts.count ? pipeline->first_slots.items[part + 1]
                                                         : pipeline->stages.count;
    for (int64_t slot = first + 1; slot < end; slot++)
        if (pipeline->stages.items[slot] != pipeline->stages.items[first])
            return true;
    return false;
}

static bool can_overlap(const Stmt *loop, const SoftwarePipeline *pipeline)
{
    const Stmt *body = loop->loop.body;
    EACH (i, pipeline->parts) {
        const StmtKind kind = pipeline->parts.items[i]->kind;
        if (kind == STMT_BIND || kind == STMT_ALLOC || kind == STMT_DECL ||
            (kind == STMT_BLOCK && is_torn(pipeline, i)))
            return false;
    }
    return !loop->loop.step && !(body->holds & HAS_JUMP) &&
           !(body->kind == STMT_BLOCK && body->block->init);
}

/* The slot that runs next after `previous`, or first if that is -1. */
static int next_slot(const SoftwarePipeline *pipeline, int previous)
{
    const int64_t *orders = pipeline->orders.items;
    int next = -1;
    EACH (i, pipeline->orders)
        if ((previous < 0 || orders[i] > orders[previous]) &&
            (next < 0 || orders[i] < orders[next]))
            next = i;
    return next;
}

static void compile_rounds(Compiler *c, const Stmt *loop, const SoftwarePipeline *pipeline,
                           Section section, Operand outer_copy);

static void compile_slot(Compiler *c, const Stmt *loop, const SoftwarePipeline *pipeline, int slot)
{
    int part = pipeline->parts.count - 1;
    while (pipeline->first_slots.items[part] > slot)
        part--;
    const Stmt *body = loop->loop.body, *s = pipeline->parts.items[part];
    const Section section = (Section)(slot - pipeline->first_slots.items[part]);
    c->place.in_pipeline = true;
    const int skip = body->kind == STMT_BLOCK ? open_block(c, body->block) : 0;
    c->place.in_pipeline = false;
    SoftwarePipeline inner;
    if (read_pipeline(c, s, &inner))
        compile_rounds(c, s, &inner, section, c->place.loops->copy);
    else if (section == (is_software_pipeline(s) ? STEADY_STATE : 0))
        compile_stmt(c, s);
    if (body->kind == STMT_BLOCK)
        close_block(c, body->block, skip);
}

static void compile_rounds(Compiler *c, const Stmt *loop, const SoftwarePipeline *pipeline,
                           Section section, Operand outer_copy)
{
    if (!can_overlap(loop, pipeline)) {
        emit_fault(c, FAULT_OPAQUE,
                   "the pipeline of loop %s has a step, a jump, an init, a declaration or a block "
                   "in two stages",
                   loop->loop.var->name);
        return;
    }
    const Operand min = compile_expr(c, loop->loop.min, 0);
    const Operand count = compile_expr(c, loop->loop.extent, 0);
    const Operand depth = CONSTANT(pipeline->last_stage);
    const Operand starts[] = {CONSTANT(0), depth, compile_binary(c, OP_MAX, DT_INT64, count, depth),
                              operand_add(c, count, depth, 1)};
    const Operand first = starts[section == ALL_ROUNDS ? PROLOGUE : section];
    const Operand rounds =
        operand_add(c, starts[section == ALL_ROUNDS ? section : section + 1], first, -1);
    const int top = new_label(c), end = new_label(c), limit = in_register(c, rounds);
    const Reached iterations = reached_between(0, fmax(operand_reached(c, count).max - 1, 0));
    count_iterations(c, operand_reached(c, rounds));
    c->place.trips = 0;
    const Place outer = c->place;

    open_level(c);
    const int round = in_register(c, new_register(c, ANY_VALUE, 0));
    emit_code(c, (Instruction){I_LOOP, round, limit, .target = end});
    emit_label(c, top);
    for (int slot = next_slot(pipeline, -1); slot >= 0; slot = next_slot(pipeline, slot)) {
        const int skip = new_label(c);
        const Operand stage = CONSTANT(pipeline->stages.items[slot]);
        const Operand due =
            operand_add(c, operand_add(c, operand_of(c, round), first, 1), stage, -1);
        emit_branch(c, I_JUMP_LE, due, CONSTANT(-1), skip);
        emit_branch(c, I_JUMP_LE, count, due, skip);
        const int source = in_register(c, due);
        open_level(c);
        const Operand counter = new_register(c, iterations, operand_sources(c, count));
        emit_code(c, (Instruction){I_MOVE, in_register(c, counter), .a = source});
        const Operand copy =
            compile_binary(c, OP_FLOORMOD, DT_INT64, counter, CONSTANT(depth.constant + 1));
        enter_loop(c, loop, counter, operand_add(c, copy, outer_copy, depth.constant + 1));
        bind_scalar(c, loop->loop.var, operand_add(c, min, counter, 1));
        compile_slot(c, loop, pipeline, slot);
        close_level(c);
        emit_label(c, skip);
        c->place = outer;
    }
    yield_if_needed(c);
    emit_code(c, (Instruction){I_NEXT, round, limit, .target = top});
    close_level(c);
    emit_label(c, end);
    map_put(c->arena, &c->variables, loop->loop.var, NULL);
}

bool compile_pipeline(Compiler *c, const Stmt *loop)
{
    SoftwarePipeline pipeline;
    if (!read_pipeline(c, loop, &pipeline))
        return false;
    compile_rounds(c, loop, &pipeline, ALL_ROUNDS, CONSTANT(0));
    return true;
}
