/* Sorts a contraction's axes into roles, and reindexes it into a plain batched matmul. */
#include "passes/rules/contraction.h"

enum { IN_A = 1, IN_B = 2, IN_C = 4, MOST_AXES = 64 };

/* The operands that use an axis of each role. */
static const unsigned users[ROLE_COUNT] = {
    [ROLE_BATCH] = IN_A | IN_B | IN_C,
    [ROLE_ROW] = IN_A | IN_C,
    [ROLE_COLUMN] = IN_B | IN_C,
    [ROLE_TERM] = IN_A | IN_B,
};

static AxisSet element_axes(Schedule *s, const Stmt *node, Region region)
{
    EACH (i, region.ranges)
        if (!expr_is_int(region.ranges.items[i].extent, 1))
            refuse(s, NODES(node), "{0} uses a range of %s, not one element", region.buffer->name);
    return region_axes(node->block, region);
}

static Role role_of(Schedule *s, const Stmt *node, const Axis *axis, unsigned used_by)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (users[role] == used_by &&
            axis->kind == (role == ROLE_TERM ? AXIS_REDUCE : AXIS_SPATIAL))
            return role;
    refuse(s, NODES(node),
           "the axis %s of {0} is not a batch, a row, a column or a term of a product",
           axis->var->name);
}

static Contraction contraction_of(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    if (b->reads.count != 2 || b->writes.count != 1)
        refuse(s, NODES(node), "a product has 2 operands and 1 result, but {0} has %d and %d",
               b->reads.count, b->writes.count);
    if (b->axes.count > MOST_AXES)
        refuse(s, NODES(node), "{0} has more than %d axes", MOST_AXES);
    const Region operands[] = {b->reads.items[0], b->reads.items[1], b->writes.items[0]};
    AxisSet used[3];
    for (int i = 0; i < 3; i++)
        used[i] = element_axes(s, node, operands[i]);

    Contraction c = {.block = block,
                     .size = {1, 1, 1, 1},
                     .a = operands[0].buffer->dtype,
                     .b = operands[1].buffer->dtype,
                     .c = operands[2].buffer->dtype};
    EACH (i, b->axes) {
        const Axis *axis = &b->axes.items[i];
        if (expr_is_int(axis->domain.extent, 1))
            continue;
        unsigned used_by = 0;
        for (int k = 0; k < 3; k++)
            used_by |= (unsigned)axes_include(used[k], i) << k;
        const Role role = role_of(s, node, axis, used_by);
        c.axes[role] |= (AxisSet)1 << i;
        c.size[role] = size_product(c.size[role], static_size(axis->domain.extent));
    }
    if (!c.axes[ROLE_TERM])
        refuse(s, NODES(node), "{0} has no reduce axis longer than 1");
    if (!c.axes[ROLE_ROW] || !c.axes[ROLE_COLUMN])
        refuse(s, NODES(node), "an operand of {0} is a vector, not a matrix");
    return c;
}

Contraction find_contraction(Schedule *s)
{
    const unsigned spatial = 1U << AXIS_SPATIAL, reduce = 1U << AXIS_REDUCE;
    const Values blocks = top_blocks(s);
    Values reductions = {0};
    EACH (i, blocks) {
        const Stmt *node = sch_stmt(s, blocks.items[i]);
        unsigned kinds = 0;
        EACH (k, node->block->axes)
            kinds |= 1U << node->block->axes.items[k].kind;
        if (kinds == (spatial | reduce))
            PUSH(s->arena, reductions, blocks.items[i]);
        else if (kinds != spatial)
            refuse(s, NODES(node), "{0} is neither elementwise nor a reduction with spatial axes");
    }
    Contraction c = contraction_of(s, only_reduction(s, reductions));
    c.blocks = blocks;
    return c;
}

/* From the axes in `among` to one fused index for each role that `operands` all use. */
static Value fusing_map(Schedule *s, const Block *block, const Contraction *c, AxisSet among,
                        unsigned operands)
{
    Arena *arena = s->arena;
    const Expr *fused[ROLE_COUNT] = {0};
    Exprs params = {0}, results = {0};
    /* Digits of one fused index join again only if no cast stands between them. */
    DType widest = block->axes.items[0].domain.extent->dtype;
    EACH (i, block->axes)
        widest = dtype_common(widest, block->axes.items[i].domain.extent->dtype);
    EACH (i, block->axes) {
        if (!axes_include(among, i))
            continue;
        const Expr *extent = expr_convert(arena, widest, block->axes.items[i].domain.extent);
        const Expr *var = expr_var(arena, arena_printf(arena, "i%d", params.count), extent->dtype);
        PUSH(arena, params, var);
        for (Role role = 0; role < ROLE_COUNT; role++)
            if (axes_include(c->axes[role], i))
                fused[role] =
                    fused[role] ? expr_add(arena, expr_mul(arena, fused[role], extent), var) : var;
    }
    for (Role role = 0; role < ROLE_COUNT; role++)
        if ((users[role] & operands) == operands)
            PUSH(arena, results,
                 fused[role] ? fused[role] : expr_int(arena, params.items[0]->dtype, 0));
    return index_map_value(s, params, results);
}

const Value *contraction_to_matmul(Schedule *s, Value block, int64_t rows, int64_t columns,
                                   int64_t terms)
{
    const Value copy_a = DO(s, reindex, block, LIST(STR("read"), INT(0)));
    const Value copy_b = DO(s, reindex, block, LIST(STR("read"), INT(1)));
    const Value copy_c = DO(s, reindex, block, LIST(STR("write"), INT(0)));

    const Contraction c = contraction_of(s, block);
    const Block *b = block_of(s, block);
    DO(s, transform_layout, copy_a, LIST(STR("write"), INT(0)),
       fusing_map(s, b, &c, region_axes(b, b->reads.items[0]), IN_A));
    DO(s, transform_layout, copy_b, LIST(STR("write"), INT(0)),
       fusing_map(s, b, &c, region_axes(b, b->reads.items[1]), IN_B));
    DO(s, transform_layout, copy_c, LIST(STR("read"), INT(0)),
       fusing_map(s, b, &c, region_axes(b, b->writes.items[0]), IN_C));
    DO(s, transform_block_layout, block, fusing_map(s, b, &c, ALL_AXES, 0));

    DO(s, pad_einsum, block, LIST(INT(1), INT(rows), INT(columns), INT(terms)));
    return loops_exactly(s, block, ROLE_COUNT);
}
