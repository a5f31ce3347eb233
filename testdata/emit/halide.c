/* Watches how often, and on which thread, the stages of halide.py run. */
#include "halide.h"

#include <omp.h>
#include <stdio.h>

enum { SAMPLES = 400000 };

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a kernel passes no context */
static _Atomic int calls, calls_elsewhere;

float watched(float x);
float watched(float x)
{
    calls++;
    calls_elsewhere += omp_get_thread_num() != 0;
    return x * x;
}

static void show(const char *title, const float *out)
{
    printf("%s: %g %g %g %g, after %d calls, %d on another thread\n", title, out[0], out[1], out[2],
           out[3], calls, calls_elsewhere);
    calls = calls_elsewhere = 0;
}

int main(void)
{
    float in[16] = {1, 2, 3, 4, [12] = 5, 6, 7, 8}, out[16];
    tir_table(in, 0, out);
    show("first", out);
    tir_table(in, 100, out);
    show("again", out);
    tir_table(in + 12, 0, out);
    show("other data", out);
    tir_table_evict(8);
    tir_table(in, 0, out);
    show("another key is evicted", out);
    tir_table_evict(7);
    tir_table(in, 0, out);
    show("its key is evicted", out);

    int wrong = 0;
#pragma omp parallel for reduction(+ : wrong) num_threads(4)
    for (int i = 0; i < 3000; i++) {
        const float own[4] = {(float)(i % 300)};
        float result[4];
        wrong += tir_table(own, 0, result) || result[0] != own[0] * own[0];
    }
    printf("%d wrong from four threads\n", wrong);
    calls = calls_elsewhere = 0;
    tir_table(in, 0, out);
    show("pushed out by newer entries", out);

    tir_ahead(in, out);
    show("ahead", out + 12);
    tir_beside(in, out);
    show("beside", out);

    static int32_t samples[SAMPLES];
    int32_t counts[4] = {0};
    float weights[4] = {0};
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = i % 2;
    tir_histogram(samples, counts, weights);
    printf("histogram: %d %d; %g %g\n", counts[0], counts[1], weights[0], weights[1]);
    return 0;
}
