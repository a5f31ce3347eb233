/* The one place that knows how the releases differ. */
#include "passes/script/trace/node_graph.h"

#include "ir/base/text.h"

static const Doc *either(const Doc *map, const char *key, const char *other)
{
    const Doc *found = map ? doc_find(map, key) : NULL;
    return found || !map ? found : doc_find(map, other);
}

static const char *text_of(const Doc *doc)
{
    return doc && doc->kind == DOC_SCALAR ? doc->text : "";
}

static const char *last_word(const char *dotted)
{
    return strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted;
}

/* With or without quotes. */
static Value number_of(const Doc *doc)
{
    if (!doc || doc->kind != DOC_SCALAR)
        return NONE;
    Doc plain = *doc;
    plain.is_plain = true;
    return doc_scalar(&plain);
}

NodeGraph node_graph_of(const Doc *document)
{
    const Doc *nodes = document ? doc_find(document, "nodes") : NULL;
    NodeGraph graph = {nodes && nodes->kind == DOC_LIST ? nodes->items : (Docs){0},
                       .boxes_integers = true};
    graph.root = graph_node(&graph, either(document, "root_index", "root"));
    EACH (i, graph.nodes)
        if (same_text(graph_type(graph.nodes.items[i]), "IntImm"))
            graph.boxes_integers &=
                same_text(graph_type(graph_child(&graph, graph.nodes.items[i], "value")), "int");
    return graph;
}

int graph_position(const NodeGraph *graph, const Doc *reference)
{
    const Value value = number_of(reference);
    return value.kind == V_INT && value.integer > 0 && value.integer < graph->nodes.count
               ? (int)value.integer
               : 0;
}

const Doc *graph_node(const NodeGraph *graph, const Doc *reference)
{
    const int position = graph_position(graph, reference);
    return position ? graph->nodes.items[position] : NULL;
}

const char *graph_type(const Doc *node)
{
    return last_word(text_of(either(node, "type", "type_key")));
}

const Doc *graph_field(const Doc *node, const char *key)
{
    const Doc *fields = either(node, "attrs", "data");
    return fields ? doc_find(fields, key) : NULL;
}

const Doc *graph_child(const NodeGraph *graph, const Doc *node, const char *key)
{
    return graph_node(graph, graph_field(node, key));
}

Docs graph_items(const Doc *array)
{
    const Doc *items = same_text(graph_type(array), "Array") ? doc_find(array, "data") : NULL;
    return items && items->kind == DOC_LIST ? items->items : (Docs){0};
}

const char *graph_string(const NodeGraph *graph, const Doc *node, const char *key)
{
    const Doc *child = graph_child(graph, node, key);
    return text_of(child ? either(child, "data", "repr_str") : graph_field(node, key));
}

const char *graph_operator(const NodeGraph *graph, const Doc *call)
{
    return last_word(graph_string(graph, call, "op"));
}

const char *graph_dtype(const NodeGraph *graph, const Doc *node)
{
    const Doc *type = graph_child(graph, node, "ty");
    return text_of(graph_field(type ? type : node, "dtype"));
}

Value graph_constant(const NodeGraph *graph, const Doc *node)
{
    const bool is_boxed = graph->boxes_integers && same_text(graph_type(node), "IntImm");
    return number_of(is_boxed ? either(graph_child(graph, node, "value"), "data", "repr_str")
                              : graph_field(node, "value"));
}
