/* Programs that are right as TensorIR, but from which TVM 0.27 builds code that gives other values.
 */
#include "passes/validate/built.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "passes/validate/validate.h"

/* If nothing reads P after `Q[i] = f(P[i])`, TVM gives Q the memory of P. It does not ask whether a
 * cell is computed twice, as where shifted tiles overlap; the second time then yields f(f(P[i])).
 */

/* The number of loops around `write` that also hold a read of its buffer or a write of the input.
 */
static int loops_with_other_side(const Access *write, const Usage *output, const Usage *input)
{
    int depth = 0;
    EACH (i, output->all)
        if (!output->all.items[i]->is_write)
            depth = (int)int_max(depth, access_shared_loops(write, output->all.items[i]));
    EACH (i, input->writes)
        depth = (int)int_max(depth, access_shared_loops(write, input->writes.items[i]));
    return depth;
}

/* Whether the store is the last use of the input, at a single index. */
static bool consumes(const Access *write, const Usage *input, int depth)
{
    const Access *last = LAST(input->all);
    EACH (i, input->all)
        if (access_shared_loops(write, input->all.items[i]) > depth &&
            !exprs_equal(input->all.items[i]->indices, last->indices))
            return false;
    return !last->is_write && access_shared_loops(write, last) > depth &&
           last->stmt->kind == STMT_STORE;
}

/* Of the loops on one thread axis only the innermost counts. */
static bool is_computed_by_several_threads(const Access *write)
{
    unsigned seen = 0;
    for (int d = write->loops.count - 1; d >= 0; d--) {
        const ThreadAxis axis = stmt_thread_axis(write->loops.items[d]);
        if (is_thread_axis(axis) && !(seen & 1U << axis) && is_concurrent_at(write, d) &&
            !is_indexed_by(write, d) && !exprs_use(write->guards, write->domain.items[d].var) &&
            !is_cross_thread_update(write, d))
            return true;
        seen |= 1U << axis;
    }
    return false;
}

static bool repeats_a_cell(Arena *arena, const Access *write, int depth)
{
    if (scope_is_shared(write->buffer->scope) && write->value->kind != EXPR_LOAD &&
        is_computed_by_several_threads(write))
        return true;
    Dependence *m = dependence_new(arena, write, write, depth);
    return !dependence_is_impossible(m, dependence_runs_first(m, 0, write->loops.count));
}

/* The input whose memory the store would take; or NULL. */
static const Buffer *overwritten_input(const Program *program, const Func *whole,
                                       const Access *write)
{
    const Buffer *output = write->buffer;
    if (!write->value || write->stmt->kind != STMT_STORE || write->stmt->holds & HAS_EFFECT ||
        func_has_param(whole, output))
        return NULL;
    EACH (i, write->operands) {
        const Buffer *buffer = program->footprint.list.items[write->operands.items[i]].buffer;
        const Usage *input = usage_of(program, buffer);
        if (!input || func_has_param(whole, buffer) || !dtype_equal(buffer->dtype, output->dtype) ||
            !scope_equal(buffer->scope, output->scope))
            continue;
        const int depth = loops_with_other_side(write, usage_of(program, output), input);
        if (consumes(write, input, depth) && repeats_a_cell(program->arena, write, depth))
            return buffer;
    }
    return NULL;
}

static void find_repeats_in_place(Dataflow *f, const Usage *usage, const Func *whole,
                                  Findings *findings)
{
    EACH (i, usage->writes) {
        const Access *write = usage->writes.items[i];
        const Buffer *input = overwritten_input(f->program, whole, write);
        if (input)
            findings_add(f->arena, findings,
                         finding_new(f->arena, FINDING_DOUBT, "repeated-in-place", write, NULL,
                                     "%s stores some cells twice, and TVM 0.27 may give %s the "
                                     "memory of its input %s",
                                     access_text(f->arena, write), usage->buffer->name,
                                     input->name));
    }
}

Stmts stores_repeated_in_place(Arena *arena, const Func *func)
{
    const Program *program = program_new(arena, func, (Exprs){0});
    Stmts stores = {0};
    EACH (i, program->footprint.list)
        if (overwritten_input(program, func, &program->footprint.list.items[i]))
            PUSH(arena, stores, program->footprint.list.items[i].stmt);
    return stores;
}

/* The TensorIR is right, and TVM accepts it too; but it then gives the lanes one copy between them.
 */
static void find_vector_temporaries(Dataflow *f, const Usage *usage, Findings *findings)
{
    const Access *first = usage->all.items[0];
    for (int d = 0; d < usage->depth && usage->all.count > usage->writes.count; d++) {
        const Stmt *loop = first->loops.items[d];
        if (!is_concurrent_at(first, d) || loop->loop.kind != LOOP_VECTORIZED)
            continue;
        Finding finding = finding_new(f->arena, FINDING_DOUBT, "vector-temporary", first, NULL,
                                      "%s is made and used inside the vectorized %s, for which TVM "
                                      "0.27 can build wrong code; "
                                      "inline it, or compute it outside that loop",
                                      usage->buffer->name, stmt_label(f->arena, loop));
        finding.culprits.items[0] = loop;
        findings_add(f->arena, findings, finding);
    }
}

/* A buffer that is declared on a temporary's data knows nothing of the padding in its rows, and its
 * uses do not keep TVM from giving that memory to another. */
static void find_views_of_temporary(Dataflow *f, const Usage *usage, Findings *findings)
{
    const Access *aligned = NULL;
    EACH (i, usage->writes)
        aligned = has_annotation(usage->writes.items[i], "buffer_dim_align")
                      ? usage->writes.items[i]
                      : aligned;
    for (int i = 0; !usage->is_param && i < usage->all.count; i++) {
        const Access *access = usage->all.items[i];
        const Expr *data =
            access->spelled->kind == EXPR_LOAD ? access->spelled->buffer->data : NULL;
        if (!data || data->kind != EXPR_DATA)
            continue;
        if (aligned)
            findings_add(
                f->arena, findings,
                finding_new(f->arena, FINDING_DOUBT, "padded-view", access, aligned,
                            "built code pads the rows of %s, but %s takes them to be dense",
                            usage->buffer->name, access_text(f->arena, access)));
        if (access == LAST(usage->all) && !access->is_write)
            findings_add(
                f->arena, findings,
                finding_new(f->arena, FINDING_DOUBT, "reused-under-view", access, NULL,
                            "the last use of %s is %s, before which TVM 0.27 may reuse its memory",
                            usage->buffer->name, access_text(f->arena, access)));
    }
}

/* As 11 - i and j * 12 + 11 - i do: it counts its loops one to one, and one of them backwards. */
static bool counts_down(Program *program, const Access *access, const Expr *e)
{
    Arena *arena = program->arena;
    Analyzer *an = premises_at(program, access).an;
    Domain loops = {0};
    bool falls = false;
    EACH (i, access->domain) {
        const Expr *var = access->domain.items[i].var;
        if (!expr_uses(e, var))
            continue;
        PUSH(arena, loops, access->domain.items[i]);
        falls |= expr_is_int(step_along(an, e, var), -1);
    }
    return falls && iter_map_holds(an, EXPRS(e), loops, NULL, ITER_MAP_BIJECTIVE);
}

static bool subtracts(const Expr *e)
{
    return e->kind == EXPR_BINARY
               ? (e->op == OP_SUB && e->b->mentions) || subtracts(e->a) || subtracts(e->b)
           : e->kind == EXPR_CAST ? subtracts(e->a)
                                  : expr_is_int(e, -1);
}

static bool divides_countdown(Program *program, const Access *access, const Expr *e)
{
    if (e->kind != EXPR_BINARY)
        return e->kind == EXPR_CAST && divides_countdown(program, access, e->a);
    return ((e->op == OP_FLOORDIV || e->op == OP_FLOORMOD) && subtracts(e->a) &&
            counts_down(program, access, e->a)) ||
           divides_countdown(program, access, e->a) || divides_countdown(program, access, e->b);
}

/* TVM's simplifier of indices turns (11 - i) // 4 into another number. */
static void find_falling_indices(Dataflow *f, const Usage *usage, Findings *findings)
{
    EACH (i, usage->all) {
        const Access *access = usage->all.items[i];
        EACH (d, access->indices)
            if (divides_countdown(f->program, access, access->indices.items[d]))
                findings_add(f->arena, findings,
                             finding_new(f->arena, FINDING_DOUBT, "falling-index", access, NULL,
                                         "an index of %s divides a number that falls as a loop "
                                         "runs, which TVM 0.27 can build wrongly",
                                         access_text(f->arena, access)));
    }
}

/* A cache takes over the offset of the view that it copies, but gets no room for it. */
static void find_offset_temporary(Dataflow *f, const Usage *usage, const Func *whole,
                                  Findings *findings)
{
    const Buffer *buffer = usage->buffer;
    if (buffer->elem_offset && !expr_is_int(buffer->elem_offset, 0) && !buffer->data &&
        !func_has_param(whole, buffer))
        findings_add(f->arena, findings,
                     finding_new(f->arena, FINDING_DOUBT, "offset-temporary", usage->all.items[0],
                                 NULL,
                                 "%s has an elem_offset, for which TVM 0.27 allocates no room",
                                 buffer->name));
}

static bool varies_by_thread(const Access *access)
{
    EACH (d, access->loops)
        if (is_thread_axis(stmt_thread_axis(access->loops.items[d])) &&
            is_concurrent_at(access, d) && is_indexed_by(access, d))
            return true;
    return false;
}

/* TVM shares out an auto_copy between global and shared memory among all threads, and writes the
 * way out of shared memory anew, as a plain copy. */
static void find_misread_copies(Dataflow *f, const Usage *usage, Findings *findings)
{
    EACH (i, usage->writes) {
        const Access *write = usage->writes.items[i];
        if (!write->stored || !write->operands.count || !has_annotation(write, "auto_copy"))
            continue;
        const StorageScope to = usage->buffer->scope,
                           from = f->program->footprint.list.items[write->operands.items[0]]
                                      .buffer->scope;
        const bool leaves_shared = scope_is_shared(from) && scope_is_global(to);
        const bool computes = leaves_shared && without_casts(write->stored)->kind != EXPR_LOAD;
        if (computes || ((leaves_shared || (scope_is_global(from) && scope_is_shared(to))) &&
                         varies_by_thread(write)))
            findings_add(f->arena, findings,
                         finding_new(f->arena, FINDING_DOUBT, "misread-copy", write, NULL,
                                     "%s %s, but TVM 0.27 takes an auto_copy for %s",
                                     access_text(f->arena, write),
                                     computes ? "is computed" : "differs by thread",
                                     computes ? "a plain copy" : "the same in all"));
    }
}

void find_miscompiled(Dataflow *f, const Usage *usage, const Func *whole, Findings *findings)
{
    find_vector_temporaries(f, usage, findings);
    find_views_of_temporary(f, usage, findings);
    find_repeats_in_place(f, usage, whole, findings);
    find_falling_indices(f, usage, findings);
    find_offset_temporary(f, usage, whole, findings);
    find_misread_copies(f, usage, findings);
    find_unreduced_threads(f->program, usage, whole, findings);
}
