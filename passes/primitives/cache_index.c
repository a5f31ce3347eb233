/* cache_index: tables for the arithmetic that a block does on its axes alone. */
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"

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

/* A table is filled for every value of its axes, also those that a condition would have kept from a
 * division. */
static bool may_trap(const Expr *e)
{
    return expr_is_division(e) && dtype_is_integer(e->dtype) && e->b->kind != EXPR_INT;
}

static bool fits_a_table(const Survey *survey, const Expr *e)
{
    if (e->depth == 1 || e->holds & (HAS_LOAD | HAS_EFFECT | HAS_DATA) || e->dtype.lanes != 1 ||
        !expr_uses_any(e, survey->axes) || expr_uses_any(e, survey->locals))
        return false;
    return !expr_has(e, may_trap);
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
    const int size = find_subexprs(survey->arena, e, (NodeQuery){.kinds = ANY_KIND}).count;
    PUSH(survey->arena, survey->found, (Candidate){e, survey->weight, size});
    Candidate *items = survey->found.items;
    for (int i = survey->found.count - 1; i > 0 && items[i - 1].size < items[i].size; i--) {
        const Candidate smaller = items[i - 1];
        items[i - 1] = items[i];
        items[i] = smaller;
    }
}

static void survey_body(Visitor *v, const Stmt *stmt)
{
    if (stmt->kind != STMT_BLOCK)
        stmt_walk(v, stmt);
}

/* The largest first. One that is used too rarely gives way to its operands. */
static Exprs repeated_expressions(Arena *arena, const Block *block, int64_t threshold)
{
    Survey survey = {.base = {survey_body, find_candidates},
                     .arena = arena,
                     .axes = block_vars(arena, block),
                     .locals = stmt_defined_vars(arena, block->body),
                     .weight = 1};
    survey_body(&survey.base, block->body);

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

static const Stmt *look_up_in_body(Rewriter *r, const Stmt *stmt)
{
    return stmt->kind == STMT_BLOCK ? stmt : stmt_map(r, stmt);
}

typedef struct {
    CopyNest nest;
    Subst renamed; /* the block's loops and axes, to those of the nest */
    Exprs shape, indices;
} Table;

/* Whether copies of the loops that `value` uses can stand outside all the others. */
static bool has_free_loops(Domain loops, const Expr *value)
{
    EACH (i, loops) {
        const Range range = loops.items[i].range;
        if (expr_uses(value, loops.items[i].var) &&
            (expr_uses_domain(range.min, loops) || expr_uses_domain(range.extent, loops) ||
             range.extent->holds & HAS_LOAD))
            return false;
    }
    return !(value->holds & HAS_LOAD);
}

/* A dimension that is filled by the same loops as drive the axis, or else over its domain. */
static void add_dimension(Schedule *s, Table *table, Axis axis, Domain loops)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    CopyNest *nest = &table->nest;
    const Interval span = interval_of_expr(an, axis.value, loops);
    if (!has_free_loops(loops, axis.value) || !interval_is_bounded(span) ||
        !can_prove(an, expr_op_int(arena, OP_GE, span.min, 0))) {
        PUSH(arena, table->shape, axis.domain.extent);
        PUSH(arena, table->indices, expr_sub(arena, axis.var, axis.domain.min));
        subst_add(arena, &table->renamed, axis.var, copy_add_axis(arena, nest, "ax", axis.domain));
        return;
    }
    Exprs vars = {0};
    expr_collect_vars(arena, axis.value, &vars);
    EACH (i, vars) {
        const int at = domain_find(loops, vars.items[i]);
        if (at < 0 || subst_find(&table->renamed, vars.items[i]))
            continue;
        const Range range = loops.items[at].range;
        const Expr *var = expr_var(arena, text_numbered(arena, "ax", nest->loops.count),
                                   narrowest_index_type(range));
        PUSH(arena, nest->loops, (VarRange){var, range});
        subst_add_retyped(arena, &table->renamed, vars.items[i], var);
    }
    const Expr *size = simplify(an, expr_op_int(arena, OP_ADD, span.max, 1));
    /* TVM gives the nth axis the range of the nth loop, which is kept where it is wide enough. */
    Range domain = range_from_zero(arena, size);
    if (nest->axes.count < nest->loops.count) {
        const Range of_loop = nest->loops.items[nest->axes.count].range;
        if (interval_contains(an, interval_of_range(arena, of_loop), span))
            domain = of_loop;
    }
    const DType dtype = dtype_common(axis.var->dtype, domain.extent->dtype);
    domain.extent = expr_convert(arena, dtype, domain.extent);
    const Expr *var = expr_var(arena, text_numbered(arena, "v", nest->axes.count), dtype);
    PUSH(arena, nest->axes,
         (Axis){var, AXIS_SPATIAL, domain, expr_subst(arena, axis.value, &table->renamed)});
    PUSH(arena, table->shape, size);
    PUSH(arena, table->indices, axis.var);
    subst_add_retyped(arena, &table->renamed, axis.var, var);
}

/* The nest that fills table number `number` with `e`; `*lookup` is its cell for the block's axes.
 */
static const Stmt *fill_table(Schedule *s, const Stmt *block, const Expr *e, int number,
                              StorageScope scope, const Expr **lookup)
{
    Arena *arena = s->arena;
    const Domain loops = sch_loop_domain(s, block, sch_scope(s, block));
    Exprs vars = {0};
    expr_collect_vars(arena, e, &vars);
    Table table = {.renamed = {.mentions = 0}};
    EACH (v, vars)
        EACH (i, block->block->axes)
            if (block->block->axes.items[i].var == vars.items[v])
                add_dimension(s, &table, block->block->axes.items[i], loops);

    Buffer buffer = {.name = text_numbered(arena, "index_var_", number),
                     .dtype = e->dtype,
                     .shape = table.shape,
                     .scope = scope};
    PUSH(arena, buffer.strides, expr_int(arena, DT_INT32, 1));
    buffer.elem_offset = expr_int(arena, DT_INT32, 0);
    *lookup = expr_load(arena, buffer_new(arena, buffer), table.indices);
    return copy_store(arena, &table.nest, text_numbered(arena, "index_", number),
                      expr_subst(arena, *lookup, &table.renamed),
                      expr_convert(arena, e->dtype, expr_subst(arena, e, &table.renamed)));
}

Value prim_cache_index(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = sch_scope(s, block);
    const StorageScope storage = require_storage_scope(s, arg[1].string);
    if (arg[2].integer < 0)
        refuse(s, NO_NODES, "cse_thresh must not be negative, but is %lld",
               (long long)arg[2].integer);

    Lookups lookups = {.base = {arena, look_up_in_body, look_up, NULL},
                       .exprs = repeated_expressions(arena, block->block, arg[2].integer)};
    ScopeEdit edit = {0};
    Values handles = {0};
    EACH (i, lookups.exprs) {
        const Expr *lookup;
        const Stmt *fill = fill_table(s, block, lookups.exprs.items[i], i, storage, &lookup);
        PUSH(arena, lookups.lookups, lookup);
        PUSH(arena, edit.allocs, lookup->buffer);
        PUSH(arena, handles, copy_handle(fill));
        edit_insert(s, &edit, point_before(s, scope, block), fill);
    }
    if (!handles.count)
        return LIST_FROM(handles);
    edit_replace(s, &edit, block,
                 stmt_with_body(arena, block, rewrite_stmt(&lookups.base, block->block->body)));

    edit_apply(s, scope, &edit);
    return LIST_FROM(handles);
}
