/* Statements. No jump may leave a parallel loop, so a failure there ends its iteration, and the
 * function returns after the loop. */
#include "targets/emit/printer.h"

#include "targets/approximations.h"

/* At -O2, gcc leaves even short loops as they are, unless it is asked. */
enum {
    LONGEST_UNROLLED = 16,
    MOST_UNROLLED_PARTS = 5 /* copies of a register tile would spill */,
    LARGEST_UNROLLED = 1500 /* nodes */
};

void put_binding(CPrinter *p, const Expr *var, const Expr *value)
{
    const bool is_pointer = var->dtype.code == TYPE_HANDLE;
    Name *shadowed = name_of(p, var), *name = declare_name(p, var, var->name);
    if (is_pointer) {
        name->space = pointer_space(p, value);
        PUT(p, "%svoid *const %s = (%svoid *)", name->space, name->text, name->space);
    } else {
        PUT(p, "const %s %s = ", c_type(p, var->dtype), name->text);
    }
    map_put(p->arena, &p->by_key, var, shadowed);
    put_converted(p, value, is_pointer ? UNARY : ANY);
    map_put(p->arena, &p->by_key, var, name);
    put(p, ";");
}

void put_failure(CPrinter *p, const char *status)
{
    if (p->exit)
        PUT(p, "{ %s = %s; goto %s; }", p->status, status, p->exit);
    else
        PUT(p, "return %s;", status);
}

void put_braced(CPrinter *p, const Stmt *s)
{
    const int outer = p->live.count;
    put(p, "{\n");
    p->indent++;
    put_statement(p, s);
    put_unused_names(p, outer);
    p->indent--;
    start_line(p);
    put(p, "}");
    release_names(p, outer);
}

static bool is_fallible_stmt(const Stmt *s)
{
    return s->kind == STMT_ASSERT;
}

static bool is_function_call(const Expr *e)
{
    return expr_is_call(e, BUILTIN_FUNCTION);
}

static bool may_fail(CPrinter *p, const Stmt *body)
{
    const Stmts allocations = find_stmts(p->arena, body, (NodeQuery){.kinds = KIND(STMT_ALLOC)});
    EACH (i, allocations)
        if (is_allocated_in_place(p, allocations.items[i]->buffer))
            return true;
    return stmt_has(body, is_fallible_stmt, is_function_call);
}

static void put_loop_head(CPrinter *p, const Loop *loop)
{
    const char *name = declare_name(p, loop->var, loop->var->name)->text;
    start_line(p);
    PUT(p, "for (%s %s = ", c_type(p, loop->var->dtype), name);
    put_converted(p, loop->min, ANY);
    PUT(p, "; %s < ", name);
    const bool names_end = expr_is_op(loop->extent, OP_SUB) && loop->extent->b == loop->min;
    put_converted(p, names_end ? loop->extent->a : expr_add(p->arena, loop->min, loop->extent),
                  SUM);
    PUT(p, "; %s++) ", name);
}

/* The size of `s` with its loops written out, if that is small; else more than that. */
static int64_t unrolled_size(const Stmt *s)
{
    if (s->kind == STMT_FOR)
        return s->loop.extent->kind == EXPR_INT && s->loop.extent->value <= LONGEST_UNROLLED &&
                       s->size <= LARGEST_UNROLLED
                   ? s->loop.extent->value * unrolled_size(s->loop.body)
                   : LARGEST_UNROLLED + 1;
    int64_t size = s->kind == STMT_SEQ && s->seq.count > MOST_UNROLLED_PARTS ? LARGEST_UNROLLED + 1
                   : s->kind == STMT_SEQ                                     ? 0
                   : s->depth > 2                                            ? LARGEST_UNROLLED + 1
                                                                             : s->size;
    for (int i = 0; s->kind == STMT_SEQ && i < s->seq.count; i++)
        size += unrolled_size(s->seq.items[i]);
    return int_min(size, LARGEST_UNROLLED + 1);
}

static void put_loop(CPrinter *p, const Stmt *s)
{
    if (s->loop.kind == LOOP_UNROLLED && p->kernel)
        put_line(p, "#pragma unroll");
    else if (s->loop.kind == LOOP_SERIAL && !p->kernel && !p->is_host &&
             !(s->holds & HAS_JUMP) && /* gcc warns of a pragma on a loop that never repeats */
             unrolled_size(s) <= LARGEST_UNROLLED &&
             !stmt_has(s, NULL, has_approximation)) /* one node, but dozens of instructions */
        put_line(p, "#pragma GCC unroll %d", (int)s->loop.extent->value);
    const int outer = p->live.count;
    put_loop_head(p, &s->loop);
    p->loop_depth++;
    const bool has_exit = s->loop.kind == LOOP_PARALLEL && p->exit;
    if (has_exit) {
        put(p, "{\n");
        p->indent++;
        start_line(p);
    }
    if (s->loop.kind != LOOP_PARALLEL || has_exit || !put_iteration(p, s))
        put_braced(p, s->loop.body);
    put(p, "\n");
    if (has_exit) {
        p->indent--;
        put_line(p, "%s:;", p->exit);
        put_line(p, "}");
    }
    p->loop_depth--;
    release_names(p, outer);
}

static void put_parallel_loop(CPrinter *p, const Stmt *s)
{
    use_runtime(p, RUNTIME_OPENMP);
    if (may_fail(p, s->loop.body)) {
        p->status = declare_name(p, NULL, "status")->text;
        p->exit = text_numbered(p->arena, "next_", ++p->labels);
        put_line(p, "int %s = 0;", p->status);
    }
    start_line(p);
    put(p, "OMP(parallel for");
    if (attrs_find(s->annotations, ANNOTATION_TASKS))
        PUT(p, " num_threads(%d)", (int)s->loop.extent->value);
    if (p->exit)
        PUT(p, " reduction(max : %s)", p->status);
    put(p, ")\n");
    p->parallel_depth = p->loop_depth + 1;
    put_loop(p, s);
    p->parallel_depth = 0;
    if (p->exit) {
        put_line(p, "if (%s)", p->status);
        put_line(p, "    return %s;", p->status);
    }
    p->exit = NULL;
}

static void put_branch(CPrinter *p, const Stmt *s)
{
    start_line(p);
    for (;; s = s->branch.otherwise) {
        put(p, s->kind == STMT_WHILE ? "while (" : "if (");
        put_value(p, expr_convert(p->arena, DT_BOOL, s->branch.condition), ANY);
        put(p, ") ");
        p->loop_depth += s->kind == STMT_WHILE;
        put_braced(p, s->branch.then);
        p->loop_depth -= s->kind == STMT_WHILE;
        put(p, s->branch.otherwise ? " else " : "");
        if (!s->branch.otherwise || s->branch.otherwise->kind != STMT_IF)
            break;
    }
    if (s->branch.otherwise)
        put_braced(p, s->branch.otherwise);
    put(p, "\n");
}

static void put_assertion(CPrinter *p, const Stmt *s)
{
    Text message = {.arena = p->arena};
    EACH (i, s->assertion.message)
        text_add(&message, s->assertion.message.items[i]);
    const Span span = stmt_span(p->unit->emitted->lowered, s);
    start_line(p);
    put(p, "if (!");
    put_value(p, s->assertion.condition, UNARY);
    PUT(p, ") %s\n", as_comment(p->arena, text_string(&message)));
    start_line(p);
    put(p, "    ");
    put_failure(p, text_numbered(
                       p->arena, "",
                       (int)int_max(span.source ? span_line(span) : 0, EMITTED_OUT_OF_MEMORY + 1)));
    put(p, "\n");
}

static void put_ended(CPrinter *p, const char *start, const Expr *e, Level level)
{
    start_line(p);
    put(p, start);
    put_converted(p, e, level);
    put(p, ";\n");
}

void put_statement(CPrinter *p, const Stmt *s)
{
    const Stmt *outer = p->unit->at;
    p->unit->at = s->offset ? s : outer;
    switch (s->kind) {
    case STMT_SEQ:
        EACH (i, s->seq)
            if (i + 1 < s->seq.count && put_initialized(p, s->seq.items[i], s->seq.items[i + 1]))
                i++;
            else
                put_statement(p, s->seq.items[i]);
        break;
    case STMT_FOR:
        (s->loop.kind == LOOP_PARALLEL ? put_parallel_loop : put_loop)(p, s);
        break;
    case STMT_STORE:
        put_store(p, s);
        break;
    case STMT_IF:
    case STMT_WHILE:
        put_branch(p, s);
        break;
    case STMT_BIND:
        start_line(p);
        put_binding(p, s->bind.var, s->bind.value);
        put(p, "\n");
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        (p->is_host ? put_host_declaration : put_declaration)(p, s);
        break;
    case STMT_ATTR:
        if (same_text(s->attr.key, ATTR_MEMOIZE))
            put_memoized(p, s);
        else if (same_text(s->attr.key, ATTR_KERNEL))
            put_launch(p, s);
        else
            (p->kernel ? put_atomic_update : put_atomic)(p, s->attr.body);
        break;
    case STMT_ASSERT:
        put_assertion(p, s);
        break;
    case STMT_EVALUATE:
        if (s->value->holds & HAS_EFFECT)
            put_ended(p, s->value->dtype.code == TYPE_VOID ? "" : "(void)", s->value, UNARY);
        break;
    case STMT_RETURN:
        if (p->result && s->value)
            put_ended(p, arena_printf(p->arena, "*%s = ", use_name(p, &p->result)), s->value, ANY);
        put_line(p, "return 0;");
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        put_line(p, s->kind == STMT_BREAK ? "break;" : "continue;");
        break;
    case STMT_BLOCK:
    case STMT_LAUNCH:
        c_refuse(p, "this statement was not lowered");
        break;
    }
    p->unit->at = outer;
}
