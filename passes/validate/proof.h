/* The proof that two versions of a function leave the same values in its parameters, if all loops
 * run in order. Whether they may run otherwise is a question about one version: see built.h. */
#ifndef PASSES_VALIDATE_PROOF_H
#define PASSES_VALIDATE_PROOF_H

#include "passes/validate/dataflow.h"
#include "passes/validate/validate.h"

/* The claims, by what they speak of. */
typedef struct {
    Claims list;
    Map first;          /* an old variable or buffer -> the first claim about it */
    const Claim **next; /* for each claim, the next about the same */
} ClaimIndex;

typedef struct {
    Arena *arena;
    Dataflow *old, *new;
    const ClaimIndex *claims;
    Exprs symbols; /* of the new version */
    Map same;      /* a new definition -> the old one that equals it at every cell */
    Map differing;
    Map failures; /* the name of a new fold -> how often it was not shown equal */
    int64_t fuel;
    const Definition *unknown; /* the last that a comparison came upon */
    Findings findings;         /* its assumptions; and if it fails, why */
} Proof;

/* values.c. `a` is of the old version and `b` of the new; their loads are resolved. */
bool values_equal_under(Proof *proof, Premises p, const Expr *a, const Expr *b);
bool value_lists_equal(Proof *proof, Premises p, Exprs a, Exprs b);
const Expr *decide_choices(Premises p, const Expr *e); /* past those that `p` decides */
bool is_choice(const Expr *e, const Expr *parts[3]);

/* regroup.c: two folds, at the indices of the loads. An `epilogue` is a further operand of the old
 * one. */
bool folds_equal(Proof *proof, Premises p, const Expr *a, const Expr *b, const Expr *epilogue);

/* witness.c */
ClaimIndex claims_index(Arena *arena, Claims claims);
/* What the steps claim of an old variable, given the values of some new ones; or NULL.
 */
const Expr *claimed_value(const Proof *proof, const Expr *var, const Subst *known);
const Buffer *claimed_buffer(const ClaimIndex *claims, const Program *new, const Buffer *old);
/* A step may give each store to a buffer a new one of its own. */
bool is_claimed_version(const ClaimIndex *claims, const Program *new, const Buffer *old,
                        const Buffer *version);
/* `witness` maps the points of `from` at which `conditions` hold. */
typedef struct {
    Domain from;
    Exprs conditions, witness;
} Piece;
typedef LIST_OF(Piece) Pieces;
/* Whether the pieces reach each point of `to` at which `conditions` hold, and no point twice. That
 * they stay among those is the caller's to show. */
bool is_bijection(Premises p, Pieces pieces, Domain to, Exprs conditions);

/* reordering.c: the accesses to stateful buffers are the same ones, in an order that is as good. */
bool prove_reordering(Proof *proof);

/* choices.c: a program that leaves the same values, and whose stores depend on fewer conditions. */
Program *program_with_choices(Program *program);

/* hazards.c: the new version leaves a buffer, or divides by 0, only where the old one does. With no
 * `proof`, all of them count. */
void find_hazards(Program *program, Proof *proof, Findings *findings);

/* exhaustive.c: runs both on symbols, if they are small and of constant size. Then it tells whether
 * they also agree with the lifetimes of built code. `allowance` is in executions. */
bool prove_by_running(Program *old, Program *new, int64_t *allowance, bool *keeps_cells);

typedef struct {
    bool is_proved;
    Findings findings; /* the assumptions of the proof, or else why there is none */
    Findings hazards;  /* if it is proved, those that are new */
    bool keeps_cells;  /* the proof holds with the lifetimes of built code */
    Dataflow *flow;    /* of the new version */
} Equivalence;

/* proof.c */
Equivalence prove_equivalent(Program *old, Program *new, const ClaimIndex *claims,
                             int64_t *allowance);

#endif
