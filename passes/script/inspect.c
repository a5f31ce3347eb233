/* What sch.get shows of a loop or a block. A member that is not here is unknown. */
#include "passes/script/host.h"

#include "ir/allocations.h"

typedef struct {
    const char *noun;
    Objects members;  /* a name, its value, the next name, ... */
    const Stmt *stmt; /* whose members are made when they are asked for */
} View;

static Object view_new(Py *py, View view)
{
    UNSHARE(py->arena, view.members);
    return (Object){OBJECT_VIEW_OF_IR, .data = arena_copy(py->arena, &view, sizeof view)};
}

#define MEMBER(name, value) py_string(name), (value)
#define RECORD(noun, ...) view_new(py, (View){noun, .members = OBJECTS(__VA_ARGS__)})

Object view_of_stmt(Py *py, const Stmt *stmt)
{
    return view_new(py, (View){stmt->kind == STMT_FOR ? "a loop" : "a block", .stmt = stmt});
}

static Object buffer_view(const Buffer *buffer)
{
    return (Object){OBJECT_BUFFER, .buffer = buffer};
}

static Object range_view(Py *py, Range range)
{
    return RECORD("a range", MEMBER("min", expr_value(range.min)),
                  MEMBER("extent", expr_value(range.extent)));
}

static Object regions_view(Py *py, Regions regions)
{
    Objects list = {0};
    EACH (i, regions) {
        Objects ranges = {0};
        EACH (k, regions.items[i].ranges)
            PUSH(py->arena, ranges, range_view(py, regions.items[i].ranges.items[k]));
        const Object buffer = buffer_view(regions.items[i].buffer);
        PUSH(py->arena, list,
             RECORD("a region", MEMBER("buffer", buffer), MEMBER("source", buffer),
                    MEMBER("region", py_tuple(ranges))));
    }
    return py_tuple(list);
}

static Object attr_view(Py *py, const Attr *attr)
{
    Objects items = {0};
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->array.count; i++) {
        const Object item = attr_view(py, attr->array.items[i]);
        PUSH(py->arena, items, item);
    }
    return attr->kind == ATTR_INT      ? py_int(attr->integer)
           : attr->kind == ATTR_BOOL   ? py_bool(attr->integer)
           : attr->kind == ATTR_STRING ? py_string(attr->string)
           : attr->kind == ATTR_EXPR   ? expr_value(attr->expr)
           : attr->kind == ATTR_ARRAY  ? py_tuple(items)
                                       : tvm_unknown_member(py, "an annotation", "value");
}

static Object block_members(Py *py, const Block *block)
{
    /* TVM's numbers for the kinds. */
    static const int iter_types[] = {
        [AXIS_SPATIAL] = 0, [AXIS_REDUCE] = 2, [AXIS_SCAN] = 3, [AXIS_OPAQUE] = 4};
    Objects axes = {0}, allocs = {0};
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        PUSH(py->arena, axes,
             RECORD("an axis", MEMBER("var", expr_value(axis.var)),
                    MEMBER("dom", range_view(py, axis.domain)),
                    MEMBER("iter_type", py_int(iter_types[axis.kind])),
                    MEMBER("DataPar", py_int(iter_types[AXIS_SPATIAL])),
                    MEMBER("CommReduce", py_int(iter_types[AXIS_REDUCE]))));
    }
    const Buffers own = block_allocs(py->arena, block);
    EACH (i, own)
        PUSH(py->arena, allocs, buffer_view(own.items[i]));
    return RECORD(
        "a block", MEMBER("name_hint", py_string(block->name)), MEMBER("iter_vars", py_tuple(axes)),
        MEMBER("reads", regions_view(py, block->reads)),
        MEMBER("writes", regions_view(py, block->writes)),
        MEMBER("alloc_buffers", py_tuple(allocs)),
        MEMBER("init", block->init ? view_new(py, (View){.noun = "a statement"}) : PY_NONE));
}

static Object loop_members(Py *py, const Loop *loop)
{
    return RECORD(
        "a loop", MEMBER("extent", expr_value(loop->extent)), MEMBER("min", expr_value(loop->min)),
        MEMBER("loop_var", expr_value(loop->var)), MEMBER("kind", py_int(loop->kind)),
        MEMBER("thread_binding",
               loop->thread ? RECORD("a thread axis", MEMBER("thread_tag", py_string(loop->thread)))
                            : PY_NONE));
}

static Object view_attribute(Py *py, Object object, const char *name)
{
    const View *view = object.data;
    const Stmt *stmt = view->stmt;
    if (stmt && same_text(name, "stmt")) /* of sch.get_sref */
        return object;
    if (stmt && same_text(name, "annotations")) {
        const Object dict = py_dict(py, OBJECT_DICT);
        EACH (i, stmt->annotations)
            py_dict_set(py, dict.dict, py_string(stmt->annotations.items[i].key),
                        attr_view(py, stmt->annotations.items[i].value));
        return dict;
    }
    if (stmt)
        view = (stmt->kind == STMT_FOR ? loop_members(py, &stmt->loop)
                                       : block_members(py, stmt->block))
                   .data;
    for (int i = 0; i < view->members.count; i += 2)
        if (same_text(view->members.items[i].string, name))
            return view->members.items[i + 1];
    return tvm_unknown_member(py, view->noun, name);
}

static bool view_binary(Py *py, PyOp op, Object a, Object b, Object *result)
{
    const bool are_views = a.kind == b.kind && (op == PY_EQ || op == PY_NE);
    if (are_views && !((const View *)a.data)->stmt)
        py_not_followed(py, "whether two parts of the IR are one object");
    *result = py_bool(are_views && (((const View *)a.data)->stmt == ((const View *)b.data)->stmt) ==
                                       (op == PY_EQ));
    return are_views;
}

const ForeignType view_type = {"a part of the IR", .attribute = view_attribute,
                               .binary = view_binary};
