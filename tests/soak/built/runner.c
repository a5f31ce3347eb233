/* Linked with a batch of emitted cases. Each runs in a child, so that a crash names its seed. */
#include "tests/soak/built/record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PARAMS = 64, SECONDS = 20 };

typedef struct {
    Record record;
    Cell *after;
} Expected;

static void *packed(Record record, const Cell *cells)
{
    const size_t width = record.dtype.bits / 8;
    char *data = malloc(width * (size_t)record.count);
    for (int64_t i = 0; i < record.count; i++) {
        const uint64_t bits =
            dtype_is_float(record.dtype) ? float_to_bits(cells[i].f, record.dtype) : cells[i].u;
        memcpy(data + width * (size_t)i, &bits, width);
    }
    return data;
}

/* Only the approximations differ from the interpreter, and min and max where they meet a NaN. */
static bool agrees(Expected expected, const char *data, int param)
{
    const Record record = expected.record;
    const size_t width = record.dtype.bits / 8;
    for (int64_t i = 0; i < record.count; i++) {
        const Cell want = expected.after[i];
        Cell got = {0};
        memcpy(&got, data + width * (size_t)i, width);
        if (!dtype_is_float(record.dtype) && int_wrap(got.i, record.dtype) != want.i)
            return !printf("parameter %d, cell %d: %lld, not %lld\n", param, (int)i,
                           (long long)int_wrap(got.i, record.dtype), (long long)want.i);
        got.f = dtype_is_float(record.dtype) ? float_from_bits(got.u, record.dtype) : 0;
        if (dtype_is_float(record.dtype) && got.f != want.f && !isnan(want.f) &&
            !(fabs(got.f - want.f) <= fmin(64 * record.roundoff, 0.02) * fmax(fabs(want.f), 1)))
            return !printf("parameter %d, cell %d: %.9g, not %.9g\n", param, (int)i, got.f, want.f);
    }
    return true;
}

static bool passes(FILE *file, int (*entry)(void **))
{
    Expected expected[MAX_PARAMS];
    void *slots[MAX_PARAMS];
    for (int count = 0; fread(&expected[count].record, sizeof(Record), 1, file) == 1;) {
        const Record record = expected[count].record;
        Cell *cells = malloc(2 * sizeof(Cell) * (size_t)record.count + 1);
        if (fread(cells, sizeof(Cell), 2 * (size_t)record.count, file) != 2 * (size_t)record.count)
            return false;
        expected[count].after = cells + record.count;
        slots[count++] = packed(record, cells);
        if (!record.is_last)
            continue;
        if (entry(slots) != 0)
            return !puts("it returns a failure");
        while (count-- > 0)
            if (!agrees(expected[count], slots[count], count))
                return false;
        count = 0;
    }
    return true;
}

void judge_built(const char *seed, int (*entry)(void **))
{
    int status;
    if (fork() == 0) {
        char path[64];
        snprintf(path, sizeof path, "%s.bin", seed);
        FILE *file = fopen(path, "rb");
        alarm(SECONDS);
        const bool has_passed = file && passes(file, entry);
        fflush(stdout);
        _exit(!has_passed);
    }
    wait(&status);
    printf("%s seed %s\n", status ? "FAIL" : "pass", seed);
    fflush(stdout);
}

int main(void)
{
    return 0;
}
