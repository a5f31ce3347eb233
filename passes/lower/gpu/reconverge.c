/* All threads of a block must reach a barrier or a reduction across them. So a condition that
 * diverges moves inwards, onto the statements between those:
 *
 *     if c: A; barrier; B    =>    if c: A
 *                                  barrier
 *                                  if c: B
 *
 * A loop whose length diverges runs as long as any thread needs it. */
#include "passes/lower/gpu/gpu.h"

typedef struct {
    Lowering *l;
    Divergence divergence;
} Converger;

static const Stmt *under(Converger *c, const Expr *mask, const Stmt *s);

static bool is_collective(const Stmt *s)
{
    return is_barrier(s) || is_allreduce(s) || is_marked(s, ATTR_REDUCTION);
}

static bool holds_collective(const Stmt *s)
{
    return stmt_has(s, is_collective, NULL);
}

/* Evaluated only by the threads of `mask`; the others get 0. */
static const Expr *masked(Arena *arena, const Expr *mask, const Expr *e)
{
    return expr_is_int(mask, 1) || !e->holds || e->dtype.code == TYPE_HANDLE
               ? e
               : expr_if_then_else(arena, mask, e, expr_constant(arena, e->dtype, 0));
}

/* `e` as it is now, in a form that any thread may evaluate at any later time. */
static const Expr *captured(Arena *arena, Stmts *parts, const Expr *mask, const char *name,
                            const Expr *e)
{
    if (!e->holds)
        return e;
    const Expr *var = expr_var(arena, name, e->dtype);
    PUSH(arena, *parts, stmt_bind(arena, var, masked(arena, mask, e)));
    return var;
}

static bool is_uniform(const Converger *c, const Expr *mask, const Expr *e)
{
    return !diverges(&c->divergence, e) && (expr_is_int(mask, 1) || !e->holds);
}

static const Stmt *sequence_under(Converger *c, const Expr *mask, const Stmt *s)
{
    Arena *arena = c->l->arena;
    const Stmts parts = stmt_parts(arena, s);
    Stmts all = {0}, run = {0};
    for (int i = 0; i <= parts.count; i++) {
        const Stmt *part = i < parts.count ? parts.items[i] : NULL;
        const bool defines = part && (part->kind == STMT_BIND || part->kind == STMT_ALLOC ||
                                      part->kind == STMT_DECL);
        if (part && !defines && !holds_collective(part)) {
            PUSH(arena, run, part);
            continue;
        }
        PUSH(arena, all, run.count ? stmt_guarded(arena, mask, stmt_seq(arena, run)) : NULL);
        run = (Stmts){0};
        if (defines && part->kind == STMT_BIND)
            part = stmt_bind(arena, part->bind.var, masked(arena, mask, part->bind.value));
        part = part && !defines ? under(c, mask, part) : part;
        PUSH(arena, all, part);
    }
    return stmt_seq(arena, all);
}

static bool is_while(const Stmt *s)
{
    return s->kind == STMT_WHILE;
}

/* PoCL 3.1 can miscompile the loops after a barrier in an `if`, even one that all threads take. So
 * on OpenCL a mere guard moves inwards too. */
static bool is_mere_guard(const Converger *c, const Stmt *s)
{
    return c->l->options.language == LANG_OPENCL && !s->branch.otherwise &&
           !expr_reads_memory(s->branch.condition) && !(s->holds & HAS_JUMP) &&
           !stmt_has(s, is_while, NULL);
}

static const Stmt *branch_under(Converger *c, const Expr *mask, const Stmt *s)
{
    Arena *arena = c->l->arena;
    const Expr *condition = expr_convert(arena, DT_BOOL, s->branch.condition);
    if (is_uniform(c, mask, condition) && !is_mere_guard(c, s))
        return stmt_if(arena, condition, under(c, mask, s->branch.then),
                       under(c, mask, s->branch.otherwise));
    Stmts parts = {0};
    if (expr_reads_memory(condition)) /* a division is safe behind the mask's `and` */
        condition = captured(arena, &parts, mask, "taken", condition);
    const Stmt *then = under(c, expr_and(arena, mask, condition), s->branch.then);
    const Stmt *otherwise =
        under(c, expr_and(arena, mask, expr_not(arena, condition)), s->branch.otherwise);
    return stmt_seq(arena, STMTS(parts.count ? parts.items[0] : NULL, then, otherwise));
}

/* Leaves in `cell` the greatest `value` that any thread of the block has, or 0. */
static const Stmt *greatest(Arena *arena, const Expr *cell, const Expr *mask, const Expr *value)
{
    const Expr *x = expr_var(arena, "x", cell->dtype), *y = expr_var(arena, "y", cell->dtype);
    const Expr *reducer =
        reducer_new(arena, EXPRS(x), EXPRS(y),
                    EXPRS(expr_binary(arena, cell->dtype.code == TYPE_BOOL ? OP_OR : OP_MAX, x, y)),
                    EXPRS(expr_constant(arena, cell->dtype, 0)));
    return stmt_allreduce(arena,
                          (Allreduce){reducer, ALL_THREADS, mask, EXPRS(value), EXPRS(cell)});
}

static const Stmt *loop_under(Converger *c, const Expr *mask, const Stmt *s)
{
    Arena *arena = c->l->arena;
    const Loop *loop = &s->loop;
    if (is_uniform(c, mask, loop->min) && is_uniform(c, mask, loop->extent))
        return stmt_with_body(arena, s, under(c, mask, loop->body));
    Stmts parts = {0};
    const Expr *start = captured(arena, &parts, mask, "start", loop->min);
    const Expr *count = captured(arena, &parts, mask, "count", loop->extent), *longest = count;
    if (!is_uniform(c, mask, loop->extent)) {
        const Expr *cell = new_variable(arena, &parts, "most", count->dtype);
        PUSH(arena, parts, greatest(arena, cell, mask, count));
        longest = captured(arena, &parts, expr_bool(arena, true), "longest", cell);
    }
    Loop padded = *loop;
    padded.var = expr_var_with_suffix(arena, loop->var, "");
    padded.min = expr_constant(arena, loop->var->dtype, 0);
    padded.extent = longest;
    padded.kind = loop->kind == LOOP_THREAD ? LOOP_THREAD : LOOP_SERIAL;
    padded.body = under(c, expr_and(arena, mask, expr_lt(arena, padded.var, count)), loop->body);
    const Subst at = subst_of(arena, EXPRS(loop->var), EXPRS(expr_add(arena, start, padded.var)));
    padded.body = stmt_subst(arena, padded.body, &at);
    PUSH(arena, parts, stmt_with_loop(arena, s, padded));
    return stmt_seq(arena, parts);
}

static const Stmt *while_under(Converger *c, const Expr *mask, const Stmt *s)
{
    Arena *arena = c->l->arena;
    const Expr *condition = expr_convert(arena, DT_BOOL, s->branch.condition),
               *always = expr_bool(arena, true);
    Stmt copy = *s;
    if (expr_is_int(mask, 1) && is_uniform(c, mask, condition)) {
        copy.branch.then = under(c, mask, s->branch.then);
        return stmt_new(arena, copy);
    }
    Stmts parts = {0}, body = {0};
    const Expr *goes_on = new_variable(arena, &parts, "goes_on", DT_BOOL),
               *any = new_variable(arena, &parts, "any_goes_on", DT_BOOL);
    const Expr *no = expr_bool(arena, false);
    PUSH(arena, parts, stmt_assign(arena, goes_on, expr_if_then_else(arena, mask, condition, no)));
    PUSH(arena, parts, greatest(arena, any, always, goes_on));
    const Expr *runs = captured(arena, &body, always, "runs", goes_on);
    PUSH(arena, body, under(c, runs, s->branch.then));
    PUSH(arena, body, stmt_guarded(arena, runs, stmt_assign(arena, goes_on, condition)));
    PUSH(arena, body, greatest(arena, any, always, goes_on));
    copy.branch.condition = any;
    copy.branch.then = stmt_seq(arena, body);
    PUSH(arena, parts, stmt_new(arena, copy));
    return stmt_seq(arena, parts);
}

/* A loop that is left by a jump must be run by all threads or by none. */
static void check_jumps(Converger *c, const Expr *mask, const Stmt *s)
{
    const bool is_for = s->kind == STMT_FOR;
    if (jumps_out(is_for ? s->loop.body : s->branch.then) &&
        (!expr_is_int(mask, 1) || map_get(&c->divergence.varying, s) ||
         diverges(&c->divergence, is_for ? s->loop.extent : s->branch.condition) ||
         (is_for && diverges(&c->divergence, s->loop.min))))
        lowering_fail(c->l, s,
                      "only some threads may take the jump out of this loop, but all must "
                      "reach the barrier in it");
}

/* `s` as only the threads of `mask` would run it, but for its collectives. */
static const Stmt *under(Converger *c, const Expr *mask, const Stmt *s)
{
    Arena *arena = c->l->arena;
    if (!s || !holds_collective(s) || is_marked(s, ATTR_REDUCTION))
        return stmt_guarded(arena, mask, s);
    if (is_allreduce(s)) {
        Allreduce allreduce = allreduce_of(s);
        allreduce.condition = expr_and(arena, mask, allreduce.condition);
        return stmt_allreduce(arena, allreduce);
    }
    switch (s->kind) {
    case STMT_SEQ:
        return sequence_under(c, mask, s);
    case STMT_IF:
        return branch_under(c, mask, s);
    case STMT_FOR:
    case STMT_WHILE:
        check_jumps(c, mask, s);
        return (s->kind == STMT_FOR ? loop_under : while_under)(c, mask, s);
    case STMT_BLOCK:
        return stmt_with_body(arena, s, under(c, mask, s->block->body));
    case STMT_ATTR:
        lowering_fail(c->l, s, "threads cannot wait for each other within an atomic update");
        return s;
    default:
        return s;
    }
}

static const Stmt *reconverge_kernel(Lowering *l, const Stmt *kernel)
{
    Launch launch = launch_of(kernel);
    if (!holds_collective(kernel))
        return kernel;
    Converger c = {l, divergence_of(l->arena, &launch)};
    launch.body = under(&c, expr_bool(l->arena, true), launch.body);
    return kernel_new(l->arena, kernel, &launch);
}

const Stmt *reconverge(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, reconverge_kernel);
}
