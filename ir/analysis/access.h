/* What a program really reads and writes, whatever its blocks declare.
 *
 * Axes, T.let variables and unit loops are replaced by their values and match-buffers by their
 * sources, so an access speaks only of loop variables, symbolic sizes and loads. */
#ifndef IR_ANALYSIS_ACCESS_H
#define IR_ANALYSIS_ACCESS_H

#include "ir/analysis/solve.h"
#include "ir/stmt.h"

typedef struct {
    const Buffer *buffer;
    Exprs indices;
    bool is_write;
    bool is_opaque; /* a call got its address: it may, but need not, touch any of these cells */
    bool in_init;
    const Expr *value;   /* what a store stores; else NULL */
    const Expr *spelled; /* the load, the stored cell or the `.data`, as the program writes it */
    const Stmt *stmt;    /* the statement that holds it */
    const Stmt *block;   /* the innermost block around it, or NULL */
    Exprs axes;          /* the values of that block's axes */

    /* The loops, thread launches and whiles around it, from the top of the function. `domain`
     * starts with one variable for each; further ones range over vector lanes and opaque regions.
     */
    Stmts loops;
    Domain domain;
    Exprs guards; /* from T.where, if, T.if_then_else and loop steps; all hold when it happens */
    Exprs first;  /* in an init: the conditions that each reduce axis is at its start */
    int lifetime; /* the number of `loops` that are around the buffer's allocation */
    int order;    /* its position in the source, a store after the loads that it uses */
} Access;
typedef LIST_OF(Access) Accesses;

typedef struct {
    Accesses list;
    Stmts opaque_calls; /* the statements that call something whose effects we do not know */
} Footprint;

/* Of `tree`, which stands inside the loops and blocks of `path`, outermost first. With a `buffer`,
 * only the accesses to that one. */
Footprint footprint_of(Arena *arena, Stmts path, const Stmt *tree, const Buffer *buffer);

Accesses accesses_to(Arena *arena, Accesses list, const Buffer *buffer);
Buffers accesses_written(Arena *arena, Accesses list);
int access_shared_loops(const Access *a, const Access *b);   /* how many loops are around both */
Exprs access_conditions(Arena *arena, const Access *access); /* `guards` and `first` */

bool access_reduces_over(const Access *access,
                         const Expr *var);         /* a reduce axis of its block uses it */
bool access_accumulates(const Access *write);      /* it stores what it makes of its buffer */
bool access_depends_on_data(const Access *access); /* in its cell, its guards or its loops */
Exprs access_loop_vars(Arena *arena, const Access *access);
Exprs access_in_bounds(Arena *arena, const Access *access);    /* two conditions for each index */
Analyzer *access_analyzer(Arena *arena, const Access *access); /* knows its domain and guards */

/* Moves the access out of the loops that it shares below the first `shared`, into loops of its own.
 */
void detach_loops(Arena *arena, Access *access, int shared);

/* An example of the access happening while `condition` holds. */
Solution access_solve(Arena *arena, const Access *access, const Expr *condition);
/* An example of the access leaving its buffer. */
Solution access_out_of_bounds(Arena *arena, const Access *access);

/* `the write to B[vi] in block "B"` */
const char *access_text(Arena *arena, const Access *access);
/* ` at i = 0, j = 3`; empty if the solution gives none of `vars` a value. */
const char *iteration_text(Arena *arena, Exprs vars, const Solution *solution);

#endif
