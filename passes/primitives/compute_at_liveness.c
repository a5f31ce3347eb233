/* Boxes are passed from readers back to writers, through the temporaries of one scope. */
#include "passes/primitives/compute_at_liveness.h"

#include "ir/query.h"
#include "passes/rewrite/insertion.h"
#include "passes/schedule/scope.h"

enum { MAX_STAGES_FOLLOWED = 4 };

bool tolerates_garbage(Arena *arena, const Stmt *block, const Buffer *operand)
{
    const Exprs users =
        find_exprs(arena, block, (NodeQuery){ANY_KIND, .mentions = operand->mention});
    EACH (i, users)
        if (dtype_is_integer(users.items[i]->dtype) && expr_uses_buffer(users.items[i], operand))
            return false;
    return !(block->holds & HAS_EFFECT);
}

/* One store over its axes alone, with or without an init. */
static bool is_plain_stage(Schedule *s, const Stmt *stage)
{
    if (stage->kind != STMT_BLOCK || stage->block->body->kind != STMT_STORE ||
        stage->block->matches.count || stage->holds & (HAS_EFFECT | HAS_DATA) ||
        stage->block->predicate->holds & HAS_LOAD)
        return false;
    const Stmts loops = sch_loops(s, stage);
    EACH (i, loops)
        if (stmt_uses(stage->block->body, loops.items[i]->loop.var))
            return false;
    const Stmt *init = stage->block->init, *store = stage->block->body;
    return !init || (init->kind == STMT_STORE && init->store.buffer == store->store.buffer &&
                     exprs_equal(init->store.indices, store->store.indices) &&
                     !(init->store.value->holds & HAS_LOAD));
}

static Intervals axes_live_within(Schedule *s, const Stmt *block, int stages_left);

/* Widens `cells` by what the needed instances of `reader` load from the buffer. */
static void add_cells_read(Schedule *s, const Stmt *reader, const Buffer *buffer, int stages_left,
                           Intervals cells)
{
    Analyzer *an = sch_analyzer(s);
    const Intervals needed = axes_live_within(s, reader, stages_left);
    VarIntervals axes = {0};
    EACH (i, needed) {
        const Axis axis = reader->block->axes.items[i];
        PUSH(s->arena, axes,
             (VarInterval){axis.var, interval_intersect(an, needed.items[i],
                                                        interval_of_range(s->arena, axis.domain))});
    }
    const Exprs loads = stmt_loads(s->arena, reader->block->body);
    EACH (i, loads)
        for (int d = 0; loads.items[i]->buffer == buffer && d < cells.count; d++) {
            const Expr *index = loads.items[i]->args.items[d];
            const Interval span =
                index->holds ? INTERVAL_EVERYTHING : interval_eval(an, index, axes);
            cells.items[d] = cells.items[d].empty ? span : interval_union(an, cells.items[d], span);
        }
}

/* False if any cell that `block` stores may be needed. */
static bool live_cells(Schedule *s, const Stmt *block, int stages_left, Intervals *cells)
{
    const Stmt *scope = sch_scope(s, block), *store = block->block->body;
    if (!stages_left || !is_plain_stage(s, block) || !is_temporary(scope, store->store.buffer))
        return false;
    const Buffer *buffer = store->store.buffer;
    const Exprs own = stmt_loads(s->arena, store);
    EACH (i, own)
        if (own.items[i]->buffer == buffer &&
            !exprs_equal(own.items[i]->args, store->store.indices))
            return false;
    EACH (d, buffer->shape)
        PUSH(s->arena, *cells, INTERVAL_EMPTY);
    const Users users = scope_users(s, scope, buffer);
    EACH (i, users) {
        const User user = users.items[i];
        if (user.stmt == block)
            continue;
        if (user.writes || !is_plain_stage(s, user.stmt) ||
            !tolerates_garbage(s->arena, user.stmt, buffer))
            return false;
        add_cells_read(s, user.stmt, buffer, stages_left - 1, *cells);
    }
    return true;
}

static Intervals axes_live_within(Schedule *s, const Stmt *block, int stages_left)
{
    Intervals cells = {0}, needed = {0};
    const bool is_known = live_cells(s, block, stages_left, &cells);
    EACH (i, block->block->axes) {
        const Expr *axis = block->block->axes.items[i].var;
        const int dim = is_known ? exprs_find(block->block->body->store.indices, axis) : -1;
        PUSH(s->arena, needed,
             dim < 0 || cells.items[dim].empty ? INTERVAL_EVERYTHING : cells.items[dim]);
    }
    return needed;
}

Intervals live_axes(Schedule *s, const Stmt *block)
{
    return axes_live_within(s, block, MAX_STAGES_FOLLOWED);
}
