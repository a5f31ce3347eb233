/* One version of a function as the proofs see it: its accesses, by buffer. */
#ifndef PASSES_VALIDATE_PROGRAM_H
#define PASSES_VALIDATE_PROGRAM_H

#include "ir/analysis/premises.h"
#include "ir/base/map.h"
#include "passes/validate/finding.h"

typedef LIST_OF(const Access *) AccessRefs;

typedef struct {
    const Buffer *buffer;
    AccessRefs all, writes; /* in source order */
    bool is_param;
    bool is_irregular; /* a call, a vector or irregular control flow has a part in its contents */
    int depth;         /* the number of loops around it in built code; see lifetime.h */
    Exprs cell;        /* a variable for each index */
    struct Overlaps *overlaps;
} Usage;

typedef struct {
    Arena *arena;
    const Func *func;
    Exprs facts; /* of the sizes */
    Footprint footprint;
    LIST_OF(Usage *) usages; /* in the order of their first accesses */
    Map by_buffer;
    Map premises, kernel_axes;
} Program;

Program *program_new(Arena *arena, const Func *func, Exprs facts);
Usage *usage_of(const Program *p, const Buffer *buffer); /* NULL if nothing touches it */

/* What holds whenever the access happens. */
Premises premises_at(Program *p, const Access *access);

/* `e`, over axes or loops, has the same value whenever it is evaluated. */
bool is_invariant(const Program *p, const Expr *e);

bool depends_on_state(const Program *program,
                      const Access *access); /* in its cell, its guards or its loops */

/* The text of the access, its guards or its loops uses a loop's variable, if only through an axis.
 */
bool access_spells(Arena *arena, const Access *access, const Expr *var);

/* `e`, over the loops of `access`, in terms of its axes where that is possible. */
const Expr *lift_to_axes(Program *p, const Access *access, const Expr *e);

int first_from(AccessRefs list, int order); /* the position of the first that is not earlier */

bool is_concurrent_at(const Access *access, int depth);      /* its loop at that depth */
bool is_indexed_by(const Access *access, int depth);         /* likewise */
bool has_annotation(const Access *access, const char *key);  /* on a block around it */
bool repeats_a_read(const Program *p, const Access *access); /* as the second of `x * x` does */

/* Both belong to the update of one reduction, whose terms may come in any order. */
bool are_commuting_updates(Arena *arena, const Access *a, const Access *b);

/* overlap.c. Of the accesses to the buffer of `access`, or of the writes, at least those that can
 * touch one of its cells; in source order. While they are not many, that is all of them. */
enum { MANY_ACCESSES = 32 };
AccessRefs accesses_near(Program *p, const Access *access);
AccessRefs writes_near(Program *p, const Access *access);

/* Some cells of a buffer, with the variables `cell` for their indices. */
typedef struct {
    Domain domain;
    Exprs conditions;
} Cells;
Cells all_cells(Arena *arena, const Buffer *buffer, Exprs cell);
Cells cells_near(Program *p, const Access *access, Exprs cell); /* at least those that it touches */

#endif
