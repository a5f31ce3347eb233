/* cache_index: tables for the arithmetic that a block does on its axes alone. */
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/primitives/copies.h"
#include "passes/schedule/edit.h"

typedef struct {
    const Expr *expr;
    int uses, size;
} Candidate;

typedef struct {
    Visitor base;
    Arena *arena;
    Exprs axes, locals;
    int weight; /* how many uses each find stands for */
    LIST_OF(Candidate) found;
} Survey;

typedef struct {
    Visitor base;
    int size;
} Sizer;

static void count_node(Visitor *v, const Expr *e)
{
    ((Sizer *)v)->size++;
    expr_walk(v, e);
}

/* A table is filled for every value of its axes, also those that a condition would have kept from a
 * division. */
typedef struct {
    Visitor base;
    bool found;
} TrapSearch;

static void find_trap(Visitor *v, const Expr *e)
{
    ((TrapSearch *)v)->found |=
        expr_is_division(e) && dtype_is_integer(e->dtype) && e->b->kind != EXPR_INT;
    expr_walk(v, e);
}

static bool fits_a_table(const Survey *survey, const Expr *e)
{
    if (e->depth == 1 || e->holds & (HAS_LOAD | HAS_EFFECT | HAS_DATA) || e->dtype.lanes != 1 ||
        !expr_uses_any(e, survey->axes) || expr_uses_any(e, survey->locals))
        return false;
    TrapSearch traps = {.base = {.expr = find_trap}};
    find_trap(&traps.base, e);
    return !traps.found;
}

/* Counts the largest expressions that fit a table. */
static void find_candidates(Visitor *v, const Expr *e)
{
    Survey *survey = (Survey *)v;
    if (e->kind == EXPR_LET)
        return;
    if (!fits_a_table(survey, e)) {
        expr_walk(v, e);
        return;
    }
    EACH (i, survey->found)
        if (survey->found.items[i].expr == e) {
            survey->found.items[i].uses += survey->weight;
            return;
        }
    Sizer sizer = {.base = {.expr = count_node}};
    count_node(&sizer.base, e);
    PUSH(survey->arena, survey->found, (Candidate){e, survey->weight, sizer.size});
    Candidate *items = survey->found.items;
    for (int i = survey->found.count - 1; i > 0 && items[i - 1].size < items[i].size; i--) {
        const Candidate smaller = items[i - 1];
        items[i - 1] = items[i];
        items[i] = smaller;
    }
}

static void survey_stores(Visitor *v, const Stmt *stmt)
{
    if (stmt->kind == STMT_STORE) {
        find_candidates(v, stmt->store.value);
        EACH (i, stmt->store.indices)
            find_candidates(v, stmt->store.indices.items[i]);
    } else if (stmt->kind != STMT_BLOCK) {
        stmt_walk(v, stmt);
    }
}

/* The largest first. One that is used too rarely gives way to its operands. */
static Exprs repeated_expressions(Arena *arena, const Block *block, int64_t threshold)
{
    Survey survey = {.base = {.stmt = survey_stores},
                     .arena = arena,
                     .axes = block_vars(arena, block),
                     .locals = stmt_defined_vars(arena, block->body),
                     .weight = 1};
    survey_stores(&survey.base, block->body);
    survey.base.expr = find_candidates;
    Exprs chosen = {0};
    EACH (i, survey.found) {
        const Candidate candidate = survey.found.items[i];
        if (candidate.uses >= threshold) {
            PUSH(arena, chosen, candidate.expr);
        } else {
            survey.weight = candidate.uses;
            expr_walk(&survey.base, candidate.expr);
        }
    }
    return chosen;
}

typedef struct {
    Rewriter base;
    Exprs exprs, lookups;
} Lookups;

static const Expr *look_up(Rewriter *r, const Expr *e)
{
    const Lookups *lookups = (const Lookups *)r;
    const int at = exprs_find(lookups->exprs, e);
    return at < 0 ? expr_map(r, e) : lookups->lookups.items[at];
}

static const Stmt *look_up_in_stores(Rewriter *r, const Stmt *stmt)
{
    return stmt->kind == STMT_BLOCK ? stmt : stmt_map(r, stmt);
}

/* The nest that fills table number `number` with `e`; `*lookup` is its cell for the block's axes.
 */
static const Stmt *fill_table(Schedule *s, const Block *block, const Expr *e, int number,
                              const char *scope, const Expr **lookup)
{
    Arena *arena = s->arena;
    Exprs vars = {0}, indices = {0};
    expr_collect_vars(arena, e, &vars);
    Buffer table = {
        .name = text_numbered(arena, "index_var_", number), .dtype = e->dtype, .scope = scope};
    PUSH(arena, table.strides, expr_int(arena, DT_INT32, 1));
    CopyNest nest = {0};
    Subst renamed = {0};
    EACH (v, vars)
        EACH (i, block->axes) {
            const Axis axis = block->axes.items[i];
            if (axis.var != vars.items[v])
                continue;
            PUSH(arena, table.shape, axis.domain.extent);
            PUSH(arena, indices, expr_sub(arena, axis.var, axis.domain.min));
            subst_add(arena, &renamed, axis.var, copy_add_axis(arena, &nest, "ax", axis.domain));
        }
    *lookup = expr_load(arena, buffer_new(arena, table), indices);
    return copy_store(arena, &nest, text_numbered(arena, "index_", number),
                      expr_subst(arena, *lookup, &renamed), expr_subst(arena, e, &renamed));
}

Value prim_cache_index(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = sch_scope(s, block);
    require_storage_scope(s, arg[1].string);
    if (arg[2].integer < 0)
        refuse(s, NO_NODES, "cse_thresh must not be negative, but is %lld",
               (long long)arg[2].integer);

    Lookups lookups = {.base = {arena, look_up_in_stores, look_up, NULL},
                       .exprs = repeated_expressions(arena, block->block, arg[2].integer)};
    ScopeEdit edit = {0};
    Values handles = {0};
    EACH (i, lookups.exprs) {
        const Expr *lookup;
        const Stmt *fill =
            fill_table(s, block->block, lookups.exprs.items[i], i, arg[1].string, &lookup);
        PUSH(arena, lookups.lookups, lookup);
        PUSH(arena, edit.allocs, lookup->buffer);
        PUSH(arena, handles, copy_handle(fill));
        edit_insert(s, &edit, site_before(s, scope, block), fill);
    }
    if (!handles.count)
        return LIST_FROM(handles);
    edit_replace(s, &edit, block,
                 stmt_with_body(arena, block, rewrite_stmt(&lookups.base, block->block->body)));

    edit_apply(s, scope, &edit);
    EACH (i, edit.allocs)
        require_visible(s, edit.allocs.items[i]);
    return LIST_FROM(handles);
}
