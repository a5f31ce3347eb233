/* TVM's serialised objects, of any release: a JSON list of nodes that refer to others by position.
 *
 * A node is {"type", "data"}; in older releases {"type_key", "attrs"}, with each field a string.
 * The namespaces of types change too, so only a type's last word counts. Each function takes NULL
 * for a node, and gives NULL or "" for what is not there. */
#ifndef PASSES_SCRIPT_TRACE_NODE_GRAPH_H
#define PASSES_SCRIPT_TRACE_NODE_GRAPH_H

#include "passes/script/document.h"

typedef struct {
    Docs nodes;
    const Doc *root;
    bool boxes_integers; /* from 0.27, the value of an IntImm is a node of its own */
} NodeGraph;

NodeGraph node_graph_of(const Doc *document);

int graph_position(const NodeGraph *graph,
                   const Doc *reference); /* 0, which is None, if it is none */
const Doc *graph_node(const NodeGraph *graph, const Doc *reference);

const char *graph_type(const Doc *node); /* "FloorDiv" */
const Doc *graph_field(const Doc *node, const char *key);
const Doc *graph_child(const NodeGraph *graph, const Doc *node, const char *key);
Docs graph_items(const Doc *array); /* references */

/* Of a field that is a string, or refers to one. */
const char *graph_string(const NodeGraph *graph, const Doc *node, const char *key);
const char *graph_operator(const NodeGraph *graph, const Doc *call); /* "exp" */
const char *graph_dtype(const NodeGraph *graph, const Doc *node);
Value graph_constant(const NodeGraph *graph, const Doc *node); /* of an IntImm or a FloatImm */

#endif
