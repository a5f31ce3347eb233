/* The real accesses of the function, for rewrites whose guards depend on them. */
#ifndef PASSES_REWRITE_ACCESSES_H
#define PASSES_REWRITE_ACCESSES_H

#include "ir/analysis/dependence.h"
#include "ir/analysis/premises.h"
#include "passes/schedule/schedule.h"

Accesses sch_accesses_of(Schedule *s, const Stmt *node); /* a loop or a block */
Accesses sch_accesses_to(Schedule *s, const Buffer *buffer);
/* The access, with what is known of the sizes among its guards. */
Access with_known_sizes(Schedule *s, Access access);

#endif
