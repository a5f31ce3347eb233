/* Functions: the signature, in which the dialects differ most, and the root block. */
#include "ir/print/printer.h"
#include "ir/query.h"

#include <stdlib.h>

static void collect_sizes(Arena *arena, const Buffer *buffer, Exprs *vars)
{
    EACH (i, buffer->shape)
        expr_collect_vars(arena, buffer->shape.items[i], vars);
    EACH (i, buffer->strides)
        expr_collect_vars(arena, buffer->strides.items[i], vars);
    if (buffer->elem_offset)
        expr_collect_vars(arena, buffer->elem_offset, vars);
}

static int compare_names(const void *first, const void *second)
{
    const Expr *a = *(const Expr *const *)first, *b = *(const Expr *const *)second;
    const int order = strcmp(a->name, b->name);
    return order ? order : (a->serial < b->serial) - (a->serial > b->serial);
}

static bool is_scalar_param(const Func *func, const Expr *var)
{
    EACH (i, func->params)
        if (func->params.items[i].var == var)
            return true;
    return false;
}

/* A TypeVar stands for an int64, so sizes of any other type are declared in the body. */
static Strings define_type_vars(Printer *p)
{
    Exprs sizes = {0};
    EACH (i, p->func->params)
        if (p->func->params.items[i].buffer)
            collect_sizes(p->arena, p->func->params.items[i].buffer, &sizes);
    if (sizes.count > 1)
        qsort(sizes.items, (size_t)sizes.count, sizeof *sizes.items, compare_names);

    Strings names = {0};
    EACH (i, sizes) {
        const Expr *var = sizes.items[i];
        if (dtype_equal(var->dtype, DT_INT64) && !is_scalar_param(p->func, var)) {
            Name *name = name_define(p, var, var->name);
            name->is_type_var = true;
            PUSH(p->arena, names, name->text);
        }
    }
    return names;
}

/* Whether the classic dialect can write the buffer in a signature, with no T.match_buffer. */
static bool is_constant_buffer(const Buffer *buffer)
{
    EACH (i, buffer->shape)
        if (buffer->shape.items[i]->kind != EXPR_INT)
            return false;
    return buffer->strides.count == 0 && !buffer->elem_offset && !buffer->align &&
           buffer->offset_factor <= 1 && scope_is(buffer->scope, SCOPE_GLOBAL) && !buffer->options;
}

static bool needs_handle(const Printer *p, const Param *param)
{
    return is_classic(p) && param->buffer && !is_constant_buffer(param->buffer);
}

static void define_params(Printer *p)
{
    const Params params = p->func->params;
    EACH (i, params) {
        const Param *param = &params.items[i];
        if (param->var)
            name_define(p, param->var, param->var->name)->is_unseen = true;
        else
            name_define(p, param->buffer, param->buffer->name);
    }
    EACH (i, params) {
        const Param *param = &params.items[i];
        if (needs_handle(p, param))
            name_define(p, param, arena_printf(p->arena, "var_%s", param->buffer->name));
    }
}

static void put_param(Printer *p, const Param *param)
{
    if (param->var) {
        put_var(p, param->var);
        PUT(p, ": ");
        put_var_type(p, param->var);
    } else if (needs_handle(p, param)) {
        put_name(p, name_find(p, param));
        PUT(p, ": T.handle");
    } else {
        put_buffer_name(p, param->buffer);
        PUT(p, ": T.Buffer(");
        put_buffer_fields(p, param->buffer, SHOW_DTYPE | IN_SIGNATURE);
        PUT(p, ")");
    }
}

static void print_decorator(Printer *p)
{
    const bool is_s_tir = p->func->is_s_tir && !is_classic(p);
    put_indent(p, p->style.indent);
    if (p->func->is_private)
        put(p,
            is_s_tir ? "@T.prim_func(private=True, s_tir=True)\n" : "@T.prim_func(private=True)\n");
    else
        put(p, is_s_tir ? "@T.prim_func(s_tir=True)\n" : "@T.prim_func\n");
}

static void print_signature(Printer *p)
{
    const Func *func = p->func;
    put_indent(p, p->style.indent);
    PUT(p, "def ");
    put(p, func->name);
    PUT(p, "(");
    EACH (i, func->params) {
        put_comma(p, i);
        put_param(p, &func->params.items[i]);
    }
    PUT(p, ")");
    if (func->result.code != TYPE_VOID) {
        PUT(p, " -> ");
        put_dtype(p, func->result);
    }
    PUT(p, ":");
    if (func->comments && func->comments->beside) {
        PUT(p, "  ");
        put(p, func->comments->beside);
    }
    PUT(p, "\n");
    if (func->comments)
        print_comments(p, func->comments->inside);
}

static void print_matches(Printer *p)
{
    EACH (i, p->func->params) {
        const Param *param = &p->func->params.items[i];
        if (!needs_handle(p, param))
            continue;
        begin_line(p);
        put_buffer_definition(p, param->buffer);
        PUT(p, "T.match_buffer(");
        put_name(p, name_find(p, param));
        PUT(p, ", ");
        put_buffer_fields(p, param->buffer, 0);
        PUT(p, ")\n");
    }
}

/* Whether reading the root's contents alone would put the same block around them. */
bool is_implied_root(const Stmt *s)
{
    if (s->kind != STMT_BLOCK)
        return false;
    const Block *block = s->block;
    if (block->axes.count || block->reads.count || block->writes.count || block->matches.count ||
        block->init || s->annotations.count || !expr_is_int(block->predicate, 1))
        return false;
    const Stmt *body = block->body;
    const bool looks_like_root = body->kind == STMT_BLOCK && body->block->axes.count == 0;
    return block->allocs.count > 0 || (!looks_like_root && (body->holds & HAS_BLOCK));
}

void print_root_reminder(Printer *p, const Stmt *root)
{
    const char *reminder =
        is_classic(p) ? "# with T.block(\"root\"):" : "# with T.sblock(\"root\"):";
    begin_line(p);
    put(p, reminder);
    mark_culprit(p, root, strlen(reminder));
    PUT(p, "\n");
}

static void print_implied_root(Printer *p, const Stmt *root)
{
    const Comments comments = root->comments ? *root->comments : (Comments){0};
    print_root_reminder(p, root);
    print_block_allocations(p, root->block);
    print_comments(p, comments.before);
    if (comments.beside)
        print_comments(p, LIST_LITERAL(Strings, const char *, comments.beside));
    print_comments(p, comments.inside);
    print_body(p, root->block->body);
    print_comments(p, comments.after);
}

Strings print_head(Printer *p, Scope *outside, Scope *scope)
{
    const Func *func = p->func;
    *outside = (Scope){.indent = p->style.indent};
    p->scope = outside;
    if (func->comments)
        print_comments(p, func->comments->before);
    print_decorator(p);

    /* The signature is written first, but the sizes that it introduces are declared below it. */
    scope_open(p, scope, NULL);
    const Strings type_vars = p->style.dialect == DIALECT_0_27 ? define_type_vars(p) : (Strings){0};
    define_params(p);
    Text declarations = {.arena = p->arena};
    scope->postponed = &declarations;
    print_signature(p);
    scope->postponed = NULL;
    put(p, text_string(&declarations));

    if (func->attrs.count > 0) {
        begin_line(p);
        PUT(p, "T.func_attr(");
        put_attrs(p, func->attrs);
        PUT(p, ")\n");
    }
    print_matches(p);
    return type_vars;
}

Strings print_definition(Printer *p)
{
    const Func *func = p->func;
    Scope outside, scope;
    const Strings type_vars = print_head(p, &outside, &scope);
    if (is_implied_root(func->body))
        print_implied_root(p, func->body);
    else
        print_body(p, func->body);
    if (func->comments)
        print_comments(p, func->comments->after);
    p->scope = NULL;
    return type_vars;
}
