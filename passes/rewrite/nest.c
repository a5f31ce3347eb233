/* Walks from a loop down to a block, and makes a block of its init. */
#include "passes/rewrite/nest.h"

#include "ir/query.h"
#include "ir/subst.h"

#include <assert.h>

/* Records what stands between `s` and the loop or block `goal`, with no loop or block between. */
static bool descend(Arena *arena, const Stmt *s, const Stmt *goal, Nest *nest)
{
    if (!s)
        return false;
    switch (s->kind) {
    case STMT_FOR:
    case STMT_BLOCK:
        return s->id == goal->id;
    case STMT_SEQ:
        for (int i = 0; stmt_may_hold(s, goal) && i < s->seq.count; i++) {
            if (!descend(arena, s->seq.items[i], goal, nest))
                continue;
            for (int j = 0; j < i; j++)
                if (s->seq.items[j]->kind == STMT_BIND)
                    PUSH(arena, nest->locals, s->seq.items[j]->bind.var);
            return true;
        }
        return false;
    case STMT_IF: {
        const bool taken = descend(arena, s->branch.then, goal, nest);
        if (!taken && !descend(arena, s->branch.otherwise, goal, nest))
            return false;
        const Expr *condition = s->branch.condition;
        expr_conjuncts(arena, taken ? condition : expr_not(arena, condition), &nest->branches);
        return true;
    }
    default: {
        const bool found = stmt_find_id(s, goal->id) != NULL;
        nest->has_other |= found;
        return found;
    }
    }
}

Nest nest_of(Schedule *s, const Stmt *top, const Stmt *block)
{
    Nest nest = {.block = block, .loops = sch_loops(s, block)};
    if (top->kind == STMT_FOR) {
        const int first = stmts_find(nest.loops, top);
        assert(first >= 0);
        nest.loops = SLICE(Stmts, nest.loops, first, nest.loops.count);
    } else {
        const Stmt *outermost = nest.loops.count ? nest.loops.items[0] : block;
        if (!descend(s->arena, top->block->body, outermost, &nest))
            descend(s->arena, top->block->init, outermost, &nest);
    }
    EACH (i, nest.loops) {
        const Stmt *next = i + 1 < nest.loops.count ? nest.loops.items[i + 1] : block;
        descend(s->arena, nest.loops.items[i]->loop.body, next, &nest);
    }
    return nest;
}

const Stmt *only_block_under(Schedule *s, const Stmt *loop)
{
    const Stmts blocks = stmt_child_blocks(s->arena, loop);
    if (blocks.count != 1)
        refuse(s, NODES(loop), "{0} must hold exactly one block, but holds %d", blocks.count);
    return blocks.items[0];
}

Domain axis_domain(Arena *arena, const Block *block)
{
    Domain domain = {0};
    EACH (i, block->axes)
        PUSH(arena, domain, (VarRange){block->axes.items[i].var, block->axes.items[i].domain});
    return domain;
}

Domain nest_domain(Arena *arena, const Nest *nest)
{
    Domain domain = {0};
    EACH (i, nest->loops) {
        const Stmt *loop = nest->loops.items[i];
        PUSH(arena, domain, (VarRange){loop->loop.var, loop_range(loop)});
    }
    return domain;
}

Exprs nest_guards(Arena *arena, const Nest *nest)
{
    Exprs guards = nest->branches;
    expr_conjuncts(arena, nest->block->block->predicate, &guards);
    return guards;
}

void require_plain_nest(Schedule *s, const Nest *nest)
{
    if (nest->branches.count || nest->locals.count || nest->has_other)
        refuse_unsafe(s, NODES(nest->block),
                      "an `if`, a `while` or a binding stands between {0} and its loops");
}

Analyzer *nest_analyzer(Schedule *s, const Nest *nest)
{
    Analyzer *an = sch_analyzer_at(s, sch_parent(s, nest->block));
    const Exprs sizes = func_symbols(s->arena, s->state.func);
    EACH (i, sizes)
        if (dtype_is_index(sizes.items[i]->dtype))
            analyzer_assume(an, expr_op_int(s->arena, OP_GE, sizes.items[i], 1));
    return an;
}

Subst first_iteration(Arena *arena, Stmts dropped)
{
    Subst first = {0};
    EACH (i, dropped) {
        const Loop *loop = &dropped.items[i]->loop;
        subst_add(arena, &first, loop->var, expr_subst(arena, loop->min, &first));
    }
    return first;
}

const Stmt *loop_copy(Arena *arena, const Stmt *loop, const Subst *names, const Stmt *body)
{
    Stmt copy = *loop;
    copy.id = copy.offset = 0;
    copy.comments = NULL;
    copy.loop.var = subst_find(names, loop->loop.var);
    copy.loop.min = expr_subst(arena, loop->loop.min, names);
    copy.loop.extent = expr_subst(arena, loop->loop.extent, names);
    if (loop->loop.step)
        copy.loop.step = expr_subst(arena, loop->loop.step, names);
    copy.loop.body = body;
    return stmt_new(arena, copy);
}

/* The conditions under which the first iteration of `dropped` runs the block. */
typedef struct {
    Exprs kept;    /* those that use no dropped loop */
    Exprs derived; /* what is left of the others, and is not known to hold */
} StartGuards;

static StartGuards start_guards(Arena *arena, Analyzer *an, const Nest *nest, Stmts dropped)
{
    StartGuards result = {0};
    const Subst first = first_iteration(arena, dropped);
    const Exprs guards = nest_guards(arena, nest);
    Exprs derived = {0};
    EACH (i, dropped) {
        const Expr *extent = dropped.items[i]->loop.extent;
        PUSH(arena, derived, expr_lt(arena, expr_constant(arena, extent->dtype, 0), extent));
    }
    EACH (i, guards) {
        if (expr_uses_any(guards.items[i], first.vars))
            PUSH(arena, derived, guards.items[i]);
        else
            PUSH(arena, result.kept, guards.items[i]);
    }
    EACH (i, derived) {
        const Expr *condition = expr_subst(arena, derived.items[i], &first);
        if (!can_prove(an, condition))
            PUSH(arena, result.derived, simplify(an, condition));
    }
    return result;
}

/* Whether the spatial axes stay in their domains without the guards that `start` derived, and no
 * loop that the axes ignore has a say in those. */
static bool can_drop_derived(Schedule *s, Analyzer *an, const Nest *nest, const StartGuards *start)
{
    Arena *arena = s->arena;
    const Block *block = nest->block->block;
    const Stmts loops = sch_loops(s, nest->block);
    EACH (i, loops)
        EACH (j, start->derived) {
            const Expr *var = loops.items[i]->loop.var;
            if (expr_uses(start->derived.items[j], var) &&
                !binds_axis_kind(block, var, AXIS_SPATIAL))
                return false;
        }
    const int mark = analyzer_mark(an);
    EACH (i, start->kept)
        analyzer_assume(an, start->kept.items[i]);
    bool inside = true;
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        const Expr *end = expr_add(arena, axis->domain.min, axis->domain.extent);
        Exprs vars = {0};
        expr_collect_vars(arena, axis->value, &vars);
        EACH (j, start->derived)
            if (axis->kind == AXIS_SPATIAL && expr_uses_any(start->derived.items[j], vars))
                inside &= can_prove(an, expr_le(arena, axis->domain.min, axis->value)) &&
                          can_prove(an, expr_lt(arena, axis->value, end));
    }
    analyzer_restore(an, mark);
    return inside;
}

static void require_init_stands_alone(Schedule *s, const Nest *nest)
{
    const Block *block = nest->block->block;
    Buffers own = block->allocs;
    EACH (i, block->matches)
        PUSH(s->arena, own, block->matches.items[i].buffer);
    EACH (i, own)
        if (stmt_uses_buffer(block->init, own.items[i]))
            refuse(s, NODES(nest->block),
                   "the init of {0} uses %s, which exists only in that block", own.items[i]->name);
    EACH (i, nest->locals)
        if (stmt_uses(nest->block, nest->locals.items[i]))
            refuse(s, NODES(nest->block), "{0} uses %s, which is bound inside the loop",
                   nest->locals.items[i]->name);
    if (nest->has_other)
        refuse_unsafe(
            s, NODES(nest->block),
            "a `while`, an attribute or a thread launch stands between {0} and its loops");
}

/* The axes of the init block; `names` gains what stands for each of the old ones. */
static Axes init_axes(Arena *arena, const Block *block, InitStyle style, Subst *names)
{
    Axes axes = {0};
    EACH (i, block->axes) {
        Axis axis = block->axes.items[i];
        const Expr *old = axis.var;
        if (axis.kind != AXIS_SPATIAL ||
            (style.drops_unused_axes && !stmt_uses(block->init, old))) {
            subst_add(arena, names, old, axis.domain.min);
            continue;
        }
        axis.var = expr_var_with_suffix(arena, old, style.axis_suffix);
        subst_add(arena, names, old, axis.var);
        PUSH(arena, axes, axis);
    }
    return axes;
}

const Stmt *nest_extract_init(Schedule *s, Analyzer *an, const Nest *nest, InitStyle style,
                              const Stmt **init_block)
{
    Arena *arena = s->arena;
    const Block *old = nest->block->block;
    require_init_stands_alone(s, nest);
    Subst names = {0};
    Block init = {.name = arena_printf(arena, "%s_init", old->name),
                  .axes = init_axes(arena, old, style, &names)};

    Stmts copied = {0}, dropped = {0};
    Subst loop_names = {0};
    EACH (i, nest->loops) {
        const Stmt *loop = nest->loops.items[i];
        const Expr *var = loop->loop.var, *value;
        if (binds_axis_kind(&init, var, AXIS_SPATIAL)) {
            PUSH(arena, copied, loop);
            value = expr_var_with_suffix(arena, var, style.loop_suffix);
        } else {
            PUSH(arena, dropped, loop);
            value = expr_subst(arena, loop->loop.min, &loop_names);
        }
        subst_add(arena, &loop_names, var, value);
    }

    StartGuards start = start_guards(arena, an, nest, dropped);
    if (start.derived.count && !(style.may_exceed && can_drop_derived(s, an, nest, &start)))
        PUSH_ALL(arena, start.kept, start.derived);
    init.predicate = expr_conjunction(arena, start.kept);
    init.writes = regions_subst(arena, old->writes, &names);
    init.body = stmt_subst(arena, old->init, &names);

    const Stmt *result = stmt_with_annotations(arena, stmt_block(arena, init), style.annotations);
    *init_block = result = stmt_subst(arena, result, &loop_names);
    for (int i = copied.count - 1; i >= 0; i--)
        result = loop_copy(arena, copied.items[i], &loop_names, result);
    return result;
}
