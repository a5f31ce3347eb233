/* Arrays in memory, as built code takes them, and in .npy files. */
#ifndef CLI_NATIVE_ARRAY_H
#define CLI_NATIVE_ARRAY_H

#include "cli/cli.h"
#include "ir/interp/number.h"

/* A scalar has no dimensions. The lanes of a vector are a last dimension. */
typedef struct {
    const char *name;
    DType dtype;
    Ints shape, strides; /* in elements */
    char *data;
    size_t size; /* bytes */
    bool is_written;
} Array;
typedef LIST_OF(Array) Arrays;

/* array.c. An index counts elements in row-major order, whatever the strides. */
Ints compact_strides(Arena *arena, Ints shape);
bool array_measure(Array *array); /* sets `size`; false if it is absurd */
int64_t array_count(const Array *array);
Cell array_get(const Array *array, int64_t index);
void array_set(Array *array, int64_t index, Cell value);
void array_copy(Array *to, const Array *from);                 /* of one shape and width */
const char *array_type_text(Arena *arena, const Array *array); /* "float32[4, 8]" */

typedef struct {
    double relative;    /* to each float, or to the typical one if that is larger */
    bool rounds_floats; /* to integers, so that a few of those may differ by 1 */
} ArrayTolerance;

/* NULL if they agree; else where they do not. */
const char *array_difference(Arena *arena, const Array *a, const Array *b,
                             ArrayTolerance tolerance);
/* Where `b` is close to neither of the others, its errors from `precise` are at most twice those of
 * `a`, both the worst and their root mean square; and none is over a quarter. */
bool array_is_as_accurate(const Array *a, const Array *b, const Array *precise, double rtol);
bool arrays_have_nan(Arrays arrays);

/* npy.c. A type that numpy lacks travels as unsigned integers. */
bool npy_read(Cli *cli, const char *path, Array *array); /* false after adding a diagnostic */
Text npy_bytes(Arena *arena, const Array *array);
DType npy_type(DType dtype);

#endif
