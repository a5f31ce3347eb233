/* The passes of lowering, and what they share. */
#ifndef PASSES_LOWER_PASSES_H
#define PASSES_LOWER_PASSES_H

#include "ir/arith/interval.h"
#include "ir/base/map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/lower/lower.h"

typedef struct {
    Arena *arena;
    LowerOptions options;
    Diags *diags;
    Func func; /* as the last pass left it */
    DType index_type;
    Exprs facts;   /* about the sizes */
    Map aliased;   /* since flatten_buffers: the buffers that a pointer or a view also reaches */
    Map exchanged; /* by name: global buffers through which the threads of a block may pass values
                    */
    bool has_failed;
} Lowering;

static inline bool is_for_gpu(const Lowering *l)
{
    return l->options.language != LANG_C;
}

#define ATTR_ASYNC "async" /* the value is how many iterations the body runs ahead */
#define ATTR_REDUCTION                                                                             \
    "reduction" /* an init and its update; the value is whether the init runs                      \
                 */
#define ANNOTATION_ALIGN "buffer_dim_align" /* of an allocation: [axis, factor, offset] each */

/* Each takes the body of l->func, and gives the new one. */
const Stmt *mark_directives(Lowering *l, const Stmt *body);
const Stmt *place_allocations(Lowering *l, const Stmt *body);
const Stmt *lower_inits(Lowering *l, const Stmt *body);
const Stmt *dissolve_blocks(Lowering *l, const Stmt *body);
const Stmt *simplify_indices(Lowering *l, const Stmt *body);
const Stmt *shrink_buffers(Lowering *l, const Stmt *body);
const Stmt *overlap_producers(Lowering *l, const Stmt *body);
const Stmt *settle_loop_kinds(Lowering *l, const Stmt *body);
const Stmt *flatten_buffers(Lowering *l, const Stmt *body);
const Stmt *split_tails(Lowering *l, const Stmt *body);
const Stmt *vectorize_loops(Lowering *l, const Stmt *body);
const Stmt *expose_transposes(Lowering *l, const Stmt *body);
const Stmt *unroll_loops(Lowering *l, const Stmt *body);
const Stmt *transpose_columns(Lowering *l, const Stmt *body);
const Stmt *promote_accumulators(Lowering *l, const Stmt *body);
const Stmt *widen_partial_updates(Lowering *l, const Stmt *body);
const Stmt *widen_narrow_floats(Lowering *l, const Stmt *body);
const Stmt *widen_temporaries(Lowering *l, const Stmt *body);
const Stmt *truncate_divisions(Lowering *l, const Stmt *body);
const Stmt *hoist_divisions(Lowering *l, const Stmt *body);

/* Those of gpu/ */
const Stmt *refuse_foreign(Lowering *l, const Stmt *body);
const Stmt *mark_unrolled(Lowering *l, const Stmt *body);
const Stmt *outline_kernels(Lowering *l, const Stmt *body);
const Stmt *settle_scopes(Lowering *l, const Stmt *body);
const Stmt *unify_threads(Lowering *l, const Stmt *body); /* from here on, launch_of holds */
const Stmt *reconverge(Lowering *l, const Stmt *body);
const Stmt *reduce_across_threads(Lowering *l, const Stmt *body);
const Stmt *interleave_virtual_threads(Lowering *l, const Stmt *body);
const Stmt *place_barriers(Lowering *l, const Stmt *body);
const Stmt *expand_allreduces(Lowering *l, const Stmt *body);
const Stmt *split_vectors(Lowering *l, const Stmt *body);
const Stmt *lay_out_shared(Lowering *l, const Stmt *body);
const Stmt *spill_private(Lowering *l, const Stmt *body);
const Stmt *narrow_indices(Lowering *l, const Stmt *body);

/* The first one counts. `where` may be NULL. */
void lowering_fail(Lowering *l, const Stmt *where, const char *format, ...) PRINTF_LIKE(3, 4);

/* scope.c: a rewriter whose analyzer knows the loops and conditions around each node. Its callbacks
 * call the maps below where those of a plain Rewriter call stmt_map and expr_map. */
typedef struct {
    Rewriter base;
    Lowering *l;
    Analyzer *an;
} Scope;

Scope scope_new(Lowering *l, const Stmt *(*stmt)(Rewriter *, const Stmt *),
                const Expr *(*expr)(Rewriter *, const Expr *));
/* These two give the mark for analyzer_restore. They leave out whatever memory may change. */
int scope_enter_loop(Scope *scope, const Loop *loop);
int scope_assume(Scope *scope, const Expr *condition, bool truth);
/* A constant condition leaves one arm, and a loop without iterations nothing. */
const Stmt *scope_stmt_map(Rewriter *scope, const Stmt *s);
const Expr *scope_expr_map(Rewriter *scope, const Expr *e);

/* simplify.c: simplify_indices for a statement that stands in `scope`. */
const Stmt *simplify_within(const Scope *scope, const Stmt *s);

/* guards.c */
static inline bool is_arithmetic(const Expr *e) /* on variables, with no load or call */
{
    return !(e->holds & ~HAS_DIVISION);
}
Exprs divisions_by_sizes(Arena *arena, const Expr *e); /* those by no constant, each once */
bool has_positive_divisors(Analyzer *an, const Expr *e);
/* Ahead of the loops and conditions that the analyzer has not entered. */
bool can_evaluate_early(Analyzer *an, const Expr *e);
/* The conjuncts of the conditions in `s` that compare indices and mention `var`. */
Exprs guards_on(Analyzer *an, const Stmt *s, const Expr *var);
/* A condition without the variables of `domain`, under which the guard holds for all their values.
 * NULL if none is found. */
const Expr *guard_for_all(Analyzer *an, const Expr *guard, Domain domain);
const Stmt *without_guards(Arena *arena, const Stmt *s, Exprs guards); /* as if they held */
/* The end of the values of `var` for which the guard holds, if it is an upper bound; or NULL. */
const Expr *guard_end(Analyzer *an, const Expr *guard, const Expr *var);

/* nodes.c */
const Stmt *stmt_alloc(Arena *arena, const Buffer *buffer);
const Stmt *stmt_bind(Arena *arena, const Expr *var, const Expr *value);
const Stmt *stmt_marked(Arena *arena, const char *key, const Expr *value, const Stmt *body);
const Stmt *loop_over(Arena *arena, const Stmt *loop, Range range, const Stmt *body);
const Stmt *loop_of_kind(Arena *arena, const Stmt *loop, LoopKind kind);
const Stmt *nth_iteration(Arena *arena, const Stmt *loop, int64_t nth); /* not yet simplified */
/* How many steps of `width` iterations fit the range, and what they leave of it. */
const Expr *whole_steps(Analyzer *an, Range range, int64_t width);
Range after_steps(Analyzer *an, Range range, const Expr *steps, int64_t width);
const Buffer *local_variable(Arena *arena, const char *name, DType dtype);
bool has_strides(const Buffer *buffer);
bool is_empty(const Stmt *s);     /* NULL too */
bool jumps_out(const Stmt *body); /* of the loop whose body it is */
/* The indices of the loads and stores of `s`, each as a load. */
Exprs cells_of(Arena *arena, const Stmt *s);
/* Each occurrence of a load that no expression makes conditional, from a buffer that `s` does not
 * store to. */
Exprs steady_loads(Arena *arena, const Stmt *s);

#endif
