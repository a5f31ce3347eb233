/* Counts the wrong conversions of halves.py: of every float16, and of the float32 at and on either
 * side of each point halfway between two. */
#include "kernels.h"

#include <math.h>
#include <stdio.h>

enum { COUNT = 31, SIGN = 0x8000, INFINITE = 0x7c00 };

/* An infinity counts as the next power of two. */
static float value_of(int bits)
{
    const int exponent = (bits & INFINITE) >> 10, fraction = bits & 1023;
    const float size =
        exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    return bits & SIGN ? -size : size;
}

static int wrongly_widened(int bits)
{
    uint16_t in[COUNT];
    float out[COUNT];
    for (int i = 0; i < COUNT; i++)
        in[i] = (uint16_t)(bits + i);
    tir_widen(in, out);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        const int size = in[i] & ~SIGN;
        const float want = value_of(in[i]) * (size == INFINITE ? INFINITY : 1);
        wrong +=
            size > INFINITE ? !isnan(out[i]) : out[i] != want || !signbit(out[i]) != !signbit(want);
    }
    return wrong;
}

static int wrongly_rounded(int below)
{
    const float half = (value_of(below) + value_of(below + 1)) / 2;
    const float values[] = {nextafterf(half, 0), half, nextafterf(half, 2 * half), NAN};
    const int wanted[] = {below, below + below % 2, below + 1};
    int wrong = 0;
    for (int shift = 0; shift < 4; shift++) {
        float in[COUNT];
        uint16_t out[COUNT];
        for (int i = 0; i < COUNT; i++)
            in[i] = values[(i + shift) % 4];
        tir_narrow(in, out);
        for (int i = 0; i < COUNT; i++)
            wrong +=
                isnan(in[i]) ? (out[i] & ~SIGN) <= INFINITE : out[i] != wanted[(i + shift) % 4];
    }
    return wrong;
}

int main(void)
{
    int widened = 0, rounded = 0;
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        widened += wrongly_widened(bits);
        rounded += (bits & ~SIGN) < INFINITE ? wrongly_rounded(bits) : 0;
    }
    printf("%d wrongly widened, %d wrongly rounded\n", widened, rounded);
    return 0;
}
