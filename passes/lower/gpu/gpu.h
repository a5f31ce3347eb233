/* What the passes that only a GPU needs share. */
#ifndef PASSES_LOWER_GPU_GPU_H
#define PASSES_LOWER_GPU_GPU_H

#include "passes/lower/passes.h"

/* A set of ThreadAxis. */
typedef unsigned AxisSet;
#define AXIS_BIT(axis) (1U << (axis))
enum { ALL_THREADS = AXIS_BIT(THREAD_X) | AXIS_BIT(THREAD_Y) | AXIS_BIT(THREAD_Z) };

/* kernel.c */
typedef const Stmt *(*KernelPass)(Lowering *l, const Stmt *kernel); /* gives its replacement */
const Stmt *map_kernels(Lowering *l, const Stmt *body, KernelPass pass);
const Stmt *kernel_new(Arena *arena, const Stmt *origin, const Launch *launch);
bool is_launch_loop(const Stmt *s); /* over blocks or threads that are not virtual */
bool binds_threads(const Stmt *s);  /* it holds such a loop */
/* Whether the host can compute `e` before it launches `kernel`. */
bool is_known_to_host(Arena *arena, const Stmt *kernel, const Expr *e);
/* A thread's number among those that differ from it only along `axes`, and how many they are. */
const Expr *thread_rank(Arena *arena, const Launch *launch, AxisSet axes);
const Expr *thread_count(Arena *arena, const Launch *launch, AxisSet axes);
const Expr *is_first_thread(Arena *arena, const Launch *launch, AxisSet axes);
const Stmt *stmt_barrier(Arena *arena);
const Stmt *stmt_guarded(Arena *arena, const Expr *condition,
                         const Stmt *s); /* either may be NULL */
const Stmt *stmt_assign(Arena *arena, const Expr *cell, const Expr *value);
/* All values are computed before any is stored. */
const Stmt *stmt_assign_all(Arena *arena, Exprs cells, Exprs values);
/* Its one cell, after adding its allocation to `parts`. */
const Expr *new_variable(Arena *arena, Stmts *parts, const char *name, DType dtype);
bool is_private(const Buffer *buffer); /* to a thread or a warp */
/* Whether an iteration of `loop` may read shared memory that another one writes. */
bool passes_through_shared(Arena *arena, const Stmt *loop);
/* `s` with each access to the flat buffer `old` moved to `offset` cells further in `larger`. */
const Stmt *move_accesses(Arena *arena, const Stmt *s, const Buffer *old, const Buffer *larger,
                          const Expr *offset);

/* allreduce.c. The threads along `axes` combine their `values`, and each gets the totals in its
 * `cells`. One for which `condition` fails contributes nothing. */
typedef struct {
    const Expr *reducer; /* an EXPR_REDUCER */
    AxisSet axes;
    const Expr *condition;
    Exprs values, cells;
} Allreduce;

const Stmt *stmt_allreduce(Arena *arena, Allreduce allreduce);
bool is_allreduce(const Stmt *s);
Allreduce allreduce_of(const Stmt *s);
const Expr *reducer_new(Arena *arena, Exprs left, Exprs right, Exprs results, Exprs identities);

/* divergence.c: what may differ among the threads of a block. */
typedef struct {
    Map varying; /* variables, private buffers, and the loops that some threads jump out of */
} Divergence;

Divergence divergence_of(Arena *arena, const Launch *launch);
bool diverges(const Divergence *d, const Expr *e);

#endif
