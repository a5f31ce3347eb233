/* When a rule should start with widen_indices. */
#ifndef PASSES_RULES_INDEX_WIDTHS_H
#define PASSES_RULES_INDEX_WIDTHS_H

#include "ir/stmt.h"

/* Whether int32 and int64 meet where TVM may fail, in what was `scheduled` of the `written`. */
bool index_widths_clash(const Func *written, const Func *scheduled);

#endif
