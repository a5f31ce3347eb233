/* Conditions become linear rows joined by `and` and `or`. Each subexpression that is not linear
 * gets an unknown of its own, with rows that define it where that is possible. */
#include "ir/analysis/linearize.h"

#include "ir/analysis/monomials.h"
#include "ir/base/map.h"
#include "ir/query.h"

enum { BUDGET = 60000 }; /* rows made, for one attempt: a few milliseconds */
enum { MOST_FACTORS = 8 };

typedef struct Formula {
    enum { FORMULA_ROW, FORMULA_AND, FORMULA_OR } kind;
    Row row;
    const struct Formula *a, *b;
} Formula;
typedef LIST_OF(const Formula *) Formulas;

typedef struct {
    Arena *arena, *scratch;
    Map places; /* an expression -> its place in `unknowns` */
    const Expr *unknowns[MAX_WIDTH];
    Columns columns;
    Formulas facts;
    Exprs pinned; /* sizes that this attempt takes for constants */
    const int64_t *pinned_values;
    Exprs tangled;   /* the products and quotients that are not linear */
    bool multiplies; /* products are expanded, for a proof only */
    Exprs factors;   /* of those */
    Domain loops;
    bool uses_data, inexact, too_large;
    int64_t x[MAX_WIDTH], budget;
} Problem;

static const Formula *formula_of(Problem *p, const Expr *condition, bool holds);
static void add_expr(Problem *p, int64_t *row, const Expr *e, int64_t scale);

static int64_t *new_cells(Problem *p)
{
    return NEW_ARRAY(p->scratch, int64_t, MAX_WIDTH);
}

static void add_product(Problem *p, int64_t *cell, int64_t a, int64_t b)
{
    int64_t product;
    p->too_large |=
        __builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(*cell, product, cell);
}

static const Formula *formula_new(Problem *p, Formula fields)
{
    return arena_copy(p->scratch, &fields, sizeof fields);
}

static const Formula *join(Problem *p, bool both, const Formula *a, const Formula *b)
{
    return formula_new(p, (Formula){.kind = both ? FORMULA_AND : FORMULA_OR, .a = a, .b = b});
}

/* a - b + offset >= 0, or == 0; a NULL side is 0. */
static const Formula *compare(Problem *p, const Expr *a, const Expr *b, int64_t offset, bool equal)
{
    const Row row = {.cell = new_cells(p), .is_equation = equal};
    row.cell[0] = offset;
    if (a)
        add_expr(p, row.cell, a, 1);
    if (b)
        add_expr(p, row.cell, b, -1);
    return formula_new(p, (Formula){.row = row});
}

static void add_fact(Problem *p, const Formula *fact)
{
    PUSH(p->scratch, p->facts, fact);
}

static bool is_constant(Problem *p, const Expr *e, int64_t *value)
{
    if (e->kind == EXPR_INT) {
        *value = e->value;
        return true;
    }
    if (!p->pinned.count && e->mentions & mentions_field(0, VAR_BITS))
        return false;
    Exprs vars = {0};
    expr_collect_vars(p->scratch, e, &vars);
    EACH (i, vars)
        if (exprs_find(p->pinned, vars.items[i]) < 0)
            return false;
    int64_t *cell = new_cells(p);
    add_expr(p, cell, e, 1);
    *value = cell[0];
    for (int j = 1; j < p->columns.width; j++)
        if (cell[j])
            return false;
    return true;
}

static void define_choice(Problem *p, const Expr *e, const Expr *condition, const Expr *yes,
                          const Expr *no)
{
    const Formula *first =
        join(p, true, formula_of(p, condition, true), compare(p, e, yes, 0, true));
    const Formula *second =
        join(p, true, formula_of(p, condition, false), compare(p, e, no, 0, true));
    add_fact(p, join(p, false, first, second));
}

static void define_unknowable(Problem *p, const Expr *e)
{
    if (e->holds & (HAS_LOAD | HAS_EFFECT)) {
        p->uses_data = true;
    } else if (e->kind != EXPR_VAR) {
        p->inexact = true;
        PUSH(p->arena, p->tangled, e);
    }
    if (dtype_is_integer(e->dtype) && e->dtype.lanes == 1 && e->dtype.bits < 32) {
        add_fact(p, compare(p, e, expr_lowest(p->arena, e->dtype), 0, false));
        add_fact(p, compare(p, expr_highest(p->arena, e->dtype), e, 0, false));
    }
}

static const Formula *is_remainder(Problem *p, const Expr *e)
{
    const Formula *inside =
        join(p, true, compare(p, e, NULL, 0, false), compare(p, e->b, e, -1, false));
    return join(p, false, inside, compare(p, NULL, e->b, 0, false));
}

static void define(Problem *p, const Expr *e)
{
    int64_t divisor;
    if (!is_wide(e)) {
        define_unknowable(p, e);
    } else if (e->kind == EXPR_SELECT) {
        define_choice(p, e, e->a, e->b, e->c);
    } else if (expr_is_call(e, BUILTIN_IF_THEN_ELSE)) {
        define_choice(p, e, e->args.items[0], e->args.items[1], e->args.items[2]);
    } else if (e->kind == EXPR_CAST && e->a->dtype.code == TYPE_BOOL) {
        define_choice(p, e, e->a, expr_int(p->arena, e->dtype, 1), NULL);
    } else if (expr_is_op(e, OP_MIN) || expr_is_op(e, OP_MAX)) {
        const bool least = e->op == OP_MIN;
        add_fact(p, compare(p, least ? e->a : e, least ? e : e->a, 0, false));
        add_fact(p, compare(p, least ? e->b : e, least ? e : e->b, 0, false));
        add_fact(p, join(p, false, compare(p, e, e->a, 0, true), compare(p, e, e->b, 0, true)));
    } else if (expr_is_op(e, OP_FLOORDIV) && is_constant(p, e->b, &divisor) && divisor) {
        const Expr *rest = expr_binary(p->arena, OP_FLOORMOD, e->a, e->b);
        add_fact(p, compare(p, rest, NULL, divisor > 0 ? 0 : -(divisor + 1), false));
        add_fact(p, compare(p, NULL, rest, divisor > 0 ? divisor - 1 : 0, false));
    } else if (expr_is_op(e, OP_FLOORDIV) && p->multiplies) {
        const Expr *rest = expr_binary(p->arena, OP_FLOORMOD, e->a, e->b);
        add_fact(p, is_remainder(p, rest));
        const Formula *below = join(p, true, compare(p, NULL, e->a, -1, false),
                                    compare(p, NULL, e, -1, false)),
                      *above = join(p, true, compare(p, e->a, e->b, 0, false),
                                    compare(p, e, NULL, -1, false));
        add_fact(
            p, join(p, false,
                    join(p, false, compare(p, e, NULL, 0, true), compare(p, NULL, e->b, 0, false)),
                    join(p, false, below, above)));
    } else {
        if (expr_is_op(e, OP_FLOORMOD))
            add_fact(p, is_remainder(p, e));
        define_unknowable(p, e);
    }
}

static int column_of(Problem *p, const Expr *e)
{
    const Expr **slot = map_get(&p->places, e);
    if (!slot && p->columns.width == MAX_WIDTH) {
        p->too_large = true;
        return 0;
    }
    if (!slot) {
        p->columns.varies[p->columns.width] = p->multiplies && expr_uses_domain(e, p->loops);
        *(slot = &p->unknowns[p->columns.width++]) = e;
        map_put(p->scratch, &p->places, e, slot);
        define(p, e);
    }
    return (int)(slot - p->unknowns);
}

/* The same value by operators that have rows, or `e`. */
static const Expr *in_plain_terms(Arena *arena, const Expr *e)
{
    const int64_t c = e->b->kind == EXPR_INT ? e->b->value : -1;
    if ((e->op == OP_SHL || e->op == OP_SHR) && c >= 0 && c < e->dtype.bits - 1)
        return expr_op_int(arena, e->op == OP_SHL ? OP_MUL : OP_FLOORDIV, e->a, (int64_t)1 << c);
    if (e->op == OP_BIT_AND && c >= 0 && c < INT32_MAX && !(c & (c + 1)))
        return expr_op_int(arena, OP_FLOORMOD, e->a, c + 1);
    if ((e->op == OP_DIV || e->op == OP_MOD) && c > 0) {
        const Op op = e->op == OP_DIV ? OP_FLOORDIV : OP_FLOORMOD;
        return expr_select(arena, expr_op_int(arena, OP_GE, e->a, 0),
                           expr_op(arena, op, e->a, e->b),
                           expr_negate(arena, expr_op(arena, op, expr_negate(arena, e->a), e->b)));
    }
    return e;
}

static void add_expanded(Problem *p, int64_t *row, const Expr *a, const Expr *b, int64_t scale)
{
    const Expr *const factors[] = {a, b};
    int64_t *cells[] = {new_cells(p), new_cells(p)};
    for (int i = 0; i < 2; i++) {
        add_expr(p, cells[i], factors[i], i ? 1 : scale);
        if (exprs_find(p->factors, factors[i]) < 0)
            PUSH(p->scratch, p->factors, factors[i]);
    }
    p->too_large |= !add_row_product(&p->columns, cells[0], cells[1], true, row);
    p->inexact = true;
}

static bool add_linear_op(Problem *p, int64_t *row, const Expr *e, int64_t scale)
{
    int64_t c, d, product = 0;
    if (e->op == OP_ADD || e->op == OP_SUB) {
        add_product(p, &product, scale, e->op == OP_ADD ? 1 : -1);
        add_expr(p, row, e->a, scale);
        add_expr(p, row, e->b, product);
    } else if (e->op == OP_MUL && is_constant(p, e->b, &c)) {
        add_product(p, &product, scale, c);
        add_expr(p, row, e->a, product);
    } else if (e->op == OP_MUL && is_constant(p, e->a, &c)) {
        add_product(p, &product, scale, c);
        add_expr(p, row, e->b, product);
    } else if (e->op == OP_FLOORDIV && is_constant(p, e->b, &c) && c > 0 &&
               is_constant(p, e->a, &d)) {
        add_product(p, row, scale, floor_div(d, c));
    } else if ((e->op == OP_MIN || e->op == OP_MAX) && is_constant(p, e->b, &c) &&
               is_constant(p, e->a, &d)) {
        add_product(p, row, scale, (c < d) == (e->op == OP_MIN) ? c : d);
    } else if (e->op == OP_FLOORMOD && is_constant(p, e->b, &c) && c && c != INT64_MIN) {
        add_product(p, &product, scale, -c);
        add_expr(p, row, e->a, scale);
        add_expr(p, row, expr_binary(p->arena, OP_FLOORDIV, e->a, e->b), product);
    } else if (e->op == OP_MUL && p->multiplies) {
        add_expanded(p, row, e->a, e->b, scale);
    } else if (e->op == OP_FLOORMOD && p->multiplies) {
        add_product(p, &product, scale, -1);
        add_expr(p, row, e->a, scale);
        add_expanded(p, row, expr_binary(p->arena, OP_FLOORDIV, e->a, e->b), e->b, product);
    } else if (in_plain_terms(p->arena, e) != e) {
        add_expr(p, row, in_plain_terms(p->arena, e), scale);
    } else {
        return false;
    }
    return true;
}

static void add_expr(Problem *p, int64_t *row, const Expr *e, int64_t scale)
{
    const int pinned = e->kind == EXPR_VAR ? exprs_find(p->pinned, e) : -1;
    if (e->kind == EXPR_INT || pinned >= 0)
        add_product(p, row, scale, pinned >= 0 ? p->pinned_values[pinned] : e->value);
    else if (e->kind == EXPR_CAST && is_wide(e) && dtype_is_integer(e->a->dtype))
        add_expr(p, row, e->a, scale);
    else if (e->kind != EXPR_BINARY || !is_wide(e) || !add_linear_op(p, row, e, scale))
        add_product(p, &row[column_of(p, e)], scale, 1);
}

static const Formula *comparison_of(Problem *p, const Expr *e, bool holds)
{
    if (e->op == OP_EQ || e->op == OP_NE) {
        if (holds == (e->op == OP_EQ))
            return compare(p, e->a, e->b, 0, true);
        return join(p, false, compare(p, e->b, e->a, -1, false), compare(p, e->a, e->b, -1, false));
    }
    const bool a_is_larger = holds == (e->op == OP_GT || e->op == OP_GE);
    const bool strict = holds == (e->op == OP_GT || e->op == OP_LT);
    return compare(p, a_is_larger ? e->a : e->b, a_is_larger ? e->b : e->a, -(int)strict, false);
}

static const Formula *formula_of(Problem *p, const Expr *condition, bool holds)
{
    const Expr *e = condition;
    if (e->kind == EXPR_NOT)
        return formula_of(p, e->a, !holds);
    if (expr_is_call(e, BUILTIN_LIKELY))
        return formula_of(p, e->args.items[0], holds);
    if (e->kind == EXPR_INT)
        return compare(p, NULL, NULL, (e->value != 0) == holds ? 0 : -1, false);
    if (expr_is_op(e, OP_AND) || expr_is_op(e, OP_OR))
        return join(p, holds == (e->op == OP_AND), formula_of(p, e->a, holds),
                    formula_of(p, e->b, holds));
    if (e->kind == EXPR_BINARY && e->op >= OP_EQ && dtype_is_integer(e->a->dtype) &&
        e->dtype.lanes == 1)
        return comparison_of(p, e, holds);
    return holds ? compare(p, e, NULL, -1, false) : compare(p, NULL, e, 0, false);
}

static bool is_satisfied(const Problem *p, const Formula *f)
{
    if (f->kind != FORMULA_ROW)
        return f->kind == FORMULA_AND ? is_satisfied(p, f->a) && is_satisfied(p, f->b)
                                      : is_satisfied(p, f->a) || is_satisfied(p, f->b);
    int64_t value = f->row.cell[0], term;
    for (int j = 1; j < p->columns.width; j++)
        if (__builtin_mul_overflow(f->row.cell[j], p->x[j], &term) ||
            __builtin_add_overflow(value, term, &value))
            return false;
    return f->row.is_equation ? value == 0 : value >= 0;
}

static void spread(Problem *p, const Formula *f, Rows *rows, Formulas *choices)
{
    if (f->kind == FORMULA_AND) {
        spread(p, f->a, rows, choices);
        spread(p, f->b, rows, choices);
    } else if (f->kind == FORMULA_OR) {
        PUSH(p->scratch, *choices, f);
    } else {
        PUSH(p->scratch, *rows, f->row);
    }
}

/* Solves the rows alone, and branches only on a choice that the solution breaks. */
static LinearResult search(Problem *p, Rows rows, Formulas choices)
{
    LinearResult result = linear_solve(p->scratch, rows, p->columns.width, p->x, &p->budget);
    int broken = choices.count - 1;
    while (result == LINEAR_FOUND && broken >= 0 && is_satisfied(p, choices.items[broken]))
        broken--;
    if (result == LINEAR_NONE || broken < 0 || p->budget < 0)
        return result == LINEAR_FOUND && broken >= 0 ? LINEAR_GAVE_UP : result;

    const Formula *choice = choices.items[broken];
    UNSHARE(p->scratch, choices);
    choices.items[broken] = LAST(choices);
    choices.count--;
    result = LINEAR_NONE;
    for (int side = 0; side < 2 && result != LINEAR_FOUND; side++) {
        Rows more_rows = rows;
        Formulas more_choices = choices;
        spread(p, side ? choice->b : choice->a, &more_rows, &more_choices);
        const LinearResult branch = search(p, more_rows, more_choices);
        result = branch == LINEAR_NONE ? result : branch;
    }
    return result;
}

/* Each row, and with it its multiple, if that has no new product in it. */
static const Formula *with_multiples(Problem *p, const Formula *f, const int64_t *factor)
{
    if (f->kind != FORMULA_ROW)
        return join(p, f->kind == FORMULA_AND, with_multiples(p, f->a, factor),
                    with_multiples(p, f->b, factor));
    const Row row = {.cell = new_cells(p), .is_equation = f->row.is_equation};
    bool varies = false;
    for (int j = 1; j < p->columns.width; j++)
        varies |= f->row.cell[j] && p->columns.varies[j];
    return varies && add_row_product(&p->columns, f->row.cell, factor, false, row.cell)
               ? join(p, true, f, formula_new(p, (Formula){.row = row}))
               : f;
}

static LinearResult search_facts(Problem *p, const Formula *further, bool branches)
{
    Rows rows = {0};
    Formulas choices = {0};
    EACH (i, p->facts)
        spread(p, p->facts.items[i], &rows, &choices);
    if (further)
        spread(p, further, &rows, &choices);
    return p->too_large ? LINEAR_GAVE_UP : search(p, rows, branches ? choices : (Formulas){0});
}

/* What is known of products: i < n gives i * m + m <= n * m, for a size m that is not negative. */
static void multiply_by_sizes(Problem *p)
{
    for (int i = 0, taken = 0; i < p->factors.count && taken < MOST_FACTORS; i++) {
        const Expr *factor = p->factors.items[i];
        if (expr_uses_domain(factor, p->loops) ||
            search_facts(p, compare(p, NULL, factor, -1, false), false) != LINEAR_NONE)
            continue;
        int64_t *cells = new_cells(p), common = 0;
        add_expr(p, cells, factor, 1);
        for (int j = 0; j < p->columns.width; j++)
            common = int_gcd(common, cells[j]);
        for (int j = 0; common > 1 && j < p->columns.width; j++)
            cells[j] /= common;
        EACH (k, p->facts)
            p->facts.items[k] = with_multiples(p, p->facts.items[k], cells);
        taken++;
    }
}

Solution solve_linearized(Question q, Exprs pinned, const int64_t *values, Exprs *tangled)
{
    Arena *arena = q.arena;
    const Domain domain = q.domain;
    const Exprs conditions = q.conditions;
    Problem p = {.arena = arena,
                 .scratch = arena_new(),
                 .columns.width = 1,
                 .multiplies = q.multiplies,
                 .loops = domain,
                 .pinned = pinned,
                 .pinned_values = values,
                 .budget = BUDGET};
    EACH (i, domain) {
        const VarRange *v = &domain.items[i];
        add_fact(&p, compare(&p, v->var, v->range.min, 0, false));
        const Formula *below_end = compare(&p, v->range.min, v->var, -1, false);
        add_expr(&p, below_end->row.cell, v->range.extent, 1);
        add_fact(&p, below_end);
    }
    EACH (i, conditions)
        add_fact(&p, formula_of(&p, conditions.items[i], true));
    multiply_by_sizes(&p);
    const LinearResult result = search_facts(&p, NULL, true);

    Solution solution = {.answer = result == LINEAR_NONE ? ANSWER_NEVER : ANSWER_UNDECIDED};
    if (result == LINEAR_FOUND && !p.multiplies && (p.uses_data || !p.inexact)) {
        solution.answer = p.uses_data ? ANSWER_DATA : ANSWER_EXAMPLE;
        solution.vars = pinned;
        EACH (i, pinned)
            PUSH(arena, solution.values, values[i]);
        for (int j = 1; j < p.columns.width; j++)
            if (p.unknowns[j]->kind == EXPR_VAR) {
                PUSH(arena, solution.vars, p.unknowns[j]);
                PUSH(arena, solution.values, p.x[j]);
            }
    }
    *tangled = p.tangled;
    arena_free(p.scratch);
    return solution;
}
