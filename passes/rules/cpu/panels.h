/* The buffers around a tiled product: padded and packed operands, and its accumulators. */
#ifndef PASSES_RULES_CPU_PANELS_H
#define PASSES_RULES_CPU_PANELS_H

#include "passes/rules/cpu/tiling.h"

typedef struct {
    Value writer;       /* copies the accumulators out, through the epilogue */
    Values packers;     /* fill the packed operands, through the stages that fed those */
    Buffers unpacked;   /* the other operands */
    bool keeps_padding; /* the stages of a band read the padded scores, so there is no epilogue */
} Copies;

/* pointwise.c. Leaves any other product as it is. */
void recast_as_matmul(Plan *p, Value block);

/* Pads the block to whole tiles, and adds the copies; their loops are yet to be scheduled.
 * `is_scores` for the first product of a band. */
Copies make_copies(Plan *p, Value block, const Tiling *t, bool is_scores);
/* Fills one contiguous panel for each tile's columns: in `task`, or before all tasks if that is
 * ABSENT. Constant panels are laid out in the order of their `blocks`. */
void pack_panels(Plan *p, Value block, const Tiling *t, TermBlock blocks, Value pack, Value task,
                 bool has_all_panels);
/* Moves the columns of the accumulators last, so that their vectors are contiguous. */
void lay_out_accumulators(Schedule *s, Value block, const Tiling *t);
/* Rows are read in place, past mere copies; any other stage that makes them takes in its inputs,
 * and runs in the loop `row_tile` unless that is ABSENT. */
void prepare_rows(Plan *p, const Buffer *rows, Value row_tile);
/* An index map of the block's first `rank` axes, which makes one of each run of `axes`. */
Value joining_map(Schedule *s, const Block *block, AxisSet axes, int rank);

#endif
