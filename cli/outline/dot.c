/* Outlines for Graphviz: the innermost blocks and the parameters, joined by the buffers that flow
 * between them. */
#include "cli/outline/outline.h"
#include "ir/base/map.h"

typedef struct {
    Text *out;
    int node_count;
    Map writers; /* buffer => Ints: the nodes that have written it so far */
    Map sources; /* match-buffer => the buffer that it is a view of */
} Graph;

static void add_label(Text *out, const char *text)
{
    text_add(out, "label=\"");
    for (const char *c = text; *c; c++) {
        if (*c == '"' || *c == '\\')
            text_add_char(out, '\\');
        if (*c == '\n' || *c == '\r')
            text_add(out, "\\n");
        else if (*c == '&')
            text_add(out, "&amp;");
        else
            text_add_char(out, *c);
    }
    text_add_char(out, '"');
}

static int add_node(Graph *g, const char *label, const char *shape)
{
    text_printf(g->out, "    n%d [shape=%s, ", g->node_count, shape);
    add_label(g->out, label);
    text_add(g->out, "];\n");
    return g->node_count++;
}

static const Buffer *source_of(const Graph *g, const Buffer *buffer)
{
    const Buffer *source = map_get(&g->sources, buffer);
    return source ? source : buffer;
}

static Ints *writers_of(Graph *g, const Buffer *buffer)
{
    Ints *writers = map_get(&g->writers, buffer);
    if (!writers)
        map_put(g->out->arena, &g->writers, buffer, writers = NEW(g->out->arena, Ints));
    return writers;
}

static void add_edge(Graph *g, int64_t from, int to, const Buffer *label)
{
    text_printf(g->out, "    n%d -> n%d", (int)from, to);
    if (label) {
        text_add(g->out, " [");
        add_label(g->out, label->name);
        text_add_char(g->out, ']');
    }
    text_add(g->out, ";\n");
}

static void add_block(Graph *g, const OutlineNode *node, const Map *params)
{
    const Block *block = node->stmt->block;
    const int self = add_node(g, node->selector, "box");
    EACH (i, block->reads) {
        if (regions_find(block->reads, block->reads.items[i].buffer) < i)
            continue;
        const Buffer *buffer = source_of(g, block->reads.items[i].buffer);
        const Ints writers = *writers_of(g, buffer);
        const int *param = map_get(params, buffer);
        if (param && writers.count == 0)
            add_edge(g, *param, self, NULL);
        EACH (k, writers)
            add_edge(g, writers.items[k], self, buffer);
    }
    EACH (i, block->writes) {
        const Buffer *buffer = source_of(g, block->writes.items[i].buffer);
        Ints *writers = writers_of(g, buffer);
        const int *param = map_get(params, buffer);
        if (writers->count > 0 && LAST(*writers) == self)
            continue;
        PUSH(g->out->arena, *writers, self);
        if (param)
            add_edge(g, self, *param, NULL);
    }
}

static void add_blocks(Graph *g, OutlineNodes nodes, const Map *params)
{
    EACH (i, nodes) {
        const Stmt *s = nodes.items[i]->stmt;
        if (s->kind == STMT_BLOCK && !(s->block->body->holds & HAS_BLOCK)) {
            add_block(g, nodes.items[i], params);
            continue;
        }
        for (int k = 0; s->kind == STMT_BLOCK && k < s->block->matches.count; k++) {
            const Match *match = &s->block->matches.items[k];
            map_put(g->out->arena, &g->sources, match->buffer, source_of(g, match->source.buffer));
        }
        add_blocks(g, nodes.items[i]->children, params);
    }
}

static void add_function(Graph *g, const Outline *outline, int number)
{
    Arena *arena = g->out->arena;
    text_printf(g->out, "  subgraph cluster_%d {\n    ", number);
    add_label(g->out, outline->func->name);
    text_add(g->out, ";\n");
    Map params = {0}; /* buffer => its node */
    EACH (i, outline->func->params) {
        const Buffer *buffer = outline->func->params.items[i].buffer;
        if (!buffer)
            continue;
        const int node = add_node(g, buffer_summary(arena, buffer), "ellipse");
        map_put(arena, &params, buffer, arena_copy(arena, &node, sizeof node));
    }
    add_blocks(g, outline->nodes, &params);
    text_add(g->out, "  }\n");
}

void outlines_add_dot(Text *out, Outlines outlines)
{
    Graph graph = {.out = out};
    text_add(out, "digraph {\n");
    EACH (i, outlines)
        add_function(&graph, &outlines.items[i], i);
    text_add(out, "}\n");
}
