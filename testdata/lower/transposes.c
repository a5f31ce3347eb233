/* Counts the misplaced elements of transposes.py. */
#include "kernels.h"

#include <stdio.h>

enum { ROOM = 512 };

int main(void)
{
    float in[ROOM], out[ROOM];
    int32_t whole_in[ROOM], whole_out[ROOM];
    for (int i = 0; i < ROOM; i++)
        in[i] = (float)(whole_in[i] = i);
    int wrong = 0;
    tir_wide(whole_in, whole_out);
    for (int i = 0; i < 28 * 11; i++)
        wrong += whole_out[i % 11 * 28 + i / 11] != i;
    for (int n = 1; n < 14; n++) {
        tir_unknown(in, out, n);
        for (int i = 0; i < 16 * n; i++)
            wrong += out[i % n * 16 + i / n] != in[i];
    }
    tir_windows(in, out);
    for (int i = 0; i < 8 * 54; i++)
        wrong += out[(i % 3 * 18 + i % 54 / 3) * 8 + i / 54] != in[i];
    printf("%d wrong\n", wrong);
    return 0;
}
