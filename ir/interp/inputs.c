/* Seeded inputs. Outputs are filled too, so that a missing store shows. */
#include "ir/interp/trial.h"

#include "ir/fold.h"

#include <math.h>

enum { SMALL = 100 }; /* sums and products of such integers seldom overflow */

/* A linear congruential step, with the high bits folded into the weak low ones. */
uint64_t random_next(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = (*state ^ *state >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 32;
}

static double random_unit(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* Unsigned words often hold packed fields, so all their bits vary. A scatter may reach further than
 * the extent that it indexes, as in pages[x // 16, x % 16]. */
static IntSpan first_span(const ProgramParam *param, const Inputs *inputs)
{
    const DType dtype = param->dtype;
    const int bits = dtype.code == TYPE_BOOL ? 1 : dtype.bits - (dtype.code == TYPE_INT);
    const int64_t room = INT64_C(1) << (bits < 32 ? bits : 32);
    const bool is_distinct = inputs->distinct_scatters && param->is_scatter;
    const int64_t limit = int_max(param->index_limit, is_distinct ? param->storage->size : 0);
    if (limit)
        return (IntSpan){0, int_min(limit, room), param->index_limit, true, is_distinct};
    if (dtype.code != TYPE_INT)
        return (IntSpan){.end = room};
    return (IntSpan){.min = -int_min(room, SMALL), .end = int_min(room, SMALL)};
}

bool narrow_spans(IntSpan *spans, int count, Fault fault)
{
    bool changed = false;
    for (int i = 0; i < count; i++) {
        IntSpan *span = &spans[i];
        const IntSpan old = *span;
        if (!(fault.sources >> i % 64 & 1) || span->end - span->min <= 1)
            continue;
        if (fault.kind == FAULT_DIVISION && span->min < 1)
            span->min = 1;
        else if (span->min < 0)
            span->min = 0;
        else if (span->index_limit > span->min && span->index_limit < span->end)
            span->end = span->index_limit;
        else
            span->end = span->end > CELL_LIMIT ? SMALL : span->min + (span->end - span->min) / 2;
        changed |= span->min != old.min || span->end != old.end;
    }
    return changed;
}

static double pivot_value(const Expr *pivot)
{
    return pivot->kind == EXPR_INT ? (double)pivot->value
                                   : float_round(pivot->real, float_format(pivot->dtype));
}

/* The constant may meet an input itself, or a sum or a multiple of inputs. */
static double float_near(double pivot, DType dtype, uint64_t *state)
{
    const uint64_t choice = random_next(state) % 16;
    const double unit = random_unit(state) * 2 - 1, largest = float_format(dtype)->largest;
    const double value = choice < 2    ? pivot
                         : choice < 4  ? pivot * (1 + copysign(2 * float_roundoff(dtype), unit))
                         : choice < 10 ? pivot * unit * 4
                                       : ldexp(pivot * unit, 2 * (int)(choice - 8));
    return fmax(-largest, fmin(value, largest));
}

static void fill_floats(const ProgramParam *param, const Inputs *inputs, uint64_t *state)
{
    const FloatFormat *format = float_format(param->dtype);
    const DataKind kind = inputs->kind;
    const double pivot = kind == DATA_NEAR ? pivot_value(inputs->pivot) : 0;
    for (int64_t i = 0; i < param->storage->size; i++) {
        const double unit = random_unit(state);
        const double value = pivot != 0              ? float_near(pivot, param->dtype, state)
                             : kind == DATA_TIES     ? (int)(unit * 3) * 2 - 2
                             : kind == DATA_POSITIVE ? unit * 0.875 + 0.0625
                             : kind == DATA_NEGATIVE ? -unit * 0.875 - 0.0625
                                                     : unit * 4 - 2;
        param->storage->cells[i].f = float_round(value, format);
    }
}

static int64_t coordinate_sum(Ints shape, int64_t offset)
{
    int64_t sum = 0;
    for (int i = shape.count - 1; i >= 0; offset /= shape.items[i--])
        sum += offset % shape.items[i];
    return sum;
}

/* A table that is too large to be distinct as a whole is so along each axis, as far as it can. */
static void fill_ints(const ProgramParam *param, IntSpan span, const Inputs *inputs,
                      uint64_t *state)
{
    if (inputs->kind == DATA_TIES && !span.is_index) {
        span.min = span.min < 0 ? 0 : span.min;
        span.end = span.end < span.min + 3 ? span.end : span.min + 3;
    }
    const uint64_t width = (uint64_t)(span.end - span.min), start = random_next(state) % width;
    uint64_t step = random_next(state) % width;
    while (int_gcd((int64_t)step, (int64_t)width) != 1)
        step++;
    const bool distinct = span.is_distinct_scatter || (span.is_index && inputs->distinct);
    const bool by_axis = distinct && (uint64_t)param->storage->size > width;
    for (int64_t i = 0; i < param->storage->size; i++) {
        const int64_t rank = by_axis ? coordinate_sum(param->shape, i) : i;
        const uint64_t drawn = distinct ? start + (uint64_t)rank * step : random_next(state);
        param->storage->cells[i].i = span.min + (int64_t)(drawn % width);
    }
}

static uint64_t any_bits(DType dtype, uint64_t *state)
{
    const uint64_t choice = random_next(state) % 16, bits = random_next(state);
    const uint64_t top = UINT64_C(1) << (dtype.bits - 1);
    if (choice < 2)
        return (dtype.code == TYPE_INT ? top : 0) - choice;
    return choice < 12 ? bits : (uint64_t)((int64_t)bits >> (63 - random_next(state) % dtype.bits));
}

/* A table of indices may admit a marker such as -100, but not its neighbours. */
static uint64_t int_near(const Expr *pivot, IntSpan span, uint64_t *state)
{
    const int64_t value = pivot->kind == EXPR_INT ? pivot->value : (int64_t)pivot->real;
    if (span.is_index && (value <= span.min || value >= span.end))
        return (uint64_t)value;
    if (span.is_index || random_next(state) % 2 || fabs((double)value) > 0x1p52)
        return (uint64_t)value + random_next(state) % 3 - 1;
    return (uint64_t)(int64_t)((double)value * (random_unit(state) * 8 - 4));
}

/* Every other index stays usable. */
static void probe_ints(const ProgramParam *param, IntSpan span, const Inputs *inputs,
                       uint64_t *state)
{
    const DataKind kind = inputs->kind;
    for (int64_t i = 0; i < param->storage->size; i++) {
        if (span.is_index && i && random_next(state) % 2)
            continue;
        const uint64_t value = kind == DATA_NEAR       ? int_near(inputs->pivot, span, state)
                               : kind == DATA_ALL_BITS ? any_bits(param->dtype, state)
                               : kind == DATA_BELOW    ? UINT64_MAX
                                                       : (uint64_t)span.index_limit;
        param->storage->cells[i].i = int_wrap((int64_t)value, param->dtype);
    }
}

static bool is_probed(const ProgramParam *param, const Inputs *inputs, int i)
{
    return inputs->kind >= DATA_NEAR && param->storage && dtype_is_integer(param->dtype) &&
           param->dtype.code != TYPE_BOOL && !(inputs->spared >> i % 64 & 1) &&
           (inputs->kind < DATA_BELOW || inputs->spans[i].is_index);
}

ParamSet probed_params(const Program *program, const Inputs *inputs)
{
    ParamSet params = 0;
    EACH (i, program->params)
        params |= (ParamSet)is_probed(&program->params.items[i], inputs, i) << i % 64;
    return params;
}

bool scatters_repeat(const Program *program, const Inputs *inputs)
{
    EACH (i, program->params) {
        const ProgramParam *param = &program->params.items[i];
        if (inputs->spans[i].is_distinct_scatter &&
            (is_probed(&program->params.items[i], inputs, i) ||
             param->storage->size > inputs->spans[i].end - inputs->spans[i].min))
            return true;
    }
    return false;
}

void fill_input(const ProgramParam *param, int index, const Inputs *inputs)
{
    uint64_t state = inputs->seed;
    state = random_next(&state) + (uint64_t)index * 4 + inputs->kind % DATA_NEAR;
    if (dtype_is_float(param->dtype)) {
        fill_floats(param, inputs, &state);
        return;
    }
    IntSpan *span = &inputs->spans[index];
    if (span->min == span->end)
        *span = first_span(param, inputs);
    fill_ints(param, *span, inputs, &state);
    if (is_probed(param, inputs, index))
        probe_ints(param, *span, inputs, &state);
}

void fill_inputs(const Program *program, const Inputs *inputs)
{
    EACH (i, program->params)
        if (program->params.items[i].storage)
            fill_input(&program->params.items[i], i, inputs);
}

double seeded_scalar(uint64_t *state)
{
    return 0.25 + (double)(random_next(state) % 1024) / 1024;
}
