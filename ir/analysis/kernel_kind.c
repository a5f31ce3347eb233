/* Classifies each innermost block by its axes and its update; the most demanding one names the
 * function. */
#include "ir/analysis/kernel_kind.h"

#include "ir/query.h"

typedef enum { KIND_MATMUL, KIND_REDUCTION, KIND_INJECTIVE, KIND_OTHER } Kind;

static int axes_in(const Block *block, const Expr *index)
{
    int count = 0;
    EACH (i, block->axes)
        count += expr_uses(index, block->axes.items[i].var);
    return count;
}

/* An index such as `h + r` slides a window, as a convolution does. */
static bool slides_window(Arena *arena, const Block *block, const Expr *operand)
{
    Exprs loads = {0};
    expr_collect_loads(arena, operand, &loads);
    EACH (i, loads)
        EACH (k, loads.items[i]->args)
            if (axes_in(block, loads.items[i]->args.items[k]) > 1)
                return true;
    return false;
}

/* C[...] = C[...] + a * b, where a and b share a reduce axis and differ in a spatial one. */
static bool is_matmul(Arena *arena, const Block *block)
{
    const Stmt *store = block->body;
    if (store->kind != STMT_STORE || !expr_is_op(store->store.value, OP_ADD))
        return false;
    const Expr *sum = store->store.value;
    const bool is_first = sum->a->kind == EXPR_LOAD && sum->a->buffer == store->store.buffer;
    const Expr *product = without_casts(is_first ? sum->b : sum->a);
    if (!expr_is_op(product, OP_MUL) || !(product->a->holds & product->b->holds & HAS_LOAD) ||
        slides_window(arena, block, product))
        return false;
    bool shares_term = false, differs = false;
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        const int users = expr_uses(product->a, axis->var) + expr_uses(product->b, axis->var);
        shares_term |= axis->kind == AXIS_REDUCE && users == 2;
        differs |= axis->kind == AXIS_SPATIAL && users == 1;
    }
    return shares_term && differs;
}

static Kind block_kind(Arena *arena, const Block *block)
{
    Kind kind = KIND_INJECTIVE;
    EACH (i, block->axes) {
        if (block->axes.items[i].kind == AXIS_REDUCE)
            return is_matmul(arena, block) ? KIND_MATMUL : KIND_REDUCTION;
        if (block->axes.items[i].kind != AXIS_SPATIAL)
            kind = KIND_OTHER;
    }
    return kind;
}

static Kind classify(Arena *arena, const Func *func, const Stmt **main_block)
{
    const Stmts blocks = stmt_blocks(arena, func->body);
    Kind best = KIND_OTHER;
    bool has_other = false;
    *main_block = NULL;
    EACH (i, blocks) {
        const Stmt *block = blocks.items[i];
        if (block == func->body || block->block->body->holds & HAS_BLOCK)
            continue;
        const Kind kind = block_kind(arena, block->block);
        has_other |= kind == KIND_OTHER;
        if (kind < best || (kind == KIND_INJECTIVE && best == kind)) {
            best = kind;
            *main_block = block;
        }
    }
    if (best == KIND_INJECTIVE && has_other) {
        *main_block = NULL;
        return KIND_OTHER;
    }
    return best;
}

const char *kernel_kind(Arena *arena, const Func *func)
{
    static const char *const names[] = {KERNEL_KINDS};
    const Stmt *block;
    return names[classify(arena, func, &block)];
}

const Stmt *kernel_main_block(Arena *arena, const Func *func)
{
    const Stmt *block;
    classify(arena, func, &block);
    return block;
}
