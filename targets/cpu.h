/* The sizes of a CPU that schedules depend on, from a table keyed by `mcpu` and `mattr`. */
#ifndef TARGETS_CPU_H
#define TARGETS_CPU_H

#include "targets/target.h"

/* The instructions that multiply and add narrow integers. */
typedef enum {
    DOTS_NONE,
    DOTS_PAIRS, /* of 16 bits: AVX2's and AVX-512's vpmaddwd */
    DOTS_VNNI,  /* those, and four unsigned by four signed bytes */
    DOTS_ARM,   /* sdot and udot */
} DotInstructions;

typedef struct {
    int vector_bits;
    int registers; /* vector registers */
    int l1_kib;    /* the data cache of one core */
    int l2_kib;    /* one core's share */
    DotInstructions dots;
} Cpu;

/* False if `mcpu` is not in the table: `*cpu` is then the least that the architecture promises. */
bool cpu_of_target(const Target *target, Cpu *cpu);

Cpu cpu_native(void); /* which `mcpu=native` stands for */

Strings cpu_names(Arena *arena);

#endif
