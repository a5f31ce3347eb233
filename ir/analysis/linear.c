/* Equations go by a change of variables. An unknown goes from the inequalities by pairing each of
 * its lower bounds with each upper one; over the integers that can admit too much, so a solution is
 * carried back, and where that fails the narrow gaps between the bounds are searched (Pugh's Omega
 * test). */
#include "ir/analysis/linear.h"

#include "ir/fold.h"

#include <stdlib.h>
#include <string.h>

/* Larger cells end the search, which keeps sums and negations from overflowing. */
#define HUGE_CELL ((int64_t)1 << 61)

typedef struct {
    Arena *arena;
    int width;
    int64_t *x, budget;
    bool overflow;
} Search;

static int64_t add_product(Search *s, int64_t sum, int64_t a, int64_t b)
{
    int64_t result;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(sum, result, &result) ||
        result > HUGE_CELL || result < -HUGE_CELL) {
        s->overflow = true;
        return 0;
    }
    return result;
}

static Row copy_row(Search *s, Row row)
{
    s->budget--;
    row.cell = arena_copy(s->arena, row.cell, sizeof *row.cell * (size_t)s->width);
    return row;
}

static Rows copy_rows(Search *s, Rows rows)
{
    UNSHARE(s->arena, rows);
    EACH (i, rows)
        rows.items[i] = copy_row(s, rows.items[i]);
    return rows;
}

/* Finds the row's unknowns, and divides it by their common factor. False if it cannot hold. */
static bool reduce(const Search *s, Row *row)
{
    if (row->columns)
        return true;
    int64_t *cell = row->cell, factor = 0;
    uint8_t columns[MAX_WIDTH];
    int count = 0;
    for (int j = 1; j < s->width; j++) {
        columns[count] = (uint8_t)j;
        count += cell[j] != 0;
    }
    row->unknowns = count;
    if (!count)
        return row->is_equation ? cell[0] == 0 : cell[0] >= 0;
    for (int i = 0; i < count && factor != 1; i++)
        factor = int_gcd(factor, cell[columns[i]]);
    if (factor > 1) {
        if (row->is_equation && cell[0] % factor)
            return false;
        cell[0] = floor_div(cell[0], factor);
        for (int i = 0; i < count; i++)
            cell[columns[i]] /= factor;
    }
    row->shape = 0;
    for (int i = 0; i < count; i++)
        row->shape = (row->shape * 251 + columns[i]) * 31 + (uint32_t)llabs(cell[columns[i]]);
    row->columns = arena_copy(s->arena, columns, (size_t)count);
    return true;
}

/* 1 if the unknowns' coefficients are equal, -1 if opposite, else 0. */
static int alignment(const Row *a, const Row *b)
{
    if (a->shape != b->shape || a->unknowns != b->unknowns)
        return 0;
    bool equal = true, opposite = true;
    for (int i = 0; i < a->unknowns; i++) {
        equal &= a->cell[a->columns[i]] == b->cell[a->columns[i]];
        opposite &= a->cell[a->columns[i]] == -b->cell[a->columns[i]];
    }
    return equal ? 1 : -(int)opposite;
}

/* Keeps the tighter of two parallel inequalities, and makes an equation of two that meet. */
static bool absorb(Rows *kept, Row row)
{
    for (int i = 0; i < kept->count && !row.is_equation; i++) {
        Row *other = &kept->items[i];
        const int side = alignment(other, &row);
        if (!side || other->is_equation)
            continue;
        if (side > 0) {
            *other = row.cell[0] < other->cell[0] ? row : *other;
            return true;
        }
        if (row.cell[0] + other->cell[0] <= 0) {
            other->is_equation = true;
            return row.cell[0] + other->cell[0] == 0;
        }
    }
    kept->items[kept->count++] = row;
    return true;
}

/* The bounds that rows of one unknown give. */
typedef struct {
    int64_t low[MAX_WIDTH], high[MAX_WIDTH];
} Box;

/* The least (sign 1) or, negated, the greatest (sign -1) value of the row in the box, if any. */
static bool extreme(const Box *box, Row row, int sign, int64_t *value)
{
    Search probe = {0};
    *value = sign * row.cell[0];
    for (int i = 0; i < row.unknowns; i++) {
        const int j = row.columns[i];
        const int64_t c = sign * row.cell[j], end = c > 0 ? box->low[j] : box->high[j];
        if (end == INT64_MIN || end == INT64_MAX)
            return false;
        *value = add_product(&probe, *value, c, end);
    }
    return !probe.overflow;
}

/* Drops the rows that others imply. False if one cannot hold. */
static bool tidy(Search *s, Rows *rows)
{
    Box box;
    for (int j = 1; j < s->width; j++) {
        box.low[j] = INT64_MIN;
        box.high[j] = INT64_MAX;
    }
    EACH (i, *rows) {
        Row *row = &rows->items[i];
        if (!reduce(s, row))
            return false;
        if (row->unknowns != 1)
            continue;
        const int j = row->columns[0];
        if (row->cell[j] > 0 && -row->cell[0] > box.low[j])
            box.low[j] = -row->cell[0];
        if (row->cell[j] < 0 && row->cell[0] < box.high[j])
            box.high[j] = row->cell[0];
    }
    Rows kept = {.items = rows->items};
    EACH (i, *rows) {
        const Row row = rows->items[i];
        int64_t value;
        if (row.unknowns > 1 && extreme(&box, row, -1, &value) && value > 0)
            return false;
        const bool implied =
            row.unknowns > 1 && !row.is_equation && extreme(&box, row, 1, &value) && value >= 0;
        if (row.unknowns && !implied && !absorb(&kept, row))
            return false;
    }
    s->budget -= (int64_t)kept.count * (kept.count + 2 * s->width) / 32;
    *rows = kept;
    return true;
}

static LinearResult search(Search *s, Rows rows);

static int64_t value_without(Search *s, Row row, int skipped)
{
    int64_t value = row.cell[0];
    for (int j = 1; j < s->width; j++)
        if (j != skipped && row.cell[j])
            value = add_product(s, value, row.cell[j], s->x[j]);
    return value;
}

/* With c the smallest coefficient, that of x: x = x' - (the rest of the equation) // c. That leaves
 * smaller coefficients, as in Euclid's algorithm, and once c is 1 it leaves x' = 0. */
static LinearResult use_equation(Search *s, Rows rows, Row equation)
{
    int k = 0;
    for (int j = 1; j < s->width; j++)
        if (equation.cell[j] && (!k || llabs(equation.cell[j]) < llabs(equation.cell[k])))
            k = j;
    const bool vanishes = llabs(equation.cell[k]) == 1;
    const Row quotient = copy_row(s, equation);
    for (int j = 0; j < s->width; j++)
        quotient.cell[j] =
            j == k || !equation.cell[j] ? 0 : floor_div(equation.cell[j], equation.cell[k]);
    EACH (i, rows) {
        int64_t *cell = rows.items[i].cell;
        if (!cell[k])
            continue;
        for (int u = -1; u < quotient.unknowns; u++) {
            const int j = u < 0 ? 0 : quotient.columns[u];
            if (quotient.cell[j])
                cell[j] = add_product(s, cell[j], -cell[k], quotient.cell[j]);
        }
        rows.items[i].columns = NULL;
        cell[k] = vanishes ? 0 : cell[k];
    }
    const LinearResult result = search(s, rows);
    if (result == LINEAR_FOUND)
        s->x[k] = add_product(s, vanishes ? 0 : s->x[k], -1, value_without(s, quotient, k));
    return result;
}

/* The unknown whose elimination is exact, if any, and makes the fewest rows. */
static int cheapest_unknown(const Search *s, Rows rows)
{
    struct {
        int64_t count[2], largest[2]; /* of the lower and of the upper bounds */
    } *uses = arena_alloc(s->arena, sizeof *uses * (size_t)s->width);
    EACH (i, rows)
        for (int u = 0; u < rows.items[i].unknowns; u++) {
            const int j = rows.items[i].columns[u];
            const int64_t c = rows.items[i].cell[j];
            uses[j].count[c < 0]++;
            if (llabs(c) > uses[j].largest[c < 0])
                uses[j].largest[c < 0] = llabs(c);
        }
    int best = 0;
    double best_cost = 0;
    for (int j = 1; j < s->width; j++) {
        const int64_t *count = uses[j].count, *largest = uses[j].largest;
        const int64_t looseness = largest[0] < largest[1] ? largest[0] : largest[1];
        const double cost = (double)(count[0] * count[1] - count[0] - count[1]) +
                            (looseness > 1 ? 1e4 + (double)looseness : 0);
        if (count[0] + count[1] && (!best || cost < best_cost)) {
            best = j;
            best_cost = cost;
        }
    }
    return best;
}

/* The rows without unknown k. With `roomy`, only where an integer surely fits between its bounds.
 */
static Rows shadow(Search *s, Rows rows, int k, bool roomy)
{
    Rows result = {0};
    EACH (i, rows) {
        const int64_t *lower = rows.items[i].cell;
        if (!lower[k])
            PUSH(s->arena, result, copy_row(s, rows.items[i]));
        for (int u = 0; lower[k] > 0 && u < rows.count && s->budget > 0; u++) {
            const int64_t *upper = rows.items[u].cell;
            if (upper[k] >= 0)
                continue;
            Row row = copy_row(s, rows.items[i]);
            row.columns = NULL;
            for (int j = 0; j < s->width; j++)
                if (lower[j] || upper[j])
                    row.cell[j] =
                        add_product(s, add_product(s, 0, lower[j], -upper[k]), upper[j], lower[k]);
            if (roomy)
                row.cell[0] = add_product(s, row.cell[0], lower[k] - 1, upper[k] + 1);
            PUSH(s->arena, result, row);
        }
    }
    return result;
}

/* Gives unknown k the value nearest to 0 that the rows allow. */
static bool extend_solution(Search *s, Rows rows, int k)
{
    int64_t low = INT64_MIN, high = INT64_MAX;
    EACH (i, rows) {
        const int64_t c = rows.items[i].cell[k];
        const int64_t end = c ? floor_div(value_without(s, rows.items[i], k), llabs(c)) : 0;
        if (c > 0 && -end > low)
            low = -end;
        if (c < 0 && end < high)
            high = end;
    }
    s->x[k] = low > 0 ? low : high < 0 ? high : 0;
    return low <= high;
}

/* Any solution that the roomy shadow misses lies close to one of the lower bounds. */
static LinearResult search_gaps(Search *s, Rows rows, int k)
{
    int64_t largest = 1;
    EACH (i, rows)
        largest = -rows.items[i].cell[k] > largest ? -rows.items[i].cell[k] : largest;
    EACH (i, rows) {
        const int64_t c = rows.items[i].cell[k];
        for (int64_t slack = 0; c > 0 && slack < c - (c - 1) / largest - 1; slack++) {
            const Rows pinned = copy_rows(s, rows);
            pinned.items[i].cell[0] -= slack;
            pinned.items[i].is_equation = true;
            const LinearResult result = search(s, pinned);
            if (result != LINEAR_NONE)
                return result;
        }
    }
    return LINEAR_NONE;
}

/* May change the rows. */
static LinearResult search(Search *s, Rows rows)
{
    if (s->overflow ||
        --s->budget < (int64_t)rows.count * rows.count / 128) /* what tidying takes */
        return LINEAR_GAVE_UP;
    if (!tidy(s, &rows))
        return LINEAR_NONE;
    EACH (i, rows)
        if (rows.items[i].is_equation)
            return use_equation(s, rows, rows.items[i]);
    if (!rows.count) {
        memset(s->x, 0, sizeof *s->x * (size_t)s->width);
        return LINEAR_FOUND;
    }

    const int k = cheapest_unknown(s, rows);
    LinearResult result = search(s, shadow(s, rows, k, false));
    if (result != LINEAR_FOUND || extend_solution(s, rows, k))
        return result;
    result = search(s, shadow(s, rows, k, true));
    if (result == LINEAR_FOUND)
        return extend_solution(s, rows, k) ? LINEAR_FOUND : LINEAR_GAVE_UP;
    return result == LINEAR_NONE ? search_gaps(s, rows, k) : result;
}

LinearResult linear_solve(Arena *scratch, Rows rows, int width, int64_t *x, int64_t *budget)
{
    Search s = {scratch, width, x, *budget, false};
    EACH (i, rows)
        for (int j = 0; j < width; j++)
            s.overflow |= rows.items[i].cell[j] > HUGE_CELL || rows.items[i].cell[j] < -HUGE_CELL;
    const LinearResult result = search(&s, copy_rows(&s, rows));
    *budget = s.budget;
    return s.overflow ? LINEAR_GAVE_UP : result;
}
