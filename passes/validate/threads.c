/* GPU threads. All the loops on one axis of a kernel stand for the same threads, and a statement
 * outside them is run by every one. A thread sees only its own local memory, and a thread block
 * only its own shared memory; neither outlives the kernel; and within one, no barrier orders global
 * memory. */
#include "passes/validate/built.h"

#include "ir/analysis/coverage.h"
#include "ir/query.h"
#include "ir/visit.h"

static int innermost_on(const Access *access, ThreadAxis axis)
{
    int at = access->loops.count - 1;
    while (at >= 0 && stmt_thread_axis(access->loops.items[at]) != axis)
        at--;
    return at;
}

/* The first loop that is bound to an axis from `first` to `last`, or -1. */
static int outermost_on(const Access *access, ThreadAxis first, ThreadAxis last)
{
    EACH (i, access->loops) {
        const ThreadAxis axis = stmt_thread_axis(access->loops.items[i]);
        if (axis >= first && axis <= last)
            return i;
    }
    return -1;
}

static int kernel_depth(const Access *access)
{
    return outermost_on(access, BLOCK_X, THREAD_Z);
}

/* Whether the threads along `axis` cannot count on seeing each other's stores. Matrix fragments
 * belong to a warp, which lies along threadIdx.x. */
static bool divides_memory(StorageScope scope, ThreadAxis axis)
{
    if (scope_is_shared(scope))
        return is_block_axis(axis);
    return axis != THREAD_X || scope.kind == SCOPE_LOCAL || scope_is_global(scope);
}

static bool is_single(const Access *access, int depth)
{
    return depth < 0 || expr_is_int(access->domain.items[depth].range.extent, 1);
}

static const Expr *thread_number(Arena *arena, const Access *access, int depth)
{
    const VarRange loop = access->domain.items[depth];
    return is_single(access, depth) ? expr_int(arena, loop.var->dtype, 0)
                                    : expr_sub(arena, loop.var, loop.range.min);
}

/* `access` with its loop at `depth` under the name that `other` has for that thread axis. */
static Access renamed(Arena *arena, const Access *access, int depth, const Expr *other)
{
    const Subst subst = subst_of(arena, EXPRS(access->domain.items[depth].var), EXPRS(other));
    Access copy = *access;
    copy.indices = exprs_subst(arena, access->indices, &subst);
    copy.guards = exprs_subst(arena, access->guards, &subst);
    copy.first = exprs_subst(arena, access->first, &subst);
    UNSHARE(arena, copy.domain);
    EACH (i, copy.domain)
        copy.domain.items[i].range = range_subst(arena, copy.domain.items[i].range, &subst);
    copy.domain.items[depth].var = other;
    return copy;
}

/* Another thread's store does no harm if the reader's own thread stores the same there. */
static bool has_own_copy(Dataflow *f, const Access *write, int writer, const Access *read,
                         int reader)
{
    Arena *arena = f->arena;
    const int shared = access_shared_loops(write, read);
    if (read->is_write || write->order > read->order || !stores_one_value(f, write, shared))
        return false;
    Access own = *write;
    Exprs cell = usage_of(f->program, read->buffer)->cell, at = read->indices, conditions = {0};
    PUSH(arena, own.indices, thread_number(arena, write, writer));
    PUSH(arena, cell, expr_var(arena, "thread", LAST(own.indices)->dtype));
    PUSH(arena, at, thread_number(arena, read, reader));
    const Subst at_read = subst_of(arena, cell, at);
    return cover_conditions(arena, &own, shared, cell, &conditions) &&
           premises_imply_all(premises_at(f->program, read),
                              exprs_subst(arena, conditions, &at_read));
}

static void report_half_bound(Dataflow *f, const Access *write, const Access *other,
                              const Stmt *loop, Findings *findings)
{
    Arena *arena = f->arena;
    Finding finding =
        finding_new(arena, FINDING_UNFINISHED, "assumes-later-binding", write, other,
                    "%s and %s are not in the same threads: %s is %s memory, and %s (%s) is around "
                    "only one of them",
                    access_text(arena, write), access_text(arena, other), write->buffer->name,
                    write->buffer->scope.name, stmt_label(arena, loop), loop->loop.thread);
    finding.culprits = (Stmts){0};
    PUSH(arena, finding.culprits, loop);
    findings_add(arena, findings, finding);
}

static void report_foreign(Dataflow *f, Dependence *m, Solution solution, const char *owner,
                           Findings *findings)
{
    Arena *arena = f->arena;
    const Access *write = dependence_side(m, 0), *other = dependence_side(m, 1);
    const Buffer *buffer = write->buffer;
    const char *text = dependence_text(m, &solution);
    if (scope_is_global(buffer->scope))
        findings_add(
            arena, findings,
            finding_new(arena, FINDING_DOUBT, "unordered-threads", write, other,
                        "%s, each in another %s of one kernel, and no barrier orders global memory",
                        text, owner));
    else if (solution.answer == ANSWER_EXAMPLE && !write->is_opaque && !other->is_opaque)
        findings_add(arena, findings,
                     finding_new(arena, FINDING_FAULT, "foreign-memory", write, other,
                                 "%s is %s memory, but %s, each in another %s", buffer->name,
                                 buffer->scope.name, text, owner));
    else
        findings_add(
            arena, findings,
            finding_new(arena, FINDING_DOUBT, "assumes-own-memory", write, other,
                        "assuming that each %s reads only the cells of %s that it wrote itself",
                        owner, buffer->name));
}

/* Within one loop on the axis, races.c has the question. */
static void check_axis(Dataflow *f, const Access *write, const Access *other, ThreadAxis axis,
                       Findings *findings)
{
    Arena *arena = f->arena;
    const int writer = innermost_on(write, axis), reader = innermost_on(other, axis);
    const int shared = access_shared_loops(write, other), kernel = kernel_depth(write);
    if (writer < 0 || (writer == reader && writer < shared) ||
        (is_single(write, writer) && is_single(other, reader)) ||
        (is_cross_thread_update(write, writer) && !scope_is_global(write->buffer->scope)))
        return;
    const int depth =
        (int)int_min(shared, int_max(kernel, usage_of(f->program, write->buffer)->depth));
    if (reader < 0) {
        if (!dependence_is_impossible(dependence_new(arena, write, other, depth), NULL))
            report_half_bound(f, write, other, write->loops.items[writer], findings);
        return;
    }
    const Expr *reader_var = other->domain.items[reader].var;
    if (writer >= shared && reader >= shared &&
        write->domain.items[writer].range.min == other->domain.items[reader].range.min) {
        const Access alike = renamed(arena, write, writer, reader_var);
        if (dependence_agrees(dependence_new(arena, &alike, other, depth), reader_var))
            return;
    }
    if (has_own_copy(f, write, writer, other, reader))
        return;
    Dependence *m = dependence_new(arena, write, other, depth);
    const Solution solution =
        dependence_solve(m, expr_op(arena, OP_NE, thread_number(arena, write, writer),
                                    dependence_in_b(m, thread_number(arena, other, reader))));
    if (solution.answer != ANSWER_NEVER)
        report_foreign(f, m, solution, is_block_axis(axis) ? "thread block" : "thread", findings);
}

/* TVM gives each virtual thread its own copy of any memory of the kernel that it stores to. */
static void check_virtual_axis(Dataflow *f, const Access *write, const Access *read,
                               ThreadAxis axis, Findings *findings)
{
    const int writer = innermost_on(write, axis);
    Findings foreign = {0};
    if (writer >= 0 && is_indexed_by(write, writer))
        check_axis(f, write, read, axis, &foreign);
    if (foreign.count)
        findings_add(f->arena, findings,
                     finding_new(f->arena, FINDING_DOUBT, "virtual-thread-memory", write, read,
                                 "%s needs what another iteration of %s stored, but TVM 0.27 gives "
                                 "each virtual thread its own %s",
                                 access_text(f->arena, read),
                                 stmt_label(f->arena, write->loops.items[writer]),
                                 write->buffer->name));
}

/* Only the first of the threads that reduce stores the result. TVM takes a read whose index is the
 * store's, and depends on a thread, to be that same thread's, and puts no barrier between them. */
static void check_barrier(Dataflow *f, const Access *write, const Access *read, Findings *findings)
{
    Arena *arena = f->arena;
    Access alike = *write;
    bool is_by_thread = false, has_other_readers = false;
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++) {
        const int writer = innermost_on(write, axis), reader = innermost_on(read, axis);
        if (is_single(write, writer))
            continue;
        if (is_cross_thread_update(write, writer)) {
            has_other_readers |=
                reader < 0 ||
                !premises_imply(premises_at(f->program, read),
                                expr_op_int(arena, OP_LE, thread_number(arena, read, reader), 0));
        } else if (reader >= 0 && is_indexed_by(write, writer)) {
            is_by_thread = true;
            alike = renamed(arena, &alike, writer, read->domain.items[reader].var);
        }
    }
    if (!is_by_thread || !has_other_readers)
        return;
    EACH (d, read->indices)
        if (!premises_imply(premises_at(f->program, read),
                            expr_eq(arena, alike.indices.items[d], read->indices.items[d])))
            return;
    findings_add(arena, findings,
                 finding_new(arena, FINDING_DOUBT, "missing-barrier", write, read,
                             "TVM 0.27 puts no barrier between %s and %s; a local %s needs none",
                             access_text(arena, write), access_text(arena, read),
                             write->buffer->name));
}

static bool is_lone_reduction_across_threads(Arena *arena, const Access *access)
{
    bool is_across = false;
    EACH (d, access->loops)
        is_across |= is_cross_thread_update(access, d);
    for (int d = 0; is_across && d < kernel_depth(access); d++)
        if (access_reduces_over(access, access->domain.items[d].var))
            return stmt_blocks(arena, access->loops.items[d]).count == 1;
    return is_across;
}

/* A loop outside all threads launches the kernel anew in each iteration; but TVM moves the loops of
 * a reduction across threads inside them, if they hold nothing else. A loop around two kernels may
 * yet be bound, and join them. */
static void check_kernels(Dataflow *f, const Access *write, const Access *read, Findings *findings)
{
    const int shared = access_shared_loops(write, read), writer = kernel_depth(write),
              reader = kernel_depth(read);
    const bool is_one_kernel = writer >= 0 && writer < shared;
    const Resolution *seen = resolve_read(f, read);
    if (is_one_kernel &&
        (usage_of(f->program, read->buffer)->depth > writer ||
         (seen->is_stable && seen->depth >= writer) ||
         (read->block == write->block && is_lone_reduction_across_threads(f->arena, write))))
        return;
    Dependence *m = dependence_new(f->arena, write, read, read->lifetime);
    const Solution solution =
        dependence_solve(m, dependence_runs_first(m, 0, is_one_kernel ? writer : shared));
    const bool have_grids =
        outermost_on(write, BLOCK_X, BLOCK_Z) >= 0 && outermost_on(read, BLOCK_X, BLOCK_Z) >= 0;
    if (solution.answer != ANSWER_NEVER && writer >= 0 && reader >= 0 &&
        (is_one_kernel || !shared || have_grids))
        report_foreign(f, m, solution, "kernel", findings);
    else if (solution.answer != ANSWER_NEVER)
        report_half_bound(f, write, read,
                          writer >= 0 ? write->loops.items[writer] : read->loops.items[reader],
                          findings);
}

static bool may_flow(Dataflow *f, const Access *write, const Access *read)
{
    if (read->is_write || (write->order > read->order && !access_shared_loops(write, read)))
        return false;
    const Resolution *seen = resolve_read(f, read);
    const bool is_own_update = write->block == read->block && write->order > read->order;
    return !seen->is_stable || map_get(f->stateful, read->buffer) || is_own_update ||
           resolution_includes(seen, write);
}

void find_foreign_reads(Dataflow *f, const Usage *usage, Findings *findings)
{
    const StorageScope scope = usage->buffer->scope;
    const bool is_global = scope_is_global(scope) || scope.kind == SCOPE_TEXTURE;
    if ((!is_global && usage->is_param) || usage->buffer == f->program->footprint.world)
        return;
    EACH (i, usage->writes) {
        const Access *write = usage->writes.items[i];
        const int kernel = kernel_depth(write);
        const AccessRefs others =
            is_global && kernel < 0 ? (AccessRefs){0} : accesses_near(f->program, write);
        EACH (j, others) {
            const Access *other = others.items[j];
            const bool is_one_kernel = kernel >= 0 && kernel < access_shared_loops(write, other);
            if ((is_global ? !is_one_kernel : kernel < 0 && kernel_depth(other) < 0) ||
                repeats_a_read(f->program, other) || (!is_global && !may_flow(f, write, other)))
                continue;
            if (!is_global)
                check_kernels(f, write, other, findings);
            for (ThreadAxis axis = BLOCK_X; is_one_kernel && axis <= THREAD_Z; axis++)
                if (divides_memory(scope, axis))
                    check_axis(f, write, other, axis, findings);
            for (ThreadAxis axis = VTHREAD_X; is_one_kernel && !is_global && axis <= VTHREAD;
                 axis++)
                check_virtual_axis(f, write, other, axis, findings);
            if (is_one_kernel && scope_is_shared(scope) && write->block != other->block &&
                write->block && write->block->block->init)
                check_barrier(f, write, other, findings);
        }
    }
}

/* Under a second loop on one axis, each thread runs only its own iteration. That does all the work
 * only if every thread would have done the same. */
static void check_nesting(Dataflow *f, const Access *write, Findings *findings)
{
    Arena *arena = f->arena;
    EACH (d, write->loops) {
        const Stmt *outer = write->loops.items[d];
        const ThreadAxis axis = outer->kind == STMT_FOR ? outer->loop.axis : NO_THREAD;
        const int inner =
            is_block_axis(axis) || is_thread_axis(axis) ? innermost_on(write, axis) : d;
        if (inner == d)
            continue;
        if (access_spells(arena, write, outer->loop.var))
            findings_add(arena, findings,
                         finding_new(arena, FINDING_FAULT, "nested-threads", write, NULL,
                                     "%s and %s are both bound to %s, so only their equal "
                                     "iterations would run, but %s depends on the first",
                                     stmt_label(arena, outer),
                                     stmt_label(arena, write->loops.items[inner]),
                                     outer->loop.thread, access_text(arena, write)));
        else if (depends_on_state(f->program, write)) {
            Finding finding = finding_new(arena, FINDING_DOUBT, "assumes-same-value", NULL, NULL,
                                          "assuming that all threads of %s load the same indices "
                                          "and conditions for the loops on %s inside it",
                                          stmt_label(arena, outer), outer->loop.thread);
            finding.loop = outer->id;
            PUSH(arena, finding.culprits, outer);
            findings_add(arena, findings, finding);
        }
    }
}

static Stmts loops_in(Arena *arena, const Stmt *kernel)
{
    return find_stmts(arena, kernel, (NodeQuery){.kinds = KIND(STMT_FOR) | KIND(STMT_LAUNCH)});
}

/* By axis, the kernel's first loop whose iterations run at once, or NULL. */
static const Stmt **axes_in(Program *program, const Stmt *kernel)
{
    const Stmt **first = map_get(&program->kernel_axes, kernel);
    if (first)
        return first;
    first = NEW_ARRAY(program->arena, const Stmt *, THREAD_Z + 1);
    map_put(program->arena, &program->kernel_axes, kernel, first);
    const Stmts loops = loops_in(program->arena, kernel);
    for (int i = loops.count - 1; i >= 0; i--)
        if (loops.items[i]->loop.axis <= THREAD_Z && loop_is_concurrent(&loops.items[i]->loop))
            first[loops.items[i]->loop.axis] = loops.items[i];
    return first;
}

/* An update outside a thread axis of its kernel is made by each of those threads. */
static void check_replication(Dataflow *f, const Access *write, Findings *findings)
{
    const int kernel = kernel_depth(write);
    const StorageScope scope = write->buffer->scope;
    if (kernel < 0 || !(scope_is_global(scope) || scope_is_shared(scope)) ||
        !access_accumulates(write) || write->lifetime > kernel)
        return;
    const Stmt **loops = axes_in(f->program, write->loops.items[kernel]);
    for (ThreadAxis axis = scope_is_global(scope) ? BLOCK_X : THREAD_X; axis <= THREAD_Z; axis++)
        if (loops[axis] && innermost_on(write, axis) < 0)
            findings_add(f->arena, findings,
                         finding_new(f->arena, FINDING_UNFINISHED, "assumes-later-binding", write,
                                     NULL,
                                     "%s is an update that every thread along %s would make, since "
                                     "it stands outside %s",
                                     access_text(f->arena, write), loops[axis]->loop.thread,
                                     stmt_label(f->arena, loops[axis])));
}

void find_nested_threads(Dataflow *f, const Usage *usage, Findings *findings)
{
    EACH (i, usage->writes) {
        check_nesting(f, usage->writes.items[i], findings);
        check_replication(f, usage->writes.items[i], findings);
    }
}

static bool same_extent(Program *program, const Stmt *a, const Stmt *b)
{
    return a->loop.extent == b->loop.extent ||
           premises_imply(premises_new(program->arena, (Domain){0}, program->facts),
                          expr_eq(program->arena, a->loop.extent, b->loop.extent));
}

/* To TVM, the loops on a virtual axis are one too. */
static void check_virtual_threads(Program *program, Stmts loops, Findings *findings)
{
    Arena *arena = program->arena;
    const Stmt *latest[VTHREAD + 1] = {0};
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (!is_virtual_axis(loop->loop.axis))
            continue;
        const Stmt *other = latest[loop->loop.axis];
        latest[loop->loop.axis] = loop;
        if (!other || (same_extent(program, other, loop) &&
                       !(loop_is_concurrent(&other->loop) && stmt_uses(loop, other->loop.var))))
            continue;
        Finding finding =
            finding_new(arena, FINDING_DOUBT, "merged-virtual-threads", NULL, NULL,
                        "%s and %s are both bound to %s, of which TVM 0.27 makes one loop",
                        stmt_label(arena, other), stmt_label(arena, loop), loop->loop.thread);
        finding.loop = loop->id;
        PUSH(arena, finding.culprits, loop);
        findings_add(arena, findings, finding);
    }
}

/* TVM launches one extent for each axis of a kernel, and guards no loop against it. */
static void check_extents(Program *program, Stmts loops, Findings *findings)
{
    Arena *arena = program->arena;
    const Stmt *first[THREAD_Z + 1] = {0};
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        const ThreadAxis axis = stmt_thread_axis(loop);
        if (!is_block_axis(axis) && !is_thread_axis(axis))
            continue;
        const Stmt *other = first[axis] = first[axis] ? first[axis] : loop;
        if (same_extent(program, other, loop))
            continue;
        Finding finding = finding_new(
            arena, FINDING_UNFINISHED, "unequal-thread-extents", NULL, NULL,
            "%s has the extent %s on %s, and %s has %s; built code launches one for both",
            stmt_label(arena, other), expr_brief(arena, other->loop.extent), loop->loop.thread,
            stmt_label(arena, loop), expr_brief(arena, loop->loop.extent));
        finding.loop = loop->id;
        PUSH(arena, finding.culprits, loop);
        findings_add(arena, findings, finding);
    }
}

typedef struct {
    Visitor base;
    Program *program;
    Findings *findings;
} KernelSearch;

static void search_kernels(Visitor *v, const Stmt *s)
{
    const KernelSearch *search = (const KernelSearch *)v;
    const ThreadAxis axis = stmt_thread_axis(s);
    const Stmts loops = axis ? loops_in(search->program->arena, s) : (Stmts){0};
    check_virtual_threads(search->program, loops, search->findings);
    if (is_block_axis(axis) || is_thread_axis(axis))
        check_extents(search->program, loops, search->findings);
    else
        stmt_walk(v, s);
}

void find_unequal_extents(Program *program, Findings *findings)
{
    search_kernels(&(KernelSearch){{search_kernels, NULL}, program, findings}.base,
                   program->func->body);
}
