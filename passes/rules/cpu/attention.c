/* Two products with reductions along rows between them run a band of rows at a time, so that the
 * scores never leave the cache.
 *
 *     parallel over batches
 *         pack the keys and the values
 *         for each band: its scores; the stages on their rows; its part of the second product
 *
 * Each part is scheduled as it would be alone, with a band for a tile's rows; merge joins them. */
#include "passes/rules/cpu/plan.h"

#include "passes/schedule/scope.h"

void band_add_nest(Plan *p, Values batches, Value bands)
{
    Schedule *s = p->s;
    bool has_batches = false;
    EACH (i, batches)
        has_batches |= loop_size(s, batches.items[i]) != 1;
    if (has_batches)
        PUSH(s->arena, p->band->batch_loops, fuse_if_several(s, batches));
    else
        fuse_if_several(s, values_join(s, batches, VALUES(bands)));
}

/* The first pending reduction that the block's output reaches through spatial stages, or ABSENT. */
static Value next_reduction(Plan *p, Value block)
{
    enum { LONGEST_PATH = 8 };
    for (int i = 0; i < LONGEST_PATH; i++) {
        const Stmts consumers = sch_consumers(p->s, sch_stmt(p->s, block));
        block = consumers.count ? plan_pending_handle(p, consumers.items[0]) : ABSENT;
        if (!is_present(block) || !stage_is_spatial(p->s, block))
            return block;
    }
    return ABSENT;
}

void schedule_attention(Plan *p, Value scores)
{
    Schedule *s = p->s;
    const Value reduction = next_reduction(p, scores);
    Value product = reduction;
    while (is_present(product) && !handle_set_has(p->products, product))
        product = next_reduction(p, product);
    if (!is_present(product) || product.id == reduction.id)
        refuse(s, NO_NODES, "no reduction and second product follow");
    const Exprs rows = leading_extents(s, reduction);
    const Value ends[] = {scores, product};
    for (int i = 0; i < COUNT_OF(ends); i++) {
        const Exprs own = leading_extents(s, ends[i]);
        if (!rows.count || own.count != rows.count + 1 ||
            !exprs_equal(SLICE(Exprs, own, 0, rows.count), rows))
            refuse(s, NO_NODES, "the products do not have the rows of the reduction");
    }

    Band band = {.height = ABSENT};
    p->band = &band;
    for (int i = 0; i < COUNT_OF(ends); i++) {
        schedule_tiles(p, ends[i]);
        plan_mark_done(p, ends[i]);
    }
    schedule_rows(p, reduction);
    p->band = NULL;
    if (!can_merge_nests(s, VALUES(scores, reduction, product)))
        refuse(s, NO_NODES, "another stage needs the scores before the second product");

    const Value *batches = band.batch_loops.items;
    const Value batch = band.batch_loops.count == COUNT_OF(ends) + 1
                            ? DO(s, merge, LIST(batches[0], batches[2], batches[1]))
                            : ABSENT;
    const int level = is_present(batch);
    const Value bands = DO(
        s, merge,
        LIST(loop_at(s, scores, level), loop_at(s, reduction, level), loop_at(s, product, level)));
    run_in_parallel(p, values_join(s, VALUES(batch), VALUES(band.packs_first ? bands : ABSENT)));
}
