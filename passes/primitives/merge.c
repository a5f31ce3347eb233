/* merge: sibling nests come to share their outer loops. The merged nest stands where the last one
 * listed stood, and runs the bodies in the order listed. */
#include "ir/base/map.h"
#include "ir/sequence.h"
#include "ir/subst.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/loops.h"
#include "passes/schedule/scope.h"

/* The perfect nest from just under `parent` down to `loop`. */
static Stmts nest_under(Schedule *s, const Stmt *parent, const Stmt *loop)
{
    Stmts nest = sch_loops(s, loop);
    PUSH(s->arena, nest, loop);
    nest = SLICE(Stmts, nest, stmts_find(nest, parent) + 1, nest.count);
    EACH (i, nest) {
        require_plain_loop(s, nest.items[i]);
        if (i && nest.items[i - 1]->loop.body != nest.items[i])
            refuse(s, NODES(nest.items[i - 1], nest.items[i]), "{1} is not all that {0} holds");
    }
    if (seq_find(stmt_body(parent), nest.items[0]) < 0)
        refuse(s, NODES(nest.items[0]),
               "{0} stands under a condition or in an init, so it cannot be merged");
    return nest;
}

static void require_same_shape(Schedule *s, Stmts a, Stmts b)
{
    if (a.count != b.count)
        refuse(s, NODES(LAST(a), LAST(b)), "{0} and {1} are at different depths");
    EACH (i, a)
        if (!can_prove_equal(sch_analyzer(s), a.items[i]->loop.extent, b.items[i]->loop.extent))
            refuse(s, NODES(a.items[i], b.items[i]), "{0} has %s iterations, but {1} has %s",
                   expr_text(s->arena, a.items[i]->loop.extent),
                   expr_text(s->arena, b.items[i]->loop.extent));
}

/* The parent's body, with `nest` in the place of the last one and without the others. */
static const Stmt *gather(Arena *arena, const Stmt *parent, const Stmts *nests, int count,
                          const Stmt *nest)
{
    const Stmt *body = seq_replace(arena, stmt_body(parent), nests[count - 1].items[0], nest);
    for (int i = 0; i + 1 < count; i++)
        body = seq_replace(arena, body, nests[i].items[0], NULL);
    return body;
}

static const Stmt *merged_body(Schedule *s, const Stmts *nests, int count, Domain loops)
{
    Arena *arena = s->arena;
    Stmts bodies = {0};
    for (int i = 0; i < count; i++) {
        Subst subst = {0};
        EACH (j, loops)
            subst_add_retyped(
                arena, &subst, nests[i].items[j]->loop.var,
                expr_convert(arena, nests[i].items[j]->loop.var->dtype, loops.items[j].var));
        sch_claim_all(s, &subst);
        PUSH(arena, bodies, stmt_subst(arena, LAST(nests[i])->loop.body, &subst));
    }
    return stmt_seq(arena, bodies);
}

static const Stmt *common_parent(Schedule *s, Stmts loops)
{
    if (loops.count < 2)
        refuse(s, loops, "at least two loops are needed");
    Map listed = {0};
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (map_get(&listed, loop))
            refuse(s, NODES(loop, loop), "{0} is listed twice");
        map_put(s->arena, &listed, loop, &loops.items[i]);
    }
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        for (const Stmt *outer = sch_parent(s, loop); outer; outer = sch_parent(s, outer)) {
            const Stmt **entry = map_get(&listed, outer);
            if (entry)
                refuse(s, entry < &loops.items[i] ? NODES(outer, loop) : NODES(loop, outer),
                       "{0} and {1} are inside one another");
        }
    }
    EACH (i, loops)
        if (sch_scope(s, loops.items[0]) != sch_scope(s, loops.items[i]))
            refuse(s, NODES(loops.items[0], loops.items[i]), "{0} and {1} are in different blocks");
    return sch_common_ancestor(s, loops);
}

Value prim_merge(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmts loops = sch_stmts(s, arg[0]);
    const Stmt *parent = common_parent(s, loops);
    Stmts *nests = NEW_ARRAY(arena, Stmts, loops.count);
    EACH (i, loops) {
        nests[i] = nest_under(s, parent, loops.items[i]);
        require_same_shape(s, nests[0], nests[i]);
    }

    Domain merged = {0};
    EACH (i, nests[0])
        PUSH(arena, merged,
             (VarRange){expr_var_with_suffix(arena, nests[0].items[i]->loop.var, "_m"),
                        loop_range(nests[0].items[i])});
    const Stmt *nest = nest_loops(arena, merged, merged_body(s, nests, loops.count, merged));
    const Stmt *body = gather(arena, parent, nests, loops.count, nest);
    sch_replace(s, parent, stmt_with_body(arena, parent, body));
    for (int depth = 1; depth < merged.count; depth++)
        nest = nest->loop.body;
    return sch_handle(nest);
}
