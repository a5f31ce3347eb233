/* Index maps as TVM serialises objects: see node_graph.h. A JSON trace holds such a text in a
 * string. */
#ifndef PASSES_SCRIPT_TRACE_OBJECT_GRAPH_H
#define PASSES_SCRIPT_TRACE_OBJECT_GRAPH_H

#include "ir/arith/index_map.h"
#include "ir/base/text.h"

/* NULL if the map holds an expression that has no such form here, as a load does. */
const char *object_graph_write(Arena *arena, const IndexMap *map);

/* NULL, with the reason in `*problem`, if the text is no index map that we can read. */
const IndexMap *object_graph_read(Arena *arena, const char *text, const char **problem);

const char *op_node_type(Op op); /* "FloorDiv" */

/* A float as Python's json module writes it. */
void json_add_real(Text *out, double value);

#endif
