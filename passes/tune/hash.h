/* Hashes that databases keep, so none of them may ever change. */
#ifndef PASSES_TUNE_HASH_H
#define PASSES_TUNE_HASH_H

#include "ir/stmt.h"

uint64_t hash_mix(uint64_t hash, uint64_t more);
uint64_t hash_text(uint64_t hash, const char *text);
const char *hash_digits(Arena *arena, uint64_t hash); /* sixteen, in hexadecimal */

/* Of what a function computes and how. It ignores all names but those of callees, the function's
 * attributes and the regions that blocks declare. */
uint64_t func_hash(const Func *func);

#endif
