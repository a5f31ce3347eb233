/* An allocation shrinks to the cells that are really accessed while it lives, and gets the strides
 * that storage_align asks for. Declared regions play no part, so no cell can be left without room.
 */
#include "passes/lower/passes.h"

typedef struct {
    Intervals spans; /* of each dimension */
    int depth;       /* the number of variables defined around the allocation */
    bool is_shared;  /* so it needs room for all threads, wherever it is allocated */
    bool is_pinned;  /* its layout is visible through a pointer */
    Exprs starts;    /* NULL where a dimension stays whole */
    const Buffer *shrunk;
} Extent;

typedef struct {
    Scope scope;
    Map extents;       /* by buffer */
    VarIntervals vars; /* of the loops and lets around a node */
    Exprs per_thread;  /* the variables that may differ among the threads of a block */
    Exprs guards;      /* around a node, on a GPU */
} Shrinker;

static Interval span_of(Shrinker *k, const Extent *extent, Range range)
{
    Arena *arena = k->scope.base.arena;
    if (range.min->kind == EXPR_RAMP && range.min->b->kind == EXPR_INT && range.min->b->value > 0)
        range =
            (Range){range.min->a, expr_int(arena, range.min->a->dtype,
                                           range.min->b->value * (range.min->dtype.lanes - 1) + 1)};
    if (range.min->dtype.lanes != 1 || range.min->holds & ~HAS_DIVISION ||
        range.extent->holds & ~HAS_DIVISION)
        return INTERVAL_EVERYTHING;
    Interval span = interval_of_range(arena, range);
    for (int i = k->vars.count - 1;
         i >= (extent->is_shared ? 0 : extent->depth) && interval_is_bounded(span); i--) {
        const VarInterval inner = k->vars.items[i];
        if ((!expr_uses(span.min, inner.var) && !expr_uses(span.max, inner.var)) ||
            (i < extent->depth && exprs_find(k->per_thread, inner.var) < 0))
            continue;
        span = interval_is_bounded(inner.interval)
                   ? interval_eval_ends(k->scope.an, span, SLICE(VarIntervals, k->vars, i, i + 1))
                   : INTERVAL_EVERYTHING;
    }
    return interval_is_bounded(span) ? span : INTERVAL_EVERYTHING;
}

/* A cooperative fetch has more threads than cells, and a guard against the rest. Under `x < n`,
 * an index is at most `index + step * (n - 1 - x)`, in which their common variables may cancel. */
static Interval guarded_span_of(Shrinker *k, const Extent *extent, Range range)
{
    Arena *arena = k->scope.base.arena;
    Analyzer *an = k->scope.an;
    Interval span = span_of(k, extent, range);
    for (int i = 0; extent->is_shared && interval_is_bounded(span) && i < k->guards.count; i++) {
        const Expr *guard = k->guards.items[i], *var = guard->a;
        while (var->kind == EXPR_BINARY)
            var = var->a;
        if (var->kind != EXPR_VAR || !dtype_equal(guard->a->dtype, range.min->dtype) ||
            !expr_uses(range.min, var))
            continue;
        const Expr *last = expr_op_int(arena, OP_SUB, guard->b, 1);
        const Expr *step = simplify(
            an, expr_floordiv(arena, step_along(an, range.min, var),
                              expr_op_int(arena, OP_MAX, step_along(an, guard->a, var), 1)));
        const Expr *bound =
            step->kind == EXPR_INT && step->value > 0
                ? simplify(an, expr_add(arena, range.min,
                                        expr_mul(arena, step, expr_sub(arena, last, guard->a))))
                : expr_replace(arena, range.min, EXPRS(guard->a),
                               EXPRS(expr_min(arena, guard->a, last)));
        const Interval lower = span_of(k, extent, (Range){bound, range.extent});
        if (interval_is_bounded(lower) && can_prove(an, expr_lt(arena, lower.max, span.max)))
            span.max = lower.max;
    }
    return span;
}

static void note_region(Shrinker *k, Region region)
{
    Extent *extent = map_get(&k->extents, region.buffer);
    for (int d = 0; extent && d < region.ranges.count; d++)
        extent->spans.items[d] = interval_union(k->scope.an, extent->spans.items[d],
                                                guarded_span_of(k, extent, region.ranges.items[d]));
}

static void note_cell(Shrinker *k, const Buffer *buffer, Exprs indices)
{
    Arena *arena = k->scope.base.arena;
    Region region = {buffer, {0}};
    for (int d = 0; map_get(&k->extents, buffer) && d < indices.count; d++)
        PUSH(arena, region.ranges,
             (Range){indices.items[d], expr_int(arena, k->scope.l->index_type, 1)});
    note_region(k, region);
}

static void pin(Shrinker *k, const Buffer *buffer)
{
    Extent *extent = map_get(&k->extents, buffer);
    if (extent)
        extent->is_pinned = true;
}

static const Expr *measure_expr(Rewriter *r, const Expr *e)
{
    Shrinker *k = (Shrinker *)r;
    if (e->kind == EXPR_LET)
        PUSH(r->arena, k->vars, (VarInterval){e->a, INTERVAL_EVERYTHING});
    if (e->kind == EXPR_LOAD)
        note_cell(k, e->buffer, e->args);
    if (e->kind == EXPR_DATA)
        pin(k, e->buffer);
    if (expr_is_call(e, BUILTIN_ADDRESS_OF) && e->args.items[0]->kind == EXPR_LOAD)
        pin(k, e->args.items[0]->buffer);
    return e->holds & (HAS_LOAD | HAS_DATA) ? expr_map(r, e) : e;
}

static void measure_declaration(Shrinker *k, const Stmt *s)
{
    Arena *arena = k->scope.base.arena;
    const Buffer *buffer = s->buffer;
    rewrite_expr(&k->scope.base, buffer->data);
    exprs_map(&k->scope.base, buffer->shape);
    if (s->kind != STMT_ALLOC || buffer->data || has_strides(buffer))
        return;
    Extent *extent = NEW(arena, Extent);
    extent->depth = k->vars.count;
    extent->is_shared = is_for_gpu(k->scope.l) && scope_is_shared(buffer->scope);
    EACH (d, buffer->shape)
        PUSH(arena, extent->spans, INTERVAL_EMPTY);
    map_put(arena, &k->extents, buffer, extent);
}

static bool loads_private(const Expr *e)
{
    return e->kind == EXPR_LOAD && e->buffer->scope.kind == SCOPE_LOCAL;
}

static void note_if_per_thread(Shrinker *k, const Stmt *s)
{
    const Expr *var = s->kind == STMT_FOR ? s->loop.var : s->bind.var;
    const Expr *start = s->kind == STMT_FOR ? s->loop.min : s->bind.value;
    if (is_thread_axis(stmt_thread_axis(s)) || is_virtual_axis(stmt_thread_axis(s)) ||
        expr_uses_any(start, k->per_thread) || expr_has(start, loads_private))
        PUSH(k->scope.base.arena, k->per_thread, var);
}

/* Spans are joined with no facts in force, since what holds at one access need not at another. */
static const Stmt *measure_stmt(Rewriter *r, const Stmt *s)
{
    Shrinker *k = (Shrinker *)r;
    const int depth = k->vars.count;
    if ((s->kind == STMT_FOR || s->kind == STMT_BIND) && is_for_gpu(k->scope.l))
        note_if_per_thread(k, s);
    if (s->kind == STMT_FOR)
        PUSH(r->arena, k->vars,
             (VarInterval){s->loop.var, interval_of_range(r->arena, loop_range(s))});
    else if (s->kind == STMT_BIND)
        PUSH(r->arena, k->vars, (VarInterval){s->bind.var, INTERVAL_EVERYTHING});
    else if (s->kind == STMT_STORE)
        note_cell(k, s->store.buffer, s->store.indices);
    else if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        measure_declaration(k, s);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++)
        note_region(k, s->block->matches.items[i].source);
    const Exprs guards = k->guards;
    Exprs conjuncts = {0};
    if (s->kind == STMT_IF && !s->branch.otherwise && !expr_reads_memory(s->branch.condition) &&
        is_for_gpu(k->scope.l))
        expr_conjuncts(r->arena, s->branch.condition, &conjuncts);
    EACH (i, conjuncts)
        if (expr_is_op(conjuncts.items[i], OP_LT) && conjuncts.items[i]->b->kind == EXPR_INT)
            PUSH(r->arena, k->guards, conjuncts.items[i]);
    stmt_map(r, s);
    k->guards = guards;
    if (s->kind == STMT_FOR)
        TRUNCATE(k->vars, depth);
    return s;
}

/* A constant if there is one; or else what the function's sizes alone decide; or NULL. */
static const Expr *room_for(Shrinker *k, Interval span, const Expr *whole)
{
    Arena *arena = k->scope.base.arena;
    Analyzer *an = k->scope.an;
    const Expr *size =
        simplify(an, expr_op_int(arena, OP_ADD, expr_sub(arena, span.max, span.min), 1));
    const int64_t most = const_bounds(an, size).max;
    if (most < (whole->kind == EXPR_INT ? whole->value : 1 << 20))
        return expr_int(arena, whole->dtype, int_max(most, 1));
    Exprs vars = {0};
    expr_collect_vars(arena, size, &vars);
    const Exprs symbols = func_symbols(arena, &k->scope.l->func);
    EACH (i, vars)
        if (exprs_find(symbols, vars.items[i]) < 0)
            return NULL;
    return size->holds & HAS_DIVISION || !can_prove(an, expr_lt(arena, size, whole)) ? NULL : size;
}

static Exprs padded_strides(Arena *arena, Exprs shape, const Attr *paddings)
{
    Exprs strides = shape;
    UNSHARE(arena, strides);
    for (int d = shape.count - 1; d >= 0; d--) {
        const Expr *stride = d + 1 < shape.count
                                 ? expr_mul(arena, strides.items[d + 1], shape.items[d + 1])
                                 : expr_constant(arena, shape.items[d]->dtype, 1);
        EACH (i, paddings->array) {
            const Attr *const *row = paddings->array.items[i]->array.items;
            int64_t axis, factor, offset;
            if (attr_as_int(row[0], &axis) && attr_as_int(row[1], &factor) &&
                attr_as_int(row[2], &offset) && axis == d && factor > 0) {
                const Expr *gap = expr_sub(arena, expr_int(arena, stride->dtype, offset), stride);
                stride = expr_add(arena, stride, expr_op_int(arena, OP_FLOORMOD, gap, factor));
            }
        }
        strides.items[d] = stride;
    }
    return strides;
}

static const Stmt *shrink_allocation(Shrinker *k, const Stmt *s, Extent *extent)
{
    Arena *arena = k->scope.base.arena;
    Buffer fields = *s->buffer;
    UNSHARE(arena, fields.shape);
    EACH (d, fields.shape) {
        const Interval span = extent->spans.items[d];
        const Expr *room =
            interval_is_bounded(span) ? room_for(k, span, fields.shape.items[d]) : NULL;
        PUSH(arena, extent->starts, room ? simplify(k->scope.an, span.min) : NULL);
        fields.shape.items[d] = room ? room : fields.shape.items[d];
    }
    const Attr *paddings = attrs_find(s->annotations, ANNOTATION_ALIGN);
    fields.strides = paddings ? padded_strides(arena, fields.shape, paddings) : (Exprs){0};
    fields.elem_offset = NULL;
    extent->shrunk = buffer_new(arena, fields);
    return stmt_new(arena, (Stmt){STMT_ALLOC, .offset = s->offset, .buffer = extent->shrunk});
}

static const Expr *shifted(Shrinker *k, const Expr *index, const Expr *start)
{
    Arena *arena = k->scope.base.arena;
    if (start && index->kind == EXPR_RAMP)
        return expr_ramp(arena, shifted(k, index->a, start), index->b, index->c);
    return start ? expr_sub(arena, index, start) : index;
}

static void move_cell(Shrinker *k, const Buffer **buffer, Exprs *indices)
{
    const Extent *extent = map_get(&k->extents, *buffer);
    if (!extent || !extent->shrunk)
        return;
    *buffer = extent->shrunk;
    UNSHARE(k->scope.base.arena, *indices);
    EACH (d, *indices) /* a dimension of one cell has only the index 0 */
        indices->items[d] = expr_is_int((*buffer)->shape.items[d], 1)
                                ? expr_constant(k->scope.base.arena, indices->items[d]->dtype, 0)
                                : shifted(k, indices->items[d], extent->starts.items[d]);
}

static const Expr *shrink_expr(Rewriter *r, const Expr *e)
{
    e = e->holds & HAS_LOAD ? expr_map(r, e) : e;
    if (e->kind != EXPR_LOAD)
        return e;
    Expr copy = *e;
    move_cell((Shrinker *)r, &copy.buffer, &copy.args);
    return expr_load(r->arena, copy.buffer, copy.args);
}

static const Stmt *shrink_matches(Shrinker *k, const Stmt *s)
{
    Arena *arena = k->scope.base.arena;
    Block block = *s->block;
    UNSHARE(arena, block.matches);
    EACH (i, block.matches) {
        Region *source = &block.matches.items[i].source;
        Exprs corner = {0};
        EACH (d, source->ranges)
            PUSH(arena, corner, source->ranges.items[d].min);
        move_cell(k, &source->buffer, &corner);
        UNSHARE(arena, source->ranges);
        EACH (d, corner)
            source->ranges.items[d].min = corner.items[d];
    }
    return stmt_with_block(arena, s, block);
}

static const Stmt *shrink_stmt(Rewriter *r, const Stmt *s)
{
    Shrinker *k = (Shrinker *)r;
    Extent *extent = s->kind == STMT_ALLOC ? map_get(&k->extents, s->buffer) : NULL;
    if (extent && !extent->is_pinned)
        return shrink_allocation(k, s, extent);
    s = scope_stmt_map(r, s);
    if (s && s->kind == STMT_BLOCK)
        return shrink_matches(k, s);
    if (!s || s->kind != STMT_STORE)
        return s;
    Stmt copy = *s;
    move_cell(k, &copy.store.buffer, &copy.store.indices);
    return stmt_new(r->arena, copy);
}

const Stmt *shrink_buffers(Lowering *l, const Stmt *body)
{
    Shrinker k = {.scope = scope_new(l, measure_stmt, measure_expr)};
    measure_stmt(&k.scope.base, body);
    k.scope = scope_new(l, shrink_stmt, shrink_expr);
    return k.extents.count ? shrink_stmt(&k.scope.base, body) : body;
}
