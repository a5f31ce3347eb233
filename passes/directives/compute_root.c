/* compute_root: a block leaves the nest of its consumers for a full nest of its own. */
#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/fold_storage.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

/* The block under one loop for each axis. The predicate keeps what it can say of those loops. */
static const Stmt *full_nest(Schedule *s, const Stmt *old)
{
    Arena *arena = s->arena;
    Block block = *old->block;
    Domain loops = {0}, lost = sch_loop_domain(s, old, NULL);
    Exprs bindings = {0}, vars = {0};
    UNSHARE(arena, block.axes);
    EACH (i, block.axes) {
        Axis *axis = &block.axes.items[i];
        const Expr *var = expr_var(arena, text_numbered(arena, "ax", i), axis->var->dtype);
        if (expr_uses_domain(axis->value, lost)) {
            PUSH(arena, bindings, axis->value);
            PUSH(arena, vars, expr_convert(arena, axis->value->dtype, var));
        }
        axis->value = var;
        PUSH(arena, loops, (VarRange){var, axis->domain});
    }
    Exprs conjuncts = {0};
    expr_conjuncts(arena, expr_replace(arena, block.predicate, bindings, vars), &conjuncts);
    block.predicate = expr_bool(arena, true);
    Analyzer *an = sch_analyzer(s);
    analyzer_bind_domain(an, loops);
    EACH (i, conjuncts)
        if (!expr_uses_domain(conjuncts.items[i], lost) && !can_prove(an, conjuncts.items[i]))
            block.predicate = expr_and(arena, block.predicate, conjuncts.items[i]);
    return nest_loops(arena, loops, stmt_with_block(arena, old, block));
}

Value prim_compute_root(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = sch_scope(s, block);
    require_unpinned(s, block);
    if (scope->id != sch_root(s)->id)
        refuse(s, NODES(block, scope), "{0} cannot leave {1}, the block around it");
    const Stmt *nest = top_nest(s, block);
    if (stmt_outer_blocks(arena, nest).count == 1)
        return NONE;
    require_no_ring_used(s, block);

    const Stmt *moved = full_nest(s, block);
    const int at = point_before(s, scope, block).at;
    sch_remove_leaf(s, block);
    scope = sch_current(s, scope);
    ScopeEdit edit = {0};
    edit_insert(s, &edit, (InsertionPoint){scope, scope->block->body, at}, moved);
    edit_apply(s, scope, &edit);
    return NONE;
}
