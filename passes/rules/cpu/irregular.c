/* Blocks of any form get a dense innermost loop and a parallel one, where those are shown safe. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

enum { FEWEST_STEPS_WITH_VARIABLES = 1024 };
enum { FEWEST_MOVED = 4 * FEWEST_LANES }; /* iterations of a loop that is worth moving */

int64_t expected_steps(Arena *arena, const Stmt *tree)
{
    const NodeQuery query = {KIND(STMT_FOR), .outermost = true};
    const Stmts inner = find_stmts(arena, stmt_body(tree), query);
    int64_t steps = 1;
    EACH (i, inner)
        steps = int_max(steps, expected_steps(arena, inner.items[i]));
    const int64_t size = static_size(tree->loop.extent);
    return size_product(steps, size == SYMBOLIC ? GUESSED_SIZE : size);
}

/* A loop that starts threads in each iteration of another must have work enough to repay that. */
static bool repays_threads(Schedule *s, const Stmt *loop)
{
    const Stmts around = sch_path(s, loop);
    EACH (i, around)
        if (around.items[i]->kind == STMT_FOR && !expr_is_int(around.items[i]->loop.extent, 1))
            return expected_steps(s->arena, loop) >= PARALLEL_WORK;
    return true;
}

static bool is_threaded(Stmts loops)
{
    EACH (i, loops)
        if (loops.items[i]->loop.kind == LOOP_PARALLEL || loops.items[i]->loop.kind == LOOP_THREAD)
            return true;
    return false;
}

static bool is_allocation(const Stmt *node)
{
    return node->kind == STMT_ALLOC;
}

bool has_variables(const Stmt *tree)
{
    return stmt_has(tree, is_allocation, NULL);
}

/* TVM takes variables from the heap in each iteration of a parallel loop, so short ones are shared
 * out in runs. */
static bool try_parallel(Schedule *s, Value loop)
{
    const Stmt *node = sch_stmt(s, loop);
    const int64_t size = static_size(node->loop.extent),
                  count = size == SYMBOLIC ? GUESSED_SIZE : size;
    const int64_t wanted = FEWEST_STEPS_WITH_VARIABLES /
                           int_max(expected_steps(s->arena, node) / int_max(count, 1), 1);
    if (wanted < 2 || !has_variables(node))
        return try_surely(s, I_parallel, loop);
    const ScheduleState before = s->state;
    const int64_t even = divisor_up_to(size, wanted);
    Value parts;
    if (count >= 2 * wanted &&
        sch_try_do(s, I_split, VALUES(loop, LIST(NONE, INT(even * 4 > wanted ? even : wanted))),
                   &parts) &&
        try_surely(s, I_parallel, parts.list.items[0]))
        return true;
    sch_restore(s, before);
    return false;
}

/* The outermost loop around the block that can be parallel; else those of its children. */
static void add_parallel_loop(Plan *p, Value block)
{
    Schedule *s = p->s;
    const ScheduleState before = s->state;
    const Stmts around = sch_loops(s, sch_stmt(s, block));
    if (is_threaded(around))
        return;
    const Values loops = around.count ? loops_of(s, block) : (Values){0};
    EACH (i, loops)
        if (around.items[i]->loop.kind == LOOP_SERIAL && loop_size(s, loops.items[i]) != 1 &&
            repays_threads(s, around.items[i]) && try_parallel(s, loops.items[i]))
            return;
    sch_restore(s, before);
    if (!(block_of(s, block)->body->holds & HAS_BLOCK))
        return;
    const Values children = DO(s, get_child_blocks, block).list;
    EACH (i, children)
        add_parallel_loop(p, children.items[i]);
    if (s->state.func == before.func)
        sch_restore(s, before);
}

/* Compilers make vectors of an innermost loop along which every access is dense. */
static void move_dense_loop_inwards(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const Stmts around = sch_loops(s, node);
    if (!b->writes.count)
        return;
    const Expr *output = first_cell(s->arena, b->writes.items[0]);
    for (int i = around.count - 1; i >= 0; i--) {
        const int axis = exprs_find(block_values(s->arena, b), around.items[i]->loop.var);
        if (axis < 0 || around.items[i]->loop.kind != LOOP_SERIAL)
            return;
        if (stride_along(output, b->axes.items[axis].var) != STRIDE_ONE)
            continue;
        const int64_t size = axis_size(b, axis);
        if (i == around.count - 1 || (size != SYMBOLIC && size < FEWEST_MOVED) ||
            !is_dense_along(s->arena, b, axis))
            return;
        const ScheduleState before = s->state;
        const Values loops = loops_of(s, block);
        const Values order =
            values_join(s, SLICE(Values, loops, i + 1, loops.count), VALUES(loops.items[i]));
        if (!TRY(s, reorder, LIST_FROM(order)) || s->state.doubts > before.doubts)
            sch_restore(s, before);
        return;
    }
}

void schedule_irregular(Plan *p, Value block)
{
    move_dense_loop_inwards(p->s, block);
    add_parallel_loop(p, block);
}
