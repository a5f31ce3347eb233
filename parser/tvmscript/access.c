/* What can be asked of a buffer: elements, regions and members. */
#include "ir/arith/analyzer.h"
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

static bool is_simplest(const Expr *e)
{
    return e->kind == EXPR_INT || e->kind == EXPR_VAR;
}

/* Simplified, as in TVM. But a module keeps `0:e` and `a:a + e`, which is how a dump spells the
 * extent e, so that it prints as it was. */
const Expr *extent_between(Reader *r, const Expr *start, const Expr *stop)
{
    if (expr_is_op(stop, OP_ADD) && stop->a == start && (r->is_dumped || is_simplest(stop->b)))
        return stop->b;
    const Expr *extent = expr_sub(r->arena, stop, start);
    if (is_simplest(extent) || (r->is_dumped && expr_is_int(start, 0)))
        return extent;
    return simplify(analyzer_new(r->arena), extent);
}

const Expr *load_scalar(Reader *r, const Buffer *scalar)
{
    return expr_load(r->arena, scalar, EXPRS(expr_int(r->arena, DT_INT32, 0)));
}

const Expr *buffer_offset(Reader *r, const Buffer *buffer)
{
    if (buffer->elem_offset)
        return buffer->elem_offset;
    return expr_int(r->arena, buffer_index_type(buffer), 0);
}

static void check_rank(Reader *r, const Node *node, const Buffer *buffer, int count)
{
    const int rank = buffer->shape.count;
    if (count != rank)
        read_fail(r, node, "'%s' has %d dimension%s, but is given %d ind%s", buffer->name, rank,
                  rank == 1 ? "" : "s", count, count == 1 ? "ex" : "ices");
}

static void check_indices(Reader *r, const Node *node, const Buffer *buffer, Exprs indices)
{
    check_rank(r, node, buffer, indices.count);
    EACH (i, indices) {
        const int lanes = indices.items[i]->dtype.lanes;
        if (lanes != 1 && i + 1 < indices.count)
            read_fail(r, node, "only the last index may be a vector");
        if (lanes * buffer->dtype.lanes > MAX_LANES || lanes * buffer->dtype.lanes < -MAX_LANES ||
            (lanes < 0 && buffer->dtype.lanes < 0))
            read_fail(r, node, "this access has too many lanes");
    }
}

static bool is_scalable(const Expr *extent)
{
    return expr_is_op(extent, OP_MUL) &&
           (expr_is_call(extent->a, BUILTIN_VSCALE) || expr_is_call(extent->b, BUILTIN_VSCALE));
}

static const Expr *lanes_index(Reader *r, const Node *node, Range range, int64_t step)
{
    if (step == 1 && is_scalable(range.extent))
        return expr_ramp(r->arena, range.min, expr_int(r->arena, range.min->dtype, 1),
                         as_lanes(r, expr_object(node, range.extent)));
    if (range.extent->kind != EXPR_INT || range.extent->value < 1 ||
        range.extent->value > MAX_LANES || step < 1 || step > MAX_LANES)
        read_fail(r, node, "a slice that stands for a vector needs a small, constant length");
    const int64_t lanes = (range.extent->value + step - 1) / step;
    if (lanes == 1)
        return range.min;
    return expr_ramp(r->arena, range.min, expr_int(r->arena, range.min->dtype, step),
                     expr_int(r->arena, DT_INT32, lanes));
}

const Expr *load_region(Reader *r, const Node *node, Region region)
{
    if (node->kind == NODE_INDEX && node->items.count < region.ranges.count)
        check_rank(r, node, region.buffer, node->items.count);
    Exprs indices = {0};
    EACH (i, region.ranges)
        PUSH(r->scratch, indices, lanes_index(r, node, region.ranges.items[i], 1));
    check_indices(r, node, region.buffer, indices);
    return expr_load(r->arena, region.buffer, indices);
}

static const Expr *as_subscript(Reader *r, Object object)
{
    const Expr *index = as_expr(r, object);
    if (!dtype_is_integer(index->dtype))
        fail_expected(r, object, "an integer index");
    return index;
}

Exprs as_indices(Reader *r, Object object, const Buffer *buffer)
{
    const Objects values = as_list_or_one(r, object);
    Exprs indices = {0};
    EACH (i, values) {
        const Expr *index = as_subscript(r, values.items[i]);
        PUSH(r->scratch, indices, index);
    }
    check_indices(r, object.node, buffer, indices);
    return indices;
}

static Range eval_slice(Reader *r, const Node *slice, const Expr *size)
{
    const Expr *start = slice->a ? as_index(r, eval(r, slice->a)) : expr_int(r->arena, DT_INT32, 0);
    const Expr *stop = slice->b ? as_index(r, eval(r, slice->b)) : size;
    return (Range){start, extent_between(r, start, stop)};
}

typedef struct {
    Exprs starts;
    const Expr **extents; /* by dimension, where there is a slice; NULL if there is none at all */
} Subscripts;

enum { COMMON_RANK = 8 };

/* `room` holds COMMON_RANK indices. A slice with a step becomes a vector index. */
static Subscripts eval_subscripts(Reader *r, const Node *node, const Buffer *buffer,
                                  const Expr **room)
{
    const int rank = buffer->shape.count;
    Subscripts s = {{rank <= COMMON_RANK ? room : NEW_ARRAY(r->scratch, const Expr *, rank), 0, 0},
                    NULL};
    EACH (i, node->items) {
        const Node *item = node->items.items[i];
        if (item->kind == NODE_SLICE) {
            if (s.starts.count == rank)
                check_rank(r, node, buffer, rank + node->items.count - i);
            const Range range = eval_slice(r, item, buffer->shape.items[s.starts.count]);
            const int64_t step = item->c ? as_int(r, eval(r, item->c)) : 1;
            if (step == 1) {
                s.extents = s.extents ? s.extents : NEW_ARRAY(r->scratch, const Expr *, rank);
                s.extents[s.starts.count] = range.extent;
            }
            s.starts.items[s.starts.count++] =
                step == 1 ? range.min : lanes_index(r, item, range, step);
            continue;
        }
        Object value = staged(r, eval(r, without_star(item)));
        const Objects values =
            value.kind == OBJECT_TUPLE ? as_list(r, value) : (Objects){&value, 1, 0};
        if (s.starts.count + values.count > rank)
            check_rank(r, node, buffer, s.starts.count + values.count + node->items.count - i - 1);
        EACH (j, values)
            s.starts.items[s.starts.count++] = as_subscript(r, values.items[j]);
    }
    return s;
}

/* Dimensions that are left out count whole. */
static Region subscripts_region(Reader *r, const Node *node, const Buffer *buffer, Subscripts s)
{
    Range *ranges = NEW_ARRAY(r->arena, Range, buffer->shape.count);
    EACH (i, buffer->shape) {
        if (i >= s.starts.count) {
            ranges[i] = range_from_zero(r->arena, buffer->shape.items[i]);
            continue;
        }
        const Expr *start = s.starts.items[i], *extent = s.extents ? s.extents[i] : NULL;
        if (start->dtype.lanes != 1)
            read_fail(r, node, "a region cannot have a vector index");
        ranges[i] = (Range){start, extent ? extent : expr_int(r->arena, start->dtype, 1)};
    }
    return (Region){buffer, {ranges, buffer->shape.count, 0}};
}

Object eval_access(Reader *r, const Node *node, const Buffer *buffer)
{
    const Expr *room[COMMON_RANK];
    const Subscripts s = eval_subscripts(r, node, buffer, room);
    if (s.extents || s.starts.count < buffer->shape.count) {
        const Region region = subscripts_region(r, node, buffer, s);
        return (Object){OBJECT_REGION, .node = node,
                        .data = arena_copy(r->scratch, &region, sizeof region)};
    }
    check_indices(r, node, buffer, s.starts);
    return expr_object(node, expr_load(r->arena, buffer, s.starts));
}

static Object buffer_member(Reader *r, const Node *node, const Buffer *buffer, const char *name)
{
    if (same_text(name, "name"))
        return py_string(buffer->name);
    if (same_text(name, "data"))
        return expr_object(node, expr_data(r->arena, buffer));
    if (same_text(name, "elem_offset"))
        return expr_object(node, buffer_offset(r, buffer));
    if (same_text(name, "strides"))
        return exprs_object(r, node, buffer->strides);
    if (same_text(name, "shape"))
        return exprs_object(r, node, buffer->shape);
    if (same_text(name, "dtype"))
        return type_object(node, (TypeSpec){.dtype = buffer->dtype});
    if (same_text(name, "ty") || same_text(name, "source") || same_text(name, "buffer"))
        return (Object){OBJECT_BUFFER, .node = node, .buffer = buffer};
    const Strings members = LIST_LITERAL(Strings, const char *, "data", "elem_offset", "strides",
                                         "shape", "dtype", "access_ptr");
    read_fail_as(r, "unknown-name", node, "a buffer has no member '%s'%s", name,
                 py_suggestion(r->py, name, members));
}

Object member_of(Reader *r, Object owner, const char *name)
{
    const Node *node = r->py->at;
    Object method;
    if (find_method(r, owner, name, &method))
        return method;
    if (owner.kind == OBJECT_BUFFER || owner.kind == OBJECT_SCALAR)
        return buffer_member(r, node, owner.buffer, name);
    const Expr *e = owner.kind == OBJECT_EXPR ? owner.expr : NULL;
    if (same_text(name, "value") && e && e->kind <= EXPR_STRING)
        return e->kind == EXPR_INT     ? py_int(e->value)
               : e->kind == EXPR_FLOAT ? py_float(e->real)
                                       : py_string(e->string);
    if (same_text(name, "name") && e && e->kind == EXPR_VAR)
        return py_string(e->name);
    if (same_text(name, "ty") || same_text(name, "dtype"))
        return type_object(node, owner.kind == OBJECT_TYPE || owner.is_alias
                                     ? as_type(r, owner)
                                     : (TypeSpec){.dtype = as_expr(r, owner)->dtype});
    if (owner.kind == OBJECT_TYPE && (same_text(name, "bits") || same_text(name, "lanes")))
        return py_int(*name == 'b' ? as_dtype(r, owner).bits : as_dtype(r, owner).lanes);
    read_fail_as(r, "unknown-name", node, "%s has no member '%s' that tirsched knows",
                 py_noun(r->py, owner), name);
}
