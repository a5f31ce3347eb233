/* A match-buffer is a window into its source. Buffers on the same data agree on flat offsets. */
#include "ir/analysis/views.h"

const View *views_find(Views views, const Buffer *buffer)
{
    EACH (i, views)
        if (views.items[i].buffer == buffer)
            return &views.items[i];
    return NULL;
}

static bool through_window(Arena *arena, Ranges window, Exprs *indices)
{
    const int skipped = window.count - indices->count;
    Exprs outer = {0};
    for (int i = 0; skipped >= 0 && i < window.count; i++) {
        const Expr *start = window.items[i].min;
        PUSH(arena, outer,
             i < skipped ? start : expr_add(arena, start, indices->items[i - skipped]));
    }
    *indices = outer;
    return skipped >= 0;
}

static bool is_dense(const Buffer *buffer)
{
    return !buffer->strides.count &&
           (!buffer->elem_offset || buffer->elem_offset->kind == EXPR_INT);
}

static bool through_offset(Arena *arena, const Buffer *view, const Buffer *source, Exprs *indices)
{
    if (!dtype_equal(view->dtype, source->dtype) || !is_dense(view) || !is_dense(source))
        return false;
    const int64_t shift = (view->elem_offset ? view->elem_offset->value : 0) -
                          (source->elem_offset ? source->elem_offset->value : 0);
    if (!shift && exprs_equal(view->shape, source->shape))
        return true;
    const Expr *offset = expr_int(arena, DT_INT32, 0);
    EACH (i, *indices)
        offset = expr_add(arena, expr_mul(arena, offset, view->shape.items[i]), indices->items[i]);
    offset = expr_op_int(arena, OP_ADD, offset, shift);
    *indices = source->shape;
    UNSHARE(arena, *indices);
    for (int i = indices->count - 1; i >= 0; i--) {
        indices->items[i] = i ? expr_floormod(arena, offset, source->shape.items[i]) : offset;
        offset = i ? expr_floordiv(arena, offset, source->shape.items[i]) : offset;
    }
    return true;
}

bool views_resolve(Arena *arena, Views views, const Buffer **buffer, Exprs *indices)
{
    bool is_exact = true;
    for (const View *view; (view = views_find(views, *buffer)); *buffer = view->source.buffer)
        is_exact = is_exact && (view->source.ranges.count
                                    ? through_window(arena, view->source.ranges, indices)
                                    : through_offset(arena, *buffer, view->source.buffer, indices));
    return is_exact;
}
