/* Counts the cells in which the vectors of lanes.py differ from plain C. */
#include "kernels.h"

#include <math.h>
#include <stdio.h>

enum { COUNT = 103 };

static int ones_in(uint64_t word)
{
    return word ? (int)(word & 1) + ones_in(word >> 1) : 0;
}

static int wrong_masks(const int8_t *bytes, int64_t row)
{
    bool mask[COUNT], out[3][COUNT];
    double chosen[COUNT];
    for (int i = 0; i < COUNT; i++)
        mask[i] = i % 3 != 1;
    tir_masks(bytes, mask, row, chosen, out[0]);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        const double want = (mask[i] ? bytes[i] : 0.5) + (bytes[i] < 3);
        wrong += (chosen[i] != want) + (out[0][i] != (mask[i] && bytes[i])) +
                 (out[1][i] != (want >= 1)) + (out[2][i] != (i <= row));
    }
    return wrong;
}

static int wrong_divisions(const int8_t *bytes)
{
    int8_t out[3][COUNT];
    tir_divisions(bytes, out[0]);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += (out[0][i] != floor(bytes[i] / 7.0)) +
                 (out[1][i] != bytes[i] + 5 * floor(bytes[i] / -5.0)) +
                 (out[2][i] != floor(100.0 / (bytes[i] | 1)));
    return wrong;
}

static int wrong_words(const int64_t *words)
{
    int8_t out[4][COUNT];
    tir_words(words, out[0]);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += (out[0][i] != (int8_t)words[i]) + (out[1][i] != ones_in((uint64_t)words[i])) +
                 (out[2][i] != ones_in((uint8_t)words[i])) + (out[3][i] != ones_in((uint64_t)i));
    return wrong;
}

int main(void)
{
    static const int64_t rows[] = {-300, -1, 0, 31, 63, 64, 102, 128, 256, 1LL << 32};
    int masks = 0, divisions = 0, words = 0;
    uint64_t state = 1;
    for (size_t run = 0; run < sizeof rows / sizeof *rows; run++) {
        int64_t wide[COUNT];
        int8_t bytes[COUNT];
        for (int i = 0; i < COUNT; i++) {
            state = state * 6364136223846793005U + 1;
            wide[i] = (int64_t)state;
            bytes[i] = (int8_t)(run * COUNT + (size_t)i);
        }
        masks += wrong_masks(bytes, rows[run]);
        divisions += wrong_divisions(bytes);
        words += wrong_words(wide);
    }
    printf("wrong: %d masks, %d divisions, %d words\n", masks, divisions, words);
}
