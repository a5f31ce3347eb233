/* What the files behind analyzer.h share; nothing else includes this.
 *
 * A signed integer expression is held as a sum of digits. A digit is a slice of some index,
 * `index % upper // lower`, which is what splitting and fusing loops produce. Signed arithmetic is
 * taken not to wrap, as in TensorIR; a rewrite whose own constants would overflow is abandoned. */
#ifndef IR_ARITH_ENGINE_H
#define IR_ARITH_ENGINE_H

#include "ir/arith/analyzer.h"
#include "ir/base/map.h"

#define NO_UPPER INT64_MAX
#define UNBOUNDED ((Bounds){-BOUND_INFINITY, BOUND_INFINITY})

/* index % upper // lower * scale; `lower` divides `upper`. */
typedef struct {
    const Expr *index;
    int64_t lower, upper, scale;
} Term;
typedef LIST_OF(Term) Terms;

typedef struct {
    Terms terms;
    int64_t constant;
    DType dtype;
} Sum;

typedef enum {
    FACT_RANGE,       /* the variable `subject` lies in `range`, and so in `bounds` */
    FACT_VALUE,       /* the same, and it equals `value` */
    FACT_BOUNDS,      /* `subject` lies in `bounds` */
    FACT_CONGRUENCE,  /* `subject` has `congruence` */
    FACT_NONNEGATIVE, /* `subject`, which is `sum`, is at least 0 */
    FACT_TRUE,        /* the condition `subject` holds */
} FactKind;

typedef struct {
    FactKind kind;
    uint32_t state; /* names the set of this fact and those before it */
    const Expr *subject;
    union {
        struct {
            Bounds bounds;
            Range range;
            const Expr *value;
        };
        Congruence congruence;
        Sum sum;
    };
} Fact;

/* Simplification alternates between two passes. One only collects terms, and so sees digits that
 * belong together before the other, which also applies identities, takes them apart. */
typedef enum { PASS_COLLECT, PASS_REWRITE, PASS_COUNT } Pass;

/* What is known of one expression under one set of facts. */
typedef struct {
    uint32_t state;
    bool has_bounds, has_congruence, has_proof, is_proved;
    Bounds bounds;
    Congruence congruence;
    const Sum *sums[PASS_COUNT];
    const Expr *simplified;
} Memo;

struct Analyzer {
    Arena *arena;
    LIST_OF(Fact) facts;
    uint32_t state, last_state;
    Mentions assumed; /* covers the subjects of all the facts that are not bindings */
    Map memos;
    Pass pass;
    int nesting;     /* of rewrites that simplify their own result */
    bool overflowed; /* the results since it was cleared are void */
};

/* analyzer.c */
Memo *memo_of(Analyzer *an, const Expr *e); /* ask again after anything that may add facts */
const Fact *binding_of(const Analyzer *an, const Expr *var); /* or NULL */
bool is_assumed(const Analyzer *an, const Expr *condition);

/* counterexample.c. If true, the claim is false for some values that the facts allow. */
bool has_counterexample(const Analyzer *an, const Expr *claim);

/* bounds.c */
Bounds bounds_add(Bounds a, Bounds b);
Bounds bounds_multiply(Bounds a, Bounds b);
Bounds sum_bounds(Analyzer *an, Sum sum);
bool bounds_fit(Bounds bounds, DType dtype);

/* sum.c. Arithmetic that overflows sets `overflowed` and gives 1. */
int64_t checked_add(Analyzer *an, int64_t a, int64_t b);
int64_t checked_multiply(Analyzer *an, int64_t a, int64_t b);
const Expr *checked_int(Analyzer *an, DType dtype, int64_t value);
Sum sum_of_term(Analyzer *an, Term term);
Sum sum_of_atom(Analyzer *an, const Expr *atom);
void sum_add_term(Analyzer *an, Sum *sum, Term term);          /* `sum` must own its terms */
void sum_add(Analyzer *an, Sum *sum, Sum more, int64_t scale); /* likewise */
Sum sum_plus(Analyzer *an, Sum a, Sum b, int64_t scale);       /* a + b * scale, normalized */
void sum_normalize(Analyzer *an, Sum *sum); /* joins adjacent digits, drops zeros and sorts */
Sum sum_slice(Sum sum, int from, int to);   /* without the constant */
const Expr *term_expr(Analyzer *an, Term term);
const Expr *sum_expr(Analyzer *an, Sum sum); /* of a normalized sum */

/* 1 or -1 if the terms of `a` are those of `b` times that; otherwise 0. */
int sum_alignment(Sum a, Sum b);

/* The multiples of `divisor`, divided by it, and the rest; the constant counts as a term. */
void sum_partition(Analyzer *an, Sum sum, int64_t divisor, Sum *quotient, Sum *rest);

static inline bool term_is_whole(Term term)
{
    return term.lower == 1 && term.upper == NO_UPPER;
}
static inline bool sum_is_term(Sum sum)
{
    return sum.terms.count == 1 && sum.constant == 0;
}
static inline bool sum_is_zero(Sum sum)
{
    return sum.terms.count == 0 && sum.constant == 0;
}
static inline int sum_length(Sum sum)
{
    return sum.terms.count + (sum.constant != 0);
}
static inline bool expr_is_extremum(const Expr *e)
{
    return expr_is_op(e, OP_MIN) || expr_is_op(e, OP_MAX);
}
static inline bool expr_is_op_by_int(const Expr *e, Op op)
{
    return expr_is_op(e, op) && e->b->kind == EXPR_INT;
}

/* simplify.c: one pass over an expression. */
Sum sum_of(Analyzer *an, const Expr *e); /* normalized */
const Expr *simplify_pass(Analyzer *an, const Expr *e);

/* The rest take operands that this pass has simplified. */
Sum sum_floordiv(Analyzer *an, Sum a, Sum b);                              /* divide.c */
Sum sum_floormod(Analyzer *an, Sum a, Sum b);                              /* divide.c */
Sum sum_multiply(Analyzer *an, Sum a, Sum b);                              /* product.c */
bool cancel_common_factors(Analyzer *an, Sum *a, Sum *b, Sum *common);     /* product.c */
const Expr *factor_out(Analyzer *an, Op op, const Expr *a, const Expr *b); /* product.c; or NULL */
Sum sum_regroup(Analyzer *an, Sum sum);                                    /* regroup.c */
Sum sum_extremum(Analyzer *an, Op op, const Expr *a, const Expr *b);       /* extremum.c */
bool absorb_into_extremum(Analyzer *an, Sum *sum);                         /* extremum.c */
const Expr *simplify_comparison(Analyzer *an, Op op, const Expr *a, const Expr *b); /* compare.c */
const Expr *simplify_connective(Analyzer *an, Op op, const Expr *a, const Expr *b); /* logic.c */
const Expr *negation(Analyzer *an, const Expr *condition);                          /* logic.c */

/* If `a` and `b` are sums or differences with an operand in common, gives that and the other two.
 * `negated` says that those two were subtracted. */
typedef struct {
    const Expr *shared, *a, *b;
    bool negated;
} SharedOperand;
bool find_shared_operand(Analyzer *an, const Expr *a, const Expr *b, SharedOperand *found);

/* If `condition` confines an expression to constant bounds, gives that expression; else NULL. */
const Expr *confined_by(const Expr *condition, Bounds *bounds); /* logic.c */

#endif
