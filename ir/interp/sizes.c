/* Sizes that differ catch a mix-up of two; equal ones serve functions that need them so. */
#include "ir/interp/sizes.h"

#include "ir/base/text.h"
#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/interp/trial.h"
#include "ir/query.h"

#include <inttypes.h>

enum { CONSTANT_LIMIT = 6, SMALL_SIZE = 2, MOST_GROWTH = 64 };

static const SizePlan fixed_plans[] = {
    {PLAN_ESSENTIAL, false, {1, 1, 1, 1, 1, 1}},
    {PLAN_ESSENTIAL, true, {7, 5, 3, 11, 2, 13}},
    {PLAN_IF_CHEAP, false, {2, 2, 2, 2, 2, 2}},
    {PLAN_IF_CHEAP, true, {37, 37, 37, 37, 37, 37}},
    {PLAN_IF_CHEAP, false, {64, 64, 64, 64, 64, 64}},
    {PLAN_IF_CHEAP, false, {131, 3, 67, 2, 5, 3}},
    {PLAN_EXTRA, false, {1, 7, 1, 7, 1, 7}},
    {PLAN_EXTRA, false, {7, 1, 7, 1, 7, 1}},
    {PLAN_EXTRA, false, {0, 0, 0, 0, 0, 0}}, /* these two are for scalars */
    {PLAN_EXTRA, false, {-3, -3, -3, -3, -3, -3}},
};

/* Each symbol takes the value while the others stay small, and then all take it. */
static void plan_value(Arena *arena, SizePlans *plans, int64_t value, int free_count)
{
    SizePlan plan = {.kind = PLAN_EXTRA};
    const int count = (int)int_min(free_count, COUNT_OF(plan.sizes));
    for (int chosen = 0; chosen < count + (count > 1); chosen++) {
        for (int i = 0; i < COUNT_OF(plan.sizes); i++)
            plan.sizes[i] = i == chosen || chosen == count ? value : SMALL_SIZE;
        PUSH(arena, *plans, plan);
    }
}

SizePlans plan_sizes(Arena *arena, Exprs constants, int free_count)
{
    SizePlans plans = {0};
    for (int i = 0; i < COUNT_OF(fixed_plans); i++)
        PUSH(arena, plans, fixed_plans[i]);
    for (int offset = 1; offset >= -1; offset--)
        for (int i = 0, taken = 0; i < constants.count && taken < CONSTANT_LIMIT; i++) {
            const int64_t value = constants.items[i]->value;
            if (value <= -CELL_LIMIT || value >= CELL_LIMIT)
                continue;
            plan_value(arena, &plans, value + offset, free_count);
            taken++;
        }
    return plans;
}

static const SizeBinding *bound_size(const SymbolTable *table, int symbol)
{
    const SizeBindings sizes = table->bindings;
    for (int i = sizes.count - 1; i >= 0; i--)
        if (same_text(sizes.items[i].name, table->vars.items[symbol]->name) ||
            same_text(sizes.items[i].name, table->other_vars.items[symbol]->name))
            return &sizes.items[i];
    return NULL;
}

typedef enum { ROLE_SIZE, ROLE_SCALAR, ROLE_LAYOUT /* a stride or an offset */ } Role;

static Role role_of(const Func *func, const Expr *symbol)
{
    Role role = ROLE_LAYOUT;
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        if (param.var == symbol)
            role = ROLE_SCALAR;
        for (int j = 0; param.buffer && j < param.buffer->shape.count; j++)
            if (expr_uses(param.buffer->shape.items[j], symbol))
                return ROLE_SIZE;
    }
    return role;
}

bool is_layout_symbol(const Func *func, const Expr *symbol)
{
    return role_of(func, symbol) == ROLE_LAYOUT;
}

/* `growth` is added to each size that the plan gives. */
static Symbols planned_symbols(Arena *arena, const SymbolTable *table, const SizePlan *plan,
                               uint64_t seed, bool zero_scalars, int64_t growth)
{
    Cell *values = NEW_ARRAY(arena, Cell, table->vars.count);
    Symbols symbols = {.values = values};
    Text text = {.arena = arena};
    int turn = 0;
    EACH (i, table->vars) {
        const Expr *var = table->vars.items[i];
        const SizeBinding *bound = bound_size(table, i);
        const Role role = role_of(table->func, var);
        if (dtype_is_float(var->dtype)) {
            const double drawn = seeded_scalar(&seed);
            values[i].f =
                float_round(bound ? (double)bound->value : drawn, float_format(var->dtype));
        } else if (var->dtype.code != TYPE_HANDLE && role != ROLE_LAYOUT) {
            if (bound)
                values[i].i = bound->value;
            else if (role == ROLE_SIZE || !zero_scalars)
                values[i].i = plan->sizes[turn++ % COUNT_OF(plan->sizes)];
            values[i].i = int_wrap(values[i].i, var->dtype);
            if (!bound && role == ROLE_SIZE)
                values[i].i = (values[i].i < 1 ? SMALL_SIZE : values[i].i) + growth;
            symbols.free_count += !bound;
            symbols.has_free_scalar |= !bound && role == ROLE_SCALAR;
            text_printf(&text, "%s%s=%" PRId64, text.length ? ", " : "", var->name, values[i].i);
        }
    }
    symbols.text = text.length ? text_string(&text) : "";
    return symbols;
}

typedef struct {
    IntEvaluator base;
    Exprs vars;
    const Cell *values;
} SizeEvaluator;

static int64_t size_value(IntEvaluator *evaluator, const Expr *var)
{
    const SizeEvaluator *sizes = (SizeEvaluator *)evaluator;
    const int at = exprs_find(sizes->vars, var);
    return at < 0 ? int_evaluator_fail(evaluator) : sizes->values[at].i;
}

static bool leaves_param_empty(const SymbolTable *table, const Cell *values)
{
    EACH (i, table->func->params) {
        const Buffer *buffer = table->func->params.items[i].buffer;
        for (int d = 0; buffer && d < buffer->shape.count; d++) {
            const Expr *extent = buffer->shape.items[d];
            SizeEvaluator sizes = {{size_value, .fuel = INT32_MAX}, table->vars, values};
            if (extent->depth > 1 && int_evaluate(&sizes.base, extent) < 1 && !sizes.base.failed)
                return true;
        }
    }
    return false;
}

Symbols choose_symbols(Arena *arena, const SymbolTable *table, const SizePlan *plan, uint64_t seed,
                       bool zero_scalars)
{
    for (int64_t growth = 0; growth <= MOST_GROWTH; growth++) {
        const Symbols symbols = planned_symbols(arena, table, plan, seed, zero_scalars, growth);
        if (!symbols.free_count || !leaves_param_empty(table, symbols.values))
            return symbols;
    }
    return planned_symbols(arena, table, plan, seed, zero_scalars, 0);
}
