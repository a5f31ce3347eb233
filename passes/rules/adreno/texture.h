/* What the Adreno rules share. A texture is read and written a vector at a time, along the buffer's
 * innermost dimension, so the loop that runs along it is vectorised and the others go to threads.
 */
#ifndef PASSES_RULES_ADRENO_TEXTURE_H
#define PASSES_RULES_ADRENO_TEXTURE_H

#include "passes/rules/gpu/threads.h"

enum { ADRENO_THREADS = 256 };

/* The position of the loop that the region's last index follows, as `v` or `v % n`; or declines. */
int innermost_loop_of(Schedule *s, Value block, Region region);

bool is_conditional(const Stmt *block);
/* One buffer in, and one out, along spatial axes only. */
bool is_unary_map(Schedule *s, Value block);
bool is_padding(Schedule *s, Value block);

/* A thread for each vector of the block's output. */
void map_output_vectors(Schedule *s, Value block);
/* Inlines what it can of `blocks`, except padding, and maps the others. */
void inline_or_map(Schedule *s, Values blocks);

#endif
