/* What the validator could not prove of a function, and why. */
#ifndef PASSES_VALIDATE_FINDING_H
#define PASSES_VALIDATE_FINDING_H

#include "ir/analysis/dependence.h"
#include "ir/base/diag.h"
#include "ir/print/print.h"

typedef enum {
    FINDING_ASSUMPTION, /* rests on what no analysis can see, such as the contents of a table */
    FINDING_UNFINISHED, /* wrong as it stands, but later steps may complete it */
    FINDING_DOUBT,      /* there is neither a proof nor a counterexample */
    FINDING_FAULT,      /* there is a counterexample */
} FindingKind;

typedef struct {
    FindingKind kind;
    const char *code; /* that of its warning; for a fault, that of `check` */
    const char *message;
    Stmts culprits;       /* the statements to point at */
    const Buffer *buffer; /* or NULL */
    uint32_t
        blocks[2]; /* the ids of the blocks concerned, by which it is known in another version */
    uint32_t loop; /* and that of the loop, for a race */
    int version;   /* the first that has it, in a History */
    bool is_about_table; /* a doubt whether an index that is read from memory is in range */
} Finding;
typedef LIST_OF(Finding) Findings;

/* About one access, or two. */
Finding finding_new(Arena *arena, FindingKind kind, const char *code, const Access *a,
                    const Access *b, const char *format, ...) PRINTF_LIKE(6, 7);

/* For two accesses that must not touch one cell, and what the solver found of that. `problem` opens
 * the message of a fault: "the iterations of loop i cannot run at once". */
Finding finding_of_dependence(Arena *arena, Dependence *dependence, Solution solution,
                              const char *code, const char *problem);

bool findings_include(Findings list, const Finding *finding); /* the same matter, in any version */
void findings_add(Arena *arena, Findings *list, Finding finding); /* unless they include it */
const Finding *findings_worst(Findings list);                     /* the first such; or NULL */

/* As a message about `func` as it was read, at the first culprit. */
void finding_report(const Finding *finding, const Func *func, Dialect dialect, Diags *diags);

#endif
