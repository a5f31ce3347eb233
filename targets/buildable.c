/* The loops that a target cannot build, and the work that no thread of a GPU would do. */
#include "ir/print/print.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "targets/limits.h"

typedef struct {
    Visitor base;
    Arena *arena;
    const Target *target;
    const Stmt *parallel; /* the innermost such loop around this point */
    bool in_kernel;
    Stmts loops;       /* around this point */
    int block_start;   /* the first of those inside the innermost block */
    Exprs kernel_vars; /* of those that are part of a kernel */
    Misfit loop, host; /* the first of each kind */
} Survey;

static bool has_scalable_vectors(const Target *target)
{
    const Attr *features = attrs_find(target->attrs, "mattr");
    for (int i = 0; features && features->kind == ATTR_ARRAY && i < features->array.count; i++) {
        const char *name = attr_as_string(features->array.items[i]);
        if (name &&
            (starts_with(name, "+sve") || starts_with(name, "+sme") || same_text(name, "+v")))
            return true;
    }
    return false;
}

/* Why the loop cannot be built, or NULL. */
static const char *obstacle(const Survey *s, const Stmt *stmt)
{
    const Loop *loop = &stmt->loop;
    const bool is_gpu = target_has_key(s->target, "gpu"),
               is_launch = is_block_axis(loop->axis) || is_thread_axis(loop->axis);
    if (is_launch && !is_gpu)
        return arena_printf(s->arena, "which is bound to %s, and %s has no such threads",
                            loop->thread, s->target->kind_name);
    if (is_launch && s->parallel && !s->in_kernel)
        return arena_printf(s->arena, "which launches a kernel inside the parallel %s",
                            stmt_label(s->arena, s->parallel));
    if (is_launch &&
        (expr_reads_memory(loop->extent) || expr_uses_any(loop->extent, s->kernel_vars)))
        return arena_printf(s->arena, "whose extent %s is not known when the kernel is launched",
                            expr_brief(s->arena, loop->extent));
    if (loop->kind == LOOP_PARALLEL && stmt_jumps_out(s->arena, loop->body, KIND(STMT_CONTINUE)))
        return "which is parallel and has a continue";
    const char *kind = is_virtual_axis(loop->axis)   ? "a virtual thread"
                       : stmt->kind != STMT_FOR      ? NULL
                       : loop->kind == LOOP_UNROLLED ? "unrolled"
                       : loop->kind == LOOP_VECTORIZED && !has_scalable_vectors(s->target)
                           ? "vectorized"
                           : NULL;
    return kind && loop->extent->kind != EXPR_INT
               ? arena_printf(s->arena, "which is %s but has the extent %s", kind,
                              expr_brief(s->arena, loop->extent))
               : NULL;
}

static void note_obstacle(Survey *s, Obstacle found)
{
    if (found.why && !s->loop.code)
        s->loop =
            (Misfit){"unbuildable-loop", arena_printf(s->arena, "cannot be built with %s, %s",
                                                      stmt_label(s->arena, found.loop), found.why)};
}

static void survey(Visitor *v, const Stmt *stmt)
{
    Survey *s = (Survey *)v;
    const Stmt *parallel = s->parallel;
    const bool in_kernel = s->in_kernel;
    const int loops = s->loops.count, block_start = s->block_start, vars = s->kernel_vars.count;
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_LAUNCH) {
        note_obstacle(s, (Obstacle){stmt, s->loop.code ? NULL : obstacle(s, stmt)});
        s->parallel = stmt->loop.kind == LOOP_PARALLEL ? stmt : parallel;
        s->in_kernel |= is_block_axis(stmt->loop.axis) || is_thread_axis(stmt->loop.axis);
        PUSH(s->arena, s->loops, stmt);
        if (s->in_kernel)
            PUSH(s->arena, s->kernel_vars, stmt->loop.var);
    } else if (stmt->kind == STMT_BLOCK) {
        if (in_kernel)
            note_obstacle(s, thread_reduction_obstacle(s->arena, stmt,
                                                       SLICE(Stmts, s->loops, block_start, loops)));
        s->block_start = loops;
    } else if (stmt->kind == STMT_STORE && !in_kernel && !s->host.code &&
               target_has_key(s->target, "gpu") && scope_is_global(stmt->store.buffer->scope)) {
        s->host = (Misfit){
            "no-threads",
            arena_printf(
                s->arena,
                "stores to %s outside all threads, where a GPU runs nothing; bind a loop around it",
                stmt->store.buffer->name)};
    }
    stmt_walk(v, stmt);
    s->parallel = parallel;
    s->in_kernel = in_kernel;
    s->block_start = block_start;
    TRUNCATE(s->loops, loops);
    TRUNCATE(s->kernel_vars, vars);
}

static bool has_warning(const Diags *diags, const Func *func, const char *code)
{
    for (int i = diags->list.count - 1; i >= 0 && diags->list.items[i].function &&
                                        same_text(diags->list.items[i].function, func->name);
         i--)
        if (same_text(diags->list.items[i].code, code))
            return true;
    return false;
}

void warn_of_misfits(Arena *arena, const Func *func, const Target *target, Misfits exceeded,
                     Diags *diags)
{
    if (!target)
        return;
    Survey s = {{survey, NULL}, arena, target, .in_kernel = false};
    visit_stmt(&s.base, func->body);
    Misfits misfits = exceeded;
    PUSH(arena, misfits, s.loop);
    PUSH(arena, misfits, s.host);
    EACH (i, misfits)
        if (misfits.items[i].code && !has_warning(diags, func, misfits.items[i].code))
            diag_add(diags, DIAG_WARNING, misfits.items[i].code, func->span, "'%s' %s", func->name,
                     misfits.items[i].message)
                ->function = arena_strdup(diags->arena, func->name);
}
