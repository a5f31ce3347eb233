/* `check`: puts each analysis to every loop, access and buffer, and goes on after a finding. */
#include "passes/legality/check.h"

#include "ir/analysis/well_formed.h"
#include "ir/query.h"
#include "passes/legality/internal.h"

typedef struct {
    Schedule *s;
    Dialect dialect;
    Diags *diags;
    Footprint whole;
    const char *last_fault;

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

static void report(Checker *c, StepDiag diag, const char *code)
{
    diag.span = span_of(diag.func, diag.culprits);
    diag.code = code;
    if (diag.culprits.count == 1)
        diag = (StepDiag){diag.kind, code,    step_diag_text(c->s->arena, &diag), NULL, diag.span,
                          diag.func, NO_NODES};
    sch_report(c->s, &diag, c->dialect, c->diags);
}

static bool passes(Checker *c, const char *code, void (*check)(Schedule *, void *))
{
    if (sch_try(c->s, check, c))
        return true;
    const char *fault = step_diag_text(c->s->arena, &c->s->refusal);
    if (!c->last_fault || !same_text(c->last_fault, fault))
        report(c, c->s->refusal, code);
    c->last_fault = fault;
    return false;
}

static void check_name(Schedule *s, void *context)
{
    const UndefinedName *name = &((Checker *)context)->name;
    refuse(s, NODES(name->user), "%s is used, but nothing defines it", name->name);
}

/* Intrinsics load all the rows of a compact tile as one vector. */
static bool runs_across_rows(const Access *access)
{
    return access->spelled->dtype.lanes != 1 && access->spelled->buffer != access->buffer;
}

static bool leaves_buffer_where(Arena *arena, Access access, const Expr *condition)
{
    PUSH(arena, access.guards, condition);
    return access_out_of_bounds(arena, &access).answer == ANSWER_EXAMPLE;
}

/* Like a tail without a guard, and unlike a table of fixed length, no limit on the size avoids it.
 */
static bool fails_at_any_scale(Arena *arena, const Access *access, const Expr *size)
{
    enum { SMALL = 32, LARGE = 1 << 20 };
    return leaves_buffer_where(arena, *access, expr_op_int(arena, OP_LE, size, SMALL)) &&
           leaves_buffer_where(arena, *access, expr_op_int(arena, OP_GE, size, LARGE));
}

/* Sizes are taken to be positive. What rests on a scalar parameter, on how two sizes compare or on
 * a limit to one is the caller's business, and only worth a warning. */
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
    if (!symbols.count || (symbols.count == 1 && exprs_find(sizes, symbols.items[0]) >= 0 &&
                           fails_at_any_scale(s->arena, &access, symbols.items[0])))
        refuse(s, NODES(access.stmt), "%s", text);
    sch_warn(s, "assumes-arguments", NODES(access.stmt), "for some arguments, %s", text);
}

static bool has_annotation(Schedule *s, const Access *access, const char *key)
{
    for (const Stmt *node = access->block; node; node = sch_parent(s, node))
        if (attrs_find(node->annotations, key))
            return true;
    return false;
}

/* `B[X[i]] += ...`, which is written so because X has repeats. */
static bool is_scattered_update(const Access *a, const Access *b)
{
    bool is_guarded = false;
    EACH (i, a->guards)
        is_guarded |= a->guards.items[i]->holds & HAS_LOAD;
    return a->stmt == b->stmt && exprs_equal(a->indices, b->indices) && !is_guarded;
}

/* An init, in its block or moved out of it. */
static bool starts_a_reduction(Schedule *s, const Access *write)
{
    const Accesses uses = sch_accesses_to(s, write->buffer);
    EACH (i, uses)
        if (uses.items[i].value && uses.items[i].block &&
            has_reduce_axis(uses.items[i].block->block))
            return true;
    return false;
}

/* No step is asking for anything here, so only a race that is certain is an error. The first doubt
 * ends the search, which is quadratic, and slow where it cannot decide. */
static bool judge_race(Schedule *s, const Race *race)
{
    const Access *a = dependence_side(race->dependence, 0),
                 *b = dependence_side(race->dependence, 1);
    const char *text = dependence_text(race->dependence, &race->solution);
    if ((has_annotation(s, a, "auto_copy") || has_annotation(s, b, "auto_copy")) &&
        (a == b || scope_is_shared(a->buffer->scope)))
        return true; /* TVM shares such a copy out among the threads, behind a barrier */
    if (has_annotation(s, a, ANNOTATION_RACES) || has_annotation(s, b, ANNOTATION_RACES))
        sch_warn(s, "race-allowed", NODES(a->stmt), "%s, as the note %s allows", text,
                 ANNOTATION_RACES);
    else if (a->block == b->block && has_annotation(s, a, ANNOTATION_ATOMIC))
        sch_warn(s, "race-allowed", NODES(a->stmt),
                 "%s; the note %s asks for atomic updates, but TVM emits none for it", text,
                 ANNOTATION_ATOMIC);
    else if (a == b && a->value && !expr_uses(a->value, race->loop->loop.var) &&
             race->loop->loop.kind == LOOP_THREAD && !starts_a_reduction(s, a))
        sch_warn(s, "assumes-same-value", NODES(a->stmt),
                 "assuming that all threads store the same value, since %s", text);
    else if (race->solution.answer == ANSWER_DATA && a->is_write != b->is_write &&
             !is_scattered_update(a, b))
        sch_warn(s, "assumes-independent", NODES(a->stmt),
                 "assuming that the data keep them apart, though %s", text);
    else
        judge_dependence(s, race->dependence, race->solution, race->problem);
    return false;
}

static void check_race(Schedule *s, void *context)
{
    const Checker *c = context;
    find_races(s, (RaceSearch){c->loop, &c->under_loop, c->buffer, true, judge_race});
}

static void check_nesting(Schedule *s, void *context)
{
    const Checker *c = context;
    require_threads_nest(s, c->loop, &c->under_loop);
}

static void check_kernels(Schedule *s, void *context)
{
    (void)context;
    finish_kernels(s);
}

/* It waits for all the threads around it, and so sees what the later ones write. */
static bool is_cooperative_copy(Schedule *s, const Access *read)
{
    EACH (i, read->loops) {
        const Stmt *loop = read->loops.items[i];
        if (loop->kind == STMT_FOR && loop->loop.kind == LOOP_THREAD &&
            (i >= read->lifetime || is_thread_axis(loop->loop.axis)))
            return has_annotation(s, read, "auto_copy");
    }
    return false;
}

static void check_written(Schedule *s, void *context)
{
    const Checker *c = context;
    const UnwrittenRead found = find_unwritten_operand(s, c->whole.list, c->access->order);
    if (found.example.answer == ANSWER_EXAMPLE && !is_cooperative_copy(s, &found.read))
        sch_warn(s, "unwritten", NODES(found.read.stmt),
                 "%s%s sees a cell that nothing has written", access_text(s->arena, &found.read),
                 iteration_text(s->arena, access_loop_vars(s->arena, &found.read), &found.example));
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
        passes(c, "nested-threads", check_nesting);
    }
}

/* As loop_partition makes them. */
static bool is_wrapper(const Block *block)
{
    return !block->axes.count && !block->reads.count && !block->writes.count &&
           block->body->holds & HAS_BLOCK;
}

static void warn_of_narrow_region(Schedule *s, const Stmt *block)
{
    const Accesses missed = find_undeclared_accesses(s->arena, block);
    if (!missed.count)
        return;
    Text others = {.arena = s->arena};
    for (int i = 1; i < missed.count; i++)
        text_printf(&others, "%s%s", i == 1 ? "; nor does it declare all its uses of " : ", ",
                    missed.items[i].buffer->name);
    const char *verb = missed.items[0].is_write ? "writes" : "reads";
    sch_warn(s, "narrow-region", NO_NODES, "%s %s %s, which its T.%s does not cover%s",
             stmt_label(s->arena, block), verb, expr_text(s->arena, missed.items[0].spelled), verb,
             text_string(&others));
}

void warn_of_narrow_regions(Schedule *s, const Func *func)
{
    const Stmts blocks = stmt_blocks(s->arena, func->body);
    const Span span = s->span;
    for (int i = func->body->kind == STMT_BLOCK; i < blocks.count; i++) {
        s->span = span_of(func, NODES(blocks.items[i]));
        if (!is_wrapper(blocks.items[i]->block))
            warn_of_narrow_region(s, blocks.items[i]);
    }
    s->span = span;
}

/* A second launch of one thread axis only gives the thread's number another name. */
static void identify_launches(Arena *arena, Access *access)
{
    const Stmts loops = access->loops;
    EACH (i, loops)
        for (int j = 0; j < i && loops.items[i]->kind == STMT_LAUNCH; j++)
            if (loops.items[j]->kind == STMT_LAUNCH &&
                loops.items[i]->loop.axis == loops.items[j]->loop.axis)
                PUSH(arena, access->guards,
                     expr_eq(arena, loops.items[i]->loop.var, loops.items[j]->loop.var));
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
    EACH (i, c.whole.list)
        identify_launches(arena, &c.whole.list.items[i]);
    const Expr *last_fault = NULL;
    EACH (i, c.whole.list) {
        c.access = &c.whole.list.items[i];
        check_loops_from(&c, i);
        passes(&c, "unwritten", check_written);
        if (!c.access->is_opaque && !runs_across_rows(c.access) &&
            c.access->spelled != last_fault && !passes(&c, "out-of-bounds", check_bounds))
            last_fault = c.access->spelled;
    }
    const Buffers written = accesses_written(arena, c.whole.list);
    EACH (i, written) {
        c.buffer = written.items[i];
        passes(&c, "foreign-memory", check_owner);
    }
    passes(&c, "foreign-memory", check_kernels);

    const int located = c.s->state.warnings.count;
    warn_of_narrow_regions(c.s, func);
    EACH (i, c.s->state.warnings) {
        const StepDiag *warning = &c.s->state.warnings.items[i];
        if (i < located)
            report(&c, *warning, warning->code);
        else
            sch_report(c.s, warning, dialect, diags);
    }
}
