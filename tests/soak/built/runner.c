/* Linked with a batch of emitted cases. They run in a child, which is replaced after a crash. */
#include "tests/soak/built/batch.h"
#include "tests/soak/built/record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PARAMS = 64, SECONDS = 120 };

typedef struct {
    Record record;
    Cell *after;
    void *data; /* on the host */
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

static size_t size_of(Record record)
{
    return (size_t)(record.dtype.bits / 8) * (size_t)record.count;
}

static bool is_too_large(void)
{
    return strcmp(batch.code, "device-limit") == 0;
}

static bool run_agrees(const Case *c, void *queue, const Expected *expected, int count)
{
    void *slots[MAX_PARAMS + 1] = {0};
    int status = 0;
    slots[count] = queue;
    for (int i = 0; i < count && !status; i++)
        if (expected[i].record.is_buffer)
            status = batch.upload(&slots[i], expected[i].data, size_of(expected[i].record));
        else
            slots[i] = expected[i].data;
    status = status ? status : c->entry(slots);
    for (int i = 0; i < count && !status; i++)
        if (expected[i].record.is_buffer)
            status = batch.download(slots[i], expected[i].data, size_of(expected[i].record));
    if (status)
        return !is_too_large() && !printf("it returns %d: %s\n", status, batch.report);
    for (int i = 0; i < count; i++)
        if (!agrees(expected[i], expected[i].data, i))
            return false;
    return true;
}

static bool passes(const Case *c, void *queue)
{
    char path[64];
    snprintf(path, sizeof path, "%s.bin", c->seed);
    FILE *file = fopen(path, "rb");
    Expected expected[MAX_PARAMS];
    bool is_sound = file;
    for (int count = 0; is_sound && fread(&expected[count].record, sizeof(Record), 1, file) == 1;) {
        const Record record = expected[count].record;
        Cell *cells = malloc(2 * sizeof(Cell) * (size_t)record.count + 1);
        is_sound =
            fread(cells, sizeof(Cell), 2 * (size_t)record.count, file) == 2 * (size_t)record.count;
        expected[count].after = cells + record.count;
        expected[count++].data = packed(record, cells);
        is_sound = is_sound && (!record.is_last || run_agrees(c, queue, expected, count));
        count = record.is_last ? 0 : count;
    }
    return file && fclose(file) == 0 && is_sound;
}

/* Writes a byte to `progress` for each case that it has judged. */
static _Noreturn void judge_from(const Case *first, int progress)
{
    void *queue = NULL;
    const bool is_open = batch.open(&queue) == 0;
    for (const Case *c = first; c; c = c->next) {
        alarm(SECONDS);
        *batch.code = '\0';
        const bool has_passed = is_open && passes(c, queue);
        printf("%s seed %s\n", has_passed ? "pass" : is_too_large() ? "skip" : "FAIL", c->seed);
        if (fflush(stdout) != 0 || write(progress, "", 1) != 1)
            break;
    }
    _exit(0);
}

int main(void)
{
    for (const Case *c = batch.cases; c; c = c ? c->next : NULL) {
        int ends[2];
        if (fflush(stdout) != 0 || pipe(ends) != 0)
            return 2;
        if (fork() == 0)
            judge_from(c, ends[1]);
        close(ends[1]);
        while (c && read(ends[0], (char[1]){0}, 1) == 1)
            c = c->next;
        close(ends[0]);
        wait(NULL);
        if (c)
            printf("FAIL seed %s: a crash\n", c->seed);
    }
    return 0;
}
