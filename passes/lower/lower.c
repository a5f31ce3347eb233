/* The lists of passes. */
#include "passes/lower/passes.h"

#include "passes/primitives/reciprocals.h"
#include "passes/rewrite/index_types.h"
#include "passes/validate/validate.h"
#include "targets/approximations.h"

typedef const Stmt *(*Pass)(Lowering *, const Stmt *);

/* The printer writes the same polynomials, as functions. */
static const Stmt *restore_calls(Lowering *l, const Stmt *body)
{
    return approximations_as_calls(l->arena, func_with_body(l->arena, &l->func, body))->body;
}

static const Stmt *prepare_softmaxes(Lowering *l, const Stmt *body)
{
    return cheapen_softmaxes(l->arena, func_with_body(l->arena, &l->func, body), body);
}

static const Stmt *retype_indices(Lowering *l, const Stmt *body)
{
    return with_index_type(l->arena, body, l->index_type, NULL);
}

static const Pass cpu_passes[] = {
    restore_calls,
    prepare_softmaxes,
    mark_directives,
    place_allocations,
    lower_inits,
    dissolve_blocks,
    retype_indices,
    simplify_indices,
    shrink_buffers,
    overlap_producers,
    settle_loop_kinds,
    flatten_buffers,
    simplify_indices,
    split_tails,
    vectorize_loops,
    expose_transposes,
    unroll_loops,
    promote_accumulators,
    widen_partial_updates,
    transpose_columns,
    widen_narrow_floats,
    widen_temporaries,
    truncate_divisions,
    hoist_divisions,
    NULL,
};

static const Pass gpu_passes[] = {
    refuse_foreign,
    mark_directives,
    place_allocations,
    lower_inits,
    dissolve_blocks,
    mark_unrolled,
    outline_kernels,
    settle_scopes,
    unify_threads,
    reconverge,
    reduce_across_threads,
    retype_indices,
    simplify_indices,
    shrink_buffers,
    flatten_buffers,
    simplify_indices,
    interleave_virtual_threads,
    place_barriers,
    reconverge,
    expand_allreduces,
    vectorize_loops,
    split_vectors,
    lay_out_shared,
    spill_private,
    widen_narrow_floats,
    truncate_divisions,
    narrow_indices,
    NULL,
};

void lowering_fail(Lowering *l, const Stmt *where, const char *format, ...)
{
    if (l->has_failed)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(l->arena, format, args);
    va_end(args);
    diag_add(l->diags, DIAG_REFUSED, "inexpressible", stmt_span(&l->func, where), "%s", message)
        ->function = l->func.name;
    l->has_failed = true;
}

/* An extent is never negative. */
static Exprs size_facts(Arena *arena, const Func *func)
{
    Exprs sizes = {0}, facts = {0};
    EACH (i, func->params) {
        const Buffer *buffer = func->params.items[i].buffer;
        for (int d = 0; buffer && d < buffer->shape.count; d++)
            if (buffer->shape.items[d]->mentions && exprs_find(sizes, buffer->shape.items[d]) < 0)
                PUSH(arena, sizes, buffer->shape.items[d]);
    }
    EACH (i, sizes)
        PUSH(arena, facts, expr_op_int(arena, OP_GE, sizes.items[i], 0));
    return facts;
}

const Func *lower_for_emission(Arena *arena, const Func *func, LowerOptions options, Diags *diags)
{
    Lowering l = {arena, options, diags, *func, DT_INT64, .facts = size_facts(arena, func)};
    const Findings malformed = find_malformed(arena, func);
    if (malformed.count)
        lowering_fail(&l, malformed.items[0].culprits.items[0], "%s", malformed.items[0].message);
    for (const Pass *pass = is_for_gpu(&l) ? gpu_passes : cpu_passes; *pass && !l.has_failed;
         pass++) {
        const Stmt *body = (*pass)(&l, l.func.body);
        l.func.body = body ? body : stmt_seq(arena, (Stmts){0});
    }
    l.func.is_s_tir = false;
    return l.has_failed ? NULL : func_new(arena, l.func);
}
