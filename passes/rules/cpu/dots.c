/* Sums of products of bytes, four terms to an instruction. */
#include "passes/rules/cpu/tiling.h"

static bool is_widened_byte(const Expr *factor, const Buffer *operand)
{
    return factor->kind == EXPR_CAST && dtype_equal(factor->dtype, DT_INT32) &&
           factor->a->kind == EXPR_LOAD && factor->a->buffer == operand &&
           dtype_is_integer(factor->a->dtype) && factor->a->dtype.bits == 8 &&
           factor->a->dtype.lanes == 1;
}

DotProduct dot_product_for(Plan *p, const Block *block, const Tiling *t)
{
    Arena *arena = p->s->arena;
    const Expr *sum = block->body->store.value, *term = sum->b;
    const int depth = block->axes.count - 1;
    if (p->cpu.dots == DOTS_NONE || t->group || !expr_is_op(sum, OP_ADD) ||
        !expr_is_op(term, OP_MUL) ||
        !is_widened_byte(term->a, block->reads.items[t->other].buffer) ||
        !is_widened_byte(term->b, block->reads.items[t->packed].buffer) ||
        block->axes.items[depth].kind != AXIS_REDUCE || axis_size(block, depth) % DOT_TERMS != 0 ||
        !term->a->a->args.count || LAST(term->a->a->args) != block->axes.items[depth].var)
        return (DotProduct){0};
    const bool a_is_signed = term->a->a->dtype.code == TYPE_INT;
    const bool b_is_signed = term->b->a->dtype.code == TYPE_INT;
    if (p->cpu.dots == DOTS_ARM)
        return (DotProduct){a_is_signed != b_is_signed ? NULL
                            : a_is_signed              ? "dot_4x4_i8i8s32_sdot"
                                                       : "dot_4x4_u8u8i32_hdot",
                            false};
    if (t->lanes < 8)
        return (DotProduct){0};
    const bool has_vnni = p->cpu.dots == DOTS_VNNI;
    return (DotProduct){arena_printf(arena, "dot_%dx4_%c8%c8i32_%s", (int)t->lanes,
                                     a_is_signed ? 'i' : 'u', b_is_signed ? 'i' : 'u',
                                     has_vnni ? "vnni" : "madd"),
                        !has_vnni || a_is_signed == b_is_signed};
}
