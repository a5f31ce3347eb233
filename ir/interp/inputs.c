/* Seeded inputs. Outputs are filled too, so that a missing store shows. */
#include "ir/interp/trial.h"

#include "ir/fold.h"

enum { SMALL = 100 }; /* sums and products of such integers seldom overflow */

/* A linear congruential step, with the high bits folded into the weak low ones. */
uint64_t random_next(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = (*state ^ *state >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 32;
}

/* Unsigned words often hold packed fields, so all their bits vary. */
static IntSpan first_span(const ProgramParam *param)
{
    const DType dtype = param->dtype;
    const int bits = dtype.code == TYPE_BOOL ? 1 : dtype.bits - (dtype.code == TYPE_INT);
    const int64_t room = INT64_C(1) << (bits < 32 ? bits : 32);
    if (param->index_limit)
        return (IntSpan){0, param->index_limit < room ? param->index_limit : room, true};
    if (dtype.code != TYPE_INT)
        return (IntSpan){0, room, false};
    return room < SMALL ? (IntSpan){-room, room, false} : (IntSpan){-SMALL, SMALL, false};
}

bool narrow_spans(IntSpan *spans, int count, ParamSet params, FaultKind cause)
{
    bool changed = false;
    for (int i = 0; i < count; i++) {
        IntSpan *span = &spans[i];
        const IntSpan old = *span;
        if (!(params >> i % 64 & 1) || span->end - span->min <= 1)
            continue;
        if (cause == FAULT_DIVISION && span->min < 1)
            span->min = 1;
        else if (span->min < 0)
            span->min = 0;
        else
            span->end = span->end > CELL_LIMIT ? SMALL : span->min + (span->end - span->min) / 2;
        changed |= span->min != old.min || span->end != old.end;
    }
    return changed;
}

static void fill_floats(const ProgramParam *param, DataKind kind, uint64_t *state)
{
    const FloatFormat *format = float_format(param->dtype);
    for (int64_t i = 0; i < param->storage->size; i++) {
        const double unit = (double)(random_next(state) >> 11) * 0x1p-53;
        const double value = kind == DATA_TIES       ? (int)(unit * 3) * 2 - 2
                             : kind == DATA_POSITIVE ? unit * 0.875 + 0.0625
                             : kind == DATA_NEGATIVE ? -unit * 0.875 - 0.0625
                                                     : unit * 4 - 2;
        param->storage->cells[i].f = float_round(value, format);
    }
}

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
    const bool distinct = inputs->distinct && span.is_index;
    for (int64_t i = 0; i < param->storage->size; i++) {
        const uint64_t drawn = distinct ? start + (uint64_t)i * step : random_next(state);
        param->storage->cells[i].i = span.min + (int64_t)(drawn % width);
    }
}

void fill_inputs(const Program *program, const Inputs *inputs)
{
    EACH (i, program->params) {
        const ProgramParam *param = &program->params.items[i];
        uint64_t state = inputs->seed;
        state = random_next(&state) + (uint64_t)i * 4 + inputs->kind;
        if (!param->storage)
            continue;
        if (dtype_is_float(param->dtype)) {
            fill_floats(param, inputs->kind, &state);
            continue;
        }
        if (inputs->spans[i].min == inputs->spans[i].end)
            inputs->spans[i] = first_span(param);
        fill_ints(param, inputs->spans[i], inputs, &state);
    }
}
