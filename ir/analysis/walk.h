/* The state of the walk that finds accesses, for footprint.c and its two helpers alone. */
#ifndef IR_ANALYSIS_WALK_H
#define IR_ANALYSIS_WALK_H

#include "ir/analysis/access.h"
#include "ir/analysis/views.h"
#include "ir/base/map.h"
#include "ir/visit.h"

typedef struct {
    const Buffer *buffer;
    int lifetime;
} Allocation;

/* What names stand for. A scalar that is assigned once is as good as a T.let. */
typedef struct {
    Subst vars;
    Exprs scalars, scalar_values;
} Values;

/* All that holds at one point of the program; a copy restores it. */
typedef struct {
    Access around; /* the fields that do not depend on the access itself */
    Values over_axes, over_loops;
    Mentions unit_loops;
    Views views[2]; /* with their sources over axes, and over loops */
    LIST_OF(Allocation) allocations;
    Buffers pointers; /* the first buffer on each data pointer that is a variable */
    Mentions wanted;  /* the buffer asked for and its views */
    bool in_vector;
} Context;
enum { OVER_AXES, OVER_LOOPS };

typedef struct {
    Visitor base;
    Arena *arena;
    Context at;
    Stmts path; /* what is left of it, with the tree last; empty inside the tree */
    const Stmt *tree;
    const Buffer *only;
    Map written; /* the buffers whose loads are unknowns, in a second walk */
    Map unknowns;
    Footprint found;
} Walk;

/* walk_names.c */
const Expr *walk_resolve(Walk *w, const Expr *e, int form);
Range walk_resolve_range(Walk *w, Range range, int form);
void walk_resolve_value(Walk *w, const char *name, const Expr *value, const Expr *forms[2]);
void walk_define(Walk *w, const Expr *var, const Expr *value);

/* walk_records.c */
void record_cell(Walk *w, const Expr *cell, const Expr *stored);
void record_address(Walk *w, const Expr *address, bool may_read, bool may_write);
void record_effect(Walk *w, const Expr *e, bool writes);
void record_division(Walk *w, const Expr *e);

#endif
