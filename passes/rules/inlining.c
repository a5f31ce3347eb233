/* The policies by which rules inline blocks; see stages.h. */
#include "passes/rules/stages.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

static Exprs loads_of(Arena *arena, Stmts blocks, Regions of)
{
    Exprs found = {0};
    EACH (i, blocks) {
        const Exprs loads = find_exprs(arena, blocks.items[i]->block->body,
                                       (NodeQuery){KIND(EXPR_LOAD), .holds = HAS_LOAD});
        EACH (j, loads)
            if (regions_find(of, loads.items[j]->buffer) >= 0)
                PUSH(arena, found, loads.items[j]);
    }
    return found;
}

static int64_t largest_of(Exprs indices)
{
    int64_t largest = 1;
    EACH (i, indices)
        largest = int_max(largest, indices.items[i]->size);
    return largest;
}

static int64_t most_uses_of_an_axis(Arena *arena, const Block *block)
{
    const Exprs vars = find_exprs(arena, block->body, (NodeQuery){.kinds = KIND(EXPR_VAR)});
    int64_t most = 0;
    EACH (i, block->axes) {
        int64_t uses = 0;
        EACH (k, vars)
            uses += vars.items[k] == block->axes.items[i].var;
        most = int_max(most, uses);
    }
    return most;
}

static int count_reductions(Stmts blocks)
{
    int count = 0;
    EACH (i, blocks)
        count += blocks.items[i]->block->init != NULL;
    return count;
}

/* Each load gets a copy of the producer's expression, so a chain of stages that read their input
 * twice doubles at every link. Each use of an axis of the inlined block gets a copy of an index, so
 * a chain of shuffles, B[v % 2 * 4 + v // 2], does too. Such chains are cut where the copies get
 * this large. In a chain of normalisations, each copy reads every reduction so far; that is cut
 * where there are many. */
static bool copies_too_much(Schedule *s, const Stmt *producer, Stmts consumers, const Stmt *inlined)
{
    enum { MOST_COPIED_NODES = 20000, MOST_COPIED_REDUCTIONS = 8 };
    const Stmt *body = producer->block->body;
    const Exprs loads = loads_of(s->arena, consumers, producer->block->writes);
    const int64_t stored_at = body->kind == STMT_STORE ? largest_of(body->store.indices) : 1;
    int64_t indices = 0;
    EACH (i, loads)
        indices = int_min(indices + largest_of(loads.items[i]->args) * stored_at - 1, INT32_MAX);
    return (int64_t)(loads.count - 1) * body->size > MOST_COPIED_NODES ||
           (indices * inlined->size > MOST_COPIED_NODES &&
            indices * (most_uses_of_an_axis(s->arena, inlined->block) - 2) > MOST_COPIED_NODES) ||
           (loads.count > 1 && producer->block->reads.count > MOST_COPIED_REDUCTIONS &&
            count_reductions(sch_producers(s, producer)) > MOST_COPIED_REDUCTIONS);
}

bool follows_reduction(Schedule *s, Value block)
{
    return count_reductions(sch_producers(s, sch_stmt(s, block))) > 0;
}

static bool suits_inlining(Schedule *s, InstrId how, Value handle)
{
    const Stmt *block = sch_stmt(s, handle);
    if (block->block->init || !is_complete_block(s, block))
        return false;
    if (how == I_compute_inline)
        return !declares_output(s, block) &&
               !copies_too_much(s, block, sch_consumers(s, block), block);
    const Stmts producers = sch_producers(s, block);
    EACH (i, producers)
        if (producers.items[i]->block->init ||
            copies_too_much(s, producers.items[i], STMTS(block), block))
            return false;
    return true;
}

/* Applies an inlining instruction wherever it is accepted and leaves no doubt, and keeps the other
 * blocks.
 *
 * Inlined from its start, a chain has its whole expression rewritten at each link. So a long list
 * is taken as in a knockout tournament: every second block, then every second of the rest. */
static bool sweep(Schedule *s, InstrId how, Values *blocks)
{
    enum { LONG_LIST = 32 };
    const bool in_rounds = how == I_compute_inline && blocks->count > LONG_LIST;
    bool *is_gone = NEW_ARRAY(s->arena, bool, blocks->count);
    for (int gap = 1; gap <= (in_rounds ? blocks->count : 1); gap *= 2)
        for (int i = gap - 1; i < blocks->count; i += in_rounds ? 2 * gap : 1)
            is_gone[i] = suits_inlining(s, how, blocks->items[i]) &&
                         (s->scrutiny >= SCRUTINY_PROVED_INLINING
                              ? try_surely(s, how, blocks->items[i])
                              : sch_try_do(s, how, VALUES(blocks->items[i]), NULL));
    Values kept = {0};
    EACH (i, *blocks)
        if (!is_gone[i])
            PUSH(s->arena, kept, blocks->items[i]);
    const bool progress = kept.count < blocks->count;
    *blocks = kept;
    return progress;
}

/* Unlike TVM's rules, ours also do without an inlining that only draws a warning. */
void inline_each(Schedule *s, Values blocks)
{
    const Scrutiny asked = s->scrutiny;
    s->scrutiny = asked == SCRUTINY_HARMLESS ? SCRUTINY_PROVED_INLINING : asked;
    sweep(s, I_compute_inline, &blocks);
    s->scrutiny = asked;
}

Values inline_stages(Schedule *s, Values stages)
{
    do
        while (sweep(s, I_compute_inline, &stages))
            ;
    while (sweep(s, I_reverse_compute_inline, &stages));
    return stages;
}

Values inline_spatial_runs(Schedule *s, Values stages)
{
    Values remaining = {0};
    int start = 0;
    for (int end = 0; end <= stages.count; end++) {
        if (end < stages.count && stage_is_spatial(s, stages.items[end]))
            continue;
        const Values run = inline_stages(s, SLICE(Values, stages, start, end));
        PUSH_ALL(s->arena, remaining, run);
        if (end < stages.count)
            PUSH(s->arena, remaining, stages.items[end]);
        start = end + 1;
    }
    return remaining;
}

/* Depth first, each block once. A query that would find nothing is kept out of the trace. */
static void collect_related(Schedule *s, InstrId query, Value block, Values *found)
{
    const Stmt *node = sch_stmt(s, block);
    if ((query == I_get_producers ? sch_producers(s, node) : sch_consumers(s, node)).count == 0)
        return;
    const Values direct = sch_do(s, query, VALUES(block)).list;
    EACH (i, direct) {
        if (values_include(*found, direct.items[i]))
            continue;
        PUSH(s->arena, *found, direct.items[i]);
        collect_related(s, query, direct.items[i], found);
    }
}

void inline_producers(Schedule *s, Value block)
{
    Values producers = {0};
    collect_related(s, I_get_producers, block, &producers);
    while (sweep(s, I_compute_inline, &producers))
        ;
}

/* True if none remains. */
static bool inline_consumers(Schedule *s, Value block)
{
    Values consumers = {0};
    collect_related(s, I_get_consumers, block, &consumers);
    for (bool progress = true; progress;) {
        progress = sweep(s, I_compute_inline, &consumers);
        progress |= sweep(s, I_reverse_compute_inline, &consumers);
    }
    return consumers.count == 0 || sch_consumers(s, sch_stmt(s, block)).count == 0;
}

void absorb_consumers(Schedule *s, Value block)
{
    if (inline_consumers(s, block))
        return;
    /* A consumer can join only its sole producer, so its other producers must go first. */
    const Values consumers = DO(s, get_consumers, block).list;
    EACH (i, consumers) {
        const Values producers = DO(s, get_producers, consumers.items[i]).list;
        EACH (k, producers) {
            if (producers.items[k].id == block.id || !sch_is_alive(s, producers.items[k]))
                continue;
            inline_producers(s, producers.items[k]);
            DO(s, compute_inline, producers.items[k]);
        }
    }
    if (!inline_consumers(s, block))
        refuse(s, NODES(sch_consumers(s, sch_stmt(s, block)).items[0]),
               "{0} cannot be inlined as an epilogue");
}
