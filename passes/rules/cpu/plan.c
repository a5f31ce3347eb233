/* The stages of a function on a CPU: their sizes, which of them to inline, and what is left to do.
 */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

enum { GUESSED_SIZE = 256 };

static bool is_stage(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Stmts loops = sch_loops(s, node);
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        if (loop->body != (i + 1 < loops.count ? loops.items[i + 1] : node) ||
            loop->kind != LOOP_SERIAL || loop->step || !expr_is_int(loop->min, 0))
            return false;
    }
    return is_trivial_binding(s, node) && expr_is_int(node->block->predicate, 1) &&
           !(node->block->body->holds & HAS_BLOCK) && !strchr(stage_kinds(s, block), 'O');
}

Plan plan_open(Schedule *s, const RuleRun *run)
{
    Plan p = {s, run, .pending = {0}};
    const char *name = target_string(s->target, "mcpu");
    if (!cpu_of_target(s->target, &p.cpu))
        sch_warn(s, "unknown-cpu", NO_NODES,
                 "the CPU '%s' is not in the table, so tiles are for %d registers of %d bits%s",
                 name, p.cpu.registers, p.cpu.vector_bits,
                 text_suggestion(s->arena, name, cpu_names(s->arena)));
    const Values all = top_blocks(s);
    EACH (i, all) {
        if (is_stage(s, all.items[i]))
            PUSH(s->arena, p.pending, all.items[i]);
        else
            PUSH(s->arena, p.irregular, all.items[i]);
    }
    return p;
}

bool plan_is_pending(const Plan *p, Value block)
{
    return values_include(p->pending, block) && sch_is_alive(p->s, block);
}

void plan_mark_done(Plan *p, Value block)
{
    Values rest = {0};
    EACH (i, p->pending)
        if (p->pending.items[i].id != block.id && sch_is_alive(p->s, p->pending.items[i]))
            PUSH(p->s->arena, rest, p->pending.items[i]);
    p->pending = rest;
}

typedef struct {
    Plan plan;
    void (*how)(Plan *, Value);
    Value block;
} Attempt;

static void run_attempt(Schedule *s, void *context)
{
    (void)s;
    Attempt *attempt = context;
    attempt->how(&attempt->plan, attempt->block);
    plan_mark_done(&attempt->plan, attempt->block);
}

bool plan_try(Plan *p, void (*how)(Plan *, Value), Value block)
{
    Attempt attempt = {*p, how, block};
    if (!sch_try(p->s, run_attempt, &attempt))
        return false;
    *p = attempt.plan;
    return true;
}

static void schedule_own_rows(Plan *p, Value block)
{
    schedule_rows(p, VALUES(block));
}

/* With the one elementwise stage that follows, if there is such. */
static void schedule_rows_with_epilogue(Plan *p, Value block)
{
    const Stmts consumers = sch_consumers(p->s, sch_stmt(p->s, block));
    EACH (i, p->pending) {
        const Value next = p->pending.items[i];
        if (consumers.count == 1 && next.id == consumers.items[0]->id &&
            stage_is_spatial(p->s, next)) {
            schedule_rows(p, VALUES(block, next));
            return;
        }
    }
    refuse(p->s, NO_NODES, "there is no epilogue");
}

void plan_finish(Plan *p)
{
    Schedule *s = p->s;
    const Values stages = p->pending;
    EACH (i, stages) {
        const Value block = stages.items[i];
        if (!plan_is_pending(p, block) || stage_is_spatial(s, block))
            continue;
        const bool in_rows =
            reduces_along_rows(p, block) && (plan_try(p, schedule_rows_with_epilogue, block) ||
                                             plan_try(p, schedule_own_rows, block));
        if (!in_rows)
            plan_try(p, schedule_across, block);
    }
    const Values rest = p->pending;
    EACH (i, rest) {
        const Value block = rest.items[i];
        if (plan_is_pending(p, block) &&
            !(stage_is_spatial(s, block) && plan_try(p, schedule_elementwise, block)))
            plan_try(p, schedule_irregular, block);
    }
    EACH (i, p->irregular)
        plan_try(p, schedule_irregular, p->irregular.items[i]);
}

static bool has_division(const Expr *e)
{
    switch (e->kind) {
    case EXPR_BINARY:
        return (e->op >= OP_DIV && e->op <= OP_FLOORMOD && e->b->kind != EXPR_INT) ||
               has_division(e->a) || has_division(e->b);
    case EXPR_CAST:
        return has_division(e->a);
    default:
        return false;
    }
}

static bool is_costly(const Block *block)
{
    const Stmt *body = block->body;
    return body->kind != STMT_STORE || (body->holds & HAS_CALL) || has_division(body->store.value);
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

void plan_inline(Plan *p)
{
    Schedule *s = p->s;
    /* From the last, so that a stage is judged by the consumers that will remain. */
    for (int i = p->pending.count - 1; i >= 0; i--) {
        const Value block = p->pending.items[i];
        if (!plan_is_pending(p, block) || !stage_is_spatial(s, block))
            continue;
        const Stmt *stage = sch_stmt(s, block);
        if (is_output_block(s, stage))
            continue;
        const Stmts consumers = sch_consumers(s, stage);
        bool stays = is_costly(stage->block) && is_reused(s, stage, consumers);
        EACH (j, consumers)
            stays |= values_include(p->products, sch_handle(consumers.items[j]));
        if (!stays)
            TRY(s, compute_inline, block);
    }
}

Value plan_producer(Plan *p, const Buffer *buffer)
{
    EACH (i, p->pending) {
        const Value block = p->pending.items[i];
        if (sch_is_alive(p->s, block) && regions_find(block_of(p->s, block)->writes, buffer) >= 0)
            return stage_is_spatial(p->s, block) ? block : ABSENT;
    }
    return ABSENT;
}

void plan_absorb_inputs(Plan *p, Value block, const Buffer *except)
{
    for (int i = 0; i < block_of(p->s, block)->reads.count; i++) {
        const Buffer *buffer = block_of(p->s, block)->reads.items[i].buffer;
        const Value producer = buffer == except ? ABSENT : plan_producer(p, buffer);
        if (is_present(producer) && sch_consumers(p->s, sch_stmt(p->s, producer)).count == 1 &&
            TRY(p->s, compute_inline, producer))
            i = -1;
    }
}

void plan_absorb_epilogue(Plan *p, Value writer)
{
    Schedule *s = p->s;
    for (;;) {
        const Stmts consumers = sch_consumers(s, sch_stmt(s, writer));
        Value next = ABSENT;
        EACH (i, p->pending)
            if (consumers.count == 1 && p->pending.items[i].id == consumers.items[0]->id)
                next = p->pending.items[i];
        if (!is_present(next) || !stage_is_spatial(s, next))
            return;
        const ScheduleState before = s->state;
        plan_absorb_inputs(p, next, block_of(s, writer)->writes.items[0].buffer);
        if (!TRY(s, reverse_compute_inline, next) ||
            !expr_is_int(block_of(s, writer)->predicate, 1)) {
            sch_restore(s, before);
            return;
        }
    }
}

int64_t plan_lanes(const Plan *p, DType dtype)
{
    return p->cpu.vector_bits / (dtype.bits > 32 ? dtype.bits : 32);
}

int64_t expected_size(const Stmt *block, int axis)
{
    static const char prefix[] = "halide.estimate.";
    const Axis *a = &block->block->axes.items[axis];
    int64_t size = static_size(a->domain.extent);
    EACH (i, block->annotations) {
        const AttrEntry *note = &block->annotations.items[i];
        if (size == SYMBOLIC && starts_with(note->key, prefix) &&
            same_text(note->key + strlen(prefix), a->var->name) &&
            note->value->kind == ATTR_ARRAY && note->value->array.count == 2)
            attr_as_int(note->value->array.items[1], &size);
    }
    return size < 0 ? GUESSED_SIZE : size ? size : 1;
}

int64_t expected_work(const Stmt *block)
{
    int64_t work = 1;
    EACH (i, block->block->axes)
        work = size_product(work, expected_size(block, i));
    return work;
}

int64_t power_dividing(int64_t size, int64_t limit)
{
    int64_t power = 1;
    while (size > 0 && 2 * power <= limit && size % (2 * power) == 0)
        power *= 2;
    return power;
}

int64_t divisor_up_to(int64_t size, int64_t limit)
{
    for (int64_t divisor = size < limit ? size : limit; divisor > 1; divisor--)
        if (size % divisor == 0)
            return divisor;
    return 1;
}

int last_long_axis(const Block *block, AxisKind kind)
{
    int axis = block->axes.count - 1;
    while (axis >= 0 && (block->axes.items[axis].kind != kind ||
                         expr_is_int(block->axes.items[axis].domain.extent, 1)))
        axis--;
    return axis;
}

bool is_sliding_window(const Block *block, Region read)
{
    EACH (i, read.ranges) {
        unsigned kinds = 0;
        EACH (j, block->axes)
            if (expr_uses(read.ranges.items[i].min, block->axes.items[j].var))
                kinds |= 1U << block->axes.items[j].kind;
        if (kinds == (1U << AXIS_SPATIAL | 1U << AXIS_REDUCE))
            return true;
    }
    return false;
}

bool has_sliding_window(const Block *block)
{
    EACH (i, block->reads)
        if (is_sliding_window(block, block->reads.items[i]))
            return true;
    return false;
}
