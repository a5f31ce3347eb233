/* Running an iterator map backwards: a fusion's value is cut into its digits, and an iterator's
 * value is put together from the digits that were taken of it. */
#include "ir/arith/iter_reader.h"

#include "ir/base/map.h"

typedef struct {
    Analyzer *an;
    Arena *arena;
    IterNodes order; /* each after those that it is made of */
    Map values;
} Inversion;

static void list_sources(Inversion *in, IterSum sum)
{
    EACH (i, sum.splits) {
        IterNode *node = node_of(sum.splits.items[i].source);
        if (map_get(&in->values, node))
            continue;
        map_put(in->arena, &in->values, node, expr_int(in->arena, sum.base->dtype, 0));
        list_sources(in, node->iter.sum);
        PUSH(in->arena, in->order, node);
    }
}

static void hand_down(Inversion *in, IterSum sum, const Expr *value)
{
    Arena *arena = in->arena;
    value = expr_sub(arena, value, sum.base);
    EACH (i, sum.splits) {
        const IterSplit split = sum.splits.items[i];
        const Expr *digit =
            expr_op(arena, expr_is_int(split.scale, -1) ? OP_MUL : OP_FLOORDIV, value, split.scale);
        if (i > 0)
            digit = expr_floormod(arena, digit, split.extent);
        map_put(arena, &in->values, split.source,
                expr_add(arena, map_get(&in->values, split.source),
                         expr_mul(arena, digit, split.lower_factor)));
    }
}

/* Written by tile and place within it, the form in which the outputs hold `value`. */
static const Expr *is_padding(const Inversion *in, const IterNode *node, const Expr *value)
{
    Arena *arena = in->arena;
    const Expr *size = node->alignment, *padding = expr_bool(arena, false);
    const Expr *tile = expr_floordiv(arena, value, size),
               *place = expr_floormod(arena, value, size);
    if (node->origin)
        padding = expr_and(arena, expr_op_int(arena, OP_NE, node->shift, 0),
                           expr_and(arena, expr_op_int(arena, OP_EQ, tile, 0),
                                    expr_lt(arena, place, node->shift)));
    if (iter_divisible(in->an, node->end, size))
        return padding;
    const Expr *missing = expr_floormod(arena, node->end, expr_negate(arena, size));
    const Expr *after = expr_and(arena, expr_eq(arena, tile, expr_floordiv(arena, node->end, size)),
                                 expr_ge(arena, place, expr_floormod(arena, node->end, size)));
    return expr_or(arena, padding, expr_and(arena, expr_op_int(arena, OP_NE, missing, 0), after));
}

Exprs iter_map_invert(Analyzer *an, IterSums indices, Domain domain, Exprs outputs,
                      const Expr **padding)
{
    Arena *arena = analyzer_arena(an);
    Inversion in = {.an = an, .arena = arena};
    EACH (i, indices)
        list_sources(&in, indices.items[i]);
    for (int i = indices.count - 1; i >= 0; i--)
        hand_down(&in, indices.items[i], outputs.items[i]);

    Exprs inputs = {NEW_ARRAY(arena, const Expr *, domain.count), domain.count, 0};
    for (int i = in.order.count - 1; i >= 0; i--) {
        const Iter *iter = &in.order.items[i]->iter;
        const Expr *value = map_get(&in.values, iter);
        if (iter->var)
            inputs.items[domain_find(domain, iter->var)] = expr_sub(arena, value, iter->sum.base);
        else
            hand_down(&in, iter->sum, value);
    }
    *padding = expr_bool(arena, false);
    EACH (i, in.order) {
        const IterNode *node = in.order.items[i];
        if (node->end)
            *padding = expr_or(arena, *padding, is_padding(&in, node, map_get(&in.values, node)));
    }
    return inputs;
}
