/* gpu.Fallback: a thread for each output element. Where that would change the result, or cannot be
 * spelt, it settles for less and less, down to one thread. */
#include "passes/rules/gpu/threads.h"
#include "passes/schedule/scope.h"

#include "ir/query.h"

enum { FEWEST_THREADS = 32 };

typedef struct {
    Value block;
    Values parallel, serial; /* together, the block's loops */
    Value threads, per_thread;
    bool interleaved; /* a thread's elements lie a thread block apart, not side by side */
} Mapping;

static void map_to_grid(Schedule *s, void *context)
{
    const Mapping *m = context;
    const Values parallel =
        m->parallel.count ? m->parallel
                          : values_join(s, VALUES(DO(s, add_unit_loop, m->block)), m->parallel);
    reorder_loops(s, values_join(s, parallel, m->serial));
    const Value elements = fuse_loops(s, parallel);
    if (m->per_thread.integer == 1) {
        spread_over_grid(s, elements, m->threads);
        return;
    }
    const Value *parts = m->interleaved ? SPLIT(s, elements, NONE, m->per_thread, m->threads)
                                        : SPLIT(s, elements, NONE, m->threads, m->per_thread);
    const Value thread = parts[m->interleaved ? 2 : 1], own = parts[m->interleaved ? 1 : 2];
    REORDER(s, thread, own);
    bind_loop(s, parts[0], BLOCK_X);
    bind_loop(s, thread, THREAD_X);
    DO(s, unroll, own);
}

/* For loops that can be neither fused nor split. */
static void map_outer_loops(Schedule *s, void *context)
{
    const Mapping *m = context;
    bind_loop(s, m->parallel.items[0], BLOCK_X);
    for (int i = m->parallel.count - 1; i > 0; i--) {
        const int64_t size = loop_size(s, m->parallel.items[i]);
        if (size != SYMBOLIC && size <= m->threads.integer &&
            TRY(s, bind, m->parallel.items[i], THREAD(THREAD_X)))
            break;
    }
}

static void map_to_one_thread(Schedule *s, void *outermost)
{
    const Value nest = *(const Value *)outermost;
    if (launches_threads(sch_stmt(s, nest)))
        refuse(s, NODES(sch_stmt(s, nest)), "{0} holds threads already");
    bind_loop(s, DO(s, add_unit_loop, nest), THREAD_X);
}

static bool map_what_is_parallel(Schedule *s, Mapping m)
{
    const Values loops = loops_of(s, m.block);
    m.parallel = m.serial = (Values){0};
    EACH (i, loops) {
        if (loop_axis_kinds(s->arena, sch_stmt(s, loops.items[i])) == 1U << AXIS_SPATIAL &&
            WOULD(s, bind, loops.items[i], THREAD(BLOCK_X)))
            PUSH(s->arena, m.parallel, loops.items[i]);
        else
            PUSH(s->arena, m.serial, loops.items[i]);
    }
    if (m.parallel.count && sch_try(s, map_to_grid, &m))
        return true;
    /* A serial loop outside the thread axes would launch a kernel for each of its iterations. */
    if (m.parallel.count && m.parallel.items[0].id == loops.items[0].id &&
        sch_try(s, map_outer_loops, &m))
        return true;
    return sch_try(s, map_to_one_thread, loops.count ? &loops.items[0] : &m.block);
}

static bool has_threads(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Stmts loops = sch_loops(s, node);
    EACH (i, loops)
        if (loops.items[i]->loop.kind == LOOP_THREAD)
            return true;
    return loops.count == 0 && launches_threads(node);
}

/* An `if` around the block that reads memory would run before TVM's guard of the last thread block,
 * and read out of bounds there. Smaller thread blocks that need no guard avoid that. */
static int64_t most_threads(Schedule *s, Value block)
{
    const int64_t limit = gpu_max_threads(s->target);
    const Stmts loops = sch_loops(s, sch_stmt(s, block));
    const Stmt *body = loops.count ? LAST(loops)->loop.body : NULL;
    if (!body || body->kind != STMT_IF || !(body->branch.condition->holds & HAS_LOAD))
        return limit;
    int64_t known_factor = 1;
    EACH (i, loops) {
        const int64_t size = static_size(loops.items[i]->loop.extent);
        if (size != SYMBOLIC && loop_axis_kinds(s->arena, loops.items[i]) == 1U << AXIS_SPATIAL)
            known_factor = size_product(known_factor, size);
    }
    const int64_t even = power_of_two_dividing(known_factor, limit);
    return even >= FEWEST_THREADS ? even : limit;
}

static Mapping choose_mapping(Schedule *s, const RuleRun *run, Value block)
{
    const int64_t limit = most_threads(s, block);
    Ints sizes = {0};
    for (int64_t threads = FEWEST_THREADS; run->tuning && threads <= limit; threads *= 2)
        PUSH(s->arena, sizes, threads);
    Mapping m = {.block = block, .threads = rule_choose(s, run, limit, sizes)};
    m.per_thread = CHOOSE(s, run, 1, 1, 2, 4, 8, 16);
    m.interleaved = m.per_thread.integer > 1 && CHOOSE(s, run, 0, 0, 1).integer;
    return m;
}

/* TVM binds no loop around a block that declares a read of its own output, even an elementwise
 * update in place. Here the real accesses decide, and they are checked whatever is declared. */
static void hide_reads_of_output(Schedule *s, Value block)
{
    const Block *b = block_of(s, block);
    Values own = {0};
    EACH (i, b->reads)
        if (regions_find(b->writes, b->reads.items[i].buffer) >= 0)
            PUSH(s->arena, own, INT(i));
    if (own.count && !b->init && !has_reduce_axis(b))
        TRY(s, unsafe_hide_buffer_access, block, STR("read"), LIST_FROM(own));
}

/* A reduction without an init, such as y[i] += A[i, k] * x[k], is no block that TVM binds a loop
 * around. One block around all its reduce loops is an update in place, with spatial axes only. */
static void map_around_reduce_loops(Schedule *s, void *context)
{
    const Mapping *m = context;
    const Values loops = loops_of(s, m->block);
    Values outer = {0}, inner = {0};
    EACH (i, loops) {
        if (!(loop_axis_kinds(s->arena, sch_stmt(s, loops.items[i])) & 1U << AXIS_REDUCE)) {
            PUSH(s->arena, outer, loops.items[i]);
            continue;
        }
        /* The new block's reduce axes can be dropped only if each has a loop. */
        const Value *parts = SPLIT(s, loops.items[i], INT(1), NONE);
        PUSH(s->arena, outer, parts[0]);
        PUSH(s->arena, inner, parts[1]);
    }
    if (inner.count == 0)
        refuse(s, NODES(sch_stmt(s, m->block)), "{0} has no reduce loop");
    reorder_loops(s, values_join(s, outer, inner));
    Mapping around = *m;
    around.block = DO(s, blockize, inner.items[0]);
    drop_unit_axes(s, around.block);
    hide_reads_of_output(s, around.block);
    if (!map_what_is_parallel(s, around))
        sch_rethrow(s);
}

/* For a block that the plain mapping does not suit. If all fails, it stays as it was. */
static void map_irregular(Schedule *s, Mapping m)
{
    const ScheduleState unmapped = s->state;
    hide_reads_of_output(s, m.block);
    if (map_what_is_parallel(s, m))
        return;
    sch_restore(s, unmapped);
    if (!block_of(s, m.block)->init)
        sch_try(s, map_around_reduce_loops, &m);
}

/* Returns the reduce loop before which the init can stand, or ABSENT. */
static Value map_block(Schedule *s, const RuleRun *run, Value block)
{
    const char *kinds = stage_kinds(s, block);
    const Values loops = loops_of(s, block);
    const Values reduce = loops_of_kind(s, loops, kinds, 'R');
    Mapping m = choose_mapping(s, run, block);
    m.parallel = loops_of_kind(s, loops, kinds, 'S');
    m.serial = values_join(s, reduce, loops_of_kind(s, loops, kinds, 'O'));
    bool has_terms = reduce.count > 0;
    EACH (i, reduce)
        has_terms &= loop_size(s, reduce.items[i]) != 0;
    if (sch_try(s, map_to_grid, &m))
        return has_terms ? reduce.items[0] : ABSENT;
    map_irregular(s, m);
    return ABSENT;
}

static Values open_fully_inlined(Schedule *s, const RuleRun *run)
{
    const ScheduleState start = s->state;
    const Values stages = open_normalized(s, run);
    EACH (i, stages)
        if (!stage_is_spatial(s, stages.items[i]))
            return inline_stages(s, stages);
    /* One run of spatial stages: an earlier rule may have inlined it already. */
    sch_restore(s, start);
    return open_inlined(s, run);
}

static void map_normal_form(Schedule *s, void *context)
{
    const RuleRun *run = context;
    const Values stages = open_fully_inlined(s, run);
    Value *reduce_loops = NEW_ARRAY(s->arena, Value, stages.count);
    EACH (i, stages)
        if (!has_threads(s, stages.items[i]))
            reduce_loops[i] = map_block(s, run, stages.items[i]);
    /* Only now: an init that stands apart is a second writer, which would hinder later binds. */
    EACH (i, stages) {
        if (!is_present(reduce_loops[i]) || !sch_is_alive(s, reduce_loops[i]))
            continue;
        TRY(s, decompose_reduction, stages.items[i], reduce_loops[i]);
        if (run->tuning)
            unroll_within(s, reduce_loops[i], CHOOSE(s, run, 0, 0, 16, 64, 256));
    }
}

static void map_unbound(Schedule *s, const RuleRun *run, Values blocks)
{
    EACH (i, blocks) {
        const Value block = blocks.items[i];
        if (!has_threads(s, block) && !launches_threads(sch_stmt(s, block)))
            map_irregular(s, choose_mapping(s, run, block));
    }
}

/* Without a normal form, only the loops under the root are mapped. */
static void map_any_form(Schedule *s, const RuleRun *run)
{
    map_unbound(s, run, inline_stages(s, DO(s, get_child_blocks, root_block(s)).list));
}

void map_host_nests(Schedule *s, const RuleRun *run)
{
    if (host_nests(s).count)
        map_unbound(s, run, DO(s, get_child_blocks, root_block(s)).list);
}

static bool only_stores(Schedule *s, const Block *block)
{
    const Stmts parts = stmt_parts(s->arena, block->body);
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        if ((part->kind != STMT_STORE && part->kind != STMT_BIND) || part->holds & HAS_EFFECT)
            return false;
    }
    return true;
}

/* Declines a kernel that is to be taken as written, as TVM's own attention and sort kernels are. */
static void require_unfinished(Schedule *s, void *unused)
{
    (void)unused;
    const Stmt *root = sch_root(s);
    if (launches_threads(root))
        refuse(s, NO_NODES, "the function uses GPU threads already");
    const Stmts blocks = stmt_blocks(s->arena, root);
    EACH (i, blocks) {
        const Block *block = blocks.items[i]->block;
        if (!block->axes.count && !same_text(block->name, "root") && !only_stores(s, block))
            refuse(s, NODES(blocks.items[i]),
                   "{0} is opaque: it has no T.axis, and holds loops or calls of its own");
    }
}

/* The variables of a block that add_blocks made belong to one thread, so the loops around that
 * block are mapped, and not those inside it. */
static bool is_nest_of_added_blocks(Schedule *s)
{
    const Stmts outer =
        s->state.is_restaged ? stmt_child_blocks(s->arena, sch_root(s)) : (Stmts){0};
    EACH (i, outer) {
        const Block *block = outer.items[i]->block;
        if (block->body->holds & HAS_BLOCK && block->axes.count &&
            block->axes.items[0].kind == AXIS_SPATIAL)
            return true;
    }
    return false;
}

void rule_gpu_fallback(Schedule *s, const RuleRun *run)
{
    const Stmt *body = s->state.func->body;
    if (body->kind == STMT_BLOCK && !same_text(body->block->name, "root") &&
        sch_try(s, require_unfinished, NULL))
        sch_do(s, I_add_root_block, (Values){0});
    RuleRun context = *run;
    if (is_nest_of_added_blocks(s))
        map_any_form(s, run);
    else if (!sch_try(s, map_normal_form, &context)) {
        if (!run->prefix->earlier_rule_failed)
            require_unfinished(s, NULL);
        if (body->kind == STMT_BLOCK)
            map_any_form(s, run);
    }
    warn_of_host_nests(s);
}
