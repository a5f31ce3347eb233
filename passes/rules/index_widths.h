/* When a rule should start with widen_indices. */
#ifndef PASSES_RULES_INDEX_WIDTHS_H
#define PASSES_RULES_INDEX_WIDTHS_H

#include "ir/stmt.h"

/* Whether the int32 and int64 of the `written` function meet in `scheduled` where TVM may fail. */
bool index_widths_clash(const Func *written, const Func *scheduled);

#endif
