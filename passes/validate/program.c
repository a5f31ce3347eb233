/* Gathers a function's accesses by buffer, with the places of its temporaries. */
#include "passes/validate/program.h"

#include "ir/analysis/coverage.h"
#include "ir/analysis/lifetime.h"
#include "ir/analysis/reducer.h"
#include "ir/query.h"

static Usage *add_usage(Program *p, const Access *first, const Map *places)
{
    Usage *usage = NEW(p->arena, Usage);
    usage->buffer = first->buffer;
    usage->is_param = func_has_param(p->func, first->buffer);
    usage->depth =
        (int)int_max(stmts_find(first->loops, map_get(places, first->buffer)) + 1, first->lifetime);
    EACH (d, first->indices) {
        const DType dtype =
            dtype_common(first->indices.items[d]->dtype, first->buffer->shape.items[d]->dtype);
        PUSH(p->arena, usage->cell,
             expr_var(p->arena, "x", dtype_is_index(dtype) ? dtype : DT_INT64));
    }
    map_put(p->arena, &p->by_buffer, first->buffer, usage);
    PUSH(p->arena, p->usages, usage);
    return usage;
}

static bool is_irregular(const Program *p, const Access *access)
{
    const Stmts irregular = p->footprint.irregular;
    for (int i = 0; access->is_write && i < irregular.count; i++)
        if (irregular.items[i] == p->func->body || irregular.items[i] == access->stmt ||
            stmts_find(access->loops, irregular.items[i]) >= 0)
            return true;
    return access->is_opaque || access->domain.count > access->loops.count;
}

Program *program_new(Arena *arena, const Func *func, Exprs facts)
{
    Program *p = NEW(arena, Program);
    *p = (Program){arena, func, facts, .footprint = func_footprint(arena, func, facts)};
    const Map places = place_buffers(arena, func->body);
    EACH (i, p->footprint.list) {
        const Access *access = &p->footprint.list.items[i];
        if (access->stmt->kind == STMT_ASSERT && !access->loops.count &&
            !expr_reads_memory(access->spelled))
            continue; /* a fact about the sizes */
        Usage *usage = usage_of(p, access->buffer);
        usage = usage ? usage : add_usage(p, access, &places);
        PUSH(arena, usage->all, access);
        if (access->is_write)
            PUSH(arena, usage->writes, access);
        usage->is_irregular |= is_irregular(p, access);
    }
    return p;
}

Usage *usage_of(const Program *p, const Buffer *buffer)
{
    return map_get(&p->by_buffer, buffer);
}

/* The accesses of one statement mostly have the same loops and guards, and share an analyzer. */
Premises premises_at(Program *p, const Access *access)
{
    Premises *plain = access->stmt ? map_get(&p->premises, access->stmt) : NULL;
    const Exprs conditions = access_conditions(p->arena, access);
    if (plain && plain->domain.count == access->domain.count &&
        (!plain->domain.count || LAST(plain->domain).var == LAST(access->domain).var) &&
        exprs_equal(plain->conditions, conditions)) {
        premises_restore(*plain);
        return *plain;
    }
    const Premises premises = premises_new(p->arena, access->domain, conditions);
    if (access->stmt)
        map_put(p->arena, &p->premises, access->stmt,
                arena_copy(p->arena, &premises, sizeof premises));
    return premises;
}

bool is_invariant(const Program *p, const Expr *e)
{
    Exprs loads = {0};
    if (e->holds & HAS_LOAD)
        expr_collect_loads(p->arena, e, &loads);
    EACH (i, loads) {
        const Usage *usage = usage_of(p, loads.items[i]->buffer);
        if (!usage || usage->writes.count || !usage->is_param)
            return false;
    }
    return !(e->holds & HAS_EFFECT);
}

bool depends_on_state(const Program *program, const Access *access)
{
    bool is_fixed = true;
    EACH (i, access->cell)
        is_fixed &= is_invariant(program, access->cell.items[i]);
    EACH (i, access->tests)
        is_fixed &= is_invariant(program, access->tests.items[i]);
    return !is_fixed;
}

bool access_spells(Arena *arena, const Access *access, const Expr *var)
{
    Exprs parts = access->cell;
    PUSH_ALL(arena, parts, access->tests);
    if (access->stored)
        PUSH(arena, parts, access->stored);
    EACH (i, access->guards)
        if (!expr_reads_memory(access->guards.items[i]))
            PUSH(arena, parts, access->guards.items[i]);
    EACH (i, access->domain) {
        const Range range = access->domain.items[i].range;
        if (!expr_reads_memory(range.min) && !expr_reads_memory(range.extent))
            PUSH_ALL(arena, parts, EXPRS(range.min, range.extent));
    }
    const Subst bindings = access_bindings(arena, access);
    return exprs_use(exprs_subst(arena, parts, &bindings), var);
}

const Expr *lift_to_axes(Program *p, const Access *access, const Expr *e)
{
    if (!expr_uses_domain(e, access->domain))
        return e;
    Exprs values = {0}, names = {0};
    for (int i = access->scope_axes.count - 1; i >= 0; i--) {
        PUSH(p->arena, values, access->scope_axes.items[i].value);
        PUSH(p->arena, names, access->scope_axes.items[i].var);
    }
    return expr_in_terms_of(p->arena, e, values, names, access->domain);
}

int first_from(AccessRefs list, int order)
{
    int low = 0;
    for (int high = list.count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (list.items[middle]->order < order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool is_concurrent_at(const Access *access, int depth)
{
    const Stmt *loop = access->loops.items[depth];
    return loop->kind != STMT_WHILE && loop_is_concurrent(&loop->loop);
}

bool is_indexed_by(const Access *access, int depth)
{
    return exprs_use(access->indices, access->domain.items[depth].var);
}

bool has_annotation(const Access *access, const char *key)
{
    EACH (i, access->blocks)
        if (attrs_find(access->blocks.items[i]->annotations, key))
            return true;
    return false;
}

bool repeats_a_read(const Program *p, const Access *access)
{
    for (int k = access->order - 1; !access->is_write && k >= 0; k--) {
        const Access *earlier = &p->footprint.list.items[k];
        if (earlier->stmt != access->stmt)
            break;
        if (!earlier->is_write && earlier->buffer == access->buffer &&
            earlier->spelled == access->spelled && exprs_equal(earlier->guards, access->guards))
            return true;
    }
    return false;
}

/* Regrouping a float sum changes its rounding, which only a reduce axis permits. */
static bool may_regroup(const Access *update)
{
    return !has_annotation(update, ANNOTATION_IN_ORDER) &&
           (!dtype_is_float(update->buffer->dtype) ||
            (update->block && has_reduce_axis(update->block->block)));
}

bool are_commuting_updates(Arena *arena, const Access *a, const Access *b)
{
    if (a->block != b->block || a->in_init || b->in_init || !exprs_equal(a->indices, b->indices) ||
        !may_regroup(a))
        return false;
    Op op;
    const Expr *term;
    if (a->stmt == b->stmt && reducer_split_store(arena, a->stmt, &op, &term))
        return true;
    Reducer reducer;
    return a->block && reducer_recognise(arena, a->block->block->body, &reducer) &&
           !reducer.order_matters && stmts_find(reducer.stores, (a->is_write ? a : b)->stmt) >= 0;
}
