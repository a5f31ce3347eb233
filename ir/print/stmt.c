/* Statements, but for loops and blocks; and the comments that stand at them. */
#include "ir/print/printer.h"
#include "ir/query.h"

void print_comments(Printer *p, Strings comments)
{
    EACH (i, comments) {
        put_indent(p, p->scope->indent);
        put(p, comments.items[i]);
        PUT(p, "\n");
    }
}

void end_line(Printer *p, const Stmt *s)
{
    if (s->comments && s->comments->beside) {
        PUT(p, "  ");
        put(p, s->comments->beside);
    }
    PUT(p, "\n");
}

void mark_culprit(Printer *p, const Stmt *s, size_t length)
{
    EACH (i, p->culprits) {
        const Stmt *culprit = p->culprits.items[i];
        if (culprit == s || (s->id && culprit->id == s->id)) {
            PUSH(p->arena, p->marks, (Mark){p->out->length - length, p->out->length});
            return;
        }
    }
}

static void end_statement_line(Printer *p, const Stmt *s)
{
    mark_culprit(p, s, p->out->length - p->scope->statement_start - (size_t)p->scope->indent);
    end_line(p, s);
}

static void print_branch(Printer *p, const Stmt *s)
{
    put(p, s->kind == STMT_IF ? "if " : "while ");
    put_expr(p, s->branch.condition);
    PUT(p, ":");
    end_statement_line(p, s);
    print_indented(p, s->branch.then);
    if (s->branch.otherwise) {
        put_indent(p, p->scope->indent);
        PUT(p, "else:\n");
        print_indented(p, s->branch.otherwise);
    }
}

static bool is_launched_again(Printer *p, const Expr *var)
{
    if (p->func && !p->launches_known) {
        const Stmts launches =
            find_stmts(p->arena, p->func->body, (NodeQuery){.kinds = KIND(STMT_LAUNCH)});
        EACH (i, launches) {
            const void *thread = launches.items[i]->loop.var;
            map_put(p->arena, &p->launches, thread,
                    map_get(&p->launches, thread) ? thread : launches.items[i]);
        }
        p->launches_known = true;
    }
    return map_get(&p->launches, var) == var;
}

static void put_launch_call(Printer *p, const Loop *launch, bool is_declared)
{
    PUT(p, "T.launch_thread(");
    if (is_declared)
        put_var(p, launch->var);
    else
        put_quoted(p, launch->thread);
    PUT(p, ", ");
    put_expr(p, launch->extent);
    PUT(p, ")");
}

/* A launch or an attribute that is alone in its scope needs no `with`. */
static void print_launch(Printer *p, const Stmt *s, bool is_alone)
{
    const Loop *launch = &s->loop;
    const bool is_declared = is_launched_again(p, launch->var) ||
                             !dtype_equal(launch->var->dtype, launch->extent->dtype);
    if (is_declared && p->func && !name_find(p, launch->var))
        declare_thread(p, launch->var, launch->thread);
    if (is_alone) {
        if (!is_declared) {
            put_name(p, name_define(p, launch->var, launch->var->name));
            PUT(p, " = ");
        }
        put_launch_call(p, launch, is_declared);
        end_statement_line(p, s);
        print_body(p, launch->body);
        return;
    }
    PUT(p, "with ");
    put_launch_call(p, launch, is_declared);
    Scope scope;
    scope_open(p, &scope, launch->body);
    if (!is_declared) {
        PUT(p, " as ");
        put_name(p, name_define(p, launch->var, launch->var->name));
    }
    PUT(p, ":");
    end_line(p, s);
    print_body(p, launch->body);
    scope_close(p);
}

static bool is_dict_attr(const Printer *p, const Stmt *s)
{
    return s->kind == STMT_ATTR && !is_classic(p) && s->attr.node->kind == ATTR_INT &&
           s->attr.node->integer == 0;
}

static bool repeats_key(const Stmt *first, const Stmt *s)
{
    for (; first != s; first = first->attr.body)
        if (same_text(first->attr.key, s->attr.key))
            return true;
    return false;
}

/* Returns the body. Nested attributes without a node share one dictionary. */
static const Stmt *put_attr_arguments(Printer *p, const Stmt *first)
{
    if (!is_dict_attr(p, first)) {
        put_attr(p, first->attr.node);
        PUT(p, ", ");
        put_key(p, first->attr.key);
        PUT(p, ", ");
        put_expr(p, first->attr.value);
        return first->attr.body;
    }
    const Stmt *s = first;
    do {
        put(p, s == first ? "{" : ", ");
        put_key(p, s->attr.key);
        PUT(p, ": ");
        put_expr(p, s->attr.value);
        s = s->attr.body;
    } while (is_dict_attr(p, s) && !s->comments && !repeats_key(first, s));
    PUT(p, "}");
    return s;
}

static void print_attr(Printer *p, const Stmt *s, bool is_alone)
{
    put(p, is_alone ? "T.attr(" : "with T.attr(");
    const Stmt *body = put_attr_arguments(p, s);
    put(p, is_alone ? ")" : "):");
    end_statement_line(p, s);
    (is_alone ? print_body : print_indented)(p, body);
}

static void put_bind(Printer *p, const Stmt *s)
{
    const Expr *var = s->bind.var;
    const Name *name = name_find(p, var);
    put_name(p, name ? name : name_define(p, var, var->name));
    put(p, is_classic(p) ? ": " : ": T.let[");
    put_var_type(p, var);
    put(p, is_classic(p) ? " = " : "] = ");
    put_expr(p, s->bind.value);
}

static void put_assertion(Printer *p, const Stmt *s)
{
    const Strings message = s->assertion.message;
    PUT(p, "assert ");
    put_expr(p, s->assertion.condition);
    PUT(p, ", ");
    if (is_classic(p)) {
        Text joined = {.arena = p->arena};
        EACH (i, message)
            text_add(&joined, message.items[i]);
        put_quoted(p, text_string(&joined));
        return;
    }
    PUT(p, "(");
    put_quoted(p, s->assertion.error);
    PUT(p, ", [");
    EACH (i, message) {
        put_comma(p, i);
        put_quoted(p, message.items[i]);
    }
    PUT(p, "])");
}

static void put_wrapped(Printer *p, const char *before, const Expr *e, const char *after)
{
    put(p, before);
    put_expr(p, e);
    put(p, after);
}

static bool declares_scalar(const Printer *p, const Stmt *s)
{
    return s->kind == STMT_ALLOC && is_bare_scalar(p, s->buffer);
}

static void put_scalar_declaration(Printer *p, const Buffer *scalar)
{
    put_name(p, name_define(p, scalar, scalar->name));
    PUT(p, ": ");
    put_dtype(p, scalar->dtype);
}

static void print_stmt(Printer *p, const Stmt *s, bool is_alone)
{
    if (s->kind == STMT_FOR) {
        print_loop(p, s);
        return;
    }
    begin_line(p);
    switch (s->kind) {
    case STMT_SEQ:
    case STMT_FOR:
        return;
    case STMT_BLOCK:
        print_block(p, s);
        return;
    case STMT_IF:
    case STMT_WHILE:
        print_branch(p, s);
        return;
    case STMT_LAUNCH:
        print_launch(p, s, is_alone);
        return;
    case STMT_ATTR:
        print_attr(p, s, is_alone);
        return;
    case STMT_STORE:
        put_store_target(p, s->store.buffer, s->store.indices);
        PUT(p, " = ");
        put_expr(p, s->store.value);
        break;
    case STMT_BIND:
        put_bind(p, s);
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        if (declares_scalar(p, s))
            put_scalar_declaration(p, s->buffer);
        else
            put_allocation(p, s);
        break;
    case STMT_ASSERT:
        put_assertion(p, s);
        break;
    case STMT_EVALUATE:
        if (s->value->kind == EXPR_CALL)
            put_expr(p, s->value);
        else
            put_wrapped(p, "T.evaluate(", s->value, ")");
        break;
    case STMT_RETURN:
        put_wrapped(p, "return ", s->value, "");
        break;
    case STMT_BREAK:
        PUT(p, "T.break_loop()");
        break;
    case STMT_CONTINUE:
        PUT(p, "T.continue_loop()");
        break;
    }
    end_statement_line(p, s);
}

static void print_commented(Printer *p, const Stmt *s, bool is_alone)
{
    if (s->comments)
        print_comments(p, s->comments->before);
    print_stmt(p, s, is_alone);
    if (s->comments)
        print_comments(p, s->comments->after);
}

static bool initializes(const Printer *p, const Stmt *store, const Stmt *declaration)
{
    return declares_scalar(p, declaration) && store->kind == STMT_STORE &&
           store->store.buffer == declaration->buffer &&
           !expr_uses_buffer(store->store.value, declaration->buffer) &&
           !(store->comments && declaration->comments);
}

/* x: T.int32 = value */
static void print_initialized_scalar(Printer *p, const Stmt *declaration, const Stmt *store)
{
    const Stmt *commented = declaration->comments ? declaration : store;
    if (commented->comments)
        print_comments(p, commented->comments->before);
    begin_line(p);
    put_scalar_declaration(p, declaration->buffer);
    put_wrapped(p, " = ", store->store.value, "");
    end_statement_line(p, commented);
    if (commented->comments)
        print_comments(p, commented->comments->after);
}

void print_body(Printer *p, const Stmt *body)
{
    if (body->kind != STMT_SEQ) {
        print_commented(p, body, true);
        return;
    }
    const Stmts parts = stmt_parts(p->arena, body);
    for (int i = 0; i < parts.count; i++) {
        if (i + 1 < parts.count && initializes(p, parts.items[i + 1], parts.items[i])) {
            print_initialized_scalar(p, parts.items[i], parts.items[i + 1]);
            i++;
        } else {
            print_commented(p, parts.items[i], false);
        }
    }
}

void print_indented(Printer *p, const Stmt *body)
{
    Scope scope;
    scope_open(p, &scope, body);
    print_body(p, body);
    scope_close(p);
}
