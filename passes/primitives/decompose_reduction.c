/* decompose_reduction: the init becomes a block of its own, in front of a loop. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/legality/legality.h"
#include "passes/primitives/crossing.h"
#include "passes/primitives/nest.h"

static void require_above_reduce_loops(Schedule *s, const Stmt *block, const Stmt *loop)
{
    const Stmts loops = sch_loops(s, block);
    const int depth = stmts_find(loops, loop);
    if (depth < 0)
        refuse(s, NODES(loop, block), "{0} is not one of the loops around {1}");
    for (int i = 0; i < depth; i++)
        if (binds_axis_kind(block->block, loops.items[i]->loop.var, AXIS_REDUCE))
            refuse(s, NODES(loop, loops.items[i], block),
                   "{0} lies inside {1}, over which {2} reduces, so the init would run again");
}

/* Whether an update may build on what the caller left in an output. */
static bool may_skip_init(Schedule *s, const Stmt *block)
{
    const Accesses accesses =
        is_output_block(s, block) ? sch_footprint(s, block).list : (Accesses){0};
    Accesses inits = {0};
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access->in_init && access->is_write)
            PUSH(s->arena, inits, *access);
        else if (!access->is_write && accesses_to(s->arena, inits, access->buffer).count &&
                 read_uncovered(s->arena, access, inits, 0).answer >= ANSWER_DATA)
            return true;
    }
    return false;
}

/* A loop that serves both kinds of axis is copied whole, and repeats the init of each cell. */
static void require_repeatable_init(Schedule *s, const Nest *nest)
{
    const Block *block = nest->block->block;
    EACH (i, nest->loops) {
        const Stmt *loop = nest->loops.items[i];
        if (!binds_axis_kind(block, loop->loop.var, AXIS_SPATIAL) ||
            !binds_axis_kind(block, loop->loop.var, AXIS_REDUCE))
            continue;
        const Exprs loads = stmt_loads(s->arena, block->init);
        EACH (j, loads)
            if (regions_find(block->writes, loads.items[j]->buffer) >= 0)
                refuse_unsafe(s, NODES(nest->block, loop),
                              "the init of {0} reads its own output, and {1} would repeat it");
        const Exprs guards = nest_guards(s->arena, nest);
        EACH (j, guards)
            if (expr_uses(guards.items[j], loop->loop.var) &&
                (nest->branches.count || !is_affine_binding(s, nest->block, NULL) ||
                 may_skip_init(s, nest->block)))
                refuse_unsafe(s, NODES(nest->block, loop),
                              "a guard of {0} depends on {1}, which serves both a spatial and a "
                              "reduce axis, so it is not known which cells get their init");
    }
}

static const Stmt *without_init(Arena *arena, const Stmt *block)
{
    Block update = *block->block;
    update.name = arena_printf(arena, "%s_update", update.name);
    update.init = NULL;
    update.reads = (Regions){0};
    EACH (i, update.writes)
        if (regions_find(block->block->reads, update.writes.items[i].buffer) < 0)
            PUSH(arena, update.reads, update.writes.items[i]);
    PUSH_ALL(arena, update.reads, block->block->reads);
    return stmt_with_block(arena, block, update);
}

Value prim_decompose_reduction(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]), *loop = sch_stmt(s, arg[1]);
    require_reduction_block(s, block);
    require_above_reduce_loops(s, block, loop);
    const Nest nest = nest_of(s, loop, block);
    Analyzer *an = nest_analyzer(s, &nest);
    require_init_runs_first(s, an, &nest);
    require_repeatable_init(s, &nest);
    require_init_can_lead(s, an, &nest);

    /* A temporary holds nothing of use in the cells that no init reaches. */
    const InitStyle style = {"", "_init", block->annotations,
                             .may_exceed = !is_output_block(s, block) &&
                                           !(block->block->init->holds & HAS_LOAD)};
    const Stmt *init_block;
    const Stmt *init = nest_extract_init(s, an, &nest, style, &init_block);
    const Stmt *updates = stmt_replace(s->arena, loop, block, without_init(s->arena, block));

    sch_replace(s, loop, stmt_seq(s->arena, STMTS(init, updates)));
    return sch_handle(init_block);
}
