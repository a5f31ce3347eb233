/* GPU memories have owners: a local buffer is one thread's, a shared one is one thread block's, and
 * neither outlives its kernel. A side that is not bound yet may still be bound either motion. */
#include "passes/legality/check.h"
#include "passes/legality/internal.h"

#include "ir/query.h"
#include "ir/subst.h"

static int innermost_bound(const Access *access, ThreadAxis axis)
{
    int at = access->loops.count - 1;
    while (at >= 0 && stmt_thread_axis(access->loops.items[at]) != axis)
        at--;
    return at;
}

/* The first loop that is bound to an axis from `first` to `last`, or -1. */
static int outermost_bound(const Access *access, ThreadAxis first, ThreadAxis last)
{
    EACH (i, access->loops) {
        const ThreadAxis axis = stmt_thread_axis(access->loops.items[i]);
        if (axis >= first && axis <= last)
            return i;
    }
    return -1;
}

/* A loop around both may yet be bound, and then they are one kernel; unless each has its own grid.
 */
static bool in_other_kernels(const Access *a, const Access *b)
{
    const int shared = access_shared_loops(a, b);
    if (outermost_bound(a, BLOCK_X, UNKNOWN_THREAD) < shared ||
        outermost_bound(b, BLOCK_X, UNKNOWN_THREAD) < shared)
        return false;
    return !shared ||
           (outermost_bound(a, BLOCK_X, BLOCK_Z) >= 0 && outermost_bound(b, BLOCK_X, BLOCK_Z) >= 0);
}

/* Refuses unless one of `own` has written the cell first; those are the writes that `read` sees. */
static void require_own_copy(Schedule *s, const Access *write, const Access *read, Accesses own,
                             int shared, const char *owner)
{
    const Solution solution = read_uncovered(s->arena, read, own, shared);
    const Buffer *buffer = read->buffer;
    if (solution.answer == ANSWER_EXAMPLE && !read->is_opaque && !write->is_opaque)
        refuse_unsafe(s, NODES(write->stmt, read->stmt),
                      "%s is %s memory, but %s%s needs %s, which another %s makes", buffer->name,
                      buffer->scope.name, access_text(s->arena, read),
                      iteration_text(s->arena, access_loop_vars(s->arena, read), &solution),
                      access_text(s->arena, write), owner);
    if (solution.answer != ANSWER_NEVER)
        sch_warn(s, "assumes-own-memory", NODES(read->stmt),
                 "assuming that each %s reads only the cells of %s that it wrote itself", owner,
                 buffer->name);
}

static void require_one_kernel(Schedule *s, Accesses uses, const Access *read)
{
    Accesses own = {0};
    const Access *foreign = NULL;
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        if (write->is_write && !in_other_kernels(write, read))
            PUSH(s->arena, own, *write);
        else if (write->is_write &&
                 (write->order < read->order || access_shared_loops(write, read)))
            foreign = write;
    }
    if (foreign)
        require_own_copy(s, foreign, read, own, 0, "kernel");
}

/* The write as the reader's thread makes it: with the reader's variable for its own. */
static Access in_thread_of(Arena *arena, const Access *write, int at, const Expr *reader,
                           bool ranges_anew)
{
    const VarRange own = write->domain.items[at];
    const Subst subst = subst_of(arena, EXPRS(own.var), EXPRS(reader));
    Access copy = *write;
    copy.indices = exprs_subst(arena, write->indices, &subst);
    copy.guards = exprs_subst(arena, write->guards, &subst);
    copy.first = exprs_subst(arena, write->first, &subst);
    UNSHARE(arena, copy.domain);
    EACH (i, copy.domain)
        copy.domain.items[i].range = range_subst(arena, copy.domain.items[i].range, &subst);
    if (ranges_anew)
        copy.domain.items[at].var = reader;
    else
        PUSH(arena, copy.guards,
             expr_lt(arena, reader, expr_add(arena, own.range.min, own.range.extent)));
    return copy;
}

/* Can `read` meet what `write` stored at another position along the axis? */
static bool crosses_threads(Arena *arena, const Access *write, const Access *read, ThreadAxis axis)
{
    const int at = innermost_bound(write, axis), shared = access_shared_loops(write, read);
    const int reader_at = innermost_bound(read, axis);
    const Expr *reader = read->domain.items[reader_at].var;
    if (at < 0 || access_reduces_over(write, write->domain.items[at].var) ||
        (at < shared && at < read->lifetime))
        return false;
    const Expr *writer = write->domain.items[at].var;
    const int outer = writer == reader ? read->lifetime : shared;
    if (writer == reader || (at >= shared && reader_at >= shared)) {
        const Access renamed =
            writer == reader ? *write : in_thread_of(arena, write, at, reader, true);
        if (dependence_agrees(dependence_new(arena, &renamed, read, outer), reader))
            return false;
    }
    Dependence *m = dependence_new(arena, write, read, outer);
    return dependence_solve(m, expr_op(arena, OP_NE, writer, dependence_in_b(m, reader))).answer !=
           ANSWER_NEVER;
}

static void require_one_thread(Schedule *s, Accesses uses, const Access *read, ThreadAxis axis)
{
    const int reader_at = innermost_bound(read, axis);
    if (reader_at < 0)
        return;
    const Expr *reader = read->domain.items[reader_at].var;
    const Access *foreign = NULL;
    if (access_reduces_over(read, reader) &&
        regions_find(read->block->block->writes, read->buffer) >= 0)
        return;
    for (int i = 0; i < uses.count && !foreign; i++)
        if (uses.items[i].is_write && !uses.items[i].in_init &&
            crosses_threads(s->arena, &uses.items[i], read, axis))
            foreign = &uses.items[i];
    if (!foreign)
        return;

    Accesses own = {0};
    int shared = reader_at + 1;
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        const int at = innermost_bound(write, axis);
        const bool same = at < 0 || write->domain.items[at].var == reader ||
                          access_reduces_over(write, write->domain.items[at].var);
        if (!write->is_write)
            continue;
        PUSH(s->arena, own, same ? *write : in_thread_of(s->arena, write, at, reader, false));
        if (access_shared_loops(write, read) <= reader_at)
            shared = 0;
    }
    require_own_copy(s, foreign, read, own, shared,
                     is_block_axis(axis) ? "thread block" : "thread");
}

/* The axes from BLOCK_X to this one tell the copies of a buffer apart; NO_THREAD if it has one. */
static ThreadAxis last_owner_axis(Schedule *s, const Buffer *buffer)
{
    const ThreadAxis last = buffer->scope.kind == SCOPE_LOCAL ? THREAD_Z
                            : scope_is_shared(buffer->scope)  ? BLOCK_Z
                                                              : NO_THREAD;
    return last && !func_has_param(s->state.func, buffer) ? last : NO_THREAD;
}

void require_visible_along(Schedule *s, const Buffer *buffer, ThreadAxis axis)
{
    const ThreadAxis owners = last_owner_axis(s, buffer);
    if (!owners)
        return;
    const Accesses uses = sch_accesses_to(s, buffer);
    EACH (i, uses) {
        const Access *read = &uses.items[i];
        if (read->is_write || outermost_bound(read, BLOCK_X, UNKNOWN_THREAD) < 0)
            continue;
        require_one_kernel(s, uses, read);
        for (ThreadAxis owner = BLOCK_X; owner <= owners; owner++)
            if (!axis || axis == owner)
                require_one_thread(s, uses, read, owner);
    }
}

void require_visible(Schedule *s, const Buffer *buffer)
{
    require_visible_along(s, buffer, NO_THREAD);
}

static int kernel_depth(const Access *access)
{
    const int block = outermost_bound(access, BLOCK_X, BLOCK_Z),
              thread = outermost_bound(access, THREAD_X, THREAD_Z);
    return block < 0 || (thread >= 0 && thread < block) ? thread : block;
}

/* The thread loop that is around only one of the two, but would have to be around both. */
static const Stmt *one_sided_loop(const Access *write, const Access *read, ThreadAxis owners)
{
    const int shared = access_shared_loops(write, read);
    if (kernel_depth(write) >= shared)
        return write->loops.items[kernel_depth(write)];
    if (kernel_depth(read) >= shared)
        return read->loops.items[kernel_depth(read)];
    for (ThreadAxis axis = BLOCK_X; axis <= owners; axis++) {
        const int at = innermost_bound(write, axis);
        if (at >= 0 && innermost_bound(read, axis) < 0 &&
            !expr_is_int(write->domain.items[at].range.extent, 1) &&
            !access_reduces_over(write, write->domain.items[at].var))
            return write->loops.items[at];
    }
    return NULL;
}

static void warn_of_one_sided_use(Schedule *s, Accesses uses, ThreadAxis owners)
{
    EACH (i, uses) {
        const Access *read = &uses.items[i], *foreign = NULL;
        Accesses own = {0};
        for (int j = 0; j < uses.count && !read->is_write; j++) {
            const Access *write = &uses.items[j];
            if (write->is_write && !one_sided_loop(write, read, owners))
                PUSH(s->arena, own, *write);
            else if (write->is_write &&
                     (write->order < read->order || access_shared_loops(write, read)))
                foreign = write;
        }
        if (!foreign ||
            (own.count && read_uncovered(s->arena, read, own, 0).answer == ANSWER_NEVER &&
             !access_shared_loops(foreign, read) && foreign->order < own.items[0].order))
            continue;
        const Stmt *loop = one_sided_loop(foreign, read, owners);
        sch_warn(s, "assumes-later-binding", NODES(loop),
                 "assuming that later steps put %s and %s in the same threads; %s is %s memory, "
                 "and {0} (%s) is around only one of them",
                 access_text(s->arena, foreign), access_text(s->arena, read), read->buffer->name,
                 read->buffer->scope.name, loop->loop.thread);
        return;
    }
}

static bool reduces_across_threads(const Access *access)
{
    EACH (i, access->loops)
        if (is_thread_axis(stmt_thread_axis(access->loops.items[i])) &&
            access_reduces_over(access, access->domain.items[i].var))
            return true;
    return false;
}

static bool meets_an_earlier_launch(Arena *arena, const Access *read, Accesses writes, int depth)
{
    EACH (i, writes) {
        Dependence *m = dependence_new(arena, read, &writes.items[i], read->lifetime);
        Exprs now = {0}, then = {0};
        for (int d = read->lifetime; d < depth; d++) {
            PUSH(arena, now, read->domain.items[d].var);
            PUSH(arena, then, dependence_in_b(m, LAST(now)));
        }
        if (dependence_solve(m, lexically_before(arena, then, now)).answer >= ANSWER_DATA)
            return true;
    }
    return false;
}

/* A loop outside all threads launches the kernel anew in each iteration; but TVM moves the loops of
 * a reduction across threads inside them. */
static void require_one_launch(Schedule *s, Accesses uses)
{
    EACH (i, uses) {
        const Access *read = &uses.items[i];
        const int depth = kernel_depth(read);
        if (read->is_write || read->is_opaque || depth <= read->lifetime ||
            reduces_across_threads(read))
            continue;
        Accesses own = {0};
        EACH (j, uses)
            if (uses.items[j].is_write && access_shared_loops(read, &uses.items[j]) > depth)
                PUSH(s->arena, own, uses.items[j]);
        const Solution missed = own.count ? read_uncovered(s->arena, read, own, depth)
                                          : (Solution){.answer = ANSWER_NEVER};
        const bool misses = missed.answer == ANSWER_EXAMPLE ||
                            (missed.answer != ANSWER_NEVER && access_depends_on_data(read));
        if (misses && (meets_an_earlier_launch(s->arena, read, own, depth) ||
                       (missed.answer == ANSWER_EXAMPLE &&
                        read_uncovered(s->arena, read, uses, read->lifetime).answer < ANSWER_DATA)))
            refuse_unsafe(s, NODES(read->loops.items[depth - 1], read->stmt),
                          "%s is %s memory, but %s%s needs what an earlier kernel wrote, since {0} "
                          "is outside all threads",
                          read->buffer->name, read->buffer->scope.name, access_text(s->arena, read),
                          iteration_text(s->arena, access_loop_vars(s->arena, read), &missed));
    }
}

/* The threads' values are added up only when their loop ends. */
static void require_outside_reduction(Schedule *s, const Access *read, const Access *write)
{
    const int shared = access_shared_loops(read, write);
    for (int d = 0; d < shared; d++) {
        const Stmt *loop = write->loops.items[d];
        if (is_thread_axis(stmt_thread_axis(loop)) && loop_is_concurrent(&loop->loop) &&
            access_reduces_over(write, write->domain.items[d].var))
            refuse_unsafe(s, NODES(loop, read->stmt),
                          "%s is inside {0}, whose threads are still reducing %s",
                          access_text(s->arena, read), read->buffer->name);
    }
}

static void require_reductions_finished(Schedule *s, Accesses uses)
{
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        if (!write->is_write || !reduces_across_threads(write))
            continue;
        EACH (j, uses)
            if (!uses.items[j].is_write && uses.items[j].block != write->block)
                require_outside_reduction(s, &uses.items[j], write);
    }
}

void finish_kernels(Schedule *s)
{
    const Stmts blocks = stmt_blocks(s->arena, s->state.func->body);
    EACH (i, blocks)
        EACH (j, blocks.items[i]->block->allocs) {
            const Buffer *buffer = blocks.items[i]->block->allocs.items[j];
            const ThreadAxis owners = last_owner_axis(s, buffer);
            const Accesses uses = owners ? sch_accesses_to(s, buffer) : (Accesses){0};
            require_reductions_finished(s, uses);
            require_one_launch(s, uses);
            warn_of_one_sided_use(s, uses, owners);
        }
}
