/* Matrix-vector products: recognising one, and bringing its loops to a standard nest. */
#ifndef PASSES_RULES_MATVEC_H
#define PASSES_RULES_MATVEC_H

#include "passes/rules/operands.h"
#include "passes/rules/stages.h"

typedef struct {
    MainStage stage;
    Buffers vectors;          /* the operands that do not depend on every axis */
    bool reduce_is_innermost; /* in the matrix's memory */
    Value batch, rows, terms; /* the loops, outermost first */
    Value pack;               /* the terms that share an element of the matrix; may be ABSENT */
} Matvec;

/* The operands of a sum that use some of the `counted` axes, but not all. Declines unless there is
 * such a vector, and a matrix beside it. */
Buffers matvec_vectors(Schedule *s, Value block, AxisSet counted);

/* The product among `stages`, with its loops untouched. */
Matvec matvec_find(Schedule *s, Values stages, AxisSet counted);

/* Its loops by role, each list in the matrix's order. With `unpack`, packed terms are split off. */
typedef struct {
    Values batch, rows, terms;
} MatvecLoops;
MatvecLoops matvec_sort_loops(Schedule *s, Matvec *product, AxisSet counted, bool unpack);

/* A rule's first steps: inlines, finds the product, and gives it all four loops. */
Matvec open_matvec(Schedule *s, const RuleRun *run);

#endif
