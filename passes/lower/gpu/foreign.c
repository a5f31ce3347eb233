/* Refuses the matrix instructions and the memories of other devices, before any pass has to make
 * sense of them. The printer refuses all else that a language lacks. */
#include "passes/lower/gpu/gpu.h"

typedef struct {
    Visitor base;
    Lowering *l;
    const Stmt *at;
} ForeignSearch;

static void search_call(Visitor *v, const Expr *e)
{
    const ForeignSearch *search = (const ForeignSearch *)v;
    const Language language = search->l->options.language;
    if (e->kind == EXPR_CALL && e->builtin >= BUILTIN_SIMDGROUP_FILL &&
        e->builtin <= BUILTIN_COOPERATIVE_TENSOR_MULTIPLY_ACCUMULATE)
        lowering_fail(search->l, search->at,
                      "T.%s is one of Metal's matrix instructions, which %s lacks",
                      builtins[e->builtin].name, language_name(language));
    else if (is_fragment_call(e) && language != LANG_CUDA)
        lowering_fail(search->l, search->at,
                      "T.%s is one of CUDA's matrix instructions, which %s lacks",
                      builtins[e->builtin].name, language_name(language));
    else if (expr_is_call(e, BUILTIN_DEVICE) ||
             (e->kind == EXPR_CALL && e->builtin >= BUILTIN_BMMA_SYNC))
        lowering_fail(search->l, search->at, "tirsched has no %s for T.%s", language_name(language),
                      e->builtin == BUILTIN_DEVICE ? e->callee : builtins[e->builtin].name);
    if (e->holds & HAS_EFFECT)
        expr_walk(v, e);
}

static void search_stmt(Visitor *v, const Stmt *s)
{
    ForeignSearch *search = (ForeignSearch *)v;
    const Stmt *outer = search->at;
    search->at = s->offset ? s : outer;
    if (s->holds & HAS_EFFECT)
        stmt_walk(v, s);
    search->at = outer;
}

static void check_scope(Lowering *l, const Stmt *at, const Buffer *buffer)
{
    const StorageScope scope = buffer->scope;
    if (!scope_is_global(scope) && !scope_is_shared(scope) && scope.kind != SCOPE_LOCAL &&
        scope.kind != SCOPE_TEXTURE && !(is_fragment(scope) && l->options.language == LANG_CUDA))
        lowering_fail(l, at, "%s is in %s memory, which tirsched has no %s for", buffer->name,
                      scope.name, language_name(l->options.language));
}

const Stmt *refuse_foreign(Lowering *l, const Stmt *body)
{
    search_stmt(&(ForeignSearch){{search_stmt, search_call}, l, NULL}.base, body);
    const Stmts owners =
        find_stmts(l->arena, body, (NodeQuery){.kinds = KIND(STMT_BLOCK) | KIND(STMT_ALLOC)});
    EACH (i, owners) {
        const Stmt *s = owners.items[i];
        if (s->kind == STMT_ALLOC)
            check_scope(l, s, s->buffer);
        for (int k = 0; s->kind == STMT_BLOCK && k < s->block->allocs.count; k++)
            check_scope(l, s, s->block->allocs.items[k]);
    }
    return body;
}
