/* The parts of `bench`: what is compared, and the table of results. */
#ifndef CLI_BENCH_BENCH_H
#define CLI_BENCH_BENCH_H

#include "cli/kernels.h"
#include "cli/table.h"

/* A file as it stands, or under one recipe at one point of the sweep. */
typedef struct {
    const char *label;
    const Module *module;
    Kernels kernels; /* printed, as far as they can be */
} Variant;
typedef LIST_OF(Variant) Variants;

/* variants.c. Each is false after adding a diagnostic. */
bool variants_load(Cli *cli, Variants *variants);
bool variant_by_default_rules(Cli *cli, const Module *module, Variant *variant);
/* The counterpart of a function of the first variant: of its name, or the only one. Or NULL. */
Kernel *variant_kernel(const Variant *variant, const Variant *first, const Kernel *wanted);

/* weights.c: for each item, how often the module's Relax functions name it; 1 if there are none. */
const int *kernel_weights(Arena *arena, const Module *module);

/* A figure that is not known is NAN. */
typedef struct {
    const char *function;
    const Variant *variant;
    bool is_stopped; /* so `seconds` is a lower bound */
    double seconds, spread, operations;
    double speedup;
    bool has_stopped_base; /* so `speedup` is one */
    int weight;
    const char *device; /* NULL if it ran as C */
} BenchRow;
typedef LIST_OF(BenchRow) BenchRows;

/* table.c */
void table_add(Text *out, BenchRows rows, TableFormat format, bool has_bars);

#endif
