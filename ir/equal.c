/* Walks two trees in step, pairing variables and buffers one to one: anew where they are bound,
 * and otherwise where they are first met. */
#include "ir/equal.h"

#include "ir/allocations.h"
#include "ir/base/map.h"
#include "ir/base/text.h"

#include <math.h>

typedef struct {
    Arena *arena;
    Map forward, backward;
    Exprs layout_vars; /* those of the first side that a stride or an offset has defined */
} Pairing;

#define ALL_EQUAL(pairing, equal, first, second)                                                   \
    do {                                                                                           \
        if ((first).count != (second).count)                                                       \
            return false;                                                                          \
        EACH (item_, first)                                                                        \
            if (!equal(pairing, (first).items[item_], (second).items[item_]))                      \
                return false;                                                                      \
    } while (0)

static bool same_expr(Pairing *p, const Expr *a, const Expr *b);
static bool same_stmt(Pairing *p, const Stmt *a, const Stmt *b);

static bool same_optional_text(const char *a, const char *b)
{
    return a && b ? same_text(a, b) : a == b;
}

static bool same_real(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void pair(Pairing *p, const void *a, const void *b)
{
    map_put(p->arena, &p->forward, a, b);
    map_put(p->arena, &p->backward, b, a);
}

static bool are_new(const Pairing *p, const void *a, const void *b)
{
    return !map_get(&p->forward, a) && !map_get(&p->backward, b);
}

static bool are_paired(const Pairing *p, const void *a, const void *b)
{
    return map_get(&p->forward, a) == b && map_get(&p->backward, b) == a;
}

static bool bind_vars(Pairing *p, const Expr *a, const Expr *b)
{
    pair(p, a, b);
    return dtype_equal(a->dtype, b->dtype) &&
           same_optional_text(a->pointer_scope, b->pointer_scope) &&
           (!a->pointer_scope || dtype_equal(a->pointee, b->pointee));
}

static bool same_exprs(Pairing *p, Exprs a, Exprs b)
{
    ALL_EQUAL(p, same_expr, a, b);
    return true;
}

/* A stride or an offset that is left unnamed has no written type: it counts only where it is used.
 */
static bool same_layout_value(Pairing *p, const Expr *a, const Expr *b)
{
    if (!a || !b || a->kind != EXPR_VAR || b->kind != EXPR_VAR || !are_new(p, a, b))
        return same_expr(p, a, b);
    pair(p, a, b);
    PUSH(p->arena, p->layout_vars, a);
    return true;
}

static bool bind_buffers(Pairing *p, const Buffer *a, const Buffer *b)
{
    pair(p, a, b);
    ALL_EQUAL(p, same_expr, a->shape, b->shape);
    ALL_EQUAL(p, same_layout_value, a->strides, b->strides);
    return dtype_equal(a->dtype, b->dtype) && scope_equal(a->scope, b->scope) &&
           a->align == b->align &&
           (a->offset_factor == b->offset_factor ||
            (a->offset_factor <= 1 && b->offset_factor <= 1)) &&
           same_optional_text(a->options, b->options) &&
           same_layout_value(p, a->elem_offset, b->elem_offset) && same_expr(p, a->data, b->data);
}

static bool same_buffer(Pairing *p, const Buffer *a, const Buffer *b)
{
    return are_paired(p, a, b) || (are_new(p, a, b) && bind_buffers(p, a, b));
}

static bool same_reducer(Pairing *p, const Expr *a, const Expr *b)
{
    if (a->split != b->split)
        return false;
    for (int i = 0; i < 2 * a->split; i++)
        if (!bind_vars(p, a->args.items[i], b->args.items[i]))
            return false;
    return same_exprs(p, a->args, b->args);
}

/* Either may be NULL, here and in same_stmt. */
static bool same_expr(Pairing *p, const Expr *a, const Expr *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || !dtype_equal(a->dtype, b->dtype))
        return false;
    switch (a->kind) {
    case EXPR_INT:
        return a->value == b->value;
    case EXPR_FLOAT:
        return same_real(a->real, b->real);
    case EXPR_STRING:
        return same_text(a->string, b->string);
    case EXPR_VAR:
        return are_paired(p, a, b) || (are_new(p, a, b) && bind_vars(p, a, b));
    case EXPR_BINARY:
        return a->op == b->op && same_expr(p, a->a, b->a) && same_expr(p, a->b, b->b);
    case EXPR_NOT:
    case EXPR_BIT_NOT:
    case EXPR_CAST:
    case EXPR_SELECT:
    case EXPR_RAMP:
    case EXPR_BROADCAST:
        return same_expr(p, a->a, b->a) && same_expr(p, a->b, b->b) && same_expr(p, a->c, b->c);
    case EXPR_LET:
        return same_expr(p, a->b, b->b) && bind_vars(p, a->a, b->a) && same_expr(p, a->c, b->c);
    case EXPR_LOAD:
    case EXPR_DATA:
        return same_buffer(p, a->buffer, b->buffer) && same_exprs(p, a->args, b->args);
    case EXPR_CALL:
        return a->builtin == b->builtin && same_optional_text(a->callee, b->callee) &&
               same_exprs(p, a->args, b->args);
    case EXPR_SHUFFLE:
        return a->split == b->split && same_exprs(p, a->args, b->args);
    case EXPR_REDUCER:
        return same_reducer(p, a, b);
    }
    return false;
}

static bool same_attrs(Pairing *p, Attrs a, Attrs b);

/* The dialects differ in whether True and 1 are plain values or expressions. */
static bool as_plain_number(const Attr *attr, DType *dtype, int64_t *value)
{
    *dtype = attr->kind == ATTR_EXPR   ? attr->expr->dtype
             : attr->kind == ATTR_BOOL ? DT_BOOL
                                       : DT_INT32;
    return attr_as_int(attr, value);
}

static bool same_attr(Pairing *p, const Attr *a, const Attr *b)
{
    DType a_type, b_type;
    int64_t a_value, b_value;
    if (as_plain_number(a, &a_type, &a_value) && as_plain_number(b, &b_type, &b_value))
        return a_value == b_value && dtype_equal(a_type, b_type);
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case ATTR_NONE:
    case ATTR_BOOL:
    case ATTR_INT:
        break;
    case ATTR_FLOAT:
        return same_real(a->real, b->real);
    case ATTR_STRING:
    case ATTR_BUFFER:
    case ATTR_VERBATIM:
        return same_text(a->string, b->string);
    case ATTR_EXPR:
        return same_expr(p, a->expr, b->expr);
    case ATTR_ARRAY:
        ALL_EQUAL(p, same_attr, a->array, b->array);
        break;
    case ATTR_MAP:
    case ATTR_TARGET:
        return same_attrs(p, a->map, b->map);
    }
    return true;
}

static bool same_attrs(Pairing *p, Attrs a, Attrs b)
{
    EACH (i, a) {
        const Attr *other = attrs_find(b, a.items[i].key);
        if (!other || !same_attr(p, a.items[i].value, other))
            return false;
    }
    return a.count == b.count;
}

static bool same_range(Pairing *p, Range a, Range b)
{
    /* The type of an extent of 1, or of a start at 0, is not written down; nor that of a constant
     * extent which is added to a start that varies or is wider. */
    const bool are_equally_long = a.extent->kind == EXPR_INT &&
                                  expr_is_int(b.extent, a.extent->value) &&
                                  (a.extent->value == 1 || a.min->kind != EXPR_INT ||
                                   a.min->dtype.bits > a.extent->dtype.bits);
    const bool are_from_zero = expr_is_int(a.min, 0) && expr_is_int(b.min, 0);
    return (are_from_zero || same_expr(p, a.min, b.min)) &&
           (are_equally_long || same_expr(p, a.extent, b.extent));
}

static bool same_region(Pairing *p, Region a, Region b)
{
    ALL_EQUAL(p, same_range, a.ranges, b.ranges);
    return same_buffer(p, a.buffer, b.buffer);
}

static bool same_axis(Pairing *p, Axis a, Axis b)
{
    return a.kind == b.kind && same_range(p, a.domain, b.domain) &&
           same_expr(p, a.value, b.value) && bind_vars(p, a.var, b.var);
}

static bool same_match(Pairing *p, Match a, Match b)
{
    return same_region(p, a.source, b.source) && bind_buffers(p, a.buffer, b.buffer);
}

static bool same_block_parts(Pairing *p, const Block *a, const Block *b)
{
    ALL_EQUAL(p, same_axis, a->axes, b->axes);
    const Buffers allocs[] = {block_allocs(p->arena, a), block_allocs(p->arena, b)};
    ALL_EQUAL(p, bind_buffers, allocs[0], allocs[1]);
    ALL_EQUAL(p, same_match, a->matches, b->matches);
    ALL_EQUAL(p, same_region, a->reads, b->reads);
    ALL_EQUAL(p, same_region, a->writes, b->writes);
    return same_expr(p, a->predicate, b->predicate) && same_stmt(p, a->init, b->init) &&
           same_stmt(p, a->body, b->body);
}

/* The strides and offsets that a match defines end with its block; a copy defines them again. */
static bool same_block(Pairing *p, const Block *a, const Block *b)
{
    const int outer = p->layout_vars.count;
    const bool is_same = same_block_parts(p, a, b);
    for (int i = outer; i < p->layout_vars.count; i++) {
        const Expr *var = p->layout_vars.items[i];
        map_put(p->arena, &p->backward, map_get(&p->forward, var), NULL);
        map_put(p->arena, &p->forward, var, NULL);
    }
    TRUNCATE(p->layout_vars, outer);
    return is_same;
}

static bool same_loop(Pairing *p, const Loop *a, const Loop *b)
{
    return a->kind == b->kind && (a->kind != LOOP_THREAD || same_text(a->thread, b->thread)) &&
           same_range(p, (Range){a->min, a->extent}, (Range){b->min, b->extent}) &&
           same_expr(p, a->step, b->step) && bind_vars(p, a->var, b->var) &&
           same_stmt(p, a->body, b->body);
}

static const char *assertion_text(Arena *arena, const Stmt *s)
{
    Text text = {.arena = arena};
    text_printf(&text, "%s: ", s->assertion.error);
    EACH (i, s->assertion.message)
        text_add(&text, s->assertion.message.items[i]);
    return text_string(&text);
}

static bool same_stmt(Pairing *p, const Stmt *a, const Stmt *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind)
        return false;
    bool is_same = true;
    switch (a->kind) {
    case STMT_SEQ: {
        const Stmts first = stmt_parts(p->arena, a), second = stmt_parts(p->arena, b);
        ALL_EQUAL(p, same_stmt, first, second);
        break;
    }
    case STMT_FOR:
    case STMT_LAUNCH:
        is_same = same_loop(p, &a->loop, &b->loop);
        break;
    case STMT_BLOCK:
        is_same = same_text(a->block->name, b->block->name) && same_block(p, a->block, b->block);
        break;
    case STMT_STORE:
        return same_buffer(p, a->store.buffer, b->store.buffer) &&
               same_exprs(p, a->store.indices, b->store.indices) &&
               same_expr(p, a->store.value, b->store.value);
    case STMT_IF:
    case STMT_WHILE:
        return same_expr(p, a->branch.condition, b->branch.condition) &&
               same_stmt(p, a->branch.then, b->branch.then) &&
               same_stmt(p, a->branch.otherwise, b->branch.otherwise);
    case STMT_BIND:
        return same_expr(p, a->bind.value, b->bind.value) && bind_vars(p, a->bind.var, b->bind.var);
    case STMT_ALLOC:
    case STMT_DECL:
        is_same = bind_buffers(p, a->buffer, b->buffer);
        break;
    case STMT_ATTR:
        return same_text(a->attr.key, b->attr.key) && same_attr(p, a->attr.node, b->attr.node) &&
               same_expr(p, a->attr.value, b->attr.value) &&
               same_stmt(p, a->attr.body, b->attr.body);
    case STMT_ASSERT:
        return same_expr(p, a->assertion.condition, b->assertion.condition) &&
               same_text(assertion_text(p->arena, a), assertion_text(p->arena, b));
    case STMT_EVALUATE:
    case STMT_RETURN:
        return same_expr(p, a->value, b->value);
    case STMT_BREAK:
    case STMT_CONTINUE:
        break;
    }
    return is_same && same_attrs(p, a->annotations, b->annotations);
}

static bool same_param(Pairing *p, Param a, Param b)
{
    if (a.var && b.var)
        return same_expr(p, a.var, b.var);
    return a.buffer && b.buffer && bind_buffers(p, a.buffer, b.buffer);
}

/* The name of a root block is lost when it is left implicit, so it does not count. */
static bool same_body(Pairing *p, const Stmt *a, const Stmt *b)
{
    if (a->kind != STMT_BLOCK || b->kind != STMT_BLOCK)
        return same_stmt(p, a, b);
    return same_block(p, a->block, b->block) && same_attrs(p, a->annotations, b->annotations);
}

bool func_equal(Arena *arena, const Func *a, const Func *b)
{
    Pairing pairing = {.arena = arena};
    ALL_EQUAL(&pairing, same_param, a->params, b->params);
    return a->is_private == b->is_private && dtype_equal(a->result, b->result) &&
           same_attrs(&pairing, a->attrs, b->attrs) && same_body(&pairing, a->body, b->body);
}
