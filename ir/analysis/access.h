/* What a program really reads and writes, whatever its blocks declare.
 *
 * Match-buffers and other views are replaced by their sources, and T.let variables and unit loops
 * by their values. An access is given twice: over the axes of its blocks, as the algorithm states
 * it, and with those replaced by their bindings, over loops and sizes alone. */
#ifndef IR_ANALYSIS_ACCESS_H
#define IR_ANALYSIS_ACCESS_H

#include "ir/analysis/solve.h"
#include "ir/subst.h"

enum { MAX_VALUE_NODES = 200000 }; /* a larger value is not looked into */

typedef struct {
    const Buffer *buffer;
    bool is_write;
    bool is_opaque; /* a call got its address: it may, but need not, touch any of these cells */
    bool in_init;
    const Expr *spelled; /* the load, the stored cell or the `.data`, as the program writes it */
    const Stmt *stmt;    /* the statement that holds it */
    const Stmt *block;   /* the innermost block around it, or NULL */
    Stmts blocks;        /* all of them, outermost first */
    int lifetime;        /* the number of `loops` that are around the buffer's declaration */
    int order;           /* its position in the source, a store after the loads that it uses */

    /* Over loops. The loops, thread launches and whiles around it count from the top of the
     * function. `domain` starts with one variable for each; further ones range over vector lanes
     * and opaque regions. In a whole function, what is loaded here from a buffer that the function
     * writes is an unknown of its own in each iteration. */
    Stmts loops;
    Domain domain;
    Exprs indices;
    Exprs guards;      /* from T.where, if, choices and loop steps; all hold when it happens */
    Exprs first;       /* in an init: the conditions that each reduce axis is at its start */
    Exprs axes;        /* the values of the innermost block's axes */
    const Expr *value; /* what a store stores; else NULL */

    /* Over axes. */
    Axes scope_axes; /* of all the blocks around it, each with its value over loops */
    Exprs cell;
    Exprs tests;        /* the guards and loop bounds that read memory */
    const Expr *stored; /* what a store stores, or the call that an effect makes; else NULL */
    Ints operands;      /* by `order`: the reads whose values the above may use */
} Access;
typedef LIST_OF(Access) Accesses;

typedef struct {
    Accesses list;
    Stmts opaque_calls; /* the statements that call something whose effects we do not know */
    /* In a whole function, a call with an effect and an assertion are accesses to this buffer of
     * one cell. Only a call of unknown code writes it. */
    const Buffer *world;
    Accesses viewed;    /* likewise: those through a view, as cells of the view */
    Accesses divisions; /* likewise: those of integers by a variable, which is the one index */
    /* The smallest subtrees outside which a jump, a `while`, a barrier or a pointer of unknown
     * origin has no bearing. Their accesses are all that may happen, but say too little of when. */
    Stmts irregular;
} Footprint;

/* `facts` are put first among the guards of every access. */
Footprint func_footprint(Arena *arena, const Func *func, Exprs facts);

/* Of `tree`, which stands inside the loops and blocks of `path`, outermost first. With a `buffer`,
 * only the accesses to that one. */
Footprint footprint_of(Arena *arena, Stmts path, const Stmt *tree, const Buffer *buffer);

Subst access_bindings(Arena *arena, const Access *access); /* from axes to loops */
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
