/* Which stages to inline, into their consumers or into their producers. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

/* A block that reads more regions at once outruns the prefetchers and the ways of the cache. */
enum { MOST_STREAMS = 16 };

static bool is_costly(const Block *block)
{
    const Stmt *body = block->body;
    return body->kind != STMT_STORE || (body->holds & HAS_CALL) || has_slow_division(block);
}

/* Whether the consumers read each cell of the stage more than once between them. */
static bool is_reused(Schedule *s, const Stmt *stage, Stmts consumers)
{
    int reads = 0;
    EACH (i, consumers) {
        const Block *consumer = consumers.items[i]->block;
        const Exprs loads = stmt_loads(s->arena, consumer->body);
        EACH (j, loads) {
            const Expr *load = loads.items[j];
            if (regions_find(stage->block->writes, load->buffer) < 0)
                continue;
            const Region cell = region_point(s->arena, load->buffer, load->args);
            reads += is_sliding_window(consumer, cell) ? 2 : 1;
            EACH (k, consumer->axes)
                reads += !expr_is_int(consumer->axes.items[k].domain.extent, 1) &&
                         !expr_uses(load, consumer->axes.items[k].var);
        }
    }
    return reads > 1;
}

/* What inlining would make of a stage. Compilers compute equal copies in one block once. */
typedef struct {
    int64_t written, computed;
    int *streams; /* the regions that the block which will hold one of them is to read */
} Copies;

static int64_t count_loads_of(const Block *stage, Exprs loads)
{
    int64_t count = 0;
    EACH (i, loads)
        count += regions_find(stage->writes, loads.items[i]->buffer) >= 0;
    return count;
}

/* `waiting` has those of the consumers that are yet to be inlined themselves, by id. */
static Copies count_copies(Arena *arena, const Block *stage, Stmts consumers, const Map *waiting)
{
    Copies copies = {.streams = NEW(arena, int)};
    EACH (i, consumers) {
        const Stmt *body = consumers.items[i]->block->body;
        const Copies *known = map_get(waiting, id_key(consumers.items[i]->id));
        const int reads = consumers.items[i]->block->reads.count;
        const Copies each =
            known ? *known : (Copies){1, 1, arena_copy(arena, &reads, sizeof reads)};
        if (*each.streams > *copies.streams)
            copies.streams = each.streams;
        const Exprs all = find_exprs(arena, body, (NodeQuery){KIND(EXPR_LOAD), .holds = HAS_LOAD});
        copies.written += each.written * count_loads_of(stage, all);
        copies.computed += each.computed * count_loads_of(stage, stmt_loads(arena, body));
    }
    return copies;
}

/* Whether the copies are many, or load more than it takes to store the stage and load it back. Else
 * each link in a chain of residuals would come to repeat all those before it. */
static bool are_too_many(Arena *arena, const Block *stage, Copies copies)
{
    enum { MOST_WRITTEN = 32, COST_OF_KEEPING = 3 };
    return copies.written > MOST_WRITTEN ||
           (stage->reads.count > 1 && *copies.streams >= MOST_STREAMS) ||
           (copies.computed - 1) * (stmt_loads(arena, stage->body).count - 1) > COST_OF_KEEPING;
}

/* A resizing would repeat the stage before it for each of the many pixels that it makes of one. And
 * it runs in scalars, which a costly stage after it, or a finished one, should not. An
 * interpolation gets vectors only by itself. */
static bool resizing_comes_between(const Plan *p, const Block *stage, const Stmt *consumer)
{
    Arena *arena = p->s->arena;
    const Block *next = consumer->block;
    return (expected_points(p, next, ALL_AXES) >= expected_points(p, stage, ALL_AXES) &&
            resampled_axes(arena, next)) ||
           interpolates_rows(arena, stage) ||
           ((is_costly(next) || !plan_is_pending(p, sch_handle(consumer))) &&
            resampled_axes(arena, stage));
}

static bool stays_out_of(const Plan *p, const Block *stage, const Stmt *consumer)
{
    if (handle_set_has(p->products, sch_handle(consumer)) ||
        resizing_comes_between(p, stage, consumer))
        return true;
    /* An average at the border of a padding would divide by zero. That arm is never taken, but TVM
     * stops on it once the loop is cut there. */
    return has_positional_divisor(stage) && count_branches(p->s->arena, consumer->block);
}

static bool minds_kind_of_consumer(Arena *arena, const Block *stage)
{
    return resampled_axes(arena, stage) || has_positional_divisor(stage);
}

static void inline_among(Plan *p, Values stages)
{
    Schedule *s = p->s;
    /* From the last, so that a stage is judged by the consumers that will remain. Only a costly one
     * must wait for the verdicts before it to be carried out, and only if they can matter. */
    Values chosen = {0};
    Map waiting = {0};
    bool may_add_reads = false;
    for (int i = stages.count - 1; i >= 0; i--) {
        const Value block = stages.items[i];
        if (!plan_is_pending(p, block) || !stage_is_spatial(s, block) ||
            is_output_block(s, sch_stmt(s, block)))
            continue;
        const bool costs = is_costly(block_of(s, block));
        Stmts consumers = sch_consumers(s, sch_stmt(s, block));
        if (costs && chosen.count &&
            (may_add_reads || consumers.count > 1 ||
             minds_kind_of_consumer(s->arena, block_of(s, block)))) {
            inline_each(s, chosen);
            chosen = (Values){0};
            may_add_reads = false;
            consumers = sch_consumers(s, sch_stmt(s, block));
        }
        const bool reused = is_reused(s, sch_stmt(s, block), consumers);
        const Copies copies = count_copies(s->arena, block_of(s, block), consumers, &waiting);
        bool stays = (costs && reused) || are_too_many(s->arena, block_of(s, block), copies);
        EACH (j, consumers)
            stays |= stays_out_of(p, block_of(s, block), consumers.items[j]);
        if (!stays) {
            PUSH(s->arena, chosen, block);
            *copies.streams += block_of(s, block)->reads.count - 1;
            map_put(s->arena, &waiting, id_key(block.id),
                    arena_copy(s->arena, &copies, sizeof copies));
        }
        may_add_reads |= reused && !stays;
    }
    inline_each(s, chosen);
}

void plan_inline(Plan *p)
{
    inline_among(p, p->stages.list);
}

/* Each comes after those that feed it. */
static void collect_feeders(Plan *p, Value stage, int depth, HandleSet *seen, Values *found)
{
    if (!depth || !is_present(stage) || handle_set_has(*seen, stage))
        return;
    handle_set_add(p->s->arena, seen, stage);
    const Regions reads = block_of(p->s, stage)->reads;
    EACH (i, reads)
        collect_feeders(p, plan_producer(p, reads.items[i].buffer), depth - 1, seen, found);
    PUSH(p->s->arena, *found, stage);
}

void plan_inline_into(Plan *p, Value stage)
{
    enum { LONGEST_PATH = 8 }; /* what plan_inline has left of a longer one stays */
    Values feeders = {0};
    collect_feeders(p, stage, LONGEST_PATH, &(HandleSet){{0}, NULL}, &feeders);
    inline_among(p, feeders);
}

Value plan_pending_handle(const Plan *p, const Stmt *block)
{
    return plan_is_pending(p, sch_handle(block))
               ? p->stages.list.items[handle_set_find(p->stages, block->id)]
               : ABSENT;
}

Value plan_producer(Plan *p, const Buffer *buffer)
{
    const Stmts writers = scope_writers(p->s, sch_root(p->s), buffer);
    EACH (i, writers) {
        const Value block = plan_pending_handle(p, writers.items[i]);
        if (is_present(block))
            return stage_is_spatial(p->s, block) ? block : ABSENT;
    }
    return ABSENT;
}

void plan_absorb_inputs(Plan *p, Value block, const Buffer *except)
{
    for (int i = 0; i < block_of(p->s, block)->reads.count; i++) {
        const Regions reads = block_of(p->s, block)->reads;
        if (reads.count >= MOST_STREAMS)
            return;
        const Buffer *buffer = reads.items[i].buffer;
        const Value producer = buffer == except ? ABSENT : plan_producer(p, buffer);
        if (is_present(producer) && sch_consumers(p->s, sch_stmt(p->s, producer)).count == 1 &&
            !resampled_axes(p->s->arena, block_of(p->s, producer)) &&
            TRY(p->s, compute_inline, producer))
            i = -1;
    }
}

static const Expr *cells_written(Arena *arena, const Block *block)
{
    const Exprs shape = block->writes.items[0].buffer->shape;
    const Expr *cells = expr_int(arena, DT_INT64, 1);
    EACH (i, shape)
        cells = expr_mul(arena, cells, expr_convert(arena, DT_INT64, shape.items[i]));
    return cells;
}

/* A padding, a concatenation or a resizing has more. */
static bool keeps_cell_count(Schedule *s, Value writer, Value next)
{
    const Expr *before = cells_written(s->arena, block_of(s, writer)),
               *after = cells_written(s->arena, block_of(s, next));
    return before == after || can_prove_equal(sch_analyzer(s), before, after);
}

void plan_absorb_epilogue(Plan *p, Value writer)
{
    Schedule *s = p->s;
    for (;;) {
        const Stmts consumers = sch_consumers(s, sch_stmt(s, writer));
        const Value next =
            consumers.count == 1 ? plan_pending_handle(p, consumers.items[0]) : ABSENT;
        if (!is_present(next) || !stage_is_spatial(s, next) ||
            block_of(s, next)->reads.count > MOST_STREAMS || !keeps_cell_count(s, writer, next))
            return;
        const ScheduleState before = s->state;
        plan_absorb_inputs(p, next, block_of(s, writer)->writes.items[0].buffer);
        if (follows_reduction(s, next) || !TRY(s, reverse_compute_inline, next) ||
            !expr_is_int(block_of(s, writer)->predicate, 1)) {
            sch_restore(s, before);
            return;
        }
    }
}
