/* A workload is `[hash, text]`, where the text is base64 of a length and a graph of nodes. */
#include "passes/tune/workload.h"

#include "ir/base/map.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/script/trace/node_graph.h"
#include "passes/script/trace/object_graph.h"
#include "passes/tune/hash.h"
#include "passes/tune/line_scanner.h"

#include <stdlib.h>

enum { MOST_HASHES = 1 << 20, DEEPEST = 1000 };

typedef struct {
    Visitor base;
    Arena *scratch;
    Ints hashes;
    Map numbers;   /* of the variables and buffers of one store, as they are met */
    uint64_t hash; /* of the node that is open, with its children so far */
    NodeGraph graph;
    int depth;
} Collector;

static uint64_t keep(Collector *c, uint64_t hash)
{
    PUSH(c->scratch, c->hashes, (int64_t)hash);
    return hash;
}

static uint64_t numbered(Collector *c, const char *kind, const void *identity)
{
    if (!map_get(&c->numbers, identity))
        map_put(c->scratch, &c->numbers, identity, id_key(c->numbers.count + 1));
    return hash_mix(hash_text(0, kind), (uintptr_t)map_get(&c->numbers, identity));
}

static uint64_t constant(Collector *c, double value)
{
    return hash_text(0, arena_printf(c->scratch, "%.6g", value));
}

static int compare_ints(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static Fingerprint finish(Arena *arena, Collector *c)
{
    Fingerprint print = {.hashes = c->hashes};
    UNSHARE(arena, print.hashes);
    arena_free(c->scratch);
    qsort(print.hashes.items, (size_t)print.hashes.count, sizeof(int64_t), compare_ints);
    EACH (i, print.hashes)
        print.sum += (uint64_t)print.hashes.items[i];
    return print;
}

/* Of a function. */

static uint64_t expr_head(Collector *c, const Expr *e)
{
    return e->kind == EXPR_INT      ? constant(c, (double)e->value)
           : e->kind == EXPR_FLOAT  ? constant(c, e->real)
           : e->kind == EXPR_VAR    ? numbered(c, "var", e)
           : e->kind == EXPR_LOAD   ? numbered(c, "buffer", e->buffer)
           : e->kind == EXPR_BINARY ? hash_text(0, op_node_type(e->op))
           : e->kind == EXPR_CALL   ? hash_text(0, builtins[e->builtin].name)
                                    : 0;
}

static void collect_expr(Visitor *v, const Expr *e)
{
    Collector *c = (Collector *)v;
    const uint64_t outer = c->hash;
    c->hash = expr_head(c, e);
    expr_walk(v, e);
    c->hash = hash_mix(outer, keep(c, c->hash));
}

Fingerprint func_fingerprint(Arena *arena, const Func *func)
{
    Collector c = {{.expr = collect_expr}, .scratch = arena_new()};
    const Stmts nodes =
        find_stmts(c.scratch, func->body,
                   (NodeQuery){.kinds = KIND(STMT_BLOCK) | KIND(STMT_FOR) | KIND(STMT_STORE)});
    EACH (i, nodes) {
        const Stmt *s = nodes.items[i];
        c.numbers = (Map){0};
        c.hash = s->kind == STMT_BLOCK ? hash_text(0, s->block->name)
                 : s->kind == STMT_FOR ? hash_text(0, "For")
                                       : numbered(&c, "buffer", s->store.buffer);
        if (s->kind == STMT_FOR)
            collect_expr(&c.base, s->loop.extent);
        else if (s->kind == STMT_STORE)
            stmt_walk(&c.base, s);
        keep(&c, c.hash);
    }
    return finish(arena, &c);
}

/* Of a graph. */

static uint64_t node_head(Collector *c, const Doc *node)
{
    const char *type = graph_type(node);
    if (same_text(type, "IntImm") || same_text(type, "FloatImm")) {
        const Value value = graph_constant(&c->graph, node);
        return constant(c, value.kind & (V_INT | V_FLOAT) ? value_real(value) : 0);
    }
    if (same_text(type, "Var") || same_text(type, "SizeVar"))
        return numbered(c, "var", node);
    if (same_text(type, "Call"))
        return hash_text(0, graph_operator(&c->graph, node));
    if (graph_field(node, "b"))
        return hash_text(0, type);
    const Doc *buffer =
        graph_child(&c->graph, node, graph_field(node, "source") ? "source" : "buffer");
    return buffer ? numbered(c, "buffer", buffer) : 0;
}

/* Its children come in the order of expr_walk and stmt_walk. */
static uint64_t collect_node(Collector *c, const Doc *node)
{
    static const char *const lists[] = {"indices", "args"};
    static const char *const fields[] = {"condition", "true_value", "false_value",
                                         "a",         "b",          "value"};
    if (!node || c->depth > DEEPEST || c->hashes.count > MOST_HASHES)
        return 0;
    uint64_t hash = node_head(c, node);
    c->depth++;
    for (int i = 0; i < COUNT_OF(lists); i++) {
        const Docs items = graph_items(graph_child(&c->graph, node, lists[i]));
        EACH (k, items)
            hash = hash_mix(hash, collect_node(c, graph_node(&c->graph, items.items[k])));
    }
    for (int i = 0; !strstr(graph_type(node), "Imm") && i < COUNT_OF(fields); i++)
        if (graph_field(node, fields[i]))
            hash = hash_mix(hash, collect_node(c, graph_child(&c->graph, node, fields[i])));
    c->depth--;
    return keep(c, hash);
}

static void collect_statement(Collector *c, const Doc *node)
{
    const char *type = graph_type(node);
    c->numbers = (Map){0};
    if (same_text(type, "BufferStore"))
        collect_node(c, node);
    else if (same_text(type, "For"))
        keep(c, hash_mix(hash_text(0, "For"),
                         collect_node(c, graph_child(&c->graph, node, "extent"))));
    else if (same_text(type, "SBlock") || same_text(type, "Block"))
        keep(c, hash_text(0, graph_string(&c->graph, node, "name_hint")));
}

static Text base64_decoded(Arena *arena, Span span)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char values[256] = {0}; /* plus one */
    for (int i = 0; digits[i]; i++)
        values[(unsigned char)digits[i]] = (unsigned char)(i + 1);
    Text out = {.arena = arena};
    text_reserve(&out, span.length + 1);
    const unsigned char *text = (const unsigned char *)span_start(span);
    for (uint32_t i = 0, bits = 0, count = 0; i < span.length; i++) {
        if (!values[text[i]])
            continue;
        bits = (bits << 6 | (values[text[i]] - 1U)) & 0xFFFF;
        count += 6;
        if (count >= 8)
            out.data[out.length++] = (char)(bits >> (count -= 8));
    }
    return out;
}

static const Doc *graph_of(Arena *arena, Span line)
{
    enum { LENGTH_BYTES = 8 };
    LineScanner s = {line.source, span_start(line), .end = span_start(line) + line.length};
    scan_expect(&s, '[');
    scan_value(&s);
    scan_expect(&s, ',');
    Text bytes = base64_decoded(arena, scan_value(&s));
    if (s.has_failed || bytes.length <= LENGTH_BYTES)
        return NULL;
    const Source source = {"<workload>", text_string(&bytes) + LENGTH_BYTES,
                           .length = bytes.length - LENGTH_BYTES};
    return json_document_read(
        arena, (Span){arena_copy(arena, &source, sizeof source), 0, (uint32_t)source.length});
}

void workload_decode(Arena *arena, Workload *workload)
{
    if (workload->is_decoded)
        return;
    Collector c = {.scratch = arena_new()};
    c.graph = node_graph_of(workload->line.source ? graph_of(c.scratch, workload->line) : NULL);
    EACH (i, c.graph.nodes)
        collect_statement(&c, c.graph.nodes.items[i]);
    workload->fingerprint = finish(arena, &c);
    workload->is_decoded = true;
}

/* Jaccard's index of the two multisets. */
double fingerprint_likeness(const Fingerprint *a, const Fingerprint *b)
{
    int shared = 0;
    for (int i = 0, k = 0; i < a->hashes.count && k < b->hashes.count;) {
        const int64_t x = a->hashes.items[i], y = b->hashes.items[k];
        shared += x == y;
        i += x <= y;
        k += y <= x;
    }
    return shared ? (double)shared / (a->hashes.count + b->hashes.count - shared) : 0;
}
