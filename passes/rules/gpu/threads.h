/* The plainest uses of a GPU's threads, which several rules share. */
#ifndef PASSES_RULES_GPU_THREADS_H
#define PASSES_RULES_GPU_THREADS_H

#include "passes/rules/gpu/family.h"

/* One iteration of `loop` for each thread, in thread blocks of `threads`. */
void spread_over_grid(Schedule *s, Value loop, Value threads);

/* Whether the statement holds a loop bound to a thread axis, or a T.launch_thread. */
bool launches_threads(const Stmt *stmt);

/* The nests of blocks under the root that use no thread axis: TVM builds no kernel from them. */
Stmts host_nests(Schedule *s);
void warn_of_host_nests(Schedule *s);
void map_host_nests(Schedule *s, const RuleRun *run); /* as gpu.Fallback would, in its file */

#endif
