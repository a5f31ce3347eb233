/* Temporaries as built code holds them (see ir/analysis/lifetime.h).
 *
 * Each keeps its full shape, and a cell records the life in which it was written: a hash of the
 * counters of the loops whose iterations renew the buffer. Clearing the cells instead would cost
 * the whole buffer for each iteration, and wipe what other threads still use. */
#include "ir/interp/compiler.h"

#include "ir/analysis/lifetime.h"

#define LIFE_MULTIPLIER INT64_C(0x9e3779b1)

void enter_loop(Compiler *c, const Stmt *loop, Operand counter, Operand copy)
{
    const OpenLoop open = {loop, counter, copy, c->place.loops};
    c->place.loops = arena_copy(c->arena, &open, sizeof open);
}

/* By its variable, since the loops of a launch may have been rebuilt in another order. */
const OpenLoop *open_home(const Compiler *c, const Storage *storage)
{
    const OpenLoop *loop = storage->home ? c->place.loops : NULL;
    while (loop && loop->stmt->loop.var != storage->home->loop.var)
        loop = loop->outer;
    return loop;
}

static Operand compile_less(Compiler *c, Operand a, Operand b)
{
    return operand_reached(c, operand_add(c, a, b, -1)).max < 0
               ? CONSTANT(1)
               : compile_binary(c, OP_LT, DT_INT64, a, b);
}

/* A range that depends on memory cannot bound an allocation, and so stands for all. */
static Operand lies_in(Compiler *c, Region region, Exprs spelled, Operands indices)
{
    Operand inside = CONSTANT(1);
    for (int i = 0; i < indices.count && i < region.ranges.count; i++) {
        const Range range = region.ranges.items[i];
        if (range.min == spelled.items[i] || range.min->holds || range.extent->holds)
            continue;
        const Operand offset = operand_add(c, indices.items[i], compile_expr(c, range.min, 0), -1);
        inside = compile_binary(c, OP_MUL, DT_INT64, inside, compile_less(c, CONSTANT(-1), offset));
        inside = compile_binary(c, OP_MUL, DT_INT64, inside,
                                compile_less(c, offset, compile_expr(c, range.extent, 0)));
    }
    return inside;
}

/* A block that declares no region of the buffer does not restrict it. */
static Operand is_declared(Compiler *c, const Buffer *buffer, Exprs spelled, Operands indices)
{
    const Block *block = c->place.block;
    Operand declared = CONSTANT(0);
    bool is_restricted = false;
    for (int side = 0; block && side < 2; side++) {
        const Regions regions = side ? block->reads : block->writes;
        EACH (i, regions) {
            if (regions.items[i].buffer != buffer)
                continue;
            const Operand inside = lies_in(c, regions.items[i], spelled, indices);
            if (is_constant(inside) && inside.constant)
                return inside;
            declared = compile_binary(c, OP_MAX, DT_INT64, declared, inside);
            is_restricted = true;
        }
    }
    return is_restricted ? declared : CONSTANT(1);
}

/* The owner of a cell, not its life, tells blocks and threads apart. */
int compile_life(Compiler *c, const View *view, Exprs spelled, Operands indices)
{
    Operand life = CONSTANT(0);
    for (const OpenLoop *loop = open_home(c, view->storage); loop; loop = loop->outer)
        if (thread_axis(loop->stmt) < 0 && !iterations_share(loop->stmt, view->storage->buffer))
            life = operand_add(c, loop->counter, life, LIFE_MULTIPLIER);
    return in_register(c, operand_add(c, is_declared(c, view->buffer, spelled, indices), life, 2));
}
