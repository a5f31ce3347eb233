/* How to cut a convolution for the step `winograd`. */
#ifndef PASSES_RULES_CPU_WINOGRAD_H
#define PASSES_RULES_CPU_WINOGRAD_H

#include "passes/rules/cpu/plan.h"

typedef struct {
    int windows, batches; /* how many axes */
    Value tile;           /* outputs along each window */
    Ints tiles;           /* along each window */
    int64_t lines;        /* of a band: its tiles along the first window */
    int64_t stack;        /* channels in the lanes of a transform */
    int64_t lanes;
    Value rows, vectors; /* of the product's register tile */
    bool is_constant;    /* the filter is transformed once for all calls */
} WinogradTiling;

/* The cheapest by a model of the CPU, or while tuning any. Declines a block that is no convolution
 * of constant size, or is cheaper as it stands. */
WinogradTiling choose_winograd_tiling(Plan *p, Value block);

#endif
