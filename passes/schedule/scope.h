/* Where a block stands, and TVM's structural conditions on it, which go by declared regions.
 *
 * A scope is a block together with the blocks directly under it. Each require_* refuses with the
 * reason when its condition does not hold. What the bodies really do is in ir/analysis/. */
#ifndef PASSES_SCHEDULE_SCOPE_H
#define PASSES_SCHEDULE_SCOPE_H

#include "ir/arith/interval.h"
#include "passes/schedule/schedule.h"

/* The nearest block around a loop or a block; refuses the root block. */
const Stmt *sch_scope(Schedule *s, const Stmt *node);
/* The loops around `node` within its scope, outermost first. */
Stmts sch_loops(Schedule *s, const Stmt *node);
Stmts sch_path(Schedule *s, const Stmt *node); /* all loops and blocks around it, outermost first */
int loops_down_to(Schedule *s, const Stmt *node); /* how many enclose it, itself included */
bool sch_encloses(Schedule *s, const Stmt *outer, const Stmt *node); /* a node encloses itself */
const Stmt *sch_common_ancestor(Schedule *s, Stmts nodes);

/* The loops around `node` below `top`, innermost first, passing through blocks; all if `top` is
 * NULL. */
Domain sch_loop_domain(Schedule *s, const Stmt *node, const Stmt *top);
Exprs sch_sizes(Schedule *s); /* the variables in the parameters' shapes */
/* A new analyzer that knows only that the function's symbolic sizes are not negative. */
Analyzer *sch_analyzer(Schedule *s);
/* One that also knows the ranges of the loops and axes around `node`, and those of `node` itself.
 */
Analyzer *sch_analyzer_at(Schedule *s, const Stmt *node);

/* The blocks of a scope that declare a write, or a read, of a buffer; in source order. */
Stmts scope_writers(Schedule *s, const Stmt *scope, const Buffer *buffer);
Stmts scope_readers(Schedule *s, const Stmt *scope, const Buffer *buffer);
/* Earlier blocks of its scope that write what it reads or writes; later ones that read or write
 * what it writes. */
Stmts sch_producers(Schedule *s, const Stmt *block);
Stmts sch_consumers(Schedule *s, const Stmt *block);

/* The block that allocates or matches the buffer, among those around `node`; NULL for a parameter.
 */
const Stmt *sch_buffer_owner(Schedule *s, const Stmt *node, const Buffer *buffer);

/* As attrs_find, but in constant time however many annotations steps have added. */
bool sch_has_annotation(Schedule *s, const Stmt *node, const char *key);

/* A declared region, chosen by position or by its buffer's name; refuses one that is not there. */
int sch_region_index(Schedule *s, const Stmt *block, bool is_write, Value index_or_name);

/* Reads ("read", 0), ("write", 1), a buffer's name, or a position among reads and then writes.
 * Leaves the first form in `*selector`, for the trace. */
typedef struct {
    const Buffer *buffer;
    bool is_write;
    int index;
} BufferChoice;
BufferChoice sch_choose_buffer(Schedule *s, const Stmt *block, Value *selector);

/* Complete: only spatial axes, the only writer of its outputs, and reads none of them.
 * Reduction: an init, only spatial and reduce axes, the only writer, and no reduce axis in the
 * indices that it writes. */
bool is_complete_block(Schedule *s, const Stmt *block);
bool is_reduction_block(Schedule *s, const Stmt *block);
void require_complete_block(Schedule *s, const Stmt *block);
void require_reduction_block(Schedule *s, const Stmt *block);
void require_complete_or_reduction_block(Schedule *s, const Stmt *block);
/* Every block under the loop is complete or a reduction, counting only the writers under it. */
void require_compact_dataflow(Schedule *s, const Stmt *loop);

/* It writes a buffer that its scope does not allocate. */
bool is_output_block(Schedule *s, const Stmt *block);
bool declares_output(Schedule *s, const Stmt *block); /* by its T.writes alone */
void require_not_output_block(Schedule *s, const Stmt *block);

/* Its bindings are an iterator map of the loops below `top`; of all in its scope, if that is NULL.
 */
bool is_affine_binding(Schedule *s, const Stmt *block, const Stmt *top);
void require_affine_binding(Schedule *s, const Stmt *block, const Stmt *top);
/* Each axis is bound to the loop at the same position. */
bool is_trivial_binding(Schedule *s, const Stmt *block);
/* And those loops are serial, hold nothing else and span the axes from 0, with no guard. Two
 * symbolic extents are not compared. */
bool has_own_loops(Schedule *s, const Stmt *block);

/* The scope of `node`, which must be a pipeline of stages: no block overwrites what an earlier one
 * reads, and producers cover what their consumers read. */
const Stmt *require_stage_pipeline(Schedule *s, const Stmt *node);

/* The kinds of axis that a loop's variable is bound to in the blocks under it: bits 1 << AxisKind.
 */
unsigned loop_axis_kinds(Arena *arena, const Stmt *loop);

#endif
