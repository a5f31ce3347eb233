/* Brings a function's leaf blocks to normal form, once for all the rules that start with it. */
#include "passes/rules/stages.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

Value root_block(Schedule *s)
{
    return DO(s, get_sblock, STR(sch_root(s)->block->name));
}

Values top_blocks(Schedule *s)
{
    const Values blocks = DO(s, get_child_blocks, root_block(s)).list;
    if (blocks.count == 0)
        refuse(s, NO_NODES, "the function has no block under its root");
    return blocks;
}

static void collect_leaves(Schedule *s, Value block, Values *leaves)
{
    if (!(block_of(s, block)->body->holds & HAS_BLOCK)) {
        PUSH(s->arena, *leaves, block);
        return;
    }
    const Values children = DO(s, get_child_blocks, block).list;
    EACH (i, children)
        collect_leaves(s, children.items[i], leaves);
}

void drop_unit_axes(Schedule *s, Value block)
{
    const Axes axes = block_of(s, block)->axes;
    Exprs params = {0}, results = {0};
    bool has_spatial = false;
    PUSH(s->arena, results, expr_int(s->arena, DT_INT64, 0));
    EACH (i, axes) {
        PUSH(s->arena, params, expr_var_with_suffix(s->arena, axes.items[i].var, ""));
        if (expr_is_int(axes.items[i].domain.extent, 1))
            continue;
        PUSH(s->arena, results, LAST(params));
        has_spatial |= axes.items[i].kind == AXIS_SPATIAL;
    }
    results = SLICE(Exprs, results, has_spatial ? 1 : 0, results.count);
    TRY(s, transform_block_layout, block, index_map_value(s, params, results));
}

/* Without this, TVM's transform_block_layout loses a guard or runs more instances, so a trace that
 * held it would replay there to another program. The block's bindings must be trivial. */
static bool loops_serve_only_as_axes(Schedule *s, const Stmt *leaf)
{
    const Block *block = leaf->block;
    const Stmts loops = sch_loops(s, leaf);
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        const Expr *extent = block->axes.items[i].domain.extent;
        if (expr_uses(block->predicate, loop->var) || stmt_uses(block->body, loop->var) ||
            (loop->extent != extent && !can_prove_equal(sch_analyzer(s), loop->extent, extent)))
            return false;
    }
    return true;
}

Values normalize_stages(Schedule *s)
{
    Values leaves = {0}, looped = {0};
    if (!same_text(sch_root(s)->block->name, "root"))
        refuse(s, NODES(sch_root(s)), "the whole function is the one opaque {0}");
    collect_leaves(s, root_block(s), &leaves);
    EACH (i, leaves) {
        const Stmt *leaf = sch_stmt(s, leaves.items[i]);
        if (sch_loops(s, leaf).count == 0)
            continue;
        if (!is_trivial_binding(s, leaf))
            refuse(s, NODES(leaf), "{0} does not bind one axis to each of its loops, in order");
        if (loops_serve_only_as_axes(s, leaf))
            PUSH(s->arena, looped, leaves.items[i]);
    }
    EACH (i, looped)
        drop_unit_axes(s, looped.items[i]);
    return leaves;
}

static bool resume(Schedule *s, const Checkpoint *opening)
{
    if (opening->from != s->state.func)
        return false;
    sch_restore(s, opening->state);
    return true;
}

Values open_normalized(Schedule *s, const RuleRun *run)
{
    Checkpoint *opening = &run->prefix->normal;
    if (!resume(s, opening)) {
        const Func *from = s->state.func;
        const Values stages = normalize_stages(s);
        *opening = (Checkpoint){from, sch_checkpoint(s), stages};
    }
    return opening->stages;
}

Values open_inlined(Schedule *s, const RuleRun *run)
{
    Checkpoint *opening = &run->prefix->inlined;
    if (!resume(s, opening)) {
        const Func *from = s->state.func;
        const Values stages = inline_spatial_runs(s, open_normalized(s, run));
        *opening = (Checkpoint){from, sch_checkpoint(s), stages};
    }
    return opening->stages;
}

const char *stage_kinds(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Axes axes = node->block->axes;
    const int loops = sch_loops(s, node).count;
    char *kinds = NEW_ARRAY(s->arena, char, axes.count + 1);
    for (int i = 0; i < axes.count && i < loops; i++) {
        const AxisKind kind = axes.items[i].kind;
        kinds[i] = (char)(kind == AXIS_SPATIAL ? 'S' : kind == AXIS_REDUCE ? 'R' : 'O');
    }
    return kinds;
}

bool stage_is_spatial(Schedule *s, Value block)
{
    const char *kinds = stage_kinds(s, block);
    return !kinds[strspn(kinds, "S")];
}

Values loops_of_kind(Schedule *s, Values loops, const char *kinds, char kind)
{
    Values chosen = {0};
    for (int i = 0; i < loops.count && kinds[i]; i++)
        if (kinds[i] == kind)
            PUSH(s->arena, chosen, loops.items[i]);
    return chosen;
}

Value only_reduction(Schedule *s, Values reductions)
{
    if (reductions.count == 0)
        refuse(s, NO_NODES, "the function has no reduction");
    if (reductions.count > 1)
        refuse(s, sch_stmts(s, LIST_FROM(SLICE(Values, reductions, 0, 2))),
               "{0} and {1} are both reductions, and the rule takes only one");
    return reductions.items[0];
}

void require_stages(Schedule *s, Values stages)
{
    if (!stages.count)
        refuse(s, NO_NODES, "no block remains after inlining");
}

MainStage main_and_epilogue(Schedule *s, Values stages)
{
    require_stages(s, stages);
    if (stages.count > 2)
        refuse(s, sch_stmts(s, LIST_FROM(SLICE(Values, stages, 0, 3))),
               "{0}, {1} and {2} remain after inlining, and the rule takes only one block and its "
               "epilogue");
    if (stages.count == 2 && !stage_is_spatial(s, stages.items[1]))
        refuse(s, NODES(sch_stmt(s, stages.items[1]), sch_stmt(s, stages.items[0])),
               "{0}, which follows {1}, is not elementwise");
    return (MainStage){stages.items[0], stages.count == 2 ? stages.items[1] : ABSENT};
}
