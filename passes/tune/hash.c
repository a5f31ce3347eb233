/* Variables and buffers count by the order in which they are met. Kinds of node count by a word,
 * not by their place in an enum. */
#include "passes/tune/hash.h"

#include "ir/base/map.h"
#include "ir/base/text.h"
#include "ir/visit.h"
#include "passes/script/trace/object_graph.h"

#include <inttypes.h>

uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    uint64_t x = (hash + 0x9E3779B97F4A7C15U) * 0xD6E8FEB86659FD93U ^ more;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93U;
    return x ^ x >> 29;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    uint64_t bytes = 0xCBF29CE484222325U; /* FNV-1a */
    for (; *text; text++)
        bytes = (bytes ^ (unsigned char)*text) * 0x100000001B3U;
    return hash_mix(hash, bytes);
}

const char *hash_digits(Arena *arena, uint64_t hash)
{
    return arena_printf(arena, "%016" PRIx64, hash);
}

typedef struct {
    Visitor base;
    Arena *arena;
    Map numbers;
    uint32_t count;
    uint64_t hash;
} Hasher;

static void add_number(Hasher *h, int64_t number)
{
    h->hash = hash_mix(h->hash, (uint64_t)number);
}

static void add_word(Hasher *h, const char *word)
{
    h->hash = hash_text(h->hash, word ? word : "");
}

static void add_real(Hasher *h, double real)
{
    uint64_t bits = 0;
    if (real == real)
        memcpy(&bits, &real, sizeof bits);
    h->hash = hash_mix(hash_text(h->hash, real == real ? "real" : "nan"), bits);
}

static void bind(Hasher *h, const void *var_or_buffer)
{
    map_put(h->arena, &h->numbers, var_or_buffer, id_key(++h->count));
}

/* True if it is met for the first time. */
static bool add_identity(Hasher *h, const void *var_or_buffer)
{
    const bool is_new = !map_get(&h->numbers, var_or_buffer);
    if (is_new)
        bind(h, var_or_buffer);
    add_number(h, (int64_t)(uintptr_t)map_get(&h->numbers, var_or_buffer));
    return is_new;
}

static void add_expr(Hasher *h, const Expr *e)
{
    if (e)
        h->base.expr(&h->base, e);
    else
        add_word(h, "none");
}

static void add_exprs(Hasher *h, Exprs list)
{
    add_number(h, list.count);
    EACH (i, list)
        add_expr(h, list.items[i]);
}

static void add_buffer(Hasher *h, const Buffer *buffer)
{
    if (!add_identity(h, buffer))
        return;
    add_word(h, DTYPE_NAME(buffer->dtype));
    add_word(h, buffer->scope.name);
    add_exprs(h, buffer->shape);
    add_exprs(h, buffer->strides);
    add_expr(h, buffer->elem_offset);
    add_expr(h, buffer->data);
}

/* Dialects differ in the type that they give to the 0 at which a loop starts. */
static void hash_expr(Visitor *v, const Expr *e)
{
    static const char *const kinds[] = {
        [EXPR_INT] = "int",         [EXPR_FLOAT] = "float",         [EXPR_STRING] = "string",
        [EXPR_VAR] = "var",         [EXPR_BINARY] = "binary",       [EXPR_NOT] = "not",
        [EXPR_BIT_NOT] = "bit_not", [EXPR_CAST] = "cast",           [EXPR_SELECT] = "select",
        [EXPR_RAMP] = "ramp",       [EXPR_BROADCAST] = "broadcast", [EXPR_LET] = "let",
        [EXPR_LOAD] = "load",       [EXPR_DATA] = "data",           [EXPR_CALL] = "call",
        [EXPR_SHUFFLE] = "shuffle", [EXPR_REDUCER] = "reducer"};
    Hasher *h = (Hasher *)v;
    add_word(h, kinds[e->kind]);
    if (e->kind != EXPR_INT || !dtype_is_index(e->dtype))
        add_word(h, DTYPE_NAME(e->dtype));
    if (e->kind == EXPR_INT)
        add_number(h, e->value);
    else if (e->kind == EXPR_FLOAT)
        add_real(h, e->real);
    else if (e->kind == EXPR_STRING)
        add_word(h, e->string);
    else if (e->kind == EXPR_VAR)
        add_identity(h, e);
    else if (e->kind == EXPR_BINARY)
        add_word(h, op_node_type(e->op));
    else if (e->kind == EXPR_LET)
        bind(h, e->a);
    else if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        add_buffer(h, e->buffer);
    else if (e->kind == EXPR_CALL)
        add_word(h, e->callee ? e->callee : builtins[e->builtin].name);
    expr_walk(v, e);
    add_word(h, "end");
}

static void add_attrs(Hasher *h, Attrs attrs);

static void add_attr(Hasher *h, const Attr *attr)
{
    int64_t integer;
    if (attr_as_int(attr, &integer))
        add_number(h, integer);
    else if (attr->kind == ATTR_FLOAT)
        add_real(h, attr->real);
    else if (attr_as_string(attr))
        add_word(h, attr_as_string(attr));
    else if (attr->kind == ATTR_EXPR)
        add_expr(h, attr->expr);
    else if (attr->kind == ATTR_MAP)
        add_attrs(h, attr->map);
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->array.count; i++)
        add_attr(h, attr->array.items[i]);
}

/* In any order. */
static void add_attrs(Hasher *h, Attrs attrs)
{
    const uint64_t before = h->hash;
    uint64_t sum = 0;
    EACH (i, attrs) {
        h->hash = hash_text(0, attrs.items[i].key);
        add_attr(h, attrs.items[i].value);
        sum += h->hash;
    }
    h->hash = hash_mix(before, sum);
}

static void add_range(Hasher *h, Range range)
{
    add_exprs(h, EXPRS(range.min, range.extent));
}

static void add_block(Hasher *h, const Block *block)
{
    static const char *const kinds[] = {[AXIS_SPATIAL] = "spatial",
                                        [AXIS_REDUCE] = "reduce",
                                        [AXIS_SCAN] = "scan",
                                        [AXIS_OPAQUE] = "opaque"};
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        add_word(h, kinds[axis->kind]);
        add_range(h, axis->domain);
        add_expr(h, axis->value);
        bind(h, axis->var);
    }
    add_expr(h, block->predicate);
    EACH (i, block->allocs)
        add_buffer(h, block->allocs.items[i]);
    EACH (i, block->matches) {
        const Match *match = &block->matches.items[i];
        add_buffer(h, match->source.buffer);
        EACH (k, match->source.ranges)
            add_range(h, match->source.ranges.items[k]);
        add_buffer(h, match->buffer);
    }
    visit_stmt(&h->base, block->init);
    add_word(h, "body");
    visit_stmt(&h->base, block->body);
}

static void add_loop_head(Hasher *h, const Loop *loop)
{
    static const char *const kinds[] = {[LOOP_SERIAL] = "serial",
                                        [LOOP_PARALLEL] = "parallel",
                                        [LOOP_VECTORIZED] = "vectorized",
                                        [LOOP_UNROLLED] = "unrolled"};
    add_word(h, loop->kind == LOOP_THREAD ? loop->thread : kinds[loop->kind]);
    bind(h, loop->var);
}

static void hash_stmt(Visitor *v, const Stmt *s)
{
    static const char *const kinds[] = {
        [STMT_FOR] = "for",       [STMT_BLOCK] = "block",   [STMT_STORE] = "store",
        [STMT_IF] = "if",         [STMT_WHILE] = "while",   [STMT_BIND] = "bind",
        [STMT_ALLOC] = "alloc",   [STMT_DECL] = "decl",     [STMT_LAUNCH] = "launch",
        [STMT_ATTR] = "attr",     [STMT_ASSERT] = "assert", [STMT_EVALUATE] = "evaluate",
        [STMT_RETURN] = "return", [STMT_BREAK] = "break",   [STMT_CONTINUE] = "continue"};
    Hasher *h = (Hasher *)v;
    if (s->kind == STMT_SEQ) { /* which leaves no mark, since it may be one of several runs */
        stmt_walk(v, s);
        return;
    }
    add_word(h, kinds[s->kind]);
    add_attrs(h, s->annotations);
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        add_loop_head(h, &s->loop);
    else if (s->kind == STMT_STORE)
        add_buffer(h, s->store.buffer);
    else if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        add_buffer(h, s->buffer);
    else if (s->kind == STMT_BIND)
        bind(h, s->bind.var);
    else if (s->kind == STMT_ATTR)
        add_word(h, s->attr.key);
    if (s->kind == STMT_BLOCK) {
        add_block(h, s->block);
    } else if (s->kind == STMT_IF) {
        add_expr(h, s->branch.condition);
        visit_stmt(v, s->branch.then);
        add_word(h, "else");
        visit_stmt(v, s->branch.otherwise);
    } else {
        stmt_walk(v, s);
    }
    add_word(h, "end");
}

uint64_t func_hash(const Func *func)
{
    Hasher h = {{hash_stmt, hash_expr}, .arena = arena_new()};
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        if (param.buffer)
            add_buffer(&h, param.buffer);
        else
            add_expr(&h, param.var);
    }
    visit_stmt(&h.base, func->body);
    arena_free(h.arena);
    return h.hash;
}
