/* The regions that a block touches, as TVM infers them for T.reads and T.writes. */
#ifndef IR_ANALYSIS_REGIONS_H
#define IR_ANALYSIS_REGIONS_H

#include "ir/arith/interval.h"
#include "ir/stmt.h"

/* From the block's init and body; an opaque use (`A.data`) both reads and writes the whole buffer.
 * What the block allocates is left out, and a match-buffer counts as its source. */
void block_infer_regions(Arena *arena, const Block *block, Regions *reads, Regions *writes);

/* What `region` spans as `domain` ranges where `predicate` holds: at most, and at least. The
 * predicate may be NULL. The lower bound is empty in each dimension if nothing can be promised. */
Intervals region_upper_bound(Analyzer *an, Region region, Domain domain, const Expr *predicate);
Intervals region_lower_bound(Analyzer *an, Region region, Domain domain, const Expr *predicate);

#endif
