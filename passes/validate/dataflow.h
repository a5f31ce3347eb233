/* What each read sees, as a function of the inputs alone.
 *
 * Most stores give a cell a value that does not depend on when they run: a map `B[x] = f(x)`, or a
 * fold of terms into `B[x]`. Such a store is a definition, and gets a name of its own. A read is
 * resolved to the definitions that reach it, so loop order, tiling and recomputation drop out.
 *
 * What cannot be put so is an unknown value. The caller may then declare the buffer stateful: its
 * reads are left as they are, and reordering.c compares its accesses one by one. */
#ifndef PASSES_VALIDATE_DATAFLOW_H
#define PASSES_VALIDATE_DATAFLOW_H

#include "passes/validate/program.h"

/* A fold runs `state = values(state)` from `starts`, for each point of `terms` at which the
 * `filters` hold. Its state has several parts where accumulators read each other, as in an argmax.
 */
typedef struct {
    Exprs starts;
    Domain terms; /* the slowest first */
    Exprs filters;
    int part;              /* of the state, that this definition is */
    bool commutes;         /* the terms may come in any order */
    Op op;                 /* with `term`, if the one value is `state op term` */
    const Expr *term;      /* of an argmax, a tuple with an item for each part */
    const Expr *selection; /* of an argmax: `values`, over the state and the term alone */
    Subst axes;            /* the store's own variables, by the parameters */
    int first_loop;        /* it is complete within one iteration of so many loops */
} Fold;

typedef struct {
    const Access *store; /* for an unknown value, any access of the buffer at fault */
    const Buffer *name;  /* a load of this, with an index for each parameter, is its value */
    Exprs params;        /* the indices of the cell, then a variable for each of `context` */
    Exprs context;       /* over loops: what else the value depends on */
    Exprs values;        /* none if it is unknown */
    Fold *fold;          /* NULL for a map */
    Fold *update;        /* of a map that is also a reduction with one term */
    AccessRefs inits;    /* the stores whose values it updates */
    Ints init_depths;    /* each init starts it anew in each iteration of so many loops */
    bool is_stable;      /* no part of it depends on when it runs */
    const char *why;     /* for an unknown value */
} Definition;

static inline const Fold *as_fold(const Definition *d)
{
    return !d ? NULL : d->fold ? d->fold : d->update;
}

/* A fold at one cell, over variables of its own. */
typedef struct {
    Exprs stated; /* the variables of `terms`, as the store has them */
    int part;
    bool commutes;
    Op op;
    const Expr *selection;
    Exprs values, starts, filters;
    const Expr *term; /* or NULL */
    Domain terms;
    Subst names; /* the variables of the stores, by those of `terms` */
} FoldInstance;

/* The names by which the reads of a stateful buffer go, in both versions. */
typedef struct {
    const Buffer *current, *final;
} StateNames;

typedef struct {
    const Expr *value; /* over the cell's variables and the read's axes */
    int depth;         /* it sees only what was stored in the same iteration of so many loops */
    bool is_stable;    /* and the same values, whichever iteration it is */
    bool is_start;     /* of a fold; the read itself also sees what that has added so far */
    AccessRefs writes;
    Ints depths;
} Resolution;

typedef struct {
    Program *program;
    Arena *arena;
    const Map *stateful; /* a buffer's StateNames */
    bool keeps_time; /* no read of a stateful buffer is taken for one of its first or last contents
                      */
    bool is_proved;  /* so no unknown value reaches a parameter */
    Access *unwrapped; /* the accesses, with the `% size` taken off the indices of rings */
    Definition **definitions;
    Resolution **resolutions;
    Map by_name, update_ops;
    int untracked_values; /* how many loads have been given up on */
} Dataflow;

Dataflow *dataflow_new(Program *program, const Map *stateful, bool keeps_time);
Dataflow *plain_dataflow(Program *program); /* with no stateful buffer */

/* rings.c */
void unwrap_rings(Dataflow *f);
/* Whether the access goes around a ring in that dimension. */
bool is_unwrapped(const Dataflow *f, const Access *access, int dim);
bool ring_fits(Dataflow *f, const Access *read, const Usage *usage, int depth, int dim);
/* An example of a store that comes around a ring to a cell before it is read; or NULL. */
const char *describe_lap(Dataflow *f, const Usage *usage);

/* reaching.c */
const Resolution *resolve_read(Dataflow *f, const Access *read);
/* The same for an accumulator, before the stores that fold into it. */
Resolution resolve_start(Dataflow *f, const Access *read, AccessRefs updates);
/* What the read gives to any store but those, as a let that holds the accumulator does. */
const Expr *value_seen(Dataflow *f, const Access *read);
Access read_by_caller(const Program *program, const Usage *param, Cells cells);
Resolution resolve_output(Dataflow *f, const Usage *param,
                          Cells cells); /* when the function returns */
bool resolution_includes(const Resolution *seen, const Access *write);
bool reads_current_state(Dataflow *f, const Access *read);

/* definition.c */
const Definition *definition_of(Dataflow *f, const Access *store);
const Definition *definition_loaded(const Dataflow *f, const Expr *e); /* or NULL */
const Expr *unknown_value(Dataflow *f, const Access *access, const char *why);
/* `e`, a part of `access` over its axes, with each load replaced by what it sees. */
const Expr *resolve_loads(Dataflow *f, const Access *access, const Expr *e);
/* The value of a map at the indices of `load`; and `e` with all maps so replaced, or NULL if that
 * is large or holds an unknown value. */
const Expr *unfold(const Dataflow *f, const Expr *load);
const Expr *unfold_all(const Dataflow *f, const Expr *e);
FoldInstance fold_instantiate(const Dataflow *f, const Expr *load); /* of a reduction */
/* Whichever iteration of the loops from `depth` on stores a cell, it stores the same value. */
bool stores_one_value(Dataflow *f, const Access *store, int depth);
const Expr *state_part(Arena *arena, DType dtype, int part);
const Expr *tuple_of(Arena *arena, Exprs items);

/* fold.c. The stores that fold together with `store`, itself included; none if it is a map. */
AccessRefs fold_updates(Dataflow *f, const Access *store);
/* Two stores that add terms to one reduction, and so may be taken to run one after the other. */
bool are_fellow_updates(Dataflow *f, const Access *a, const Access *b);
/* Fills in d->fold and d->values, over axes; returns what is wrong, or NULL. */
const char *fold_define(Dataflow *f, Definition *d, AccessRefs updates);

#endif
