/* Random kernels: a chain of stages, each reading the buffer that the one before it wrote. Every
 * element that is read has been written, and every index is in bounds, whatever the sizes. */
#ifndef TESTS_SOAK_KERNEL_H
#define TESTS_SOAK_KERNEL_H

#include "ir/base/text.h"
#include "tests/soak/soak.h"

enum { MAX_RANK = 3, MAX_AXES = 5, MAX_ARRAYS = 1 + 8 * MAX_STAGES };

typedef struct {
    const char *symbol; /* or NULL */
    int offset;
} Extent;

typedef struct Array {
    const char *name, *dtype;
    Extent shape[MAX_RANK];
    int rank;
    bool is_param, has_gaps;
    struct Array *base; /* the array that it is a view of, or NULL */
    int base_offset;
} Array;

typedef struct {
    Arena *arena;
    Tape tape;
    Array arrays[MAX_ARRAYS];
    int array_count, stage;
    Array *last, *previous;              /* what the latest stage wrote, and what it read */
    const char *suffix;                  /* of the name of a stage's second block */
    bool is_wide;                        /* constant extents are int64 */
    int symbolic_extents, large_extents; /* how many more it may have */
    bool is_small;                       /* it never has either */
    Text body;
} Kernel;

/* One block in its loops. The axes are v0, v1..., and the loops i0, i1... */
typedef struct {
    const Array *output;
    Extent extents[MAX_AXES];
    int spatial, reduce;
    /* The loop `partial` may start late, take steps, stop early or end with the loop before it. */
    int partial, start, step, shortfall;
    bool is_triangular;
    const char *end;   /* of the loop `partial`, in the place of its extent */
    bool is_ordered;   /* its loops must stay as plainly written */
    bool is_scan;      /* its first axis says so */
    const char *where; /* over the loops' variables */
    const char *guard; /* the same, as an `if` around the block */
    const char *init, *body;
} Nest;

#define FORMAT(...) arena_printf(k->arena, __VA_ARGS__)

/* kernel.c */
Extent random_extent(Kernel *k);
const char *random_dtype(Kernel *k);
bool is_float(const Array *array);
const char *constant(Kernel *k, const Array *like, int value);
const char *spell(Kernel *k, Extent extent, int more);
Array *add_array(Kernel *k, const char *prefix, Array like, bool is_param);
Array *add_result(Kernel *k, Array like);
/* The array at the axes v0, v1...; but for `index` in the dimension `dim`. */
const char *at(Kernel *k, const Array *array);
const char *at_but(Kernel *k, const Array *array, int dim, const char *index);
Array *add_indices(Kernel *k, const char *prefix, Extent length); /* a parameter */
Nest nest_over(const Array *output);
void add_line(Kernel *k, int depth, const char *lines);
void add_nest(Kernel *k, Nest nest);

void add_store(Kernel *k, const Array *out, const char *value); /* to every element */

/* A stage reads `in`, which has at least one dimension. */
typedef void (*Stage)(Kernel *k, const Array *in);

/* operators.c */
Stage random_operator(Kernel *k);
void add_reshape(Kernel *k, const Array *in); /* of any rank */

/* bare_loops.c */
void add_bare_loops(Kernel *k, const Array *in);

/* constructs.c */
Stage random_construct(Kernel *k);
Array *add_view(Kernel *k, Array *base);

#endif
