/* How to cut a product into register tiles: which operand to pack, and the size of a tile. */
#ifndef PASSES_RULES_CPU_TILING_H
#define PASSES_RULES_CPU_TILING_H

#include "passes/rules/cpu/plan.h"

enum { DOT_TERMS = 4 };
typedef struct {
    const char *intrinsic; /* or NULL */
    bool widens;           /* it holds more of each operand in registers, such as its bytes apart */
} DotProduct;

/* One operand is packed and loaded in vectors along the columns; the other is read in place, one
 * element for each row, and broadcast. */
typedef struct {
    int packed, other; /* which reads have the columns and the rows */
    int row, column;   /* axes */
    AxisSet row_axes;  /* the spatial axes that the packed operand does not use */
    bool rows_slide;   /* they are a window on their buffer */
    bool rows_overlap; /* with their neighbours along the image's lines */
    int first_term;    /* a reduce axis to run outside the others, or -1 */
    int64_t group;     /* of a grouped convolution: the columns that share their rows; else 0 */
    int64_t lanes;
    DotProduct dot;      /* takes the last axis, DOT_TERMS at a time */
    Value rows, vectors; /* of a tile */
    double cycles;       /* of the cheapest tile, by the model */
    bool is_constant;    /* the column operand is packed once for all calls */
    bool streams; /* the column operand is used too seldom to repay packing, and read in place */
    bool columns_slide; /* it is a window whose columns are contiguous, and read in place */
} Tiling;

/* The cheapest by a model of the CPU, or while tuning any. Declines a product with too few rows. */
Tiling choose_tiling(Plan *p, Value block);

DotProduct dot_product_for(Plan *p, const Block *block, const Tiling *t);

/* A long sum is taken in blocks, so that a block of the panels stays in a cache. */
typedef struct {
    int axis;      /* the reduce axis that is cut, or -1 */
    Value size;    /* along that axis */
    int64_t terms; /* in a block, or in the whole sum; a dot product's count as one */
} TermBlock;
TermBlock choose_term_block(Plan *p, const Block *block, const Tiling *t);

static inline int64_t tile_width(const Tiling *t)
{
    return t->vectors.integer * t->lanes;
}

static inline bool packs_columns(const Tiling *t)
{
    return !t->streams && !t->columns_slide;
}

/* What becomes of the rows that do not fill a tile. */
typedef enum {
    TAIL_NONE,
    TAIL_PADDED,  /* the operand is copied, with rows of zeros */
    TAIL_SHORTER, /* they get a tile of their own: a copy of windows would be many times the image
                   */
} RowTail;
RowTail row_tail(const Block *block, const Tiling *t);
/* With TAIL_SHORTER: whole tiles, and one shorter one; or two, if that one would be too short. Each
 * is a loop of its own, since TVM splits none that starts after 0. */
typedef struct {
    int64_t whole, shorter[2]; /* 0 for none */
} LineCut;
LineCut cut_line(int64_t line, int64_t rows);
double line_cycles(LineCut cut, int64_t rows, int64_t vectors); /* for one term */
bool fits_registers(const Cpu *cpu, int64_t rows, int64_t vectors, bool widens);
/* TVM puts a larger one on the heap, where it is stored before it is copied to its place. */
bool tile_fits_stack(const Cpu *cpu, const Tiling *t);
bool pads_columns(const Block *block, const Tiling *t);

#endif
