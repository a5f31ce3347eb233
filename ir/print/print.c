/* The printer's entry points. */
#include "ir/print/printer.h"

Strings print_func(Text *out, const Func *func, PrintStyle style)
{
    return print_definition(&(Printer){out->arena, out, style, func, .scope = NULL});
}

const char *func_text(Arena *arena, const Func *func)
{
    Text out = {.arena = arena};
    print_func(&out, func, (PrintStyle){.dialect = DIALECT_0_27});
    return text_string(&out);
}

/* A printer for a piece of a function. */
typedef struct {
    Printer printer;
    Text out;
    Scope scope;
} Fragment;

static Printer *begin_fragment(Fragment *fragment, Arena *arena)
{
    *fragment = (Fragment){
        .printer = {arena, &fragment->out, {.dialect = DIALECT_0_27}, .scope = &fragment->scope},
        .out = {.arena = arena},
    };
    return &fragment->printer;
}

const char *expr_text(Arena *arena, const Expr *e)
{
    Fragment fragment;
    put_expr(begin_fragment(&fragment, arena), e);
    return text_string(&fragment.out);
}

const char *expr_brief(Arena *arena, const Expr *e)
{
    Fragment fragment;
    Printer *p = begin_fragment(&fragment, arena);
    p->hides_index_types = true;
    put_expr(p, e);
    return text_string(&fragment.out);
}

const char *region_text(Arena *arena, Region region)
{
    Fragment fragment;
    put_region(begin_fragment(&fragment, arena), region);
    return text_string(&fragment.out);
}

const char *attr_text(Arena *arena, const Attr *attr)
{
    Fragment fragment;
    put_attr(begin_fragment(&fragment, arena), attr);
    return text_string(&fragment.out);
}
