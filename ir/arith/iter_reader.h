/* Private to the iter_*.c files: the state of reading indices as iterator sums.
 *
 * Every step of the reading is an identity, so a sum always has the value of its expression.
 * Whether the sums form a map is decided afterwards, from the digits that they use. */
#ifndef IR_ARITH_ITER_READER_H
#define IR_ARITH_ITER_READER_H

#include "ir/arith/iter_map.h"

/* An iterator, with what only the analysis needs. */
typedef struct IterNode IterNode;
struct IterNode {
    Iter iter;
    const Expr *count;     /* of the values that it really takes */
    IterNode *origin;      /* if it is another iterator moved up by `shift` */
    const Expr *shift;     /* else the largest by which this one was moved, or NULL */
    const Expr *alignment; /* a multiple of every place at which it was cut, or NULL */
    bool ragged;           /* some cut left an incomplete tile */
    const Expr *end;       /* its extent before padding; NULL if it has no padding */
    bool overlaps;         /* a fusion in which several iterations give one value */
    bool is_constrained;   /* the predicate narrows it */
    IterSplits uses;
};
typedef LIST_OF(IterNode *) IterNodes;

static inline IterNode *node_of(const Iter *iter)
{
    return (IterNode *)iter;
}

/* By the predicate, the sum of `terms` is `node` + `offset`. */
typedef struct {
    IterSplits terms; /* the least significant first */
    IterNode *node;
    const Expr *offset;
} IterConstraint;

/* Some terms add up to unit * value + offset. */
typedef struct {
    Iter value; /* its digits, the most significant first */
    const Expr *unit, *offset;
    bool is_redundant; /* several iterations give one value */
} Numeral;

typedef struct {
    Analyzer *an;
    Arena *arena;
    Domain domain;
    Mentions mentions; /* of the domain */
    IterMapLevel level;
    bool drop_unit_iters;
    /* For the normal form, which goes no further than TVM's: a cast hides its operand, and `u // 4`
     * stays as it is though u has one value. */
    bool is_for_text;
    bool failed;
    bool shifts_differ; /* one iterator was moved by two amounts */
    IterNode **leaves;  /* for each variable of the domain, once it is met */
    IterNodes nodes;    /* each after those that it is made of */
    LIST_OF(IterConstraint) constraints;
} IterReader;

/* iter_sum.c */
bool iter_equal(Analyzer *an, const Expr *a, const Expr *b);
bool iter_divisible(Analyzer *an, const Expr *a, const Expr *divisor);
const Expr *iter_quotient(Analyzer *an, const Expr *a, const Expr *divisor);
const Expr *iter_round_up(Analyzer *an, const Expr *a, const Expr *step);
const Expr *iter_product(Arena *arena, const Expr *a, const Expr *b); /* the constant factor last */
int iter_symbolic_factors(const Expr *product);
IterSplit iter_whole(Arena *arena, const Iter *iter);
bool iter_same_digits(Analyzer *an, IterSplit a, IterSplit b);
IterSum iter_sum_of(Arena *arena, IterSplit split, const Expr *base);
IterSum iter_sum_add(Analyzer *an, Op add_or_sub, IterSum a, IterSum b);
IterSum iter_sum_scale(Arena *arena, IterSum sum, const Expr *factor);
IterSum iter_sum_join_digits(Analyzer *an, IterSum sum);

/* iter_read.c. What cannot be read sets `failed`, and goes into the base. */
IterReader iter_reader(Analyzer *an, Domain domain, IterMapLevel level, bool drop_unit_iters);
IterSum iter_read(IterReader *r, const Expr *e);
IterNode *iter_node_new(IterReader *r, Iter iter);
IterNode *iter_node_of_sum(IterReader *r, IterSum sum, const Expr *extent); /* one for equal sums */

/* iter_fuse.c */
int iter_least_significant(IterSplits digits);
bool iter_numeral(IterReader *r, IterSplits terms, Numeral *numeral); /* false if they leave gaps */
bool iter_fuse(IterReader *r, IterSum *sum);                          /* leaves at most one split */

/* iter_constrain.c. False if the predicate is not understood, or never holds. */
bool iter_constrain(IterReader *r, const Expr *predicate);

#endif
