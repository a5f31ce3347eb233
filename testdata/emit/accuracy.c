/* accuracy STRIDE: the worst error of each function of functions.py against libm in double, over
 * every STRIDEth float32 and the special ones. Exits with 1 past 4 ulp. */
#include "functions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 4096 };

static double clamped_exp(double x)
{
    return x > 0 ? 1 : exp(x);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double ulps(float got, double want)
{
    if (isnan(want) || isinf((float)want) || want == 0)
        return (isnan(want) ? isnan(got) : got == (float)want && !signbit(got) == !signbit(want))
                   ? 0
                   : INFINITY;
    const double error = fabs(got - want) / ldexp(1, ilogb(fmax(fabs(want), FLT_MIN)) - 23);
    return isnan(error) ? INFINITY : error;
}

static double worst_error(int (*kernel)(const float *, float *), double (*exact)(double),
                          uint64_t stride)
{
    float in[COUNT] = {0,        -0.0F,   INFINITY,     -INFINITY, NAN, FLT_MAX,
                       -FLT_MAX, FLT_MIN, FLT_TRUE_MIN, 1,         -1};
    float out[COUNT];
    double worst = 0;
    for (uint64_t next = 0;;) {
        kernel(in, out);
        for (int i = 0; i < COUNT; i++)
            worst = fmax(worst, ulps(out[i], exact(in[i])));
        if (next >> 32)
            return worst;
        for (int i = 0; i < COUNT; i++, next += stride)
            memcpy(&in[i], &(uint32_t){(uint32_t)next}, sizeof(float));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*kernel)(const float *, float *);
        double (*exact)(double);
    } functions[] = {{"exp", tir_exp, exp}, {"clamped exp", tir_clamped_exp, clamped_exp},
                     {"log", tir_log, log}, {"tanh", tir_tanh, tanh},
                     {"erf", tir_erf, erf}, {"sigmoid", tir_sigmoid, sigmoid}};
    bool has_failed = false;
    for (size_t i = 0; argc == 2 && i < sizeof functions / sizeof *functions; i++) {
        const double worst =
            worst_error(functions[i].kernel, functions[i].exact, strtoull(argv[1], NULL, 10));
        printf("%s: %.2f ulp\n", functions[i].name, worst);
        has_failed |= worst > 4;
    }
    return has_failed || argc != 2;
}
