/* A product is known by its factors in ascending order, of which it has at most four. */
#include "ir/analysis/monomials.h"

static uint32_t factors_of(const Columns *columns, int column)
{
    return columns->factors[column] ? columns->factors[column] : (uint32_t)column;
}

/* -1 if there is none. */
static int product_column(Columns *columns, int i, int j, bool may_widen)
{
    if (!i || !j)
        return i + j;
    uint32_t a = factors_of(columns, i), b = factors_of(columns, j), merged = 0;
    for (int shift = 0; a || b; shift += 8) {
        if (shift == 32)
            return -1;
        uint32_t *least = !b || (a && (a & 0xFF) < (b & 0xFF)) ? &a : &b;
        merged |= (*least & 0xFF) << shift;
        *least >>= 8;
    }
    for (int k = 1; k < columns->width; k++)
        if (columns->factors[k] == merged)
            return k;
    const bool varies = columns->varies[i] || columns->varies[j];
    if ((varies && !may_widen) || columns->width == MAX_WIDTH)
        return -1;
    columns->factors[columns->width] = merged;
    columns->varies[columns->width] = varies;
    return columns->width++;
}

bool add_row_product(Columns *columns, const int64_t *a, const int64_t *b, bool may_widen,
                     int64_t *sum)
{
    const int width = columns->width;
    for (int i = 0; i < width; i++)
        for (int j = 0; a[i] && j < width; j++) {
            const int k = b[j] ? product_column(columns, i, j, may_widen) : 0;
            int64_t term;
            if (k < 0 || __builtin_mul_overflow(a[i], b[j], &term) ||
                __builtin_add_overflow(sum[k], term, &sum[k]))
                return false;
        }
    return true;
}
