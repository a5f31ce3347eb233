/* Numbers as the interpreter holds them. Every value takes one cell: an integer extended to 64
 * bits, or a float as a double that its own type can represent. */
#ifndef IR_INTERP_NUMBER_H
#define IR_INTERP_NUMBER_H

#include "ir/dtype.h"

typedef union {
    int64_t i;
    uint64_t u;
    double f;
} Cell;

typedef struct {
    int fraction_bits, min_exponent; /* of the least normal number */
    double largest;
    bool has_infinity; /* if not, an overflow saturates */
} FloatFormat;

const FloatFormat *float_format(DType dtype);
double float_round(double value, const FloatFormat *format); /* to nearest, ties to even */
double float_roundoff(DType dtype); /* the greatest relative error of one rounding */

/* For the types that have a sign, a fraction and a NaN. */
uint64_t float_to_bits(double value, DType dtype);
double float_from_bits(uint64_t bits, DType dtype);

int64_t int_wrap(int64_t value, DType dtype);

const char *cell_text(Arena *arena, Cell cell, DType dtype);

#endif
