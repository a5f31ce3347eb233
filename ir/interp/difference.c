/* Comparing outputs.
 *
 * A tolerance wide enough for a long float16 sum in another order would hide real faults. So where
 * outputs differ, both sides are run again in float64. There the order hardly matters, and they
 * must agree to a few roundings of the type; the length of the sums widens only a second test, that
 * the new side is not much less accurate than the old. */
#include "ir/interp/trial.h"

#include "ir/base/text.h"

#include <math.h>

#define WIDE_RTOL 1e-10 /* for reordered float64 sums */
enum { ROUNDINGS = 4, ACCURACY_SLACK = 16 };

/* The cells of one parameter in each run, and how far they may be apart. */
typedef struct {
    const Cell *a, *b, *wide_a, *wide_b;
    int64_t size;
    bool is_float;
    double typical; /* a smaller value may be a difference of larger ones, and counts as this */
    double rtol;    /* between the wide runs, if there are any */
    double drift_rtol, drift; /* between `b` and `wide_b` */
} Column;

static bool identical(const Column *column, Cell a, Cell b)
{
    return a.u == b.u || (column->is_float && (a.f == b.f || (isnan(a.f) && isnan(b.f))));
}

static bool within(const Column *column, Cell a, Cell b, double rtol, double atol)
{
    return identical(column, a, b) ||
           (column->is_float && isfinite(a.f) &&
            fabs(a.f - b.f) <= rtol * fmax(fabs(a.f), column->typical) + atol);
}

static bool agrees(const Column *column, int64_t i)
{
    if (identical(column, column->a[i], column->b[i]))
        return true;
    if (!column->wide_a)
        return within(column, column->a[i], column->b[i], column->rtol, 0);
    if (!within(column, column->wide_a[i], column->wide_b[i], column->rtol, 0))
        return false;
    return !column->is_float || !isfinite(column->a[i].f) || column->drift_rtol >= 1 ||
           within(column, column->wide_b[i], column->b[i], column->drift_rtol, column->drift);
}

/* The geometric mean of the magnitudes, up to 1; and 1 where all have cancelled to 0. */
static double typical_size(const Cell *cells, int64_t size)
{
    double exponents = 0, count = 0;
    for (int64_t i = 0; i < size; i++)
        if (isnormal(cells[i].f)) {
            exponents += ilogb(cells[i].f);
            count++;
        }
    return count ? fmin(exp2(exponents / count + 0.5), 1) : 1;
}

static void fit_tolerance(Column *column, const Run *a, DType dtype)
{
    const double roundoff = fmax(float_roundoff(dtype), a->program->roundoff);
    const double length = (double)a->result.iterations / (double)column->size;
    column->rtol = fmax(ROUNDINGS * roundoff, WIDE_RTOL);
    column->drift_rtol = roundoff * fmax(length, ACCURACY_SLACK);
    for (int64_t i = 0; i < column->size; i++) {
        const double error = fabs(column->a[i].f - column->wide_a[i].f);
        if (isfinite(error))
            column->drift = fmax(column->drift, ACCURACY_SLACK * error);
    }
}

static const Cell *cells_of(const Run *run, int param)
{
    return run ? run->program->params.items[param].storage->cells : NULL;
}

Difference first_difference(const Run *a, const Run *b, Tolerance tolerance)
{
    EACH (p, a->program->params) {
        const ProgramParam *param = &a->program->params.items[p];
        const int64_t size = param->storage ? param->storage->size : 0;
        if (size == 0 || memcmp(cells_of(a, p), cells_of(b, p), sizeof(Cell) * (size_t)size) == 0)
            continue;
        Column column = {cells_of(a, p),
                         cells_of(b, p),
                         cells_of(tolerance.wide_a, p),
                         cells_of(tolerance.wide_b, p),
                         size,
                         dtype_is_float(param->dtype),
                         .rtol = tolerance.rtol};
        if (column.is_float)
            column.typical = typical_size(column.a, size);
        if (column.is_float && column.wide_a)
            fit_tolerance(&column, a, param->dtype);
        Difference difference = {.param = p};
        for (int64_t i = size - 1; i >= 0; i--)
            if (!agrees(&column, i)) {
                difference.offset = i;
                difference.count++;
            }
        if (difference.count)
            return difference;
    }
    return (Difference){.param = -1};
}

const char *element_text(Arena *arena, const ProgramParam *param, int64_t offset)
{
    Text text = {.arena = arena};
    int64_t stride = param->storage->size;
    text_add(&text, param->name);
    EACH (i, param->shape) {
        stride /= param->shape.items[i];
        text_add(&text, i ? ", " : "[");
        text_add_int(&text, offset / stride);
        offset %= stride;
    }
    text_add(&text, param->shape.count ? "]" : "");
    if (stride > 1)
        text_printf(&text, " (lane %d)", (int)offset);
    return text_string(&text);
}

const char *value_text(Arena *arena, const Run *run, Difference difference)
{
    return cell_text(arena, cells_of(run, difference.param)[difference.offset],
                     run->program->params.items[difference.param].dtype);
}

bool has_nan(const Run *run)
{
    EACH (p, run->program->params) {
        const ProgramParam *param = &run->program->params.items[p];
        if (param->storage && dtype_is_float(param->dtype))
            for (int64_t i = 0; i < param->storage->size; i++)
                if (isnan(param->storage->cells[i].f))
                    return true;
    }
    return false;
}
