/* The forms that are statements, or that open a scope: loops, threads, attributes. */
#include "parser/tvmscript/form.h"

void require_function(Reader *r, const Call *call)
{
    if (!r->def || r->in_signature || r->in_quotes)
        read_fail(r, call->node, "T.%s must stand in the body of a function", call->name);
}

static Frame loop_frame(Loop loop, Attrs annotations, const Node *node)
{
    return (Frame){FRAME_STMT,
                   {STMT_FOR, .annotations = annotations, .loop = loop},
                   .result = alias_object(node, loop.var)};
}

static DType loop_type(Reader *r, Object dtype, DType natural)
{
    if (!is_given(dtype))
        return natural;
    const DType named = as_dtype(r, dtype);
    if (!dtype_is_integer(named) || named.lanes != 1)
        read_fail(r, dtype.node, "a loop's variable must be an integer");
    return named;
}

static Loop read_bounds(Reader *r, const Call *call, Object start, Object stop, Object dtype)
{
    const Expr *end = as_index(r, is_given(stop) ? stop : start);
    const Expr *min = is_given(stop) ? as_index(r, start) : expr_int(r->arena, end->dtype, 0);
    const Expr *extent = extent_between(r, min, end);
    const DType type = loop_type(r, dtype, dtype_common(min->dtype, extent->dtype));
    return (Loop){expr_var(r->arena, target_name(r, call->target, "i"), type),
                  as_typed(r, expr_object(start.node, min), type),
                  as_typed(r, expr_object(call->node, extent), type), .kind = LOOP_SERIAL};
}

static Attrs with_unroll_hint(Reader *r, Attrs annotations, Object unroll)
{
    if (!is_given(unroll))
        return annotations;
    if (!as_int(r, unroll))
        return attrs_with(r->arena, annotations, "disable_unroll", attr_bool(r->arena, true));
    return attrs_with(r->arena, annotations, "pragma_unroll", as_attr(r, unroll));
}

#define LOOP_PARAMS "start | stop step annotations dtype unroll"

static Object read_loop(Reader *r, const Call *call)
{
    require_function(r, call);
    Loop loop = read_bounds(r, call, call->arg[0], call->arg[1], call->arg[4]);
    loop.kind = (LoopKind)call->variant;
    if (is_given(call->arg[2])) {
        const Object step = expr_object(call->arg[2].node, as_index(r, call->arg[2]));
        loop.step = as_typed(r, step, loop.var->dtype);
        if (loop.step->kind == EXPR_INT && loop.step->value < 1)
            read_fail(r, step.node, "a loop's step must be positive");
        loop.step = expr_is_int(loop.step, 1) ? NULL : loop.step;
    }
    const Attrs annotations = as_attrs(r, call->arg[3], (Attrs){0});
    return frame_object(
        r, call, loop_frame(loop, with_unroll_hint(r, annotations, call->arg[5]), call->node));
}

static Object read_thread_binding(Reader *r, const Call *call)
{
    require_function(r, call);
    Object stop = call->arg[1], thread = call->arg[2];
    if (!is_given(thread) && stop.kind == OBJECT_STRING) {
        thread = stop;
        stop = no_result(call);
    }
    if (!is_given(thread))
        read_fail(r, call->node, "thread_binding needs a thread, such as thread=\"threadIdx.x\"");
    Loop loop = read_bounds(r, call, call->arg[0], stop, no_result(call));
    loop.kind = LOOP_THREAD;
    loop.thread = as_string(r, thread);
    loop.axis = thread_axis_parse(loop.thread);
    return frame_object(r, call,
                        loop_frame(loop, as_attrs(r, call->arg[3], (Attrs){0}), call->node));
}

/* Each item is an extent, or a pair of a start and an extent. */
static Loop grid_loop(Reader *r, const Call *call, int index)
{
    Object item = call->rest.items[index];
    const bool has_start = item.kind == OBJECT_TUPLE && (item.items = as_list(r, item)).count == 2;
    const Object extent = has_start ? item.items.items[1] : item;
    const Object start = has_start ? item.items.items[0] : (Object){OBJECT_INT, .node = item.node};
    const DType natural = as_index(r, extent)->dtype;
    const DType type = loop_type(
        r, call->arg[0], has_start ? dtype_common(as_index(r, start)->dtype, natural) : natural);
    const char *name = target_item_name(r, call->target, index, call->rest.count, "i");
    return (Loop){expr_var(r->arena, name, type), as_typed(r, start, type),
                  as_typed(r, extent, type), .kind = LOOP_SERIAL};
}

static Object read_grid(Reader *r, const Call *call)
{
    require_function(r, call);
    const int count = call->rest.count;
    if (!count)
        read_fail(r, call->node, "grid needs an extent");
    Frame *frames = arena_alloc_raw(r->scratch, sizeof *frames * (size_t)count);
    const Objects vars = {arena_alloc_raw(r->scratch, sizeof(Object) * (size_t)count), count, 0};
    for (int i = 0; i < count; i++) {
        frames[i] = loop_frame(grid_loop(r, call, i), (Attrs){0}, call->node);
        frames[i].inner = i + 1 < count ? &frames[i + 1] : NULL;
        vars.items[i] = frames[i].result;
    }
    if (count > 1)
        frames->result = list_object(call->node, vars);
    return (Object){OBJECT_FRAME, .node = call->node, .data = frames};
}

const Form range_form = {"range", read_loop, LOOP_PARAMS, LOOP_SERIAL};

const Form loop_forms[] = {
    {"grid", read_grid, "| * dtype", 0},
    {"thread_binding", read_thread_binding, "start | stop thread annotations", 0},
    {"serial", read_loop, LOOP_PARAMS, LOOP_SERIAL},
    {"parallel", read_loop, LOOP_PARAMS, LOOP_PARALLEL},
    {"vectorized", read_loop, LOOP_PARAMS, LOOP_VECTORIZED},
    {"unroll", read_loop, LOOP_PARAMS, LOOP_UNROLLED},
    {0},
};

static const Expr *thread_var(Reader *r, const Call *call, const char *thread, DType dtype)
{
    const Expr *var = expr_var(r->arena, target_name(r, call->target, "v"), dtype);
    map_put(r->scratch, &r->thread_tags, var, thread);
    return var;
}

static Object read_env_thread(Reader *r, const Call *call)
{
    require_function(r, call);
    const DType dtype = loop_type(r, call->arg[1], DT_INT32);
    return alias_object(call->node, thread_var(r, call, as_string(r, call->arg[0]), dtype));
}

static Object read_launch(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object thread = call->arg[0];
    const Expr *extent = as_index(r, call->arg[1]);
    const Expr *var = thread.kind == OBJECT_STRING
                          ? thread_var(r, call, as_string(r, thread), extent->dtype)
                          : as_expr(r, thread);
    Loop loop = {var, expr_int(r->arena, extent->dtype, 0), extent, .kind = LOOP_THREAD,
                 .thread = map_get(&r->thread_tags, var)};
    if (!loop.thread)
        fail_expected(r, thread, "the name of a thread, or a variable from T.env_thread");
    loop.axis = thread_axis_parse(loop.thread);
    Frame frame = loop_frame(loop, (Attrs){0}, call->node);
    frame.stmt.kind = STMT_LAUNCH;
    return frame_object(r, call, frame);
}

static Frame attr_frame(Reader *r, const Attr *node, Object key, Object value)
{
    return (Frame){.kind = FRAME_STMT,
                   .stmt = {STMT_ATTR, .attr = {node, as_string(r, key), as_expr(r, value), NULL}}};
}

static Object read_attr(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object first = call->arg[0];
    if (first.kind != OBJECT_DICT) {
        /* TVM prints a plain 0 as a dictionary, so a 0 in a module that it printed is typed. */
        const bool is_typed = first.kind == OBJECT_INT && r->is_dumped;
        const Attr *node =
            as_attr(r, is_typed ? expr_object(first.node, as_expr(r, first)) : first);
        return frame_object(r, call, attr_frame(r, node, call->arg[1], call->arg[2]));
    }
    const Objects pairs = as_pairs(r, first);
    if (!pairs.count)
        read_fail(r, first.node, "attr needs a key and a value");
    Object result = no_result(call);
    for (int i = pairs.count - 2; i >= 0; i -= 2) {
        Frame frame = attr_frame(r, attr_int(r->arena, 0), pairs.items[i], pairs.items[i + 1]);
        frame.inner = is_given(result) ? result.data : NULL;
        result = frame_object(r, call, frame);
    }
    return result;
}

static Object read_func_attr(Reader *r, const Call *call)
{
    require_function(r, call);
    r->func.attrs = as_attrs(r, call->arg[0], r->func.attrs);
    r->wrote_header = true;
    return no_result(call);
}

static Object read_evaluate(Reader *r, const Call *call)
{
    require_function(r, call);
    /* In T.evaluate(T.ret(0)) the inner call was the statement. */
    if (is_given(call->arg[0]) || !call->arg[0].node || call->arg[0].node->kind != NODE_CALL)
        emit_evaluate(r, as_expr(r, call->arg[0]));
    return no_result(call);
}

static Object read_jump(Reader *r, const Call *call)
{
    require_function(r, call);
    emit_jump(r, call->node, (StmtKind)call->variant);
    return no_result(call);
}

static Object read_return(Reader *r, const Call *call)
{
    require_function(r, call);
    emit(r, (Stmt){STMT_RETURN, .value = as_expr(r, call->arg[0])});
    return no_result(call);
}

static Object read_assert(Reader *r, const Call *call)
{
    require_function(r, call);
    emit_assert(r, call->arg[0], call->arg[1], call->arg[2]);
    return no_result(call);
}

static Object read_bind(Reader *r, const Call *call)
{
    require_function(r, call);
    const Object value = call->arg[0], annotation = call->arg[1];
    if (is_given(call->arg[2])) {
        const Expr *var = as_expr(r, call->arg[2]);
        if (var->kind != EXPR_VAR)
            fail_expected(r, call->arg[2], "a variable");
        emit(r, (Stmt){STMT_BIND, .bind = {var, as_typed(r, value, var->dtype)}});
        return alias_object(call->node, var);
    }
    const TypeSpec type = is_given(annotation) ? as_type(r, annotation) : (TypeSpec){0};
    return alias_object(call->node, emit_bind(r, target_name(r, call->target, "v"),
                                              is_given(annotation) ? &type : NULL, value));
}

static Object read_store(Reader *r, const Call *call)
{
    require_function(r, call);
    const Buffer *buffer = as_buffer(r, call->arg[0]);
    emit_store(r, expr_load(r->arena, buffer, as_indices(r, call->arg[2], buffer)), call->arg[1]);
    return no_result(call);
}

static Object read_static_assert(Reader *r, const Call *call)
{
    if (!as_int(r, call->arg[0]))
        read_fail(r, call->node, "this assertion fails%s%s", is_given(call->arg[1]) ? ": " : "",
                  is_given(call->arg[1]) ? as_string(r, call->arg[1]) : "");
    return no_result(call);
}

const Form statement_forms[] = {
    {"func_attr", read_func_attr, "attrs", 0},
    {"evaluate", read_evaluate, "value", 0},
    {"launch_thread", read_launch, "thread extent", 0},
    {"env_thread", read_env_thread, "thread_tag | dtype", 0},
    {"attr", read_attr, "node | attr_key value", 0},
    {"break_loop", read_jump, "", STMT_BREAK},
    {"continue_loop", read_jump, "", STMT_CONTINUE},
    {"Break", read_jump, "", STMT_BREAK},
    {"Continue", read_jump, "", STMT_CONTINUE},
    {"ret", read_return, "value | ; dtype", 0},
    {"Return", read_return, "value", 0},
    {"Assert", read_assert, "condition message | error_kind", 0},
    {"Bind", read_bind, "value | type_annotation var", 0},
    {"bind", read_bind, "value | type_annotation var", 0},
    {"LetStmt", read_bind, "value | type_annotation var", 0},
    {"static_assert", read_static_assert, "x | message", 0},
    {"buffer_store", read_store, "buffer value indices", 0},
    {0},
};
