/* Proves that reads see written cells, and that new instances of a block stay in bounds and divide
 * by no 0. */
#include "passes/directives/availability.h"

#include "ir/query.h"
#include "passes/rewrite/sliding_window.h"

Accesses reads_of_block(Schedule *s, const Stmt *block)
{
    Accesses reads = {0};
    Buffers seen = {0};
    const Accesses own = sch_footprint(s, block).list;
    EACH (i, own) {
        const Buffer *buffer = own.items[i].buffer;
        if (own.items[i].is_write || buffers_find(seen, buffer) >= 0)
            continue;
        PUSH(s->arena, seen, buffer);
        const Accesses all = sch_accesses_to(s, buffer);
        EACH (k, all) {
            const Access *access = &all.items[k];
            if (!access->is_write && (access->stmt->id == block->id ||
                                      (access->block && sch_encloses(s, block, access->block))))
                PUSH(s->arena, reads, *access);
        }
    }
    return reads;
}

static bool is_filled(Schedule *s, Access read)
{
    if (func_has_param(s->state.func, read.buffer))
        return true;
    read = with_positive_sizes(s, read);
    const Accesses accesses = sch_accesses_to(s, read.buffer);
    return producing_depth(s->arena, &read, accesses) >= allocation_depth(&read, accesses);
}

static bool stays_in_bounds(Schedule *s, Access access)
{
    access = with_positive_sizes(s, access);
    return access_out_of_bounds(s->arena, &access).answer == ANSWER_NEVER;
}

bool is_available(Schedule *s, Access read)
{
    return stays_in_bounds(s, read) && is_filled(s, read);
}

const Access *unfilled_read(Schedule *s, const Buffer *buffer)
{
    const Accesses accesses = sch_accesses_to(s, buffer);
    EACH (i, accesses)
        if (!accesses.items[i].is_write && !is_filled(s, accesses.items[i]))
            return &accesses.items[i];
    return NULL;
}

void require_writes_in_bounds(Schedule *s, const Stmt *block)
{
    const Accesses accesses = sch_footprint(s, block).list;
    EACH (i, accesses)
        if (accesses.items[i].is_write && !stays_in_bounds(s, accesses.items[i]))
            refuse_unsafe(s, NODES(block), "{0} would compute more, and %s could then leave %s",
                          expr_text(s->arena, accesses.items[i].spelled),
                          accesses.items[i].buffer->name);
}

void require_room_to_grow(Schedule *s, const Stmt *block, bool has_new_instances)
{
    block = sch_current(s, block);
    const Accesses reads = reads_of_block(s, block);
    EACH (i, reads) {
        const Access read = reads.items[i];
        if (!stmt_really_writes(block, read.buffer) &&
            !(has_new_instances ? is_available : is_filled)(s, read))
            refuse_unsafe(
                s, NODES(block),
                "{0} would compute more, and %s could then go outside the valid data of %s",
                expr_text(s->arena, read.spelled), read.buffer->name);
    }
    if (!has_new_instances)
        return;
    require_writes_in_bounds(s, block);
    require_no_new_divisor(s, block, block_vars(s->arena, block->block));
}

void require_no_new_divisor(Schedule *s, const Stmt *block, Exprs vars)
{
    const Stmt *work = stmt_seq(s->arena, STMTS(block->block->init, block->block->body));
    const Stmts lets = find_stmts(s->arena, work, (NodeQuery){.kinds = KIND(STMT_BIND)});
    EACH (i, lets)
        if (expr_uses_any(lets.items[i]->bind.value, vars))
            PUSH(s->arena, vars, lets.items[i]->bind.var);
    const Exprs operations = find_exprs(s->arena, work, (NodeQuery){.kinds = KIND(EXPR_BINARY)});
    EACH (i, operations) {
        const Expr *e = operations.items[i];
        if (expr_is_division(e) && dtype_is_integer(e->dtype) && expr_uses_any(e->b, vars) &&
            !can_prove(sch_analyzer_at(s, block), expr_op_int(s->arena, OP_GT, e->b, 0)))
            refuse_unsafe(s, NODES(block),
                          "{0} would compute more, and the divisor %s could then be 0",
                          expr_text(s->arena, e->b));
    }
}
