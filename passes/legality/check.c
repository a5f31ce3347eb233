#include "passes/legality/check.h"

#include "ir/analysis/well_formed.h"
#include "ir/query.h"
#include "passes/legality/internal.h"

typedef struct {
    Schedule *s;
    Dialect dialect;
    Diags *diags;
    Footprint whole;

    /* The subject of the check that is running. */
    const Stmt *loop;
    Footprint under_loop;
    const Buffer *buffer;
    const Access *access;
    UndefinedName name;
} Checker;

/* A finding points at its first culprit, since there is no step to point at. */
static Span span_of(const Func *func, Stmts culprits)
{
    if (!culprits.count || !culprits.items[0]->offset)
        return func->span;
    return (Span){func->span.source, culprits.items[0]->offset, 1};
}

static void report(Checker *c, Complaint complaint, const char *code)
{
    complaint.span = span_of(complaint.func, complaint.culprits);
    complaint.code = code;
    if (complaint.culprits.count == 1)
        complaint = (Complaint){
            complaint.kind, code,    complaint_text(c->s->arena, &complaint), NULL, complaint.span,
            complaint.func, NO_NODES};
    sch_report(c->s, &complaint, c->dialect, c->diags);
}

static bool passes(Checker *c, const char *code, void (*check)(Schedule *, void *))
{
    if (sch_try(c->s, check, c))
        return true;
    report(c, c->s->refusal, code);
    return false;
}

static void check_name(Schedule *s, void *context)
{
    const UndefinedName *name = &((Checker *)context)->name;
    refuse(s, NODES(name->user), "%s is used, but nothing defines it", name->name);
}

/* Sizes are taken to be positive. What rests on a scalar parameter, or on how two sizes compare, is
 * the caller's business, and only worth a warning. */
static void check_bounds(Schedule *s, void *context)
{
    Access access = *((Checker *)context)->access;
    const Func *func = s->state.func;
    Exprs sizes = {0};
    EACH (i, func->params)
        for (int j = 0;
             func->params.items[i].buffer && j < func->params.items[i].buffer->shape.count; j++)
            expr_collect_vars(s->arena, func->params.items[i].buffer->shape.items[j], &sizes);
    EACH (i, sizes)
        PUSH(s->arena, access.guards, expr_op_int(s->arena, OP_GT, sizes.items[i], 0));
    const Solution solution = access_out_of_bounds(s->arena, &access);
    if (solution.answer != ANSWER_EXAMPLE)
        return;

    Exprs parts = access_in_bounds(s->arena, &access), used = {0}, symbols = {0};
    EACH (i, parts)
        expr_collect_vars(s->arena, parts.items[i], &used);
    for (int i = access.domain.count - 1; i >= 0; i--)
        if (exprs_find(used, access.domain.items[i].var) >= 0)
            expr_collect_vars(s->arena, access.domain.items[i].range.extent, &used);
    EACH (i, used)
        if (domain_find(access.domain, used.items[i]) < 0)
            PUSH(s->arena, symbols, used.items[i]);
    Exprs shown = symbols;
    const Exprs loops = access_loop_vars(s->arena, &access);
    PUSH_ALL(s->arena, shown, loops);
    const char *text = arena_printf(s->arena, "%s%s is outside %s", access_text(s->arena, &access),
                                    iteration_text(s->arena, shown, &solution),
                                    region_text(s->arena, region_whole(s->arena, access.buffer)));
    if (!symbols.count || (symbols.count == 1 && exprs_find(sizes, symbols.items[0]) >= 0))
        refuse(s, NODES(access.stmt), "%s", text);
    sch_warn(s, "assumes-arguments", NODES(access.stmt), "for some arguments, %s", text);
}

static void check_race(Schedule *s, void *context)
{
    const Checker *c = context;
    require_concurrent_in(s, c->loop, &c->under_loop, c->buffer, true);
}

static void check_owner(Schedule *s, void *context)
{
    require_visible(s, ((Checker *)context)->buffer);
}

/* Checks the concurrent loops that start at this access, given the one before it. */
static void check_loops_from(Checker *c, int first)
{
    const Accesses all = c->whole.list;
    const Access *access = &all.items[first];
    for (int level = first ? access_shared_loops(access - 1, access) : 0;
         level < access->loops.count; level++) {
        const Stmt *loop = c->loop = access->loops.items[level];
        if (loop->kind == STMT_WHILE || !loop_is_concurrent(&loop->loop))
            continue;
        int end = first;
        while (end < all.count && access_shared_loops(access, &all.items[end]) > level)
            end++;
        c->under_loop = (Footprint){.list = SLICE(Accesses, all, first, end)};
        const Buffers written = accesses_written(c->s->arena, c->under_loop.list);
        EACH (i, written) {
            c->buffer = written.items[i];
            passes(c, "race", check_race);
        }
    }
}

void warn_of_narrow_regions(Schedule *s, const Func *func)
{
    const Stmts blocks = stmt_blocks(s->arena, func->body);
    const Span span = s->span;
    for (int i = func->body->kind == STMT_BLOCK; i < blocks.count; i++) {
        const Stmt *block = blocks.items[i];
        const Accesses missed = find_undeclared_accesses(s->arena, block);
        s->span = span_of(func, NODES(block));
        EACH (j, missed) {
            const Access *access = &missed.items[j];
            sch_warn(s, "narrow-region", NO_NODES, "%s %s %s, which its T.%s does not cover",
                     stmt_label(s->arena, block), access->is_write ? "writes" : "reads",
                     expr_text(s->arena, access->spelled), access->is_write ? "writes" : "reads");
        }
    }
    s->span = span;
}

void check_func(Arena *arena, const Func *func, Dialect dialect, Diags *diags)
{
    Checker c = {.s = sch_new(arena, func), .dialect = dialect, .diags = diags};
    const UndefinedNames undefined = find_undefined_names(arena, func);
    EACH (i, undefined) {
        c.name = undefined.items[i];
        passes(&c, "undefined-name", check_name);
    }
    if (undefined.count)
        return;

    c.whole = footprint_of(arena, (Stmts){0}, func->body, NULL);
    const Expr *last_fault = NULL;
    EACH (i, c.whole.list) {
        c.access = &c.whole.list.items[i];
        check_loops_from(&c, i);
        if (!c.access->is_opaque && c.access->spelled != last_fault &&
            !passes(&c, "out-of-bounds", check_bounds))
            last_fault = c.access->spelled;
    }
    const Buffers written = accesses_written(arena, c.whole.list);
    EACH (i, written) {
        c.buffer = written.items[i];
        passes(&c, "foreign-memory", check_owner);
    }

    const int located = c.s->state.warnings.count;
    warn_of_narrow_regions(c.s, func);
    EACH (i, c.s->state.warnings) {
        const Complaint *warning = &c.s->state.warnings.items[i];
        if (i < located)
            report(&c, *warning, warning->code);
        else
            sch_report(c.s, warning, dialect, diags);
    }
}
