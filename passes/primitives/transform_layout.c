/* transform_layout: a buffer's cells move to where an index map sends them, and every access
 * follows. */
#include "passes/primitives/transform_layout.h"
#include "ir/allocations.h"
#include "ir/analysis/regions.h"
#include "ir/arith/access_simplifier.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"

typedef struct {
    ScopedRewriter scoped;
    Schedule *s;
    const Relayout *change;
    Analyzer *plain; /* knows no ranges, so that an index keeps its variables of one value */
} Mover;

static Exprs move_indices(Mover *m, Exprs indices)
{
    return scoped_simplify_indices(&m->scoped,
                                   index_map_apply(m->plain, m->change->as_given, indices));
}

static const Expr *move_loads(Rewriter *r, const Expr *e)
{
    Mover *m = (Mover *)r;
    const Buffer *old = m->change->old;
    if (!mentions_meet(e->mentions, old->mention))
        return e;
    if (e->kind == EXPR_DATA && e->buffer == old)
        refuse_unsafe(m->s, NO_NODES, "%s.data is used directly, and would keep the old layout",
                      old->name);
    e = scoped_expr_map(&m->scoped, e);
    if (e->kind != EXPR_LOAD || e->buffer != old)
        return e;
    return expr_load(r->arena, m->change->buffer, move_indices(m, e->args));
}

/* A view survives if its cells stay side by side, in the same order, in the last dimensions. */
static Region move_view(Mover *m, const Stmt *block, Match match)
{
    Arena *arena = m->s->arena;
    Analyzer *an = m->scoped.an;
    const int mark = analyzer_mark(an), rank = match.buffer->shape.count;
    const Ranges old = match.source.ranges;
    Exprs corner = {0}, cell = {0}, offsets = {0};
    EACH (i, old) {
        PUSH(arena, offsets, expr_var(arena, "offset", old.items[i].min->dtype));
        analyzer_bind(an, LAST(offsets), range_from_zero(arena, old.items[i].extent));
        PUSH(arena, corner, old.items[i].min);
        PUSH(arena, cell, expr_add(arena, old.items[i].min, LAST(offsets)));
    }
    corner = index_map_apply(m->plain, m->change->map, corner);
    cell = index_map_apply(an, m->change->map, cell);
    Region moved = {m->change->buffer, {0}};
    EACH (i, cell) {
        const int from = i - cell.count + old.count;
        const bool in_view = i >= cell.count - rank;
        const Expr *step = expr_sub(arena, cell.items[i], corner.items[i]);
        if (cell.count < rank ||
            !can_prove_equal(an, step,
                             in_view ? offsets.items[from] : expr_int(arena, step->dtype, 0)))
            refuse_unsafe(m->s, NODES(block),
                          "{0} matches %s as %s, whose cells the index map would scatter",
                          region_text(arena, match.source), match.buffer->name);
        PUSH(arena, moved.ranges,
             (Range){corner.items[i],
                     in_view ? old.items[from].extent : expr_int(arena, step->dtype, 1)});
    }
    analyzer_restore(an, mark);
    return moved;
}

static Regions move_regions(Mover *m, Regions declared, Regions inferred)
{
    Arena *arena = m->s->arena;
    const Relayout *change = m->change;
    const int found = regions_find(inferred, change->buffer);
    UNSHARE(arena, declared);
    EACH (i, declared)
        if (declared.items[i].buffer == change->old)
            declared.items[i] =
                found >= 0 ? inferred.items[found] : region_whole(arena, change->buffer);
    return declared;
}

static const Stmt *move_in_block(Mover *m, const Stmt *s)
{
    Arena *arena = m->s->arena;
    const Relayout *change = m->change;
    Block block = *s->block;
    UNSHARE(arena, block.matches);
    EACH (i, block.matches)
        if (block.matches.items[i].source.buffer == change->old)
            block.matches.items[i].source = move_view(m, s, block.matches.items[i]);
    if (regions_find(block.reads, change->old) >= 0 ||
        regions_find(block.writes, change->old) >= 0) {
        /* Without its init, a reduction's accumulator counts as read too, in case it is declared
         * so. */
        Block whole = block;
        whole.body = block.init ? stmt_seq(arena, STMTS(block.init, block.body)) : block.body;
        whole.init = NULL;
        Regions reads, writes;
        block_infer_regions(arena, &whole, &reads, &writes);
        block.reads = move_regions(m, block.reads, reads);
        block.writes = move_regions(m, block.writes, writes);
    }
    block_replace_alloc(arena, &block, change->old, change->buffer);
    return stmt_with_block(arena, s, block);
}

static const Stmt *move_stores(Rewriter *r, const Stmt *s)
{
    Mover *m = (Mover *)r;
    if (!mentions_meet(s->mentions, m->change->old->mention))
        return s;
    s = scoped_stmt_map(&m->scoped, s);
    if (s->kind == STMT_BLOCK)
        return move_in_block(m, s);
    if (s->kind != STMT_STORE || s->store.buffer != m->change->old)
        return s;
    Stmt copy = *s;
    copy.store.buffer = m->change->buffer;
    copy.store.indices = move_indices(m, s->store.indices);
    return stmt_new(r->arena, copy);
}

static void require_plain_buffer(Schedule *s, const Stmt *block, const Stmt *owner,
                                 const Buffer *buffer)
{
    if (owner && buffers_find(owner->block->allocs, buffer) < 0)
        refuse(s, NODES(owner), "%s is a view of another buffer, matched by {0}", buffer->name);
    if (!owner && !func_has_param(s->state.func, buffer))
        refuse(s, NODES(block), "%s is neither a parameter nor allocated by a block", buffer->name);
    if (buffer->strides.count || buffer->data)
        refuse(s, NODES(block), "%s has a layout of its own, given by its %s", buffer->name,
               buffer->data ? "data pointer" : "strides");
    if (!owner && s->keep_signature)
        refuse(s, NODES(block), "%s is a parameter, and the function must keep its signature",
               buffer->name);
}

/* The pad value as a map of the new indices, in the form that the trace shows; NULL if there is
 * none. */
static const IndexMap *read_pad_value(Schedule *s, const Stmt *block, const Relayout *change,
                                      Value *given)
{
    Arena *arena = s->arena;
    const DType element = change->old->dtype, index = lambda_index_type(block->block);
    if (given->kind == V_NONE)
        return NULL;
    if (given->kind != V_INDEX_MAP) {
        IndexMap *constant = NEW(arena, IndexMap);
        EACH (i, change->map->results)
            PUSH(arena, constant->params,
                 expr_var(arena, text_numbered(arena, "indices_", i), index));
        if (given->kind == V_INT && dtype_is_integer(element) &&
            !dtype_holds(element, given->integer))
            refuse(s, NODES(block), "the pad value does not fit in %s", DTYPE_NAME(element));
        PUSH(arena, constant->results,
             given->kind == V_EXPR ? given->expr
             : given->kind == V_INT
                 ? expr_constant(arena, element, given->integer)
                 : expr_float(arena, dtype_is_float(element) ? element : DT_FLOAT32, given->real));
        *given = INDEX_MAP(constant);
    }
    const IndexMap *pad = given->index_map =
        lambda_for_block(arena, given->index_map, block->block);
    if (pad->results.count != 1 || pad->params.count != change->map->results.count)
        refuse(s, NODES(block), "the pad value must map the %d new indices of %s to one value",
               change->map->results.count, change->old->name);
    if (!dtype_equal(pad->results.items[0]->dtype, element))
        refuse(s, NODES(block), "the pad value is %s, but %s holds %s",
               DTYPE_NAME(pad->results.items[0]->dtype), change->old->name, DTYPE_NAME(element));
    Exprs loads = {0};
    expr_collect_loads(arena, pad->results.items[0], &loads);
    EACH (i, loads)
        if (loads.items[i]->buffer != change->old)
            refuse(s, NODES(block), "the pad value reads %s; it may read only %s itself",
                   loads.items[i]->buffer->name, change->old->name);
    return pad;
}

static const char *cell_text(Arena *arena, const Buffer *buffer, Exprs indices)
{
    return expr_text(arena, expr_load(arena, buffer, indices));
}

/* An assumption that is shown false is refused all the same. */
static void require_injective(Schedule *s, Analyzer *an, const Stmt *block, const Relayout *change,
                              bool assumed)
{
    Arena *arena = s->arena;
    const Buffer *old = change->old;
    Exprs first, second;
    const Injectivity found =
        index_map_injectivity(an, change->map, region_whole(arena, old).ranges, &first, &second);
    if (found == MAP_COLLIDES)
        refuse_unsafe(s, NODES(block), "the index map sends %s and %s to the same cell",
                      cell_text(arena, old, first), cell_text(arena, old, second));
    if (found == MAP_UNDECIDED && !assumed)
        sch_warn(s, "assumes-injective", NODES(block),
                 "assuming that the index map keeps the cells of %s apart", old->name);
}

static void find_padding(Schedule *s, Analyzer *an, const Stmt *block, Relayout *change)
{
    const Buffer *old = change->old;
    change->inverse = index_map_padded_inverse(an, change->map, region_whole(s->arena, old).ranges,
                                               &change->padding);
    if (!change->inverse)
        refuse(s, NODES(block),
               "the index map is not made of splits and fusions of the indices of %s, so it "
               "cannot be inverted; if it is one-to-one, pass assume_injective_transform=True",
               old->name);
    if (!expr_is_int(change->padding, 0) && !change->pad_value)
        refuse(s, NODES(block),
               "the index map leaves padding in %s, where %s, but there is no pad_value", old->name,
               expr_text(s->arena, change->padding));
}

static const IndexMap *over_shape(Arena *arena, const IndexMap *map, DType dtype)
{
    IndexMap typed = *index_map_over(arena, map, dtype);
    UNSHARE(arena, typed.results);
    EACH (i, typed.results)
        if (typed.results.items[i]->kind == EXPR_INT)
            typed.results.items[i] = expr_convert(arena, dtype, typed.results.items[i]);
    return arena_copy(arena, &typed, sizeof typed);
}

static bool moves_cells(Analyzer *an, const Relayout *change)
{
    const int mark = analyzer_mark(an);
    analyzer_bind_domain(an, domain_of(analyzer_arena(an), change->map->params,
                                       region_whole(analyzer_arena(an), change->old).ranges));
    bool moves = false;
    EACH (i, change->map->params)
        moves = moves ||
                !can_prove_equal(an, change->map->params.items[i], change->map->results.items[i]);
    analyzer_restore(an, mark);
    return moves;
}

static void replace_parameter(Schedule *s, Analyzer *an, const Stmt *block, const Relayout *change)
{
    s->state.is_step_trusted = true;
    if (!exprs_equal(change->old->shape, change->buffer->shape) || moves_cells(an, change))
        sch_warn(s, "assumes-caller-layout", NODES(block),
                 "assuming that callers know the new layout of the parameter %s",
                 change->old->name);
    Func func = *s->state.func;
    UNSHARE(s->arena, func.params);
    EACH (i, func.params)
        if (func.params.items[i].buffer == change->old)
            func.params.items[i].buffer = change->buffer;
    sch_set_func(s, func_new(s->arena, func));
}

Value prim_transform_layout(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *old = sch_choose_buffer(s, block, &arg[1]).buffer;
    const Stmt *owner = sch_buffer_owner(s, block, old);
    require_plain_buffer(s, block, owner, old);
    arg[2].index_map = lambda_for_block(arena, arg[2].index_map, block->block);
    if (arg[2].index_map->params.count != old->shape.count)
        refuse(s, NODES(block),
               "the index map must take as many indices as %s has dimensions, which is %d",
               old->name, old->shape.count);
    DType dtype = old->shape.count ? old->shape.items[0]->dtype : lambda_index_type(block->block);
    EACH (i, old->shape)
        dtype = dtype_common(dtype, old->shape.items[i]->dtype);
    Relayout change = {.old = old,
                       .map = index_map_retype(arena, arg[2].index_map, dtype),
                       .padding = expr_bool(arena, false)};
    change.as_given = over_shape(arena, arg[2].index_map, dtype);
    change.pad_value = read_pad_value(s, block, &change, &arg[3]);
    Analyzer *an = sch_analyzer(s);
    require_injective(s, an, block, &change, arg[4].integer);
    if (!arg[4].integer)
        find_padding(s, an, block, &change);
    Buffer fields = *old;
    if (!index_map_shape(an, change.map, old->shape, &fields.shape))
        refuse(s, NODES(block), "the index map does not send the cells of %s to indices from 0",
               old->name);
    change.buffer = buffer_new(arena, fields);

    const Stmt *scope = owner ? owner : sch_root(s), *filled = scope;
    if (!expr_is_int(change.padding, 0))
        filled = stmt_with_body(arena, scope, fill_padding(s, &change, scope->block->body));
    Mover mover = {{.base = {.arena = arena, .stmt = move_stores, .expr = move_loads}, .an = an},
                   s,
                   &change,
                   analyzer_new(arena)};

    sch_claim(s, old, change.buffer);
    sch_replace(s, scope, rewrite_stmt(&mover.scoped.base, filled));
    if (!owner)
        replace_parameter(s, an, block, &change);
    return NONE;
}
