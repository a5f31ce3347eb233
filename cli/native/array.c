/* Elements are little-endian, as on every machine that the emitted code is for. */
#include "cli/native/array.h"

#include <inttypes.h>
#include <math.h>

Ints compact_strides(Arena *arena, Ints shape)
{
    Ints strides = shape;
    UNSHARE(arena, strides);
    uint64_t stride = 1;
    for (int d = shape.count - 1; d >= 0; stride *= (uint64_t)shape.items[d--])
        strides.items[d] = (int64_t)stride;
    return strides;
}

bool array_measure(Array *array)
{
    const double most = 0x1p40;
    double span = 1, count = 1;
    EACH (d, array->shape) {
        if (array->shape.items[d] < 0 || array->strides.items[d] < 0)
            return false;
        span += (double)(array->shape.items[d] - 1) * (double)array->strides.items[d];
        count *= (double)array->shape.items[d];
    }
    const bool fits = span < most && count < most;
    array->size = fits && count ? (size_t)span * (array->dtype.bits / 8) : 0;
    return fits;
}

int64_t array_count(const Array *array)
{
    uint64_t count = 1;
    EACH (d, array->shape)
        count *= (uint64_t)array->shape.items[d];
    return (int64_t)count;
}

static bool is_compact(const Array *array)
{
    int64_t stride = 1;
    for (int d = array->shape.count - 1; d >= 0; stride *= array->shape.items[d--])
        if (array->strides.items[d] != stride)
            return false;
    return true;
}

static char *element(const Array *array, int64_t index)
{
    int64_t offset = is_compact(array) ? index : 0;
    for (int d = offset ? -1 : array->shape.count - 1; d >= 0; index /= array->shape.items[d--])
        offset += index % array->shape.items[d] * array->strides.items[d];
    return array->data + offset * (array->dtype.bits / 8);
}

Cell array_get(const Array *array, int64_t index)
{
    const DType dtype = array->dtype;
    const char *at = element(array, index);
    Cell cell = {0};
    float single;
    if (dtype_equal(dtype, DT_FLOAT32))
        return memcpy(&single, at, sizeof single), (Cell){.f = single};
    memcpy(&cell, at, dtype.bits / 8);
    return dtype_is_float(dtype) ? (Cell){.f = float_from_bits(cell.u, dtype)}
                                 : (Cell){.i = int_wrap(cell.i, dtype)};
}

void array_set(Array *array, int64_t index, Cell value)
{
    const DType dtype = array->dtype;
    if (dtype_equal(dtype, DT_FLOAT32)) {
        memcpy(element(array, index), &(float){(float)value.f}, sizeof(float));
        return;
    }
    if (dtype_is_float(dtype))
        value.u = float_to_bits(float_round(value.f, float_format(dtype)), dtype);
    memcpy(element(array, index), &value, dtype.bits / 8);
}

void array_copy(Array *to, const Array *from)
{
    if (is_compact(to) && is_compact(from)) {
        memcpy(to->data, from->data, to->size);
        return;
    }
    for (int64_t i = 0, count = array_count(to); i < count; i++)
        memcpy(element(to, i), element(from, i), to->dtype.bits / 8);
}

static const char *bracketed(Arena *arena, const char *name, Ints numbers)
{
    Text text = {.arena = arena};
    text_printf(&text, "%s[", name);
    EACH (d, numbers)
        text_printf(&text, "%s%" PRId64, d ? ", " : "", numbers.items[d]);
    text_add(&text, "]");
    return text_string(&text);
}

const char *array_type_text(Arena *arena, const Array *array)
{
    return bracketed(arena, DTYPE_NAME(array->dtype), array->shape);
}

static double typical_size(const Array *array)
{
    double sum = 0, count = 0;
    for (int64_t i = 0, all = array_count(array); i < all; i++) {
        const double size = fabs(array_get(array, i).f);
        sum += size < 1e30 ? size : 0;
        count += size < 1e30 && size > 0;
    }
    return count ? sum / count : 1;
}

static bool are_close(double a, double b, double rtol, double typical)
{
    return a == b || (isnan(a) && isnan(b)) ||
           (isfinite(a) && fabs(a - b) <= rtol * fmax(fabs(a), typical));
}

/* The usual case, which a tuner meets at every trial, without the cost of array_get. */
static bool floats_agree(const float *a, const float *b, size_t count, double rtol)
{
    double sum = 0;
    size_t counted = 0;
    for (size_t i = 0; i < count; i++) {
        const float size = fabsf(a[i]);
        sum += size < 1e30F ? size : 0;
        counted += size < 1e30F && size > 0;
    }
    const double typical = counted ? sum / (double)counted : 1;
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(a[i] - b[i]) <= rtol * typical) && !are_close(a[i], b[i], rtol, typical))
            return false;
    return true;
}

static bool plainly_agree(const Array *a, const Array *b, double rtol)
{
    return a->size == b->size && is_compact(a) && is_compact(b) &&
           (memcmp(a->data, b->data, a->size) == 0 ||
            (dtype_equal(a->dtype, DT_FLOAT32) &&
             floats_agree((const void *)a->data, (const void *)b->data, a->size / sizeof(float),
                          rtol)));
}

const char *array_difference(Arena *arena, const Array *a, const Array *b, ArrayTolerance tolerance)
{
    enum { UNITS_OF_A_RANGE = 100 };
    const double rtol = tolerance.relative;
    if (plainly_agree(a, b, rtol))
        return NULL;
    const bool is_float = dtype_is_float(a->dtype);
    const double typical = is_float ? typical_size(a) : 0;
    const int64_t count = array_count(a);
    int64_t first = 0, differing = 0, neighbours = 0;
    for (int64_t i = 0; i < count; i++) {
        const Cell x = array_get(a, i), y = array_get(b, i);
        if (!(is_float ? are_close(x.f, y.f, rtol, typical) : x.i == y.i) && !differing++)
            first = i;
        neighbours += !is_float && x.i != y.i && (x.i < y.i ? x.i + 1 == y.i : y.i + 1 == x.i);
    }
    /* So many lie within a float's error of the border between two integers. */
    const double borderline =
        tolerance.rounds_floats ? ceil((double)count * rtol * UNITS_OF_A_RANGE) : 0;
    if (differing == neighbours && (double)differing <= borderline)
        return NULL;
    Ints place = compact_strides(arena, a->shape);
    EACH (d, place)
        place.items[d] = first / place.items[d] % a->shape.items[d];
    return arena_printf(arena,
                        "%s is %s in the first function and %s in the second; %" PRId64
                        " of %" PRId64 " elements differ",
                        bracketed(arena, a->name, place),
                        cell_text(arena, array_get(a, first), a->dtype),
                        cell_text(arena, array_get(b, first), a->dtype), differing, count);
}

bool array_is_as_accurate(const Array *a, const Array *b, const Array *precise, double rtol)
{
    if (!dtype_is_float(a->dtype))
        return false;
    const double typical = typical_size(precise);
    double worst[2] = {0}, squares[2] = {0};
    for (int64_t i = 0, count = array_count(a); i < count; i++) {
        const double x = array_get(a, i).f, y = array_get(b, i).f, truth = array_get(precise, i).f;
        const bool is_close = are_close(x, y, rtol, typical) || are_close(truth, y, rtol, typical);
        if (!is_close && !isfinite(y - truth))
            return false;
        const double errors[2] = {isfinite(x - truth) ? x - truth : 0, is_close ? 0 : y - truth};
        for (int side = 0; side < 2; side++) {
            const double error = fabs(errors[side]) / fmax(fabs(truth), typical);
            worst[side] = fmax(worst[side], error);
            squares[side] += error * error;
        }
    }
    return worst[1] <= fmin(2 * worst[0], 0.25) && sqrt(squares[1]) <= 2 * sqrt(squares[0]);
}

bool arrays_have_nan(Arrays arrays)
{
    EACH (k, arrays)
        for (int64_t i = dtype_is_float(arrays.items[k].dtype) ? array_count(&arrays.items[k]) : 0;
             i > 0; i--)
            if (isnan(array_get(&arrays.items[k], i - 1).f))
                return true;
    return false;
}
