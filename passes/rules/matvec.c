/* Tells the matrix from the vectors by the axes that each uses, and orders the loops as the matrix
 * lies. */
#include "passes/rules/matvec.h"

#include "ir/query.h"

Buffers matvec_vectors(Schedule *s, Value block, AxisSet counted)
{
    require_sum(s, block);
    const Stmt *node = sch_stmt(s, block);
    const Block *sum = node->block;
    if (!region_axes(sum, sum->writes.items[0]))
        refuse(s, NODES(node), "{0} computes one number, not a vector");
    int axis_count = 0;
    EACH (i, sum->axes)
        axis_count += axes_include(counted, i);
    Buffers vectors = {0};
    EACH (i, sum->reads) {
        const int used = axes_count(region_axes(sum, sum->reads.items[i]) & counted);
        if (used > 0 && used < axis_count)
            PUSH(s->arena, vectors, sum->reads.items[i].buffer);
    }
    if (vectors.count == 0)
        refuse(s, NODES(node), "{0} multiplies by no vector");
    if (vectors.count == sum->reads.count)
        refuse(s, NODES(node), "no operand of {0} is a matrix that depends on all of its axes");
    return vectors;
}

Matvec matvec_find(Schedule *s, Values stages, AxisSet counted)
{
    const MainStage stage = main_and_epilogue(s, stages);
    const Buffers vectors = matvec_vectors(s, stage.main, counted);
    const size_t axes = strlen(stage_kinds(s, stage.main));
    if (axes != 2 && axes != 3)
        refuse(s, NODES(sch_stmt(s, stage.main)), "{0} has %zu axes longer than 1, not 2 or 3",
               axes);
    return (Matvec){.stage = stage, .vectors = vectors};
}

MatvecLoops matvec_sort_loops(Schedule *s, Matvec *product, AxisSet counted, bool unpack)
{
    const Value block = product->stage.main;
    const Stmt *node = sch_stmt(s, block);
    const AccessOrder order = dominant_read_order(s, block, counted);
    if (expr_uses_any(order.offset, block_vars(s->arena, node->block)))
        refuse(s, NODES(node), "{0} does not read its matrix at regular strides");
    const AxisSet batch = axes_of_every_operand(node->block);
    const Value *loops = loops_exactly(s, block, node->block->axes.count);

    MatvecLoops sorted = {0};
    EACH (i, order.digits) {
        const Digit digit = order.digits.items[i];
        Value loop = loops[digit.axis];
        if (unpack && digit.group > 1) {
            if (!digit.is_reduce || is_present(product->pack))
                refuse(s, NODES(node),
                       "the matrix of {0} is packed along more than its reduce axis");
            const Value *parts = SPLIT(s, loop, NONE, INT(digit.group));
            loop = parts[0], product->pack = parts[1];
        }
        Values *role = digit.is_reduce                   ? &sorted.terms
                       : axes_include(batch, digit.axis) ? &sorted.batch
                                                         : &sorted.rows;
        PUSH(s->arena, *role, loop);
        product->reduce_is_innermost = digit.is_reduce;
    }
    if (sorted.rows.count == 0 || sorted.terms.count == 0)
        refuse(s, NODES(node), "the matrix of {0} has no %s axis",
               sorted.rows.count ? "reduce" : "row");
    return sorted;
}

Matvec open_matvec(Schedule *s, const RuleRun *run)
{
    Matvec product = matvec_find(s, open_inlined(s, run), ALL_AXES);
    MatvecLoops loops = matvec_sort_loops(s, &product, ALL_AXES, true);
    const Value block = product.stage.main;
    if (!is_present(product.pack))
        product.pack = DO(s, add_unit_loop, block);
    if (loops.batch.count == 0)
        PUSH(s->arena, loops.batch, DO(s, add_unit_loop, block));

    reorder_loops(s, values_join(s, values_join(s, loops.batch, loops.rows),
                                 values_join(s, loops.terms, VALUES(product.pack))));
    product.batch = fuse_loops(s, loops.batch);
    product.rows = fuse_loops(s, loops.rows);
    product.terms = fuse_loops(s, loops.terms);
    loops_exactly(s, block, 4);
    return product;
}
