/* The new loops were solved from declared regions, so those must hold the real accesses; and the
 * block must pass nothing else that touches its buffers. */
#include "passes/primitives/compute_at_dependences.h"

#include "ir/query.h"
#include "ir/sequence.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/instances.h"
#include "passes/schedule/scope.h"

const char *move_problem(const Move *move)
{
    return move->is_reverse ? "the consumer cannot move there" : "the producer cannot move there";
}

typedef struct {
    Visitor base;
    Arena *arena;
    const Stmt *goal;
    Stmts path; /* innermost first */
    bool found;
} Search;

/* The goal is the next loop or block down. */
static void search_node(Visitor *v, const Stmt *node)
{
    Search *search = (Search *)v;
    if (search->found || node->id || !stmt_may_hold(node, search->goal)) {
        search->found |= node == search->goal;
        return;
    }
    if (seq_find(node, search->goal) >= 0)
        search->found = true;
    else
        stmt_walk(v, node);
    if (search->found)
        PUSH(search->arena, search->path, node);
}

/* All the statements from `node` up to `top`, both included. */
static Stmts path_up_to(Schedule *s, const Stmt *node, const Stmt *top)
{
    Search search = {.base.stmt = search_node, .arena = s->arena};
    PUSH(s->arena, search.path, node);
    while (node != top) {
        search.goal = node;
        search.found = false;
        stmt_walk(&search.base, node = sch_parent(s, node));
        PUSH(s->arena, search.path, node);
    }
    return search.path;
}

/* The lowest common ancestor of the block and the loop, and the paths from it to each. */
typedef struct {
    const Stmt *parent;   /* the innermost loop or block around both */
    Stmts parts;          /* of the sequence in it that holds both, from the one to the other */
    int from, to;         /* the parts with the block and with the loop */
    const Stmt *own_nest; /* the loops around the block that hold nothing else */
    Stmts leaving,
        entering; /* the statements from the block, and from the loop, up to those parts */
} Route;

static Route find_route(const Move *move)
{
    Schedule *s = move->s;
    Route route = {.parent = sch_common_ancestor(s, NODES(move->block, move->loop)),
                   .own_nest = sch_leaf_nest(s, move->block)};
    route.leaving = path_up_to(s, move->block, route.parent);
    route.entering = path_up_to(s, move->loop, route.parent);
    const Stmt *fork = NULL;
    for (; LAST(route.leaving) == LAST(route.entering);
         route.leaving.count--, route.entering.count--)
        fork = LAST(route.leaving);
    if (!fork || fork->kind != STMT_SEQ)
        refuse_unsafe(s, NODES(move->block, move->loop), "{0} and {1} are in different branches");
    route.parts = seq_stretch(s->arena, fork, LAST(route.leaving), LAST(route.entering));
    route.from = stmts_find(route.parts, LAST(route.leaving));
    route.to = stmts_find(route.parts, LAST(route.entering));
    return route;
}

static bool is_conditional(Stmts path)
{
    EACH (i, path)
        if (path.items[i]->kind == STMT_IF || path.items[i]->kind == STMT_WHILE)
            return true;
    return false;
}

static void require_unused_definition(const Move *move, const Stmt *inside, const Stmt *definer)
{
    const Expr *var = definer->kind == STMT_BIND ? definer->bind.var
                      : definer->kind == STMT_FOR || definer->kind == STMT_LAUNCH
                          ? definer->loop.var
                          : NULL;
    const Buffer *buffer =
        definer->kind == STMT_ALLOC || definer->kind == STMT_DECL ? definer->buffer : NULL;
    if ((var && stmt_uses(inside, var)) || (buffer && stmt_uses_buffer(inside, buffer)))
        refuse_unsafe(move->s, NODES(move->block, move->loop),
                      "{0} uses %s, which is not defined under {1}",
                      var ? var->name : buffer->name);
}

static void require_self_contained(const Move *move, const Route *route)
{
    Arena *arena = move->s->arena;
    Block unbound = *move->block->block;
    unbound.predicate = NULL;
    UNSHARE(arena, unbound.axes);
    EACH (i, unbound.axes)
        unbound.axes.items[i].value = unbound.axes.items[i].domain.min;
    const Stmt *inside = stmt_with_block(arena, move->block, unbound);
    for (int i = 1; i < route->leaving.count; i++) {
        const Stmt *node = route->leaving.items[i];
        require_unused_definition(move, inside, node);
        if (node->kind == STMT_SEQ)
            EACH (j, node->seq)
                require_unused_definition(move, inside, node->seq.items[j]);
    }
    for (int i = route->to + 1; i < route->from; i++)
        require_unused_definition(move, inside, route->parts.items[i]);
}

static bool ranges_contain(Analyzer *an, Ranges outer, Ranges inner)
{
    Arena *arena = analyzer_arena(an);
    EACH (i, outer)
        if (!(outer.items[i].min == inner.items[i].min &&
              outer.items[i].extent == inner.items[i].extent) &&
            !interval_contains(an, interval_of_range(arena, outer.items[i]),
                               interval_of_range(arena, inner.items[i])))
            return false;
    return true;
}

static bool is_spelled_as(const Access *access, Region region)
{
    if (access->spelled->kind != EXPR_LOAD || access->spelled->buffer != region.buffer)
        return false;
    EACH (i, region.ranges)
        if (region.ranges.items[i].min != access->spelled->args.items[i])
            return false;
    return true;
}

/* The condition that `access`, made within `stage`, falls outside all its declared regions. */
static const Expr *outside_declaration(Schedule *s, const Stmt *stage, const Access *access,
                                       Analyzer *an)
{
    Arena *arena = s->arena;
    const Regions declared = access->is_write ? stage->block->writes : stage->block->reads;
    const Expr *outside = expr_bool(arena, true);
    EACH (i, declared) {
        Region region = declared.items[i];
        if (region.buffer != access->buffer)
            continue;
        for (const Stmt *node = stage; node; node = sch_parent(s, node))
            if (node->kind == STMT_BLOCK) {
                const Subst bindings = subst_bindings(arena, node->block);
                region = region_subst(arena, region, &bindings);
            }
        if (ranges_contain(an, region.ranges,
                           region_point(arena, region.buffer, access->indices).ranges))
            return expr_bool(arena, false);
        const Expr *misses = expr_bool(arena, false);
        EACH (d, region.ranges) {
            const Range range = region.ranges.items[d];
            const Expr *index = access->indices.items[d];
            misses =
                expr_or(arena, misses,
                        expr_or(arena, expr_lt(arena, index, range.min),
                                expr_ge(arena, index, expr_add(arena, range.min, range.extent))));
        }
        outside = expr_and(arena, outside, misses);
    }
    EACH (d, access->indices)
        outside = expr_and(
            arena, outside,
            expr_and(arena, expr_op_int(arena, OP_GE, access->indices.items[d], 0),
                     expr_lt(arena, access->indices.items[d], access->buffer->shape.items[d])));
    return outside;
}

static void require_declared(const Move *move, const Stmt *stage, const Access *access)
{
    Schedule *s = move->s;
    const Regions declared = access->is_write ? stage->block->writes : stage->block->reads;
    if (access->is_opaque && regions_find(declared, access->buffer) >= 0)
        return;
    if (access->block->id == stage->id)
        EACH (i, declared)
            if (is_spelled_as(access, declared.items[i]))
                return;
    Analyzer *an = sch_analyzer(s);
    analyzer_bind_domain(an, access->domain);
    const Expr *outside = outside_declaration(s, stage, access, an);
    const Answer answer =
        expr_is_int(outside, 0) ? ANSWER_NEVER : access_solve(s->arena, access, outside).answer;
    if (answer >= ANSWER_DATA && !access->is_opaque)
        refuse_unsafe(s, NODES(stage), "%s: %s %s outside the regions that {0} declares",
                      move_problem(move), access_text(s->arena, access),
                      answer == ANSWER_DATA ? "may lie" : "lies");
    if (answer != ANSWER_NEVER && !access->is_opaque)
        sch_warn(s, "assumes-declared-region", NODES(stage),
                 "assuming that %s stays within the regions that {0} declares",
                 access_text(s->arena, access));
}

const Stmt *move_stage_of(const Move *move, const Access *access)
{
    const Stmt *stage = NULL;
    for (const Stmt *block = access->block; block && block->id != move->scope->id;
         block = sch_scope(move->s, block))
        stage = block;
    return stage;
}

bool stage_is_among(Stmts blocks, const Stmt *block)
{
    EACH (i, blocks)
        if (block && blocks.items[i]->id == block->id)
            return true;
    return false;
}

bool move_is_produced(const Move *move, const Buffer *buffer)
{
    EACH (i, move->partners)
        if (regions_find(move->partners.items[i]->block->writes, buffer) >= 0)
            return true;
    return false;
}

static bool reads_no_output(Arena *arena, Accesses accesses)
{
    const Buffers outputs = accesses_written(arena, accesses);
    EACH (i, accesses)
        if (!accesses.items[i].is_write && buffers_find(outputs, accesses.items[i].buffer) >= 0)
            return false;
    return true;
}

bool stage_is_repeatable(Schedule *s, const Stmt *stage)
{
    const Stmts loops = sch_loops(s, stage);
    EACH (i, loops)
        if (stmt_uses(stage->block->body, loops.items[i]->loop.var))
            return false;
    const Accesses accesses = sch_footprint(s, stage).list;
    if (!keeps_to_own_cells(s->arena, stage, accesses) &&
        (stage->holds & HAS_EFFECT || !reads_no_output(s->arena, accesses) ||
         !cells_decide_values(s->arena, accesses)))
        return false;
    const Buffers outputs = accesses_written(s->arena, accesses);
    EACH (i, outputs)
        if (buffers_find(stage->block->allocs, outputs.items[i]) < 0 &&
            !recomputes_same_values(s, outputs.items[i], loops_down_to(s, sch_scope(s, stage))))
            return false;
    return true;
}

/* Whether the new place keeps the order between the block and `other`, which is in the given part.
 */
static bool stays_in_order(const Move *move, const Route *route, int part, const Stmt *stage,
                           const Access *other)
{
    Schedule *s = move->s;
    if (stage_is_among(move->partners, stage) && other->is_write == move->is_reverse) {
        require_declared(move, stage, other);
        return true;
    }
    const bool is_forward = route->from < route->to;
    if (stage && part == route->from && other->is_write && is_forward)
        return stage_is_among(sch_producers(s, move->block), stage) &&
               stage_is_repeatable(s, stage);
    if (stage && !other->is_write && stage_is_among(sch_consumers(s, move->block), stage))
        return is_forward ? part == route->to && !move->partners.count &&
                                sch_encloses(s, move->loop, stage)
                          : part == route->from;
    return false;
}

static bool is_under(const Access *access, const Stmt *loop)
{
    return domain_find(access->domain, loop->loop.var) >= 0;
}

/* The condition that the dependence's side `first` may run before the other, from loop `outer` on.
 */
static const Expr *may_run_first(Arena *arena, Dependence *m, int first, int outer)
{
    const Access *a = dependence_side(m, 0), *b = dependence_side(m, 1);
    Exprs times[2] = {{0}};
    const Expr *at_once = expr_bool(arena, false);
    for (int d = outer; d < access_shared_loops(a, b); d++) {
        PUSH(arena, times[0], a->domain.items[d].var);
        PUSH(arena, times[1], dependence_in_b(m, LAST(times[0])));
        if (loop_is_concurrent(&a->loops.items[d]->loop))
            at_once =
                expr_or(arena, at_once, expr_op(arena, OP_NE, LAST(times[0]), LAST(times[1])));
    }
    PUSH(arena, times[0], expr_int(arena, DT_INT32, a->order));
    PUSH(arena, times[1], expr_int(arena, DT_INT32, b->order));
    return expr_or(arena, at_once, lexically_before(arena, times[first], times[!first]));
}

/* The block will read after all of the nest that it leaves, so `write`, one of the accesses of that
 * nest, must already come before its reads. */
static void require_written_first(const Move *move, Accesses nest, const Access *write, int outer)
{
    Schedule *s = move->s;
    EACH (i, nest) {
        const Access *read = &nest.items[i];
        if (read->is_write || read->buffer != write->buffer ||
            !stage_is_among(STMTS(move->block), move_stage_of(move, read)))
            continue;
        Dependence *m = dependence_new(s->arena, read, write, outer);
        require_no_dependence(s, m, may_run_first(s->arena, m, 0, outer), move_problem(move));
    }
}

/* Reading what the block reads is no conflict. */
static bool may_conflict(const Stmt *part, const Buffer *buffer, bool is_written)
{
    if (is_written || part->holds & (HAS_DATA | HAS_EFFECT))
        return mentions_meet(part->mentions, buffer->mention) && stmt_uses_buffer(part, buffer);
    return mentions_meet(part->outputs, buffer->mention) && stmt_really_writes(part, buffer);
}

/* Keeps the order between `mine`, an access of the block, and `other`, one of `others` in that part
 * of the route. True if that depends on the new loops. */
static bool depends_on_new_loops(const Move *move, const Route *route, int part, const Access *mine,
                                 const Access *other, Accesses others)
{
    Schedule *s = move->s;
    const Stmt *stage = move_stage_of(move, other);
    if ((stage && stage->id == move->block->id) ||
        (!(mine->is_write && other->is_write) && stays_in_order(move, route, part, stage, other)))
        return false;
    if (other->is_opaque && stage &&
        regions_find(other->is_write ? stage->block->writes : stage->block->reads, other->buffer) <
            0)
        return false;
    const bool reads_later = route->from < route->to && !mine->is_write;
    if (reads_later && is_under(other, move->loop) && route->parent == move->scope)
        return true;
    const int outer = mine->loops.count - sch_loop_domain(s, move->block, route->parent).count;
    if (reads_later && part == route->from)
        require_written_first(move, others, other, loops_down_to(s, route->parent));
    else
        require_no_dependence(s, dependence_new(s->arena, mine, other, outer), NULL,
                              move_problem(move));
    return false;
}

/* Returns the inputs of a producer that are overwritten under the loop, where it depends on the new
 * loops whether a cell is read in time. */
static Buffers require_dependences_kept(const Move *move, const Route *route, Accesses own)
{
    Schedule *s = move->s;
    const Buffers written = accesses_written(s->arena, own);
    Buffers seen = {0}, overwritten_inputs = {0};
    EACH (k, own) {
        const Buffer *buffer = own.items[k].buffer;
        if (buffers_find(seen, buffer) >= 0)
            continue;
        PUSH(s->arena, seen, buffer);
        const bool is_written = buffers_find(written, buffer) >= 0;
        const Accesses mine = accesses_to(s->arena, own, buffer);
        bool is_open = false;
        EACH (part, route->parts) {
            const Stmt *node = route->parts.items[part];
            if (node == route->own_nest || !may_conflict(node, buffer, is_written))
                continue;
            const Accesses others = sch_accesses_in(s, route->parent, node, buffer);
            EACH (j, others)
                EACH (i, mine)
                    if (mine.items[i].is_write || others.items[j].is_write)
                        is_open |= depends_on_new_loops(move, route, part, &mine.items[i],
                                                        &others.items[j], others);
        }
        if (is_open)
            PUSH(s->arena, overwritten_inputs, buffer);
    }
    return overwritten_inputs;
}

void require_read_in_time(const Move *move, const Stmt *moved, const Buffer *buffer)
{
    Schedule *s = move->s;
    Arena *arena = s->arena;
    const Accesses uses = sch_accesses_to(s, buffer);
    const int outer = loops_down_to(s, move->scope);
    EACH (i, uses)
        EACH (j, uses) {
            const Access *read = &uses.items[i], *write = &uses.items[j];
            if (read->is_write || !stage_is_among(STMTS(moved), move_stage_of(move, read)) ||
                !write->is_write || !is_under(write, move->loop))
                continue;
            Dependence *m = dependence_new(arena, read, write, outer);
            require_no_dependence(s, m, may_run_first(arena, m, 1, outer), move_problem(move));
        }
}

static bool is_inside(const Move *move, const Access *access)
{
    const Stmts inner = stmt_blocks(move->s->arena, move->block);
    EACH (i, inner)
        if (buffers_find(inner.items[i]->block->allocs, access->buffer) >= 0)
            return true;
    return !sch_buffer_owner(move->s, move->block, access->buffer) &&
           !func_has_param(move->s->state.func, access->buffer);
}

/* Running an instance again must change nothing, unless it adds a term to a reduction. */
static void require_pure(const Move *move, Accesses own)
{
    Schedule *s = move->s;
    const Buffers written = accesses_written(s->arena, own);
    const Block *block = move->block->block;
    EACH (i, own) {
        const Access *access = &own.items[i];
        const bool is_output = buffers_find(written, access->buffer) >= 0;
        if (access->is_write ||
            (!is_output && move->is_reverse && move_is_produced(move, access->buffer))) {
            if (!is_inside(move, access))
                require_declared(move, move->block, access);
        } else if (is_output && !access->is_opaque && !block->init && !access->block->block->init &&
                   !is_inside(move, access)) {
            refuse_unsafe(s, NODES(move->block), "%s: {0} reads %s, which it also writes",
                          move_problem(move), access->buffer->name);
        }
    }
}

/* An operand whose cells take one value after another must be read in the same iterations as now.
 * The loops that the block leaves cannot be those; returns how many of the others are. */
static int require_operands_at_hand(const Move *move, const Route *route, Accesses own)
{
    Schedule *s = move->s;
    const Stmts loops = sch_loops(s, move->block);
    if (!loops.count || route->own_nest == loops.items[0])
        return 0;
    const int outer = loops_down_to(s, move->scope), kept = loops_down_to(s, route->parent);
    Buffers seen = accesses_written(s->arena, own);
    bool is_tied = false;
    EACH (i, own) {
        const Buffer *operand = own.items[i].buffer;
        if (buffers_find(seen, operand) >= 0)
            continue;
        PUSH(s->arena, seen, operand);
        if (!stmt_really_writes(loops.items[0], operand) ||
            recomputes_same_values(s, operand, outer))
            continue;
        is_tied = true;
        if (kept - outer < loops.count && stmt_really_writes(loops.items[kept - outer], operand) &&
            !recomputes_same_values(s, operand, kept))
            refuse_unsafe(s, NODES(move->block, loops.items[kept - outer]),
                          "%s: {0} reads %s, whose cells take other values as {1} advances",
                          move_problem(move), operand->name);
    }
    return is_tied ? kept : 0;
}

CodeMotion require_legal_motion(const Move *move, Accesses own)
{
    const Route route = find_route(move);
    require_self_contained(move, &route);
    if (move->is_reverse && (is_conditional(route.leaving) || is_conditional(route.entering)))
        refuse_unsafe(move->s, NODES(move->block, move->loop),
                      "{0} and {1} do not run under the same condition");
    require_pure(move, own);
    const Buffers overwritten_inputs = require_dependences_kept(move, &route, own);
    return (CodeMotion){is_conditional(route.leaving), overwritten_inputs,
                        require_operands_at_hand(move, &route, own)};
}
