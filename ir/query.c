/* Searches of a tree. Each passes over the subtrees whose summary rules a match out. */
#include "ir/query.h"

#include "ir/base/text.h"
#include "ir/visit.h"

/* Looks for any of `vars`, or for `buffer`. */
typedef struct {
    Visitor base;
    Mentions wanted;
    Exprs vars;
    const Buffer *buffer;
    bool found;
    bool ignores_regions;
} Search;

static void search_expr(Visitor *v, const Expr *e)
{
    Search *search = (Search *)v;
    if (search->found || !(e->mentions & search->wanted))
        return;
    if (e->kind == EXPR_VAR)
        search->found = exprs_find(search->vars, e) >= 0;
    else if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        search->found = e->buffer == search->buffer;
    expr_walk(v, e);
}

static bool block_names_buffer(const Block *block, const Search *search)
{
    const Buffer *buffer = search->buffer;
    EACH (i, block->matches)
        if (block->matches.items[i].source.buffer == buffer)
            return true;
    return !search->ignores_regions &&
           (regions_find(block->reads, buffer) >= 0 || regions_find(block->writes, buffer) >= 0);
}

static void search_stmt(Visitor *v, const Stmt *s)
{
    Search *search = (Search *)v;
    if (search->found || !mentions_meet(s->mentions, search->wanted))
        return;
    if (s->kind == STMT_STORE)
        search->found = s->store.buffer == search->buffer;
    else if (s->kind == STMT_BLOCK && search->buffer)
        search->found = block_names_buffer(s->block, search);
    stmt_walk_mentioning(v, s, &search->wanted);
}

static bool finds(const Stmt *s, const Expr *e, Exprs vars, const Buffer *buffer)
{
    Search search = {
        {search_stmt, search_expr}, buffer ? buffer->mention : 0, vars, .buffer = buffer};
    EACH (i, vars)
        search.wanted |= vars.items[i]->mentions;
    if (s)
        search_stmt(&search.base, s);
    else
        search_expr(&search.base, e);
    return search.found;
}

bool expr_uses(const Expr *e, const Expr *var)
{
    for (; e->kind == EXPR_BINARY && e->mentions & var->mentions; e = e->a)
        if (expr_uses(e->b, var))
            return true;
    return e == var ||
           (e->depth > 1 && e->mentions & var->mentions && finds(NULL, e, EXPRS(var), NULL));
}

bool expr_uses_any(const Expr *e, Exprs vars)
{
    return e->mentions && finds(NULL, e, vars, NULL);
}

bool exprs_use(Exprs list, const Expr *var)
{
    EACH (i, list)
        if (expr_uses(list.items[i], var))
            return true;
    return false;
}

bool stmt_uses(const Stmt *s, const Expr *var)
{
    return finds(s, NULL, EXPRS(var), NULL);
}

bool expr_uses_buffer(const Expr *e, const Buffer *buffer)
{
    return finds(NULL, e, (Exprs){0}, buffer);
}

bool stmt_uses_buffer(const Stmt *s, const Buffer *buffer)
{
    return finds(s, NULL, (Exprs){0}, buffer);
}

bool stmt_really_uses(const Stmt *s, const Buffer *buffer)
{
    Search search = {
        {search_stmt, search_expr}, buffer->mention, .buffer = buffer, .ignores_regions = true};
    search_stmt(&search.base, s);
    return search.found;
}

static void search_store(Visitor *v, const Stmt *s)
{
    Search *search = (Search *)v;
    if (search->found || !mentions_meet(s->outputs, search->wanted))
        return;
    search->found = s->kind == STMT_STORE && s->store.buffer == search->buffer;
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++) {
        const Match match = s->block->matches.items[i];
        search->found |=
            match.source.buffer == search->buffer && stmt_really_writes(s, match.buffer);
    }
    stmt_walk_mentioning(v, s, &search->wanted);
}

bool stmt_really_writes(const Stmt *s, const Buffer *buffer)
{
    Search search = {.base.stmt = search_store, .wanted = buffer->mention, .buffer = buffer};
    search_store(&search.base, s);
    return search.found;
}

static void search_address(Visitor *v, const Expr *e)
{
    Search *search = (Search *)v;
    if (e->kind == EXPR_DATA)
        search->found |= e->buffer == search->buffer;
    else if (e->holds & HAS_DATA)
        expr_walk(v, e);
}

bool stmt_takes_address(const Stmt *s, const Buffer *buffer)
{
    Search search = {.base.expr = search_address, .buffer = buffer};
    if (s->holds & HAS_DATA)
        visit_stmt(&search.base, s);
    return search.found;
}

typedef struct {
    Visitor base;
    StmtTest stmt_test;
    ExprTest expr_test;
    bool found;
} Testing;

static void test_stmt(Visitor *v, const Stmt *s)
{
    Testing *t = (Testing *)v;
    t->found = t->found || (t->stmt_test && t->stmt_test(s));
    if (!t->found)
        stmt_walk(v, s);
}

static void test_expr(Visitor *v, const Expr *e)
{
    Testing *t = (Testing *)v;
    t->found = t->found || t->expr_test(e);
    if (!t->found)
        expr_walk(v, e);
}

bool stmt_has(const Stmt *s, StmtTest stmt_test, ExprTest expr_test)
{
    Testing t = {{test_stmt, expr_test ? test_expr : NULL}, stmt_test, expr_test, false};
    test_stmt(&t.base, s);
    return t.found;
}

bool expr_has(const Expr *e, ExprTest test)
{
    Testing t = {.base.expr = test_expr, .expr_test = test};
    test_expr(&t.base, e);
    return t.found;
}

typedef struct {
    Visitor base;
    Arena *arena;
    NodeQuery query;
    bool skips_repeats;
    Exprs exprs;
    Stmts stmts;
} Collector;

static inline bool may_match(const NodeQuery *query, unsigned holds, Mentions mentions)
{
    return (!query->holds || holds & query->holds) &&
           (!query->mentions || mentions & query->mentions);
}

static void collect_expr(Visitor *v, const Expr *e)
{
    Collector *c = (Collector *)v;
    if (!may_match(&c->query, e->holds, e->mentions))
        return;
    const bool matches = c->query.kinds & KIND(e->kind);
    if (matches && !(c->skips_repeats && exprs_find(c->exprs, e) >= 0))
        PUSH(c->arena, c->exprs, e);
    if (!(matches && c->query.outermost))
        expr_walk(v, e);
}

static void collect_stmt(Visitor *v, const Stmt *s)
{
    Collector *c = (Collector *)v;
    if (!may_match(&c->query, s->holds, s->mentions))
        return;
    const bool matches = !v->expr && c->query.kinds & KIND(s->kind);
    if (matches)
        PUSH(c->arena, c->stmts, s);
    if (!(matches && c->query.outermost))
        stmt_walk(v, s);
}

Stmts find_stmts(Arena *arena, const Stmt *s, NodeQuery query)
{
    Collector c = {{.stmt = collect_stmt}, arena, .query = query};
    visit_stmt(&c.base, s);
    return c.stmts;
}

Exprs find_exprs(Arena *arena, const Stmt *s, NodeQuery query)
{
    Collector c = {{collect_stmt, collect_expr}, arena, .query = query};
    visit_stmt(&c.base, s);
    return c.exprs;
}

Exprs find_subexprs(Arena *arena, const Expr *e, NodeQuery query)
{
    Collector c = {{.expr = collect_expr}, arena, .query = query};
    collect_expr(&c.base, e);
    return c.exprs;
}

static const NodeQuery vars_query = {KIND(EXPR_VAR), .mentions = ~(Mentions)0};
static const NodeQuery loads_query = {KIND(EXPR_LOAD), .holds = HAS_LOAD};

static void collect_distinct(Arena *arena, const Expr *e, NodeQuery query, Exprs *found)
{
    Collector c = {{.expr = collect_expr}, arena, query, true, .exprs = *found};
    collect_expr(&c.base, e);
    *found = c.exprs;
}

void expr_collect_vars(Arena *arena, const Expr *e, Exprs *vars)
{
    if (e->mentions)
        collect_distinct(arena, e, vars_query, vars);
}

void expr_collect_loads(Arena *arena, const Expr *e, Exprs *loads)
{
    collect_distinct(arena, e, loads_query, loads);
}

Exprs stmt_loads(Arena *arena, const Stmt *s)
{
    Collector c = {{.expr = collect_expr}, arena, loads_query, .skips_repeats = true};
    visit_stmt(&c.base, s);
    return c.exprs;
}

Stmts stmt_stores(Arena *arena, const Stmt *s)
{
    return find_stmts(arena, s, (NodeQuery){KIND(STMT_STORE), .outermost = true});
}

Exprs stmt_defined_vars(Arena *arena, const Stmt *s)
{
    const unsigned kinds = KIND(STMT_FOR) | KIND(STMT_LAUNCH) | KIND(STMT_BIND) | KIND(STMT_BLOCK);
    const Stmts definers = find_stmts(arena, s, (NodeQuery){.kinds = kinds});
    Exprs vars = {0};
    EACH (i, definers) {
        const Stmt *node = definers.items[i];
        if (node->kind != STMT_BLOCK)
            PUSH(arena, vars, node->kind == STMT_BIND ? node->bind.var : node->loop.var);
        else
            EACH (j, node->block->axes)
                PUSH(arena, vars, node->block->axes.items[j].var);
    }
    return vars;
}

Strings func_callees(Arena *arena, const Func *func)
{
    const Exprs calls =
        find_exprs(arena, func->body, (NodeQuery){KIND(EXPR_CALL), .holds = HAS_CALL});
    Strings names = {0};
    EACH (i, calls)
        if (calls.items[i]->builtin == BUILTIN_FUNCTION)
            PUSH(arena, names, arena_strdup(arena, calls.items[i]->callee));
    return names;
}

Stmts stmt_blocks(Arena *arena, const Stmt *s)
{
    return find_stmts(arena, s, (NodeQuery){KIND(STMT_BLOCK), .holds = HAS_BLOCK});
}

Stmts stmt_outer_blocks(Arena *arena, const Stmt *s)
{
    return find_stmts(arena, s,
                      (NodeQuery){KIND(STMT_BLOCK), .outermost = true, .holds = HAS_BLOCK});
}

Stmts stmt_child_blocks(Arena *arena, const Stmt *loop_or_block)
{
    return stmt_outer_blocks(arena, stmt_body(loop_or_block));
}

typedef struct {
    Visitor base;
    uint32_t id;
    const Stmt *found;
} IdSearch;

static void search_id(Visitor *v, const Stmt *s)
{
    IdSearch *search = (IdSearch *)v;
    if (s->id == search->id)
        search->found = s;
    else if (!search->found)
        stmt_walk(v, s);
}

const Stmt *stmt_find_id(const Stmt *tree, uint32_t id)
{
    IdSearch search = {{.stmt = search_id}, id, NULL};
    visit_stmt(&search.base, tree);
    return search.found;
}

bool expr_is_prefetch(const Expr *e)
{
    return expr_is_call(e, BUILTIN_CALL_LLVM_INTRIN) && e->args.count &&
           e->args.items[0]->kind == EXPR_STRING &&
           starts_with(e->args.items[0]->string, "llvm.prefetch");
}

bool binds_axis_kind(const Block *block, const Expr *var, AxisKind kind)
{
    EACH (i, block->axes)
        if (block->axes.items[i].kind == kind && expr_uses(block->axes.items[i].value, var))
            return true;
    return false;
}

static bool is_thread_loop(const Stmt *s)
{
    return stmt_thread_axis(s) != NO_THREAD;
}

bool stmt_has_threads(const Stmt *s)
{
    return stmt_has(s, is_thread_loop, NULL);
}

bool stmt_jumps_out(Arena *arena, const Stmt *body, unsigned jumps)
{
    const unsigned loops = KIND(STMT_FOR) | KIND(STMT_WHILE);
    const Stmts outermost =
        find_stmts(arena, body, (NodeQuery){loops | jumps, .outermost = true, .holds = HAS_JUMP});
    EACH (i, outermost)
        if (KIND(outermost.items[i]->kind) & jumps)
            return true;
    return false;
}
