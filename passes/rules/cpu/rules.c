/* cpu.Matmul, cpu.Conv, cpu.Normalize and cpu.Fallback: what each takes, and in which order it
 * works. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"

static bool is_matmul(Arena *arena, const Block *block)
{
    return product_factors(arena, block).a && !has_sliding_window(block);
}

static bool is_convolution(Arena *arena, const Block *block)
{
    (void)arena;
    return block->init && has_sliding_window(block);
}

/* In A @ A.T the second factor gets a copy, which the packing then takes in. */
static void separate_factors(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    if (!b->init || b->body->kind != STMT_STORE || !expr_is_op(b->body->store.value, OP_ADD))
        return;
    const Expr *term = without_casts(b->body->store.value->b);
    if (!expr_is_op(term, OP_MUL))
        return;
    const Expr *left = without_casts(term->a), *right = without_casts(term->b);
    if (left->kind != EXPR_LOAD || right->kind != EXPR_LOAD || left->buffer != right->buffer)
        return;
    const AxisSet spatial = axes_of_kind(b, AXIS_SPATIAL);
    const AxisSet rows = region_axes(b, region_point(s->arena, left->buffer, left->args)) & spatial;
    const AxisSet columns =
        region_axes(b, region_point(s->arena, right->buffer, right->args)) & spatial;
    Value copy;
    if (expected_points(p, b, rows & ~columns) >= FEWEST_LANES && columns & ~rows &&
        sch_try_do(s, I_cache_load,
                   VALUES(block, INT(exprs_find(stmt_loads(s->arena, b->body), right))), &copy))
        plan_add_stage(p, copy);
}

/* Declines unless a stage is wanted. */
static Plan plan_around(Schedule *s, const RuleRun *run, bool (*is_wanted)(Arena *, const Block *),
                        const char *wanted)
{
    Plan p = plan_open(s, run);
    bool found = false;
    EACH (i, p.stages.list) {
        const Value stage = p.stages.list.items[i];
        separate_factors(&p, stage);
        found |= is_wanted(s->arena, block_of(s, stage));
        if (s->fast_math)
            skip_inserted_zeros(&p, stage);
        if (product_factors(s->arena, block_of(s, stage)).a)
            handle_set_add(s->arena, &p.products, stage);
    }
    if (!found)
        refuse(s, NO_NODES, "no block is %s", wanted);
    plan_inline(&p);
    return p;
}

/* Tiles the products, and then schedules all that is left. */
static void schedule_products(Plan p)
{
    Schedule *s = p.s;
    const Values products = p.products.list;
    HandleSet tiled = {{0}, NULL};
    EACH (i, products)
        if (!plan_is_pending(&p, products.items[i]) ||
            (i + 1 < products.count && plan_try(&p, schedule_attention, products.items[i])) ||
            plan_try(&p, schedule_tiles, products.items[i]))
            handle_set_add(s->arena, &tiled, products.items[i]);
    if (tiled.list.count < products.count) {
        p.products = tiled;
        plan_inline(&p);
    }
    plan_finish(&p);
}

void rule_cpu_matmul(Schedule *s, const RuleRun *run)
{
    schedule_products(plan_around(s, run, is_matmul, "a sum of products of two operands"));
}

static Plan plan_convolutions(Schedule *s, const RuleRun *run)
{
    return plan_around(s, run, is_convolution, "a reduction over a sliding window");
}

void rule_cpu_conv(Schedule *s, const RuleRun *run)
{
    schedule_products(plan_convolutions(s, run));
}

void rule_cpu_winograd(Schedule *s, const RuleRun *run)
{
    Plan p = plan_convolutions(s, run);
    const Values stages = p.stages.list;
    bool is_tried = false, is_taken = false;
    EACH (i, stages)
        if (plan_is_pending(&p, stages.items[i]) &&
            is_convolution(s->arena, block_of(s, stages.items[i]))) {
            is_tried = true;
            is_taken |= plan_try(&p, schedule_winograd, stages.items[i]);
        }
    if (!is_tried)
        refuse(s, NO_NODES, "no convolution is left once the zeros of its image are skipped");
    if (!is_taken)
        sch_rethrow(s);
    schedule_products(p);
}

void rule_cpu_normalize(Schedule *s, const RuleRun *run)
{
    Plan p = plan_open(s, run);
    bool reduces = false;
    EACH (i, p.stages.list)
        reduces |= !stage_is_spatial(s, p.stages.list.items[i]);
    if (!reduces)
        refuse(s, NO_NODES, "the function has no reduction");
    plan_inline(&p);
    plan_finish(&p);
}

static void schedule_all(Schedule *s, void *run)
{
    Plan p = plan_open(s, run);
    plan_inline(&p);
    plan_finish(&p);
}

/* What it cannot improve, such as a function without blocks, it takes as it is. */
void rule_cpu_fallback(Schedule *s, const RuleRun *run)
{
    RuleRun copy = *run;
    sch_try(s, schedule_all, &copy);
}
