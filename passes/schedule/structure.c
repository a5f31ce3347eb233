/* TVM's structural conditions on a block. Each flaw is a phrase that follows the block's name. */
#include "passes/schedule/scope.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "passes/schedule/internal.h"

static bool has_only_axes(const Block *block, unsigned kinds)
{
    EACH (i, block->axes)
        if (!(kinds & 1U << block->axes.items[i].kind))
            return false;
    return true;
}

static bool shares_an_output(Schedule *s, const Stmt *block)
{
    const Stmt *scope = sch_scope(s, block);
    EACH (i, block->block->writes)
        if (has_several_writers(s, scope, block->block->writes.items[i].buffer))
            return true;
    return false;
}

static const char *completeness_flaw(Schedule *s, const Stmt *block, bool in_whole_scope)
{
    const Block *b = block->block;
    if (!has_only_axes(b, 1U << AXIS_SPATIAL))
        return "has an axis that is not spatial";
    EACH (i, b->writes)
        if (regions_find(b->reads, b->writes.items[i].buffer) >= 0 &&
            !(s->state.is_restaged && func_has_param(s->state.func, b->writes.items[i].buffer)))
            return "reads a buffer that it writes";
    return in_whole_scope && shares_an_output(s, block) ? "is not the only writer of its output"
                                                        : NULL;
}

static bool writes_along_reduce_axis(Arena *arena, const Block *block)
{
    Exprs reduce_vars = {0};
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_REDUCE)
            PUSH(arena, reduce_vars, block->axes.items[i].var);
    const Stmts stores = stmt_stores(arena, block->body);
    EACH (i, stores) {
        const Stmt *store = stores.items[i];
        if (regions_find(block->writes, store->store.buffer) < 0)
            continue;
        EACH (j, store->store.indices)
            if (expr_uses_any(store->store.indices.items[j], reduce_vars))
                return true;
    }
    return false;
}

static const char *reduction_flaw(Schedule *s, const Stmt *block, bool in_whole_scope)
{
    const Block *b = block->block;
    if (!b->init)
        return "has no T.init()";
    if (!has_only_axes(b, 1U << AXIS_SPATIAL | 1U << AXIS_REDUCE))
        return "has an axis that is neither spatial nor reduce";
    if (in_whole_scope && shares_an_output(s, block))
        return "is not the only writer of its output";
    if (writes_along_reduce_axis(s->arena, b))
        return "indexes its output by a reduce axis";
    return is_affine_binding(s, block, NULL)
               ? NULL
               : "has bindings that are not splits and fusions of its loops";
}

bool is_complete_block(Schedule *s, const Stmt *block)
{
    return !completeness_flaw(s, block, true);
}

bool is_reduction_block(Schedule *s, const Stmt *block)
{
    return !reduction_flaw(s, block, true);
}

void require_complete_block(Schedule *s, const Stmt *block)
{
    const char *flaw = completeness_flaw(s, block, true);
    if (flaw)
        refuse(s, NODES(block), "{0} is not a complete block: it %s", flaw);
}

void require_reduction_block(Schedule *s, const Stmt *block)
{
    const char *flaw = reduction_flaw(s, block, true);
    if (flaw)
        refuse(s, NODES(block), "{0} is not a reduction: it %s", flaw);
}

static void require_either(Schedule *s, const Stmt *block, bool in_whole_scope)
{
    const char *incomplete = completeness_flaw(s, block, in_whole_scope);
    const char *flaw = incomplete ? reduction_flaw(s, block, in_whole_scope) : NULL;
    if (flaw && flaw != incomplete && !block->block->init)
        refuse(s, NODES(block), "{0} is neither a complete block nor a reduction: it %s, and %s",
               incomplete, flaw);
    if (flaw)
        refuse(s, NODES(block), "{0} is neither a complete block nor a reduction: it %s", flaw);
}

void require_complete_or_reduction_block(Schedule *s, const Stmt *block)
{
    require_either(s, block, true);
}

void require_compact_dataflow(Schedule *s, const Stmt *loop)
{
    const Stmts blocks = s->state.is_restaged ? (Stmts){0} : stmt_child_blocks(s->arena, loop);
    EACH (i, blocks)
        require_either(s, blocks.items[i], false);
}

bool declares_output(Schedule *s, const Stmt *block)
{
    const Buffers allocs = sch_scope(s, block)->block->allocs;
    EACH (i, block->block->writes)
        if (buffers_find(allocs, block->block->writes.items[i].buffer) < 0)
            return true;
    return false;
}

bool is_output_block(Schedule *s, const Stmt *block)
{
    if (declares_output(s, block))
        return true;
    const Stmts stores = stmt_stores(s->arena, block);
    EACH (i, stores)
        if (func_has_param(s->state.func, stores.items[i]->store.buffer))
            return true;
    return false;
}

void require_not_output_block(Schedule *s, const Stmt *block)
{
    if (is_output_block(s, block))
        refuse(s, NODES(block), "{0} writes an output: a buffer that its scope does not allocate");
}

bool is_trivial_binding(Schedule *s, const Stmt *block)
{
    const Stmt *loop = sch_parent(s, block);
    for (int i = block->block->axes.count - 1; i >= 0; i--, loop = sch_parent(s, loop))
        if (!loop || loop->kind != STMT_FOR || block->block->axes.items[i].value != loop->loop.var)
            return false;
    return !loop || loop->kind != STMT_FOR;
}

static bool spans_axis(const Loop *loop, const Axis *axis)
{
    return loop->kind == LOOP_SERIAL && !loop->step && expr_is_int(loop->min, 0) &&
           expr_is_int(axis->domain.min, 0) &&
           (loop->extent->kind == EXPR_INT
                ? loop->extent->value > 0 && expr_is_int(axis->domain.extent, loop->extent->value)
                : axis->domain.extent->kind != EXPR_INT);
}

bool has_own_loops(Schedule *s, const Stmt *block)
{
    if (!is_trivial_binding(s, block))
        return false;
    const Stmts loops = sch_loops(s, block);
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        if (loop->body != (i + 1 < loops.count ? loops.items[i + 1] : block) ||
            !spans_axis(loop, &block->block->axes.items[i]))
            return false;
    }
    return expr_is_int(block->block->predicate, 1);
}

/* Each `bind` of a nest asks again about the same block. */
static bool is_known_affine(const Schedule *s, const Block *block, Domain loops)
{
    const Domain known = s->facts->affine_loops;
    return s->facts->affine == block && known.count == loops.count &&
           memcmp(known.items, loops.items, sizeof *loops.items * (size_t)loops.count) == 0;
}

static void remember_affine(Schedule *s, const Block *block, Domain loops)
{
    if (scratch_holds(s, block))
        return;
    s->facts->affine = block;
    TRUNCATE(s->facts->affine_loops, 0);
    PUSH_ALL(s->lasting, s->facts->affine_loops, loops);
}

bool is_affine_binding(Schedule *s, const Stmt *block, const Stmt *top)
{
    const Stmts loops = sch_loops(s, block);
    if (!loops.count || !block->block->axes.count)
        return true;
    Domain domain = {0};
    bool rectangular = true;
    for (int i = loops.count - 1; i >= 0 && !(top && loops.items[i]->id == top->id); i--) {
        PUSH(s->arena, domain, (VarRange){loops.items[i]->loop.var, loop_range(loops.items[i])});
        rectangular &=
            !loops.items[i]->loop.min->mentions && loops.items[i]->loop.extent->depth == 1;
    }
    if (!domain.count || is_known_affine(s, block->block, domain) ||
        (rectangular && expr_is_int(block->block->predicate, 1) && is_trivial_binding(s, block)))
        return true;
    /* A predicate that steps made only trims the tails of splits, so a map without it will do. */
    const Exprs values = block_values(s->arena, block->block);
    const Expr *predicate = block->block->predicate;
    const bool is_users = block->offset && !expr_is_int(predicate, 1) &&
                          predicate == sch_first_version(s, block)->block->predicate;
    Analyzer *an = sch_analyzer(s);
    const bool is_affine =
        (!is_users && iter_map_is_dense(an, values, domain, NULL)) ||
        (!expr_is_int(predicate, 1) && iter_map_is_dense(an, values, domain, predicate));
    if (is_affine)
        remember_affine(s, block->block, domain);
    return is_affine;
}

void require_affine_binding(Schedule *s, const Stmt *block, const Stmt *top)
{
    if (!(top && is_affine_binding(s, block, top)) && !is_affine_binding(s, block, NULL))
        refuse(s, NODES(block),
               "the bindings of {0} are not independent splits and fusions of its loops");
}

unsigned loop_axis_kinds(Arena *arena, const Stmt *loop)
{
    const Expr *var = loop->loop.var;
    const Stmts blocks =
        find_stmts(arena, loop, (NodeQuery){KIND(STMT_BLOCK), .mentions = var->mentions});
    unsigned kinds = 0;
    EACH (i, blocks) {
        const Axes axes = blocks.items[i]->block->axes;
        EACH (j, axes)
            if (expr_uses(axes.items[j].value, var))
                kinds |= 1U << axes.items[j].kind;
    }
    return kinds;
}
