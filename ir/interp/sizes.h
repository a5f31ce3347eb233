/* The values that the symbolic sizes and the scalar parameters take in turn. */
#ifndef IR_INTERP_SIZES_H
#define IR_INTERP_SIZES_H

#include "ir/interp/number.h"
#include "ir/interp/verify.h"

typedef enum {
    PLAN_ESSENTIAL,
    PLAN_IF_CHEAP,
    PLAN_EXTRA, /* these share one allowance, and get only one kind of data */
} PlanKind;

typedef struct {
    PlanKind kind;
    bool is_probed;   /* it has enough elements for unusual values among them */
    int64_t sizes[6]; /* handed out in turn */
} SizePlan;
typedef LIST_OF(SizePlan) SizePlans;

/* The fixed plans, and then those around each of `constants`. */
SizePlans plan_sizes(Arena *arena, Exprs constants, int free_count);

typedef struct {
    const Cell *values; /* for each of func_symbols */
    const char *text;   /* "n=7, m=5" */
    int free_count;     /* of the integers that no option binds */
    bool has_free_scalar;
} Symbols;

typedef struct {
    const Func *func;
    Exprs vars, other_vars; /* of the two functions; they pair up by position */
    SizeBindings bindings;
} SymbolTable;

bool is_layout_symbol(const Func *func, const Expr *symbol); /* only a stride or an offset */

/* Sizes are raised as far as it takes for an extent such as `n - 2` to be positive. */
Symbols choose_symbols(Arena *arena, const SymbolTable *table, const SizePlan *plan, uint64_t seed,
                       bool zero_scalars);

#endif
