/* Statements. Those of all open bodies stand on one stack, `parts`; closing a body or a frame
 * replaces its stretch of the stack with one statement. */
#include "parser/tvmscript/reader.h"

#include "ir/sequence.h"

static const Frame *frame_of(Object object)
{
    return object.data;
}

static void push_part(Reader *r, const Stmt *s)
{
    PUSH(r->scratch, r->parts, s);
}

void emit(Reader *r, Stmt fields)
{
    fields.offset = r->statement_offset;
    push_part(r, stmt_new(r->arena, fields));
    if ((r->room -= LAST(r->parts)->size) < 0)
        fail_too_large(r, NULL, NULL);
}

void emit_store(Reader *r, const Expr *cell, Object value)
{
    emit(r,
         (Stmt){STMT_STORE, .store = {cell->buffer, cell->args, as_typed(r, value, cell->dtype)}});
}

/* Evaluating 0 does nothing, and is what an empty body holds in any case. */
void emit_evaluate(Reader *r, const Expr *value)
{
    if (!expr_is_int(value, 0))
        emit(r, (Stmt){STMT_EVALUATE, .value = value});
}

void emit_jump(Reader *r, const Node *node, StmtKind kind)
{
    if (!r->loop_depth)
        read_fail(r, node, "this must stand inside a loop");
    emit(r, (Stmt){.kind = kind});
}

void emit_assert(Reader *r, Object condition, Object message, Object error)
{
    Stmt s = {STMT_ASSERT, .assertion = {as_condition(r, condition), "RuntimeError", {0}}};
    const Objects pair = as_list_or_one(r, message);
    if (pair.count == 2 && is_sequence(pair.items[1])) {
        error = pair.items[0];
        message = pair.items[1];
    }
    if (error.kind != OBJECT_NONE)
        s.assertion.error = as_string(r, error);
    const Objects parts = as_list_or_one(r, message);
    EACH (i, parts)
        PUSH(r->arena, s.assertion.message, as_string(r, parts.items[i]));
    emit(r, s);
}

static const Stmt *pop_parts(Reader *r, int first)
{
    const Stmt *body =
        seq_in_runs(r->arena, stmt_seq(r->arena, SLICE(Stmts, r->parts, first, r->parts.count)));
    TRUNCATE(r->parts, first);
    return body;
}

static void open_frame(Reader *r, const Node *node, const Frame *frame)
{
    if (frame->kind != FRAME_STMT)
        read_fail(r, node, "this needs a 'with' and a body");
    for (; frame; frame = frame->inner) {
        descend(r, node);
        r->loop_depth += frame->stmt.kind == STMT_FOR;
        PUSH(r->scratch, r->frames, (OpenFrame){frame, r->parts.count, r->statement_offset, NULL});
    }
}

void open_bare_frame(Reader *r, Object frame)
{
    if (frame_of(frame)->stmt.kind == STMT_FOR)
        read_fail(r, frame.node, "this needs a 'for' and a body");
    open_frame(r, frame.node, frame_of(frame));
}

static void close_frames(Reader *r, int first)
{
    while (r->frames.count > first) {
        const OpenFrame open = LAST(r->frames);
        TRUNCATE(r->frames, r->frames.count - 1);
        Stmt s = open.frame->stmt;
        *(s.kind == STMT_ATTR ? &s.attr.body : &s.loop.body) = pop_parts(r, open.first_part);
        s.offset = open.offset;
        s.comments = open.comments;
        push_part(r, stmt_new(r->arena, s));
        r->loop_depth -= s.kind == STMT_FOR;
        r->depth--;
    }
}

const Stmt *lower_body(Reader *r, const Node *suite)
{
    const int first_part = r->parts.count, first_frame = r->frames.count;
    PyScope *outer = scope_nest(r);
    descend(r, suite);
    lower_statements(r, suite);
    comments_close_body(r, suite,
                        r->frames.count > first_frame ? LAST(r->frames).first_part : first_part);
    close_frames(r, first_frame);
    r->depth--;
    scope_restore(r, outer);
    return pop_parts(r, first_part);
}

/* `opener` is what `for` or `with` evaluated. Anything but a frame has emitted its statement, which
 * is then in force for the body. */
static void lower_scope(Reader *r, const Node *node, const Node *target, Object opener,
                        const Comments *comments)
{
    const int first_frame = r->frames.count;
    PyScope *outer = target ? scope_nest(r) : r->py->cx.scope;
    const Frame *frame = opener.kind == OBJECT_FRAME ? frame_of(opener) : NULL;
    if (target)
        scope_bind_target(r, target, frame ? frame->result : opener);
    if (frame && frame->kind == FRAME_BLOCK) {
        push_part(r, with_comments(r, lower_block(r, node, frame->block_name), comments));
    } else if (frame && frame->kind == FRAME_INIT) {
        lower_init(r, node, comments);
    } else if (frame) {
        open_frame(r, node, frame);
        r->frames.items[first_frame].comments = comments;
        push_part(r, lower_body(r, node->c));
        close_frames(r, first_frame);
    } else {
        push_part(r, with_comments(r, lower_body(r, node->c), comments));
    }
    scope_restore(r, outer);
}

static bool is_loop(Object object)
{
    return object.kind == OBJECT_FRAME && frame_of(object)->stmt.kind == STMT_FOR;
}

static void lower_for(Reader *r, const Node *node, const Comments *comments)
{
    const Object range = py_known(r->py, eval_loop_range(r, node->b, node->a));
    if (node->items.count)
        read_fail(r, node->items.items[0], "a loop of a kernel has no 'else'");
    if (!is_loop(range))
        read_fail(r, node->b,
                  "a loop runs over range, T.grid, T.serial, T.parallel, T.vectorized, T.unroll "
                  "or T.thread_binding");
    lower_scope(r, node, node->a, range, comments);
}

static void lower_with(Reader *r, const Node *node, const Comments *comments)
{
    const int parts = r->parts.count;
    const Object context = eval_for(r, node->a, node->b);
    if (is_loop(context) || (context.kind != OBJECT_FRAME && r->parts.count == parts))
        read_fail(r, node->a, "this opens no scope");
    lower_scope(r, node, node->b, context, comments);
}

static const Expr *as_test(Reader *r, Object object)
{
    const Expr *test = as_number(r, object);
    if (dtype_is_float(test->dtype) || test->dtype.lanes != 1)
        fail_expected(r, object, "a condition");
    return test;
}

/* A condition of Python's own picks a branch at once. */
static void lower_branch(Reader *r, const Node *node, const Comments *comments)
{
    const Object test = eval(r, node->a);
    if (node->kind == NODE_WHILE && node->c)
        read_fail(r, node->c, "a loop of a kernel has no 'else'");
    r->py->at = node->a;
    if (node->kind == NODE_IF && !is_foreign(test) && test.kind != OBJECT_INT &&
        test.kind != OBJECT_FLOAT) {
        const Node *taken = py_truth(r->py, test) ? node->b : node->c;
        comments_return(r, comments);
        descend(r, node);
        if (taken)
            lower_statements(r, taken);
        r->depth--;
        return;
    }
    Stmt s = {node->kind == NODE_IF ? STMT_IF : STMT_WHILE, .offset = r->statement_offset,
              .comments = comments, .branch = {.condition = as_test(r, test)}};
    r->loop_depth += s.kind == STMT_WHILE;
    s.branch.then = lower_body(r, node->b);
    r->loop_depth -= s.kind == STMT_WHILE;
    s.branch.otherwise = node->c ? lower_body(r, node->c) : NULL;
    push_part(r, stmt_new(r->arena, s));
}

static void lower_expression(Reader *r, const Node *node)
{
    if (node->kind == NODE_STRING || node->kind == NODE_OPAQUE) {
        comments_add_docstring(r, node);
        return;
    }
    if (node->kind == NODE_ELLIPSIS)
        return;
    const Object value = eval(r, node);
    r->py->at = node;
    if (py_known(r->py, value).kind == OBJECT_FRAME)
        open_bare_frame(r, value);
    else if (value.kind == OBJECT_EXPR ? value.expr->kind != EXPR_VAR : is_python_number(value))
        emit_evaluate(r, as_expr(r, value));
    else if (value.kind != OBJECT_NONE && node->kind != NODE_CALL)
        read_fail(r, node, "this statement has no effect");
}

static void lower_simple(Reader *r, const Node *node)
{
    const Object none = {OBJECT_NONE, .node = node};
    switch (node->kind) {
    case NODE_EXPRESSION:
        lower_expression(r, node->a);
        break;
    case NODE_ASSIGN:
        lower_assign(r, node);
        break;
    case NODE_UPDATE:
        lower_update(r, node);
        break;
    case NODE_RETURN:
        if (!node->a)
            read_fail(r, node, "'return' needs a value");
        emit(r, (Stmt){STMT_RETURN, .value = as_expr(r, eval(r, node->a))});
        break;
    case NODE_ASSERT: {
        const Object condition = eval(r, node->a), no_message = {OBJECT_STRING, .string = ""};
        emit_assert(r, condition, node->b ? eval(r, node->b) : no_message, none);
        break;
    }
    case NODE_BREAK:
    case NODE_CONTINUE:
        emit_jump(r, node, node->kind == NODE_BREAK ? STMT_BREAK : STMT_CONTINUE);
        break;
    case NODE_DEF:
        if (!node->a->items.count || !namespace_member(r, node->a->items.items[0]->kind == NODE_CALL
                                                              ? node->a->items.items[0]->a
                                                              : node->a->items.items[0]))
            read_fail(r, node, "a PrimFunc can use the function '%s' only if that has @T.inline",
                      node->text);
        py_run_here(r->py, node);
        break;
    case NODE_PASS:
    case NODE_IMPORT:
    case NODE_GLOBAL:
    case NODE_NONLOCAL:
        break;
    default:
        read_fail(r, node, "this statement cannot stand in a kernel");
    }
}

/* A statement's comments go with the first thing that it emitted; else they wait for the next. */
static void lower_commented(Reader *r, const Node *node, const char *beside)
{
    const int first_part = r->parts.count, first_frame = r->frames.count;
    r->wrote_header = false;
    lower_simple(r, node);
    if (!beside && !r->pending_comments.count)
        return;
    if (r->frames.count > first_frame)
        r->frames.items[first_frame].comments = comments_take(r, beside);
    else if (r->parts.count > first_part)
        r->parts.items[first_part] =
            with_comments(r, r->parts.items[first_part], comments_take(r, beside));
    else
        comments_defer(r, beside, r->wrote_header);
}

void lower_statements(Reader *r, const Node *suite)
{
    EACH (i, suite->items) {
        const Node *node = suite->items.items[i];
        const char *beside = comments_reach(r, node);
        r->statement_offset = r->py->cx.source == r->source ? node->offset : r->statement_offset;
        r->py->at = node;
        if (node->kind == NODE_FOR)
            lower_for(r, node, comments_take(r, beside));
        else if (node->kind == NODE_WITH)
            lower_with(r, node, comments_take(r, beside));
        else if (node->kind == NODE_IF || node->kind == NODE_WHILE)
            lower_branch(r, node, comments_take(r, beside));
        else
            lower_commented(r, node, beside);
    }
}
