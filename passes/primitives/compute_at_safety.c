/* Whether moving a block keeps the result, going by what the program really reads and writes.
 *
 * The new loops were solved from declared regions, so those must hold the real accesses; the block
 * must pass nothing else that touches its buffers; a producer must give the same values when it is
 * run anew; and a consumer must keep its instances, each seeing its final operands. */
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/primitives/compute_at.h"
#include "passes/primitives/copies.h"
#include "passes/primitives/instances.h"
#include "passes/schedule/scope.h"

#define ALL_AXES (~0U)

static const char *problem_of(const Move *move)
{
    return move->is_reverse ? "the consumer cannot move there" : "the producer cannot move there";
}

typedef struct {
    Visitor base;
    Arena *arena;
    const Stmt *goal;
    Stmts path; /* innermost first */
} Search;

static void search_node(Visitor *v, const Stmt *node)
{
    Search *search = (Search *)v;
    if (search->path.count || (node->mentions & search->goal->mentions) != search->goal->mentions)
        return;
    if (node->id != search->goal->id)
        stmt_walk(v, node);
    if (search->path.count || node->id == search->goal->id)
        PUSH(search->arena, search->path, node);
}

static Stmts path_up_from(Arena *arena, const Stmt *goal, const Stmt *top)
{
    Search search = {{.stmt = search_node}, arena, goal, {0}};
    search_node(&search.base, top);
    return search.path;
}

/* Where the ways to the block and to the loop part. */
typedef struct {
    const Stmt *parent; /* the innermost loop or block around both */
    Stmts parts;        /* of the sequence in it that holds both */
    int from, to;       /* the parts with the block and with the loop */
    Stmts leaving,
        entering; /* the statements from the block, and from the loop, up to those parts */
} Route;

static Route find_route(const Move *move)
{
    Schedule *s = move->s;
    Route route = {.parent = sch_common_ancestor(s, NODES(move->block, move->loop))};
    route.leaving = path_up_from(s->arena, move->block, route.parent);
    route.entering = path_up_from(s->arena, move->loop, route.parent);
    const Stmt *fork = NULL;
    for (; LAST(route.leaving) == LAST(route.entering);
         route.leaving.count--, route.entering.count--)
        fork = LAST(route.leaving);
    if (!fork || fork->kind != STMT_SEQ)
        refuse_unsafe(s, NODES(move->block, move->loop), "{0} and {1} are in different branches");
    route.parts = fork->seq;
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
    if (answer == ANSWER_EXAMPLE && !access->is_opaque)
        refuse_unsafe(s, NODES(stage), "%s: %s lies outside the regions that {0} declares",
                      problem_of(move), access_text(s->arena, access));
    if (answer != ANSWER_NEVER && !access->is_opaque)
        sch_warn(s, "assumes-declared-region", NODES(stage),
                 "assuming that %s stays within the regions that {0} declares",
                 access_text(s->arena, access));
}

/* The block directly in the scope that makes the access, or NULL. */
static const Stmt *stage_of(const Move *move, const Access *access)
{
    const Stmt *stage = NULL;
    for (const Stmt *block = access->block; block && block->id != move->scope->id;
         block = sch_scope(move->s, block))
        stage = block;
    return stage;
}

static bool is_among(Stmts blocks, const Stmt *block)
{
    EACH (i, blocks)
        if (block && blocks.items[i]->id == block->id)
            return true;
    return false;
}

static bool is_produced(const Move *move, const Buffer *buffer)
{
    EACH (i, move->partners)
        if (regions_find(move->partners.items[i]->block->writes, buffer) >= 0)
            return true;
    return false;
}

/* The value of its one store follows from the store's indices, whatever loops drive those. */
static bool stores_by_index(Arena *arena, const Stmt *stage)
{
    const Stmt *store = stage->block->body;
    while (store->kind == STMT_FOR)
        store = store->loop.body;
    if (store->kind != STMT_STORE || stage->block->init || stage->block->matches.count ||
        store->holds & HAS_EFFECT || expr_uses_buffer(store->store.value, store->store.buffer))
        return false;
    Exprs names = {0};
    EACH (i, store->store.indices)
        PUSH(arena, names, expr_var(arena, "index", store->store.indices.items[i]->dtype));
    return !expr_uses_any(expr_replace(arena, store->store.value, store->store.indices, names),
                          stmt_defined_vars(arena, stage));
}

/* Whenever it computes a cell, it gives that cell the same value. */
static bool is_repeatable(Schedule *s, const Stmt *stage)
{
    const Stmts loops = sch_loops(s, stage);
    EACH (i, loops)
        if (stmt_uses(stage->block->body, loops.items[i]->loop.var))
            return false;
    return stores_by_index(s->arena, stage) ||
           keeps_to_own_cells(s->arena, stage, sch_footprint(s, stage).list);
}

/* Whether the new place keeps the order between the block and `other`, which is in the given part.
 */
static bool stays_in_order(const Move *move, const Route *route, int part, const Stmt *stage,
                           const Access *other)
{
    Schedule *s = move->s;
    if (is_among(move->partners, stage) && other->is_write == move->is_reverse) {
        require_declared(move, stage, other);
        return true;
    }
    const bool is_forward = route->from < route->to;
    if (stage && part == route->from && other->is_write && is_forward)
        return is_among(sch_producers(s, move->block), stage) && is_repeatable(s, stage);
    if (stage && !other->is_write && is_among(sch_consumers(s, move->block), stage))
        return is_forward ? part == route->to && !move->partners.count &&
                                sch_encloses(s, move->loop, stage)
                          : part == route->from;
    return false;
}

static bool is_under(const Access *access, const Stmt *loop)
{
    return domain_find(access->domain, loop->loop.var) >= 0;
}

/* Returns the inputs of a producer that are overwritten under the loop, where it depends on the new
 * loops whether a cell is read in time. */
static Buffers require_clear_way(const Move *move, const Route *route, Accesses own)
{
    Schedule *s = move->s;
    Buffers contested = {0};
    Mentions buffers = 0;
    EACH (i, own)
        buffers |= own.items[i].buffer->mention;
    const bool is_forward = route->from < route->to;
    for (int part = is_forward ? route->from : route->to;
         part <= (is_forward ? route->to : route->from); part++) {
        if (!(route->parts.items[part]->mentions & buffers))
            continue;
        const Accesses others = sch_footprint_in(s, route->parent, route->parts.items[part]).list;
        EACH (j, others) {
            const Access *other = &others.items[j];
            EACH (i, own) {
                const Access *mine = &own.items[i];
                if (mine->buffer != other->buffer || !(mine->is_write || other->is_write))
                    continue;
                const Stmt *stage = stage_of(move, other);
                if ((stage && stage->id == move->block->id) ||
                    (!(mine->is_write && other->is_write) &&
                     stays_in_order(move, route, part, stage, other)))
                    continue;
                if (other->is_opaque && stage &&
                    regions_find(other->is_write ? stage->block->writes : stage->block->reads,
                                 other->buffer) < 0)
                    continue;
                if (is_forward && !mine->is_write && is_under(other, move->loop) &&
                    route->parent == move->scope)
                    PUSH(s->arena, contested, mine->buffer);
                else
                    require_no_meeting(
                        s,
                        meeting_new(s->arena, mine, other,
                                    mine->loops.count -
                                        sch_loop_domain(s, move->block, route->parent).count),
                        NULL, problem_of(move));
            }
        }
    }
    return contested;
}

/* No write under the loop may come before a read that the moved block makes of its cell. */
static void require_read_in_time(const Move *move, const Stmt *moved, const Buffer *buffer)
{
    Schedule *s = move->s;
    Arena *arena = s->arena;
    const Accesses uses = sch_accesses_to(s, buffer);
    const int outer = loops_down_to(s, move->scope);
    EACH (i, uses)
        EACH (j, uses) {
            const Access *read = &uses.items[i], *write = &uses.items[j];
            if (read->is_write || !is_among(STMTS(moved), stage_of(move, read)) ||
                !write->is_write || !is_under(write, move->loop))
                continue;
            Meeting *m = meeting_new(arena, read, write, outer);
            Exprs now = {0}, then = {0};
            const Expr *at_once = expr_bool(arena, false);
            for (int d = outer; d < access_shared_loops(read, write); d++) {
                PUSH(arena, now, read->domain.items[d].var);
                PUSH(arena, then, meeting_in_b(m, LAST(now)));
                if (loop_is_concurrent(&read->loops.items[d]->loop))
                    at_once = expr_or(arena, at_once, expr_op(arena, OP_NE, LAST(now), LAST(then)));
            }
            PUSH(arena, now, expr_int(arena, DT_INT32, read->order));
            PUSH(arena, then, expr_int(arena, DT_INT32, write->order));
            require_no_meeting(s, m, expr_or(arena, at_once, lexically_before(arena, then, now)),
                               problem_of(move));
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
            (!is_output && move->is_reverse && is_produced(move, access->buffer))) {
            if (!is_inside(move, access))
                require_declared(move, move->block, access);
        } else if (is_output && !access->is_opaque && !block->init && !access->block->block->init &&
                   !is_inside(move, access)) {
            refuse_unsafe(s, NODES(move->block), "%s: {0} reads %s, which it also writes",
                          problem_of(move), access->buffer->name);
        }
    }
}

/* Refuses, for the reason given, unless each of `some` is among `all`. */
static void require_among(const Move *move, Access some, Access all, const char *reason)
{
    Schedule *s = move->s;
    const Answer answer = instance_missing(s->arena, with_positive_sizes(s, some), all).answer;
    if (answer >= ANSWER_DATA || (answer == ANSWER_UNDECIDED && access_depends_on_data(&all)))
        refuse_unsafe(s, NODES(move->block, move->loop), "%s: %s", problem_of(move), reason);
    if (answer == ANSWER_UNDECIDED)
        sch_warn(s, "assumes-same-instances", NODES(move->block, move->loop),
                 "assuming that {0} runs the same instances under {1}; no difference was found, "
                 "but there is no proof");
}

/* Each cell that the reduction computes must get all its terms, as it will under the new loops. */
static void require_whole_reductions(const Move *move)
{
    Schedule *s = move->s;
    const Axes axes = move->block->block->axes;
    const Access run = instance_access(s->arena, s->state.func, move->block,
                                       instance_marks(s->arena, move->block->block));
    Access whole = run;
    UNSHARE(s->arena, whole.indices);
    EACH (i, axes)
        if (axes.items[i].kind == AXIS_REDUCE) {
            whole.indices.items[i] = expr_var_with_suffix(s->arena, axes.items[i].var, "");
            PUSH(s->arena, whole.domain,
                 (VarRange){whole.indices.items[i],
                            range_from_zero(s->arena, axes.items[i].domain.extent)});
        }
    require_among(move, whole, run,
                  "{0} leaves out some terms of its reduction, which new loops would add");
}

MoveCheck move_check_before(const Move *move)
{
    Schedule *s = move->s;
    const Block *block = move->block->block;
    const Route route = find_route(move);
    require_self_contained(move, &route);
    if (move->is_reverse && (is_conditional(route.leaving) || is_conditional(route.entering)))
        refuse_unsafe(s, NODES(move->block, move->loop),
                      "{0} and {1} do not run under the same condition");
    const Accesses own = sch_footprint(s, move->block).list;
    require_pure(move, own);
    const Buffers contested = require_clear_way(move, &route, own);

    MoveCheck check = {.before = s->state.func,
                       .accesses = own,
                       .contested = contested,
                       .ran_everywhere = !is_conditional(route.leaving) &&
                                         runs_every_instance(s, move->block, ALL_AXES)};
    if (block->init) {
        if (!check.ran_everywhere)
            require_whole_reductions(move);
        require_terms_once(s, move->block, problem_of(move));
    }
    const bool has_own_cells = keeps_to_own_cells(s->arena, move->block, own);
    if (block->init || !has_own_cells)
        require_order_free(s, move->block, block_vars(s->arena, block), problem_of(move));
    if (!move->is_reverse && !has_own_cells && route.parent->kind == STMT_FOR &&
        !cells_decide_values(s->arena, own))
        refuse_unsafe(s, NODES(move->block, route.parent),
                      "%s: {0} writes a cell several times as {1} advances, and its consumers need "
                      "each of those values",
                      problem_of(move));
    check.is_plain = check.ran_everywhere && has_own_cells;
    return check;
}

static void require_no_new_instances(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Arena *arena = move->s->arena;
    const Buffer *marks = instance_marks(arena, moved->block);
    require_among(move, instance_access(arena, move->s->state.func, moved, marks),
                  instance_access(arena, check->before, move->block, marks),
                  "under {1}, {0} would run instances that it skips now");
}

/* Instances that a producer used to skip may run if they stay in bounds, and write only cells that
 * had no value. */
static void require_harmless_instances(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Schedule *s = move->s;
    const Accesses own = sch_footprint(s, moved).list;
    bool is_harmless = true;
    EACH (i, own) {
        const Access access = with_positive_sizes(s, own.items[i]);
        is_harmless = is_harmless && access_out_of_bounds(s->arena, &access).answer < ANSWER_DATA &&
                      (!access.is_write || is_sole_writer(s, moved, access.buffer));
    }
    if (!is_harmless)
        require_no_new_instances(move, check, moved);
}

static bool is_served(Schedule *s, const Access *read, Accesses uses)
{
    const Access sized = with_positive_sizes(s, *read);
    return read_uncovered(s->arena, &sized, uses, read->lifetime).answer < ANSWER_DATA;
}

/* Whether the same read saw only written cells before the move. */
static bool was_served(const Move *move, const MoveCheck *check, const Access *read)
{
    const Accesses uses =
        footprint_of(move->s->arena, (Stmts){0}, check->before->body, read->buffer).list;
    EACH (i, uses)
        if (uses.items[i].stmt == read->stmt && uses.items[i].spelled == read->spelled &&
            !uses.items[i].is_write && !is_served(move->s, &uses.items[i], uses))
            return false;
    return true;
}

/* A producer now computes only what its declared consumers need, which must be enough for the
 * others; and for those too, where the new loops were solved from more than plain cells. */
static void require_readers_served(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Schedule *s = move->s;
    EACH (i, moved->block->writes) {
        const Accesses uses = sch_accesses_to(s, moved->block->writes.items[i].buffer);
        EACH (j, uses) {
            const Access *read = &uses.items[j];
            const Stmt *stage = stage_of(move, read);
            if (read->is_write || is_among(STMTS(moved), stage))
                continue;
            if (!is_among(move->partners, stage)) {
                if (read_uncovered(s->arena, read, uses, read->lifetime).answer != ANSWER_NEVER)
                    refuse_unsafe(
                        s, NODES(moved),
                        "%s: %s is not declared, and needs cells that {0} would not compute",
                        problem_of(move), access_text(s->arena, read));
            } else if (!check->is_plain && !read->is_opaque && !is_served(s, read, uses) &&
                       was_served(move, check, read)) {
                refuse_unsafe(s, NODES(moved), "%s: %s needs cells that {0} would not compute",
                              problem_of(move), access_text(s->arena, read));
            }
        }
    }
}

typedef struct {
    Visitor base;
    const Buffer *operand;
    bool found;
} FaultSearch;

static void find_fault(Visitor *v, const Expr *e)
{
    FaultSearch *search = (FaultSearch *)v;
    if (!expr_uses_buffer(e, search->operand))
        return;
    search->found |= dtype_is_integer(e->dtype);
    expr_walk(v, e);
}

/* The block may run on cells of `operand` that hold no value yet: nothing that it computes from
 * them is an integer, which could be an index or a divisor. */
static bool bears_any_value(const Stmt *block, const Buffer *operand)
{
    FaultSearch search = {{.expr = find_fault}, operand, block->holds & HAS_EFFECT};
    visit_stmt(&search.base, block);
    return !search.found;
}

/* Further instances of a consumer would fill cells of their own, in a temporary. */
static bool may_compute_more(const Move *move, const MoveCheck *check)
{
    EACH (i, check->accesses)
        if (!check->accesses.items[i].is_write &&
            !bears_any_value(move->block, check->accesses.items[i].buffer))
            return false;
    return !is_output_block(move->s, move->block) &&
           keeps_to_own_cells(move->s->arena, move->block, check->accesses);
}

/* Leaves out the instances that would have left a buffer: the sizes are taken to rule those out. */
static Access valid_instances(Arena *arena, Access instances, Accesses accesses)
{
    const int guards = instances.guards.count;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access->is_opaque || access->in_init || access->guards.count != guards ||
            access->domain.count != instances.domain.count)
            continue;
        EACH (d, access->indices)
            if (access->buffer->shape.items[d]->kind != EXPR_INT &&
                !access->indices.items[d]->holds)
                PUSH(arena, instances.guards,
                     expr_lt(arena, access->indices.items[d], access->buffer->shape.items[d]));
    }
    return instances;
}

static void require_same_instances(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Arena *arena = move->s->arena;
    if (!check->ran_everywhere && may_compute_more(move, check))
        require_harmless_instances(move, check, moved);
    else if (!check->ran_everywhere)
        require_no_new_instances(move, check, moved);
    if (runs_every_instance(move->s, moved, ALL_AXES))
        return;
    const Buffer *marks = instance_marks(arena, moved->block);
    require_among(move,
                  valid_instances(arena, instance_access(arena, check->before, move->block, marks),
                                  check->accesses),
                  instance_access(arena, move->s->state.func, moved, marks),
                  "under {1}, some instances of {0} would never run");
}

static bool reduces_outside(const Block *block, Stmts loops)
{
    EACH (i, loops)
        EACH (a, block->axes)
            if (block->axes.items[a].kind != AXIS_SPATIAL &&
                !expr_is_int(loops.items[i]->loop.extent, 1) &&
                expr_uses(block->axes.items[a].value, loops.items[i]->loop.var))
                return true;
    return false;
}

/* The instance that made `read` runs again in the iteration of b, the later write. */
static const Expr *runs_again(Arena *arena, Meeting *m, const Block *moved, const AxisSpan *spans)
{
    const Expr *again = expr_bool(arena, true);
    EACH (i, moved->axes) {
        const Expr *value = moved->axes.items[i].value;
        again = expr_and(arena, again,
                         expr_and(arena, expr_le(arena, meeting_in_b(m, spans[i].span.min), value),
                                  expr_le(arena, value, meeting_in_b(m, spans[i].span.max))));
    }
    return again;
}

/* A write in a later iteration must store the value that is there already, or be followed by
 * another run. */
static void require_final_operand(const Move *move, const Stmt *moved, const AxisSpan *spans,
                                  const Access *read, Accesses writes)
{
    Schedule *s = move->s;
    const int outer = loops_down_to(s, move->scope);
    Arena *arena = s->arena;
    EACH (i, writes) {
        const Access *write = &writes.items[i];
        if (!write->is_write || !is_among(move->partners, stage_of(move, write)))
            continue;
        const Stmt *producer = stage_of(move, write);
        const Stmts loops = SLICE(Stmts, read->loops, outer, access_shared_loops(read, write));
        Meeting *m = meeting_new(arena, read, write, outer);
        Exprs now = {0}, then = {0};
        bool is_serial = true, may_differ = false;
        EACH (j, loops) {
            PUSH(arena, now, loops.items[j]->loop.var);
            PUSH(arena, then, meeting_in_b(m, LAST(now)));
            const bool differs = !meeting_agrees(m, LAST(now));
            may_differ = may_differ || differs;
            is_serial = is_serial && (!differs || loops.items[j]->loop.kind == LOOP_SERIAL ||
                                      loops.items[j]->loop.kind == LOOP_UNROLLED);
        }
        if (!may_differ ||
            (!reduces_outside(producer->block, loops) && is_repeatable(s, producer) &&
             read_uncovered(arena, read, writes, outer + loops.count).answer < ANSWER_DATA))
            continue;
        const Expr *too_late = lexically_before(arena, now, then);
        if (!is_serial)
            too_late = expr_or(arena, too_late, lexically_before(arena, then, now));
        else if (!reduces_outside(moved->block, loops) && move->scope->block->axes.count == 0 &&
                 (bears_any_value(moved, read->buffer) ||
                  read_uncovered(arena, read, writes, outer).answer < ANSWER_DATA))
            too_late = expr_and(arena, too_late,
                                expr_not(arena, runs_again(arena, m, moved->block, spans)));
        require_no_meeting(s, m, too_late, problem_of(move));
    }
}

void move_check_after(const Move *move, const MoveCheck *check, const AxisSpan *spans)
{
    Schedule *s = move->s;
    const Stmt *moved = sch_current(s, move->block);
    EACH (i, check->contested)
        if (buffers_find(check->contested, check->contested.items[i]) == i)
            require_read_in_time(move, moved, check->contested.items[i]);
    if (!move->is_reverse) {
        require_readers_served(move, check, moved);
        if (!check->ran_everywhere)
            require_harmless_instances(move, check, moved);
        for (int i = 0; (moved->block->init || !check->is_plain) && i < moved->block->writes.count;
             i++)
            if (threads_sharing(s, move->loop, moved->block->writes.items[i].buffer->scope).count)
                require_concurrent_around(s, moved, moved->block->writes.items[i].buffer);
        return;
    }
    require_same_instances(move, check, moved);
    const Regions operands = moved->block->reads;
    EACH (i, operands) {
        const Buffer *buffer = operands.items[i].buffer;
        if (regions_find(operands, buffer) != i ||
            regions_find(moved->block->writes, buffer) >= 0 || !is_produced(move, buffer))
            continue;
        const Accesses uses = sch_accesses_to(s, buffer);
        EACH (j, uses)
            if (is_among(STMTS(moved), stage_of(move, &uses.items[j])))
                require_final_operand(move, moved, spans, &uses.items[j], uses);
    }
    const Accesses own = sch_footprint(s, moved).list;
    if (moved->block->init || !keeps_to_own_cells(s->arena, moved, own))
        require_order_free(s, moved, block_vars(s->arena, moved->block), problem_of(move));
    if (moved->block->init) {
        require_terms_once(s, moved, problem_of(move));
        EACH (i, moved->block->writes)
            require_concurrent_around(s, moved, moved->block->writes.items[i].buffer);
    }
}
