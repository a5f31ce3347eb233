/* Packs the weights of weights.py once, and calls the kernel on two inputs. */
#include "dense.h"

#include <stdio.h>
#include <stdlib.h>

static float x[24][256], w[380][256], y[24][380];

int main(void)
{
    int64_t size;
    tir_dense_packed_size_W(&size);
    float *packed = malloc((size_t)size * sizeof *packed);
    for (int i = 0; i < 380 * 256; i++)
        w[i / 256][i % 256] = (float)(i % 7);
    int wrong = tir_dense_pack_W(w[0], packed);
    for (int call = 2; call < 4; call++) {
        for (int i = 0; i < 24 * 256; i++)
            x[i / 256][i % 256] = (float)(i % (call + 3));
        wrong += tir_dense(x[0], packed, y[0]);
        for (int i = 0; i < 24 * 380; i++) {
            float sum = 0;
            for (int k = 0; k < 256; k++)
                sum += x[i / 380][k] * w[i % 380][k];
            wrong += sum != y[i / 380][i % 380];
        }
    }
    free(packed);
    printf("%d wrong\n", wrong);
}
