/* Whether a block's new loops keep the result: a producer must give the same values when it is run
 * anew, and a consumer must keep its instances, each seeing its final operands. */
#include "ir/query.h"
#include "passes/primitives/compute_at_dependences.h"
#include "passes/primitives/compute_at_liveness.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/instances.h"
#include "passes/schedule/scope.h"

#define ALL_AXES (~0U)

/* Refuses, for the reason given, unless each of `some` is among `all`. */
static void require_among(const Move *move, Access some, Access all, const char *reason)
{
    Schedule *s = move->s;
    const Answer answer = instance_missing(s->arena, with_positive_sizes(s, some), all).answer;
    if (answer >= ANSWER_DATA || (answer == ANSWER_UNDECIDED && access_depends_on_data(&all)))
        refuse_unsafe(s, NODES(move->block, move->loop), "%s: %s", move_problem(move), reason);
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
    const Accesses own = sch_footprint(s, move->block).list;
    const CodeMotion motion = require_legal_motion(move, own);

    MoveCheck check = {.before = s->state.func,
                       .accesses = own,
                       .overwritten_inputs = motion.overwritten_inputs,
                       .tied_loops = motion.tied_loops,
                       .ran_everywhere =
                           !motion.is_conditional && runs_every_instance(s, move->block, ALL_AXES)};
    if (block->init) {
        if (!check.ran_everywhere)
            require_whole_reductions(move);
        require_terms_once(s, move->block, move_problem(move));
    }
    const bool has_own_cells = keeps_to_own_cells(s->arena, move->block, own);
    if (block->init || !has_own_cells)
        require_order_free(s, move->block, block_vars(s->arena, block), move_problem(move));
    if (!has_own_cells)
        require_no_harmful_rerun(s, move->block, own, move_problem(move));
    const Stmt *shared = has_own_cells ? move->scope : sch_parent(s, sch_leaf_nest(s, move->block));
    if (shared->kind == STMT_FOR && !cells_decide_values(s->arena, own))
        refuse_unsafe(s, NODES(move->block, shared),
                      "%s: {0} writes a cell several times as {1} advances, and its consumers need "
                      "each of those values",
                      move_problem(move));
    check.is_plain = check.ran_everywhere && has_own_cells;
    return check;
}

/* The instances of the block, each with the iteration of its first `rounds` loops. */
static Access instances_by_round(Arena *arena, const Func *func, const Stmt *block, int rounds)
{
    Access instances = instance_access(arena, func, block, instance_marks(arena, block->block));
    Buffer marks = *instances.buffer;
    for (int i = 0; i < rounds; i++) {
        const VarRange loop = instances.domain.items[i];
        PUSH(arena, instances.indices, expr_sub(arena, loop.var, loop.range.min));
        PUSH(arena, marks.shape, loop.range.extent);
    }
    instances.buffer = buffer_new(arena, marks);
    return instances;
}

typedef struct {
    Access before, after;
} Instances;

static Instances instances_of(const Move *move, const MoveCheck *check, const Stmt *moved,
                              int rounds)
{
    Arena *arena = move->s->arena;
    Instances both = {instances_by_round(arena, check->before, move->block, rounds),
                      instances_by_round(arena, move->s->state.func, moved, rounds)};
    both.after.buffer = both.before.buffer;
    return both;
}

static void require_no_new_instances(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    const Instances runs = instances_of(move, check, moved, loops_down_to(move->s, move->scope));
    require_among(move, runs.after, runs.before,
                  "under {1}, {0} would run instances that it skips now");
}

static void require_same_rounds(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    const char *reason = "{0} would run in other iterations of the loops around {1}, where its "
                         "operands hold other values";
    const Instances runs = instances_of(move, check, moved, check->tied_loops);
    require_among(move, runs.after, runs.before, reason);
    if (move->is_reverse)
        require_among(move, runs.before, runs.after, reason);
}

/* Instances that a producer used to skip may run if they stay in bounds, and write only cells that
 * had no value. */
static void require_harmless_instances(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Schedule *s = move->s;
    const Accesses own = sch_footprint(s, moved).list;
    bool is_harmless = cells_decide_values(s->arena, own);
    EACH (i, own) {
        const Access access = with_positive_sizes(s, own.items[i]);
        is_harmless = is_harmless && access_out_of_bounds(s->arena, &access).answer < ANSWER_DATA &&
                      (!access.is_write || skips_only_unused_cells(s, moved, access.buffer));
    }
    if (!is_harmless)
        require_no_new_instances(move, check, moved);
}

static bool reads_only_written_cells(Schedule *s, const Access *read, Accesses uses)
{
    const Access sized = with_positive_sizes(s, *read);
    return read_uncovered(s->arena, &sized, uses, read->lifetime).answer < ANSWER_DATA;
}

/* Whether the same read saw only written cells before the move. */
static bool read_only_written_cells_before(const Move *move, const MoveCheck *check,
                                           const Access *read)
{
    const Accesses uses =
        footprint_of(move->s->arena, (Stmts){0}, check->before->body, read->buffer).list;
    EACH (i, uses)
        if (uses.items[i].stmt == read->stmt && uses.items[i].spelled == read->spelled &&
            !uses.items[i].is_write && !reads_only_written_cells(move->s, &uses.items[i], uses))
            return false;
    return true;
}

/* A producer now computes only what its declared consumers need, which must be enough for the
 * others; and for those too, where the new loops were solved from more than plain cells. */
static void require_reads_covered(const Move *move, const MoveCheck *check, const Stmt *moved)
{
    Schedule *s = move->s;
    EACH (i, moved->block->writes) {
        const Accesses uses = sch_accesses_to(s, moved->block->writes.items[i].buffer);
        EACH (j, uses) {
            const Access *read = &uses.items[j];
            const Stmt *stage = move_stage_of(move, read);
            if (read->is_write || stage_is_among(STMTS(moved), stage))
                continue;
            if (!stage_is_among(move->partners, stage)) {
                if (read_uncovered(s->arena, read, uses, read->lifetime).answer != ANSWER_NEVER)
                    refuse_unsafe(
                        s, NODES(moved),
                        "%s: %s is not declared, and needs cells that {0} would not compute",
                        move_problem(move), access_text(s->arena, read));
            } else if (!check->is_plain && !read->is_opaque &&
                       !reads_only_written_cells(s, read, uses) &&
                       read_only_written_cells_before(move, check, read)) {
                refuse_unsafe(s, NODES(moved), "%s: %s needs cells that {0} would not compute",
                              move_problem(move), access_text(s->arena, read));
            }
        }
    }
}

/* Further instances of a consumer would fill cells of their own, in a temporary. */
static bool may_compute_more(const Move *move, const MoveCheck *check)
{
    EACH (i, check->accesses)
        if (!check->accesses.items[i].is_write &&
            !tolerates_garbage(move->s->arena, move->block, check->accesses.items[i].buffer))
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

static Access live_instances(Schedule *s, const Stmt *moved, Access instances)
{
    const Intervals needed = live_axes(s, moved);
    EACH (i, needed) {
        const Expr *value =
            expr_add(s->arena, instances.indices.items[i], moved->block->axes.items[i].domain.min);
        if (!interval_is_bounded(needed.items[i]))
            continue;
        PUSH(s->arena, instances.guards, expr_le(s->arena, needed.items[i].min, value));
        PUSH(s->arena, instances.guards, expr_le(s->arena, value, needed.items[i].max));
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
    const Instances runs = instances_of(move, check, moved, loops_down_to(move->s, move->scope));
    const Access ran = valid_instances(arena, runs.before, check->accesses);
    require_among(move, live_instances(move->s, moved, ran), runs.after,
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
static const Expr *runs_again(Arena *arena, Dependence *m, const Block *moved,
                              const AxisSpan *spans)
{
    const Expr *again = expr_bool(arena, true);
    EACH (i, moved->axes) {
        const Expr *value = moved->axes.items[i].value;
        again =
            expr_and(arena, again,
                     expr_and(arena, expr_le(arena, dependence_in_b(m, spans[i].span.min), value),
                              expr_le(arena, value, dependence_in_b(m, spans[i].span.max))));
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
        if (!write->is_write || !stage_is_among(move->partners, move_stage_of(move, write)))
            continue;
        const Stmt *producer = move_stage_of(move, write);
        const Stmts loops = SLICE(Stmts, read->loops, outer, access_shared_loops(read, write));
        Dependence *m = dependence_new(arena, read, write, outer);
        Exprs now = {0}, then = {0};
        bool is_serial = true, may_differ = false;
        EACH (j, loops) {
            PUSH(arena, now, loops.items[j]->loop.var);
            PUSH(arena, then, dependence_in_b(m, LAST(now)));
            const bool differs = !dependence_agrees(m, LAST(now));
            may_differ = may_differ || differs;
            is_serial = is_serial && (!differs || loops.items[j]->loop.kind == LOOP_SERIAL ||
                                      loops.items[j]->loop.kind == LOOP_UNROLLED);
        }
        if (!may_differ ||
            (!reduces_outside(producer->block, loops) && stage_is_repeatable(s, producer) &&
             read_uncovered(arena, read, writes, outer + loops.count).answer <
                 (access_depends_on_data(read) || access_depends_on_data(write) ? ANSWER_UNDECIDED
                                                                                : ANSWER_DATA)))
            continue;
        const Expr *too_late = lexically_before(arena, now, then);
        if (!is_serial)
            too_late = expr_or(arena, too_late, lexically_before(arena, then, now));
        else if (!reduces_outside(moved->block, loops) && move->scope->block->axes.count == 0 &&
                 (tolerates_garbage(s->arena, moved, read->buffer) ||
                  read_uncovered(arena, read, writes, outer).answer < ANSWER_DATA))
            too_late = expr_and(arena, too_late,
                                expr_not(arena, runs_again(arena, m, moved->block, spans)));
        require_no_dependence(s, m, too_late, move_problem(move));
    }
}

/* Into memory that threads share, each of them now computes what all of them need. */
static void require_fit_for_all_threads(const Move *move, const MoveCheck *check, const Stmt *moved,
                                        const Buffer *output)
{
    Schedule *s = move->s;
    if (!threads_sharing(s, move->loop, output->scope).count)
        return;
    if (moved->block->init || !check->is_plain)
        require_concurrent_around(s, moved, output);
    EACH (i, moved->block->reads)
        if (moved->block->reads.items[i].buffer->scope.kind == SCOPE_LOCAL)
            require_visible(s, moved->block->reads.items[i].buffer);
}

/* Instances that share cells care how often they run, and whether at once. */
static void require_fit_for_new_loops(const Move *move, const Stmt *moved)
{
    Schedule *s = move->s;
    const Accesses own = sch_footprint(s, moved).list;
    if (keeps_to_own_cells(s->arena, moved, own))
        return;
    require_no_harmful_rerun(s, moved, own, move_problem(move));
    const Buffers written = accesses_written(s->arena, own);
    EACH (i, written)
        require_concurrent_around(s, moved, written.items[i]);
}

void move_check_after(const Move *move, const MoveCheck *check, const AxisSpan *spans)
{
    Schedule *s = move->s;
    const Stmt *moved = sch_current(s, move->block);
    EACH (i, check->overwritten_inputs)
        require_read_in_time(move, moved, check->overwritten_inputs.items[i]);
    if (check->tied_loops)
        require_same_rounds(move, check, moved);
    if (!check->is_plain)
        require_fit_for_new_loops(move, moved);
    if (!move->is_reverse) {
        require_reads_covered(move, check, moved);
        if (!check->ran_everywhere)
            require_harmless_instances(move, check, moved);
        EACH (i, moved->block->writes)
            require_fit_for_all_threads(move, check, moved, moved->block->writes.items[i].buffer);
        return;
    }
    require_same_instances(move, check, moved);
    const Regions operands = moved->block->reads;
    EACH (i, operands) {
        const Buffer *buffer = operands.items[i].buffer;
        if (regions_find(operands, buffer) != i ||
            regions_find(moved->block->writes, buffer) >= 0 || !move_is_produced(move, buffer))
            continue;
        const Accesses uses = sch_accesses_to(s, buffer);
        EACH (j, uses)
            if (stage_is_among(STMTS(moved), move_stage_of(move, &uses.items[j])))
                require_final_operand(move, moved, spans, &uses.items[j], uses);
    }
    const Accesses own = sch_footprint(s, moved).list;
    if (!moved->block->init && keeps_to_own_cells(s->arena, moved, own))
        return;
    require_order_free(s, moved, block_vars(s->arena, moved->block), move_problem(move));
    if (moved->block->init)
        require_terms_once(s, moved, move_problem(move));
    EACH (i, moved->block->writes)
        require_concurrent_around(s, moved, moved->block->writes.items[i].buffer);
}
