/* compute_root: a block leaves the nest of its consumers for a full nest of its own. */
#include "ir/query.h"
#include "passes/directives/availability.h"
#include "passes/directives/common.h"
#include "passes/directives/fold_storage.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/instances.h"
#include "passes/rewrite/nest.h"

static void require_free_to_leave(Schedule *s, const Stmt *block, const Stmt *nest)
{
    const Stmt *scope = sch_scope(s, block);
    const Accesses accesses = sch_footprint(s, block).list;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        const Users users = scope_users(s, scope, access->buffer);
        EACH (u, users) {
            const User user = users.items[u];
            if (user.stmt == block || stmts_find(user.path, nest) < 0)
                continue;
            if (user.writes)
                refuse_unsafe(s, NODES(block, user.stmt),
                              "{0} cannot move before its nest, in which {1} writes its %s %s",
                              access->is_write ? "output" : "input", access->buffer->name);
            if (!access->is_write || is_temporary(scope, access->buffer))
                continue;
            const Accesses in_nest =
                accesses_to(s->arena, sch_footprint_in(s, scope, nest).list, access->buffer);
            EACH (r, in_nest)
                if (!in_nest.items[r].is_write &&
                    read_uncovered(s->arena, &in_nest.items[r], in_nest, 0).answer != ANSWER_NEVER)
                    refuse_unsafe(s, NODES(block, user.stmt),
                                  "{1} needs the values that %s has before {0} writes it",
                                  access->buffer->name);
        }
    }
}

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

/* Whether each cell that the instances reach gets all its terms. */
static bool has_all_terms(Arena *arena, Access instances, const Block *block)
{
    Access all_terms = instances;
    UNSHARE(arena, all_terms.indices);
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        if (axis.kind == AXIS_SPATIAL)
            continue;
        const Expr *var = expr_var_with_suffix(arena, axis.var, "");
        PUSH(arena, all_terms.domain, (VarRange){var, range_from_zero(arena, axis.domain.extent)});
        all_terms.indices.items[i] = var;
    }
    return all_terms.domain.count == instances.domain.count ||
           instance_missing(arena, all_terms, instances).answer == ANSWER_NEVER;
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
    require_writes_declared(s, block);
    require_no_ring_used(s, block);
    if (!cells_decide_values(arena, sch_footprint(s, block).list))
        refuse_unsafe(s, NODES(block, nest),
                      "{0} may overwrite a cell with another value as {1} advances");
    require_free_to_leave(s, block, nest);
    require_repeatable(s, block, sch_parent(s, sch_leaf_nest(s, block)), nest);
    require_terms_once(s, block, "the block cannot get loops of its own");
    require_order_free(s, block, block_vars(arena, block->block),
                       "the block cannot get loops of its own");
    bool extra_cells_are_unseen = true;
    EACH (i, block->block->writes) {
        const Buffer *output = block->block->writes.items[i].buffer;
        extra_cells_are_unseen &=
            is_temporary(scope, output) && skips_only_unused_cells(s, block, output);
    }
    const Buffer *marks = instance_marks(arena, block->block);
    const Access before = instance_access(arena, s->state.func, block, marks);

    const Stmt *moved = full_nest(s, block);
    const int at = point_before(s, scope, block).at;
    sch_remove_leaf(s, block);
    scope = sch_current(s, scope);
    ScopeEdit edit = {0};
    edit_insert(s, &edit, (InsertionPoint){scope, scope->block->body, at}, moved);
    edit_apply(s, scope, &edit);

    block = sch_current(s, block);
    const Access after = instance_access(arena, s->state.func, block, marks);
    if (instance_missing(arena, before, after).answer != ANSWER_NEVER)
        refuse_unsafe(s, NODES(block),
                      "{0} runs outside the domains of its axes, which a full nest would not");
    if (instance_missing(arena, after, before).answer != ANSWER_NEVER) {
        if (!extra_cells_are_unseen || !has_all_terms(arena, before, block->block))
            refuse_unsafe(
                s, NODES(block),
                "{0} skips some points of its axes, and a full nest would change its results");
        require_room_to_grow(s, block, true);
    }
    EACH (i, block->block->writes)
        require_visible(s, block->block->writes.items[i].buffer);
    return NONE;
}
