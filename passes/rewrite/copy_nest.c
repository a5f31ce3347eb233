/* Builds the loop nests that fill and drain caches, with the guards that keep them in bounds. */
#include "passes/rewrite/copy_nest.h"

#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/edit.h"

/* Nests */

DType narrowest_index_type(Range range)
{
    const bool fits = range.min->kind == EXPR_INT && dtype_holds(DT_INT32, range.min->value) &&
                      range.extent->kind == EXPR_INT &&
                      dtype_holds(DT_INT32, range.extent->value) &&
                      dtype_holds(DT_INT32, range.min->value + range.extent->value);
    return fits ? DT_INT32 : range.extent->dtype;
}

const Buffer *buffer_reshaped(Arena *arena, const Buffer *original, Buffer fields)
{
    const DType old_type =
        original->elem_offset ? original->elem_offset->dtype : buffer_index_type(original);
    if (!fields.elem_offset || expr_is_int(fields.elem_offset, 0))
        fields.elem_offset = expr_int(arena, old_type, 0);
    fields.is_scalar = false;
    return buffer_new(arena, fields);
}

const Expr *copy_add_axis(Arena *arena, CopyNest *nest, const char *prefix, Range range)
{
    const DType dtype = range.extent->dtype;
    const Expr *loop = expr_var(arena, text_numbered(arena, prefix, nest->loops.count), dtype);
    const Expr *axis = expr_var(arena, text_numbered(arena, "v", nest->axes.count), dtype);
    PUSH(arena, nest->loops, (VarRange){loop, range});
    PUSH(arena, nest->axes, (Axis){axis, AXIS_SPATIAL, range, loop});
    return axis;
}

const Stmt *copy_store(Arena *arena, const CopyNest *nest, const char *name, const Expr *cell,
                       const Expr *value)
{
    Block block = {.name = name,
                   .axes = nest->axes,
                   .predicate = nest->predicate,
                   .body = stmt_store(arena, cell->buffer, cell->args, value)};
    const Expr *source = expr_is_call(value, BUILTIN_IF_THEN_ELSE) ? value->args.items[1] : value;
    if (source->kind == EXPR_LOAD)
        PUSH(arena, block.reads, region_point(arena, source->buffer, source->args));
    PUSH(arena, block.writes, region_point(arena, cell->buffer, cell->args));
    return nest_loops(arena, nest->loops, stmt_block(arena, block));
}

Value copy_handle(const Stmt *nest)
{
    while (nest->kind == STMT_FOR)
        nest = nest->loop.body;
    return sch_handle(nest);
}

static Accesses accesses_in(Schedule *s, const Stmt *holder, const Stmt *stmt, const Buffer *buffer)
{
    Stmts path = sch_path(s, holder);
    PUSH(s->arena, path, holder);
    if (stmt->id && sch_current(s, stmt) == stmt)
        path = sch_path(s, stmt);
    /* Below its owner, a match-buffer is not seen through, so that the indices stay its own. */
    const Stmt *owner = sch_buffer_owner(s, holder, buffer);
    if (owner && !is_temporary(owner, buffer))
        path = SLICE(Stmts, path, stmts_find(path, owner) + 1, path.count);
    return footprint_of(s->arena, path, stmt, buffer).list;
}

/* Its store, as it would be if `probe` were the body of `holder`. */
static Access store_of_probe(Schedule *s, const Stmt *holder, const Stmt *probe)
{
    Stmts path = sch_path(s, holder);
    const Stmt *old = holder;
    PUSH(s->arena, path, stmt_with_body(s->arena, holder, probe));
    for (int i = path.count - 2; i >= 0; i--) {
        const Stmt *parent = path.items[i];
        path.items[i] = stmt_replace(s->arena, parent, old, path.items[i + 1]);
        old = parent;
    }
    const Accesses accesses = footprint_of(s->arena, path, probe, NULL).list;
    return LAST(accesses);
}

/* Some size or index is the caller's to get right. A guard that depends on data may be what keeps
 * the access inside, and the copy has no such guard. A lookup vouches for no cell beside its own.
 */
static bool can_leave_buffer(Schedule *s, Accesses accesses, int dim, bool is_one_cell)
{
    EACH (i, accesses) {
        const Access access = with_known_sizes(s, accesses.items[i]);
        const Expr *index = access.indices.items[dim];
        const Expr *outside = expr_or(s->arena, expr_op_int(s->arena, OP_LT, index, 0),
                                      expr_ge(s->arena, index, access.buffer->shape.items[dim]));
        const Answer answer =
            access.is_opaque ? ANSWER_NEVER : access_solve(s->arena, &access, outside).answer;
        if (answer == ANSWER_EXAMPLE ||
            (answer == ANSWER_DATA && is_one_cell && !accesses.items[i].guards.count))
            return true;
    }
    return false;
}

const Expr *copy_bounds_guard(Schedule *s, const CopyNest *nest, const Expr *cell,
                              const Stmt *holder, const Stmt *original)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer_at(s, holder);
    analyzer_bind_domain(an, nest->loops);
    const Subst bindings = subst_bindings(arena, &(Block){.axes = nest->axes});
    Domain long_loops = {0};
    EACH (i, nest->loops)
        if (!expr_is_int(nest->loops.items[i].range.extent, 1))
            PUSH(arena, long_loops, nest->loops.items[i]);
    Exprs doubts = {0};
    EACH (i, cell->args) {
        const Expr *index = expr_subst(arena, cell->args.items[i], &bindings);
        const Exprs sides = EXPRS(expr_le(arena, expr_int(arena, index->dtype, 0), index),
                                  expr_lt(arena, index, cell->buffer->shape.items[i]));
        const int known = doubts.count;
        EACH (side, sides)
            if (!can_prove(an, sides.items[side]))
                PUSH(arena, doubts, sides.items[side]);
        if (doubts.count > known && original &&
            can_leave_buffer(s, accesses_in(s, holder, original, cell->buffer), i,
                             !expr_uses_domain(index, long_loops)))
            TRUNCATE(doubts, known);
    }
    const Expr *guard = expr_bool(arena, true);
    if (!doubts.count)
        return guard;
    const Stmt *probe = copy_store(arena, nest, "", cell, cell);
    const Access access = with_known_sizes(s, store_of_probe(s, holder, probe));
    EACH (i, doubts) {
        const Expr *outside = expr_not(arena, in_loop_terms(s, holder, doubts.items[i]));
        if (access_solve(arena, &access, outside).answer != ANSWER_NEVER)
            guard = expr_and(arena, guard, doubts.items[i]);
    }
    return guard;
}

void copy_keep_in_bounds(Schedule *s, CopyNest *nest, const Expr *cell, const Stmt *holder,
                         const Stmt *original)
{
    const Expr *guard = copy_bounds_guard(s, nest, cell, holder, original);
    nest->predicate = nest->predicate ? expr_and(s->arena, nest->predicate, guard) : guard;
}

/* Regions */

/* The condition under which the blocks inside `stmt` touch the buffer, over the variables outside
 * them. */
static const Expr *nested_condition(Arena *arena, const Stmt *stmt, const Buffer *buffer,
                                    bool is_write)
{
    const Stmts children = stmt_child_blocks(arena, stmt);
    const Expr *condition = NULL;
    EACH (i, children) {
        const Block *child = children.items[i]->block;
        if (regions_find(is_write ? child->writes : child->reads, buffer) < 0)
            continue;
        const Subst bindings = subst_bindings(arena, child);
        const Expr *inner = nested_condition(arena, children.items[i], buffer, is_write);
        const Expr *own = expr_and(arena, child->predicate, expr_subst(arena, inner, &bindings));
        condition = condition && condition != own ? expr_or(arena, condition, own) : own;
    }
    return condition ? condition : expr_bool(arena, true);
}

const Expr *block_nested_guard(Arena *arena, const Stmt *block, const Buffer *buffer, bool is_write)
{
    const Exprs axes = block_vars(arena, block->block);
    Exprs conjuncts = {0};
    expr_conjuncts(arena, nested_condition(arena, block, buffer, is_write), &conjuncts);
    const Expr *guard = expr_bool(arena, true);
    EACH (i, conjuncts) {
        Exprs vars = {0};
        expr_collect_vars(arena, conjuncts.items[i], &vars);
        bool over_axes = true;
        EACH (v, vars)
            over_axes &= exprs_find(axes, vars.items[v]) >= 0;
        if (over_axes)
            guard = expr_and(arena, guard, conjuncts.items[i]);
    }
    return guard;
}

Region region_under(Schedule *s, const Stmt *block, Region declared, bool is_write,
                    const Stmt *holder)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    const Subst bindings = subst_bindings(arena, block->block);
    const Expr *nested = block_nested_guard(arena, block, declared.buffer, is_write);
    const Expr *predicate =
        expr_and(arena, block->block->predicate, expr_subst(arena, nested, &bindings));
    const Intervals spans = region_upper_bound(an, region_subst(arena, declared, &bindings),
                                               sch_loop_domain(s, block, holder), predicate);
    Region region = region_whole(arena, declared.buffer);
    EACH (i, spans) {
        const Range range =
            interval_cover(an, outside_guards(s, block, spans.items[i]), region.ranges.items[i]);
        if (range.extent->kind != EXPR_INT || range.extent->value >= 0) /* else a loop is empty */
            region.ranges.items[i] = range;
    }
    return region;
}

bool region_is_whole(Analyzer *an, Region region)
{
    EACH (i, region.ranges)
        if (!expr_is_int(region.ranges.items[i].min, 0) ||
            !can_prove_equal(an, region.ranges.items[i].extent, region.buffer->shape.items[i]))
            return false;
    return true;
}

const Expr *in_loop_terms(Schedule *s, const Stmt *node, const Expr *e)
{
    for (; node; node = sch_parent(s, node))
        if (node->kind == STMT_BLOCK) {
            const Subst bindings = subst_bindings(s->arena, node->block);
            e = expr_subst(s->arena, e, &bindings);
        }
    return e;
}

int allocation_depth(const Access *read, Accesses accesses)
{
    int depth = read->loops.count;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        const int shared = access_shared_loops(read, access);
        depth = shared < depth ? shared : depth;
        EACH (a, access->axes)
            for (int d = 0; d < depth && access->is_write; d++)
                if (access->block->block->axes.items[a].kind != AXIS_SPATIAL &&
                    expr_uses(access->axes.items[a], access->domain.items[d].var))
                    depth = d;
    }
    return depth > read->lifetime ? depth : read->lifetime;
}
