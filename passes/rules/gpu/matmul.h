/* The paths of gpu.Matmul besides its plain tiling. Each declines what does not suit it. */
#ifndef PASSES_RULES_GPU_MATMUL_H
#define PASSES_RULES_GPU_MATMUL_H

#include "passes/rules/contraction.h"
#include "passes/rules/gpu/family.h"

typedef void MatmulPath(Schedule *s, const RuleRun *run, const Contraction *c);

MatmulPath matmul_on_wmma;      /* CUDA's tensor cores, for float16 and int8 */
MatmulPath matmul_on_simdgroup; /* Metal's matrices, for float16 */
MatmulPath matmul_for_prefill; /* Adreno: a symbolic number of rows, by weights stored in columns */

/* Tiles the two innermost loops of `block` by a matrix unit's side. Returns the tile's row and
 * column, and then the row within it: the loop to tensorize. */
const Value *tile_for_matrix_unit(Schedule *s, Value block, int64_t side);

#endif
