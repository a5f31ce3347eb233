/* Comparing outputs.
 *
 * A tolerance wide enough for a long float16 sum in another order would hide real faults. So where
 * outputs differ, both sides are run again in float64, where the order hardly matters. While casts
 * still round, they must agree to a few roundings; once nothing does, all but exactly. The length
 * of the sums widens only a third test, that the new side is not much less accurate than the old.
 */
#include "ir/interp/trial.h"

#include "ir/base/text.h"

#include <math.h>

#define WIDE_RTOL 1e-10     /* for reordered float64 sums */
#define NARROW_RTOL 0x1p-28 /* likewise, where the function itself is far less precise */
#define LOOSEST_RTOL 0x1p-6 /* a cast that rounds by more is a quantization, and must be kept */
enum { ROUNDINGS = 4, ACCURACY_SLACK = 16, CANCELLATION_SLACK = 1024 };

/* The cells of one parameter in each run, and how far they may be apart. */
typedef struct {
    const Cell *a, *b, *wide_a, *wide_b;
    int64_t size;
    bool is_float, skips_overflow;
    double typical;    /* a smaller value may be a difference of larger ones, and counts as this */
    double rtol, atol; /* between the wide runs, if there are any */
    double drift_rtol, drift; /* between `b` and `wide_b` */
} Column;

static bool identical(const Column *column, Cell a, Cell b)
{
    return a.u == b.u || (column->is_float && (a.f == b.f || (isnan(a.f) && isnan(b.f))));
}

static bool within(const Column *column, Cell a, Cell b, double rtol, double atol)
{
    return identical(column, a, b) ||
           (column->skips_overflow && !(isfinite(a.f) && isfinite(b.f))) ||
           (column->is_float && isfinite(a.f) &&
            fabs(a.f - b.f) <= rtol * fmax(fabs(a.f), column->typical) + atol);
}

static bool agrees(const Column *column, int64_t i)
{
    if (identical(column, column->a[i], column->b[i]))
        return true;
    if (!column->wide_a)
        return within(column, column->a[i], column->b[i], column->rtol, column->atol);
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

static double largest_size(const ProgramParam *param)
{
    double largest = 0;
    for (int64_t i = 0; param->storage && i < param->storage->size; i++) {
        const Cell cell = param->storage->cells[i];
        const double size = fabs(dtype_is_float(param->dtype) ? cell.f : (double)cell.i);
        largest = isfinite(size) && size > largest ? size : largest;
    }
    return largest;
}

/* Large inputs may cancel exactly, and leave an output with the errors of their size. */
static double probed_size(const Program *program, int param)
{
    double size = largest_size(&program->params.items[param]);
    EACH (i, program->params)
        size = fmax(size, fmin(largest_size(&program->params.items[i]) * 0x1p-16, 0x1p16));
    return size;
}

static double roundoff_of(const Run *run, int param)
{
    return run->program->params.items[param].storage->roundoff;
}

/* The iterations that go into an element, on average. */
static double sum_length(const Run *run, int param)
{
    return (double)run->result.iterations / (double)run->program->params.items[param].storage->size;
}

bool may_absorb_terms(const Run *run)
{
    EACH (p, run->program->params) {
        const Storage *storage = run->program->params.items[p].storage;
        if (storage && storage->size && storage->roundoff * sum_length(run, p) > 1.0 / ROUNDINGS)
            return true;
    }
    return false;
}

static double largest_error(const Cell *rounded, const Cell *wide, int64_t size)
{
    double largest = 0;
    for (int64_t i = 0; i < size; i++) {
        const double error = fabs(rounded[i].f - wide[i].f);
        largest = isfinite(error) && error > largest ? error : largest;
    }
    return largest;
}

static const Cell *cells_of(const Run *run, int param)
{
    return run ? run->program->params.items[param].storage->cells : NULL;
}

/* Where terms cancel, float64 leaves the reference's own error, but smaller in proportion. */
static void fit_tightly(Column *column, Tolerance tolerance, int param)
{
    const double roundoff = roundoff_of(tolerance.rounded, param);
    const double error = largest_error(cells_of(tolerance.rounded, param), column->a, column->size);
    column->rtol = fmax(ROUNDINGS * fmin(roundoff, tolerance.constant_roundoff),
                        fmax(fmin(roundoff, NARROW_RTOL), WIDE_RTOL));
    column->atol = roundoff > 0 ? error * fmin(CANCELLATION_SLACK * 0x1p-53 / roundoff, 1) : 0;
}

/* Equal neighbours may be copies of one sum, into which all their iterations went. */
static double copies_of_each(const Column *column)
{
    int64_t runs = 1;
    for (int64_t i = 1; i < column->size; i++)
        runs += column->a[i].u != column->a[i - 1].u;
    return (double)column->size / (double)runs;
}

static void fit_loosely(Column *column, const Run *a, int param)
{
    const double roundoff = roundoff_of(a, param);
    column->rtol = fmin(fmax(ROUNDINGS * roundoff, WIDE_RTOL), LOOSEST_RTOL);
    const double terms = sum_length(a, param) * copies_of_each(column);
    column->drift_rtol = column->skips_overflow ? INFINITY : roundoff * fmax(terms, ACCURACY_SLACK);
    /* On inputs with ties the reference may not round at all; it counts as it would on others. */
    double error = largest_error(column->a, column->wide_a, column->size);
    if (error == 0)
        error = roundoff * sqrt(terms) * largest_size(&a->program->params.items[param]);
    column->drift = ACCURACY_SLACK * error;
}

static void fit_tolerance(Column *column, const Run *a, Tolerance tolerance, int param)
{
    const Run *ordinary = tolerance.rounded ? tolerance.rounded : a;
    column->skips_overflow = tolerance.is_probe;
    column->typical = tolerance.is_probe
                          ? probed_size((tolerance.wide_a ? tolerance.wide_a : a)->program, param)
                          : typical_size(cells_of(ordinary, param), column->size);
    if (tolerance.rounded)
        fit_tightly(column, tolerance, param);
    else if (tolerance.wide_a)
        fit_loosely(column, a, param);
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
            fit_tolerance(&column, a, tolerance, p);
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
    const DType dtype = run->program->params.items[difference.param].dtype;
    return cell_text(arena, cells_of(run, difference.param)[difference.offset],
                     run->rounding != ROUND_ALL && dtype_is_float(dtype) ? DT_FLOAT64 : dtype);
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
