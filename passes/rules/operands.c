/* Reads a block's declared regions as sets of axes, and as digits of an address. */
#include "passes/rules/operands.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"

AxisSet index_axes(const Block *block, const Expr *index)
{
    AxisSet set = 0;
    for (int i = 0; i < block->axes.count && i < 64; i++)
        if (expr_uses(index, block->axes.items[i].var))
            set |= (AxisSet)1 << i;
    return set;
}

AxisSet region_axes(const Block *block, Region region)
{
    AxisSet set = 0;
    EACH (i, region.ranges)
        set |= index_axes(block, region.ranges.items[i].min);
    return set;
}

AxisSet static_axes(const Block *block)
{
    AxisSet set = 0;
    for (int i = 0; i < block->axes.count && i < 64; i++)
        if (block->axes.items[i].domain.extent->kind == EXPR_INT)
            set |= (AxisSet)1 << i;
    return set;
}

AxisSet axes_of_every_operand(const Block *block)
{
    AxisSet set = ALL_AXES;
    EACH (i, block->reads)
        set &= region_axes(block, block->reads.items[i]);
    EACH (i, block->writes)
        set &= region_axes(block, block->writes.items[i]);
    return set;
}

static bool adds_to_its_cell(const Stmt *update)
{
    if (update->kind != STMT_STORE || !expr_is_op(update->store.value, OP_ADD))
        return false;
    const Expr *cell = update->store.value->a;
    return cell->kind == EXPR_LOAD && cell->buffer == update->store.buffer &&
           exprs_equal(cell->args, update->store.indices);
}

void require_sum(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    if (!node->block->init)
        refuse(s, NODES(node), "{0} %s",
               has_reduce_axis(node->block) ? "has no T.init" : "is elementwise, not a sum");
    require_reduction_block(s, node);
    if (node->block->writes.count != 1 || !adds_to_its_cell(node->block->body))
        refuse(s, NODES(node), "{0} is not a sum of the form out = out + term");
}

static const Expr *flat_address(Arena *arena, Region region)
{
    const Buffer *buffer = region.buffer;
    const Expr *address = expr_int(arena, DT_INT32, 0);
    EACH (i, region.ranges) {
        const Expr *index = region.ranges.items[i].min;
        if (buffer->strides.count)
            index = expr_mul(arena, index, buffer->strides.items[i]);
        else if (i > 0)
            address = expr_mul(arena, address, buffer->shape.items[i]);
        address = i > 0 ? expr_add(arena, address, index) : index;
    }
    return buffer->elem_offset ? expr_add(arena, address, buffer->elem_offset) : address;
}

static Region dominant_read(const Block *block, AxisSet counted)
{
    int best = 0, most = -1;
    EACH (i, block->reads) {
        const int used = axes_count(region_axes(block, block->reads.items[i]) & counted);
        if (used > most)
            best = i, most = used;
    }
    return block->reads.items[best];
}

AccessOrder dominant_read_order(Schedule *s, Value block, AxisSet counted)
{
    const Stmt *node = sch_stmt(s, block);
    const Axes axes = node->block->axes;
    if (node->block->reads.count == 0)
        refuse(s, NODES(node), "{0} reads no buffer");
    const Region read = dominant_read(node->block, counted);
    Domain domain = {0};
    EACH (i, axes)
        PUSH(s->arena, domain, (VarRange){axes.items[i].var, axes.items[i].domain});
    const IterSum sum =
        iter_sum_normalize(analyzer_new(s->arena), flat_address(s->arena, read), domain);

    const Exprs vars = block_vars(s->arena, node->block);
    AccessOrder order = {.offset = sum.base};
    EACH (i, sum.splits) {
        const IterSplit split = sum.splits.items[i];
        const int axis = split.source->var ? exprs_find(vars, split.source->var) : -1;
        const int64_t group = static_size(split.lower_factor);
        if (axis < 0 || group == SYMBOLIC)
            refuse(s, NODES(node), "{0} mixes several axes in one index of %s", read.buffer->name);
        PUSH(s->arena, order.digits,
             (Digit){axis, axes.items[axis].kind == AXIS_REDUCE, group, static_size(split.extent)});
    }
    return order;
}

bool epilogue_broadcasts(Schedule *s, Value block, Value epilogue)
{
    const Regions written = block_of(s, block)->writes;
    const Block *reader = block_of(s, epilogue);
    EACH (i, reader->reads) {
        const Region read = reader->reads.items[i];
        if (regions_find(written, read.buffer) >= 0 &&
            axes_count(region_axes(reader, read)) < reader->axes.count)
            return true;
    }
    return false;
}
