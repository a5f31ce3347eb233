/* Loops whose iterations run at once: no two may touch a cell that one of them writes. */
#include "passes/validate/built.h"

#include "ir/analysis/lifetime.h"
#include "ir/analysis/reducer.h"
#include "ir/query.h"

/* TVM adds up the threads' values only for a block with an init, and whichever cell each is at. */
bool is_cross_thread_update(const Access *access, int depth)
{
    const Expr *var = access->domain.items[depth].var;
    return is_thread_axis(stmt_thread_axis(access->loops.items[depth])) && access->block &&
           access->block->block->init && binds_axis_kind(access->block->block, var, AXIS_REDUCE) &&
           !is_indexed_by(access, depth);
}

static bool is_cross_thread_reduction(Arena *arena, const Access *a, const Access *b, int depth)
{
    Reducer reducer;
    if (a->block != b->block || !exprs_equal(a->indices, b->indices) ||
        has_annotation(a, ANNOTATION_IN_ORDER) || !is_cross_thread_update(a, depth))
        return false;
    const Axes axes = a->block->block->axes;
    EACH (i, axes)
        if (axes.items[i].kind != AXIS_REDUCE &&
            expr_uses(a->axes.items[i], a->domain.items[depth].var))
            return false;
    return reducer_recognise(arena, a->block->block->body, &reducer) && !reducer.order_matters;
}

/* Tiles overlap, or each thread fetches what all need: every iteration stores the same value, and
 * reads only what it has stored itself. */
static bool is_recomputation(Dataflow *f, const Access *a, const Access *b, int depth)
{
    const Access *write = a->is_write ? a : b, *other = a->is_write ? b : a;
    if ((other->is_write && other != write) || !stores_one_value(f, write, depth))
        return false;
    const Resolution *seen = other->is_write ? NULL : resolve_read(f, other);
    return !seen || (seen->is_stable && seen->depth > depth && resolution_includes(seen, write));
}

static bool is_barrier(const Stmt *node)
{
    return node->kind == STMT_EVALUATE && expr_is_call(node->value, BUILTIN_STORAGE_SYNC);
}

/* TVM puts a barrier wherever threads pass values through shared memory, except within one
 * execution of one statement. */
static const Expr *between_barriers(Arena *arena, Dependence *m, int depth)
{
    const Access *access = dependence_side(m, 0);
    const Stmt *loop = access->loops.items[depth];
    if (!is_thread_axis(stmt_thread_axis(loop)) ||
        !(scope_is_shared(access->buffer->scope) ||
          (loop->holds & HAS_EFFECT && stmt_has(loop, is_barrier, NULL))))
        return expr_bool(arena, true);
    const Expr *together = expr_bool(arena, access->stmt == dependence_side(m, 1)->stmt);
    for (int i = depth + 1; i < access->loops.count; i++) {
        const Expr *var = access->domain.items[i].var;
        if (!is_concurrent_at(access, i))
            together = expr_and(arena, together, expr_eq(arena, var, dependence_in_b(m, var)));
    }
    return together;
}

static const char *race_problem(Arena *arena, const Stmt *loop, const Access *a, const Access *b)
{
    const char *name = loop->loop.var->name;
    Reducer reducer;
    if (a->block && a->block == b->block && access_reduces_over(a, loop->loop.var) &&
        reducer_recognise(arena, a->block->block->body, &reducer) && reducer.order_matters)
        return arena_printf(arena,
                            "which of equal values %s keeps depends on the order of loop %s; "
                            "compare the indices too",
                            stmt_label(arena, a->block), name);
    if (loop->loop.kind == LOOP_THREAD)
        return arena_printf(arena, "the threads of loop %s (%s) would race", name,
                            loop->loop.thread);
    return arena_printf(arena, "the iterations of loop %s cannot run at once", name);
}

/* TVM shares such a copy out among the threads, behind a barrier. So all must see its source, and
 * none may still be adding to it. */
static bool is_automatic_copy(const Dataflow *f, const Access *a, const Access *b, int depth)
{
    const Access *copy = has_annotation(a, "auto_copy") ? a : b;
    if (!stmt_thread_axis(a->loops.items[depth]) || !has_annotation(copy, "auto_copy") ||
        is_cross_thread_update(a, depth) || is_cross_thread_update(b, depth))
        return false;
    EACH (i, copy->operands) {
        const StorageScope scope =
            f->program->footprint.list.items[copy->operands.items[i]].buffer->scope;
        if (!scope_is_shared(scope) && !scope_is_global(scope))
            return false;
    }
    return a == b || scope_is_shared(a->buffer->scope);
}

static bool reads_output_of(const Dataflow *f, const Access *access, const Stmt *loop)
{
    EACH (i, access->operands)
        if (stmt_really_writes(loop,
                               f->program->footprint.list.items[access->operands.items[i]].buffer))
            return true;
    return false;
}

/* A kernel that was written for threads is taken at its word where data may keep them apart. */
static Finding judge_race(Dataflow *f, Dependence *m, Solution solution, int depth,
                          bool has_barriers)
{
    Arena *arena = f->arena;
    const Access *a = dependence_side(m, 0), *b = dependence_side(m, 1);
    const Stmt *loop = a->loops.items[depth];
    const char *text = dependence_text(m, &solution);
    const Subst bindings = access_bindings(arena, a);
    if (has_annotation(a, ANNOTATION_RACES) || has_annotation(b, ANNOTATION_RACES))
        return finding_new(arena, FINDING_ASSUMPTION, "race-allowed", a, NULL,
                           "%s, as the note %s allows", text, ANNOTATION_RACES);
    if (a->block == b->block && has_annotation(a, ANNOTATION_ATOMIC))
        return finding_new(arena, FINDING_ASSUMPTION, "race-allowed", a, NULL,
                           "%s; the note %s asks for atomic updates, but TVM emits none for it",
                           text, ANNOTATION_ATOMIC);
    if (is_automatic_copy(f, a, b, depth))
        return finding_new(arena, FINDING_ASSUMPTION, "assumes-independent", a, b,
                           "assuming that TVM shares the automatic copy out among the threads, "
                           "behind a barrier, since %s",
                           text);
    if (has_barriers && a == b && a->value && !access_accumulates(a) && !a->in_init &&
        (loop->loop.kind == LOOP_THREAD || !reads_output_of(f, a, loop)) &&
        !expr_uses(expr_subst(arena, a->stored, &bindings), loop->loop.var))
        return finding_new(arena, FINDING_ASSUMPTION, "assumes-same-value", a, NULL,
                           "assuming that all %s store the same value, since %s",
                           loop->loop.kind == LOOP_THREAD ? "threads" : "iterations", text);
    if (has_barriers && solution.answer == ANSWER_DATA && a->is_write != b->is_write &&
        (a->stmt != b->stmt || !exprs_equal(a->indices, b->indices) || a->tests.count))
        return finding_new(arena, FINDING_ASSUMPTION, "assumes-independent", a, NULL,
                           "assuming that the data keep them apart, though %s", text);
    Finding finding =
        finding_of_dependence(arena, m, solution, "race", race_problem(arena, loop, a, b));
    finding.loop = loop->id;
    return finding;
}

static bool may_race_at(const Usage *usage, const Access *access, int depth)
{
    return is_concurrent_at(access, depth) &&
           (depth >= usage->depth || iterations_share(access->loops.items[depth], access->buffer));
}

/* Most pairs touch one cell only in one iteration of all the loops that run at once. That is found
 * in scratch memory, since there may be very many. */
static bool stay_in_one_iteration(Arena *arena, const Usage *usage, const Access *a,
                                  const Access *b)
{
    Arena *scratch = arena_scratch(arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    Dependence *m = NULL;
    bool agree = true;
    for (int d = 0, shared = access_shared_loops(a, b); d < shared && agree; d++)
        if (may_race_at(usage, a, d)) {
            m = m ? m : dependence_new(scratch, a, b, d);
            agree = dependence_agrees(m, a->domain.items[d].var);
        }
    arena_release(scratch, &mark);
    return agree;
}

/* False once there is a finding. */
static bool check_pair(Dataflow *f, const Usage *usage, const Access *a, const Access *b,
                       bool has_barriers, Findings *findings)
{
    Arena *arena = f->arena;
    Dependence *outermost = NULL;
    for (int d = 0, shared = access_shared_loops(a, b); d < shared; d++) {
        const Expr *var = a->domain.items[d].var;
        if (!may_race_at(usage, a, d))
            continue;
        const bool is_first = !outermost;
        outermost = is_first ? dependence_new(arena, a, b, d) : outermost;
        if (dependence_agrees(outermost, var) || is_cross_thread_reduction(arena, a, b, d) ||
            is_recomputation(f, a, b, d))
            continue;
        Dependence *m = is_first ? outermost : dependence_new(arena, a, b, d);
        const Expr *differ = expr_op(arena, a == b ? OP_LT : OP_NE, var, dependence_in_b(m, var));
        if (dependence_agrees(m, var))
            continue;
        const Solution solution = dependence_solve(
            m, has_barriers ? expr_and(arena, differ, between_barriers(arena, m, d)) : differ);
        if (solution.answer == ANSWER_NEVER)
            continue;
        const Finding finding = judge_race(f, m, solution, d, has_barriers);
        findings_add(arena, findings, finding);
        if (finding.kind == FINDING_FAULT || has_barriers)
            return false;
    }
    return true;
}

static bool is_ever_concurrent(const Access *access)
{
    EACH (d, access->loops)
        if (is_concurrent_at(access, d))
            return true;
    return false;
}

static bool touch_alike(const Access *a, const Access *b)
{
    return a && a->domain.items == b->domain.items && a->domain.count == b->domain.count &&
           exprs_equal(a->indices, b->indices) && exprs_equal(a->guards, b->guards);
}

void find_races(Dataflow *f, const Usage *usage, bool has_barriers, Findings *findings)
{
    const Access *clear = NULL; /* a write that stays apart from all the later accesses */
    for (int i = 0; i < usage->all.count && usage->writes.count; i++) {
        const Access *a = usage->all.items[i];
        if (!is_ever_concurrent(a) || repeats_a_read(f->program, a) || touch_alike(clear, a))
            continue;
        const AccessRefs others = (a->is_write ? accesses_near : writes_near)(f->program, a);
        bool is_clear = a->is_write;
        for (int j = first_from(others, a->order);
             j < others.count && access_shared_loops(a, others.items[j]); j++) {
            const Access *b = others.items[j];
            if (repeats_a_read(f->program, b) || stay_in_one_iteration(f->arena, usage, a, b))
                continue;
            is_clear = false;
            if (!check_pair(f, usage, a, b, has_barriers, findings))
                return;
        }
        clear = is_clear ? a : clear;
    }
}

/* Whether a jump inside needs the loop, which built code would no longer have. Only a `return`
 * reaches past an inner loop; but a statement whose lanes diverge gets a loop of its own. */
static bool is_needed_by_jump(Arena *arena, const Stmt *loop)
{
    const LoopKind kind = loop->loop.kind;
    const Stmt *body = loop->loop.body;
    const unsigned jumps = KIND(STMT_BREAK) | (kind == LOOP_PARALLEL ? 0 : KIND(STMT_CONTINUE));
    if (kind == LOOP_VECTORIZED ? body->holds & HAS_JUMP : stmt_jumps_out(arena, body, jumps))
        return true;
    return !stmt_thread_axis(loop) && loop_is_concurrent(&loop->loop) &&
           find_stmts(arena, loop, (NodeQuery){KIND(STMT_RETURN), .holds = HAS_JUMP}).count;
}

void find_jumps(Program *program, Findings *findings)
{
    Arena *arena = program->arena;
    const Stmts around =
        find_stmts(arena, program->func->body, (NodeQuery){KIND(STMT_FOR), .holds = HAS_JUMP});
    EACH (i, around) {
        const Stmt *loop = around.items[i];
        if (loop->loop.kind == LOOP_SERIAL || !is_needed_by_jump(arena, loop))
            continue;
        Finding finding =
            finding_new(arena, FINDING_FAULT, "race", NULL, NULL,
                        "the iterations of %s cannot %s: a break, a continue or a return inside "
                        "would go astray",
                        stmt_label(arena, loop),
                        loop->loop.kind == LOOP_UNROLLED ? "be unrolled" : "run at once");
        finding.loop = loop->id;
        PUSH(arena, finding.culprits, loop);
        PUSH(arena, *findings, finding);
    }
}
