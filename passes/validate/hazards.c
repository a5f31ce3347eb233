/* Indices that may leave their buffers, and divisors that may be 0.
 *
 * Many right programs have them: an index is read from a table, or one size must not exceed
 * another. So a hazard of the new version is excused only by the very same one in the old: an
 * expression of the same form, on the same inputs, under the same tests, for arguments that the old
 * version used too. */
#include "passes/validate/proof.h"

#include "ir/analysis/coverage.h"
#include "ir/print/print.h"
#include "ir/query.h"

typedef struct {
    const Access *access;
    int dim;
    const Expr *end; /* the extent of that dimension; NULL for a divisor */
} Hazard;

/* The integer parts, free of loads, in which an old expression and a new one may differ. */
typedef struct {
    Exprs old, new;
} Holes;

static bool match(const Proof *proof, const Expr *a, const Expr *b, Holes *holes)
{
    if (!expr_reads_memory(a) && !expr_reads_memory(b) && dtype_is_integer(a->dtype) &&
        dtype_is_integer(b->dtype) && a->dtype.lanes == 1) {
        PUSH(proof->arena, holes->old, a);
        PUSH(proof->arena, holes->new, b);
        return true;
    }
    if (a->kind != b->kind || a->op != b->op || a->kind <= EXPR_VAR || a->kind == EXPR_LET)
        return a == b;
    if (a->kind < EXPR_LOAD)
        return (a->kind != EXPR_CAST || dtype_equal(a->dtype, b->dtype)) &&
               match(proof, a->a, b->a, holes) && (!a->b || match(proof, a->b, b->b, holes)) &&
               (!a->c || match(proof, a->c, b->c, holes));
    const Definition *old = definition_loaded(proof->old, a);
    const Definition *twin = old ? definition_loaded(proof->new, b) : NULL;
    const bool is_same = old ? twin && map_get(&proof->same, twin) == old
                             : a->buffer == b->buffer && a->builtin == b->builtin;
    for (int i = 0; is_same && i < a->args.count && a->args.count == b->args.count; i++)
        if (!match(proof, a->args.items[i], b->args.items[i], holes))
            return false;
    return is_same && a->args.count == b->args.count;
}

static bool match_parts(const Proof *proof, const Access *old, const Expr *a, const Access *new,
                        const Expr *b, Holes *holes)
{
    Holes more = *holes;
    a = unfold_all(proof->old, resolve_loads(proof->old, old, a));
    b = unfold_all(proof->new, resolve_loads(proof->new, new, b));
    if (!a || !b || !match(proof, a, b, &more))
        return false;
    *holes = more;
    return true;
}

/* A test of tables that never change can also be taken as a condition like any other. */
static bool needs_match(const Proof *proof, const Expr *test, bool solves_tables)
{
    return solves_tables ? !is_invariant(proof->old->program, test) : expr_reads_memory(test);
}

/* Each such test of the old access must be one of the new one's, in order. */
static bool match_tests(const Proof *proof, const Access *old, const Access *new,
                        bool solves_tables, Holes *holes)
{
    int next = 0;
    bool has_any = false;
    EACH (i, old->tests)
        has_any |= needs_match(proof, old->tests.items[i], solves_tables);
    for (int i = 0; has_any && i < old->tests.count; i++) {
        while (next < new->tests.count &&
               !match_parts(proof, old, old->tests.items[i], new, new->tests.items[next], holes))
            next++;
        if (next++ == new->tests.count)
            return false;
    }
    return true;
}

/* Whether the old access runs with the values that the new one gives to the holes. */
static bool excuses_by(Proof *proof, const Hazard *old, const Hazard *new, Holes holes,
                       bool solves_tables)
{
    Arena *arena = proof->arena;
    if (!match_tests(proof, old->access, new->access, solves_tables, &holes))
        return false;
    const Subst old_bindings = access_bindings(arena, old->access),
                new_bindings = access_bindings(arena, new->access);
    Access used = {.domain = old->access->domain};
    const Exprs guards = access_conditions(arena, old->access);
    EACH (i, guards)
        if (!needs_match(proof, guards.items[i], solves_tables))
            PUSH(arena, used.guards, guards.items[i]);
    UNSHARE(arena, used.domain);
    EACH (i, used.domain) { /* its bounds are among the tests */
        Range *range = &used.domain.items[i].range;
        if (needs_match(proof, range->min, solves_tables) ||
            needs_match(proof, range->extent, solves_tables))
            *range = (Range){expr_int(arena, range->min->dtype, -(INT32_MAX / 2)),
                             expr_int(arena, range->min->dtype, INT32_MAX)};
    }
    Exprs point = {0}, claims = {0};
    Subst at_new = {0};
    EACH (i, holes.old) {
        const Expr *a = expr_subst(arena, holes.old.items[i], &old_bindings),
                   *b = expr_subst(arena, holes.new.items[i], &new_bindings);
        const int twin = exprs_find(used.indices, a);
        if (twin >= 0 || !expr_uses_domain(a, used.domain)) {
            PUSH(arena, claims, expr_eq(arena, twin >= 0 ? at_new.values.items[twin] : a, b));
            continue;
        }
        PUSH(arena, used.indices, a);
        PUSH(arena, point, expr_var(arena, "x", dtype_common(a->dtype, b->dtype)));
        subst_add(arena, &at_new, LAST(point), b);
    }
    Exprs covered = {0};
    if (!cover_conditions(arena, &used, 0, point, &covered))
        return false;
    const Premises p = premises_at(proof->new->program, new->access);
    return premises_imply_all(p, claims) &&
           premises_imply_all(p, exprs_subst(arena, covered, &at_new));
}

static bool excuses(Proof *proof, const Hazard *old, const Hazard *new)
{
    if (old->access->is_opaque)
        return false;
    const Expr *was = old->access->cell.items[old->dim], *is = new->access->cell.items[new->dim];
    Holes holes = {0};
    if (match_parts(proof, old->access, was, new->access, is, &holes) &&
        (excuses_by(proof, old, new, holes, false) ||
         (old->access->tests.count && excuses_by(proof, old, new, holes, true))))
        return true;
    /* An index that cannot be inverted, such as a reflection, is the same if its variables are. */
    Exprs vars = {0};
    if (was != is || is->depth == 1 || expr_reads_memory(is))
        return false;
    expr_collect_vars(proof->arena, is, &vars);
    return excuses_by(proof, old, new, (Holes){vars, vars}, false);
}

/* An access through a view must stay within both the view and its storage. */
static int access_count(const Footprint *footprint)
{
    return footprint->list.count + footprint->viewed.count;
}

static const Access *access_at(const Footprint *footprint, int i)
{
    return i < footprint->list.count ? &footprint->list.items[i]
                                     : &footprint->viewed.items[i - footprint->list.count];
}

static bool is_excused(Proof *proof, const Hazard *hazard)
{
    const Footprint *old = &proof->old->program->footprint;
    for (int i = 0; !hazard->end && i < old->divisions.count; i++)
        if (excuses(proof, &(Hazard){.access = &old->divisions.items[i]}, hazard))
            return true;
    for (int i = 0; hazard->end && i < access_count(old); i++) {
        const Access *access = access_at(old, i);
        EACH (d, access->indices) {
            const Expr *end = access->buffer->shape.items[d];
            const bool is_alike = end == hazard->end ||
                                  (end->kind == EXPR_INT && expr_is_int(hazard->end, end->value));
            if (is_alike && excuses(proof, &(Hazard){access, d, end}, hazard))
                return true;
        }
    }
    return false;
}

/* The variables of the condition, and of the ranges that it depends on, that are no loop's. */
static Exprs symbols_in(Arena *arena, const Access *access, const Expr *condition)
{
    Exprs used = {0}, symbols = {0};
    expr_collect_vars(arena, condition, &used);
    for (int i = access->domain.count - 1; i >= 0; i--)
        if (exprs_find(used, access->domain.items[i].var) >= 0)
            expr_collect_vars(arena, access->domain.items[i].range.extent, &used);
    EACH (i, used)
        if (domain_find(access->domain, used.items[i]) < 0)
            PUSH(arena, symbols, used.items[i]);
    return symbols;
}

/* Like a tail without a guard, and unlike a table of fixed length, no limit on the size avoids it.
 */
static bool fails_at_any_scale(const Program *program, const Access *access, const Expr *fails,
                               const Expr *size)
{
    enum { SMALL = 32, LARGE = 1 << 20 };
    Arena *arena = program->arena;
    return exprs_use(program->facts, size) &&
           access_solve(arena, access,
                        expr_and(arena, fails, expr_op_int(arena, OP_LE, size, SMALL)))
                   .answer == ANSWER_EXAMPLE &&
           access_solve(arena, access,
                        expr_and(arena, fails, expr_op_int(arena, OP_GE, size, LARGE)))
                   .answer == ANSWER_EXAMPLE;
}

/* Taken alone, a function may leave it to its caller to keep tables and sizes in range. */
static void report(Program *program, bool is_new, const Hazard *hazard, const Expr *claim,
                   Findings *findings)
{
    Arena *arena = program->arena;
    const Access *access = hazard->access;
    const Expr *fails = expr_not(arena, claim);
    const Solution solution = access_solve(arena, access, fails);
    if (solution.answer == ANSWER_NEVER ||
        (!is_new && (solution.answer == ANSWER_DATA || !hazard->end)))
        return;
    const char *subject =
        hazard->end ? access_text(arena, access)
                    : arena_printf(arena, "the divisor of %s", expr_text(arena, access->spelled));
    const char *limit =
        hazard->end ? region_text(arena, region_whole(arena, access->buffer)) : NULL;
    if (solution.answer != ANSWER_EXAMPLE) {
        Finding finding = finding_new(arena, FINDING_DOUBT, "assumes-in-region", access, NULL,
                                      "assuming that %s %s%s; there is no proof", subject,
                                      limit ? "stays within " : "is not 0", limit ? limit : "");
        finding.is_about_table = solution.answer == ANSWER_DATA;
        findings_add(arena, findings, finding);
        return;
    }
    const Exprs symbols = symbols_in(arena, access, claim), loops = access_loop_vars(arena, access);
    Exprs shown = symbols;
    PUSH_ALL(arena, shown, loops);
    const bool is_certain =
        !symbols.count ||
        (symbols.count == 1 && fails_at_any_scale(program, access, fails, symbols.items[0]));
    findings_add(arena, findings,
                 finding_new(arena, is_certain ? FINDING_FAULT : FINDING_DOUBT,
                             is_certain && !is_new ? "out-of-bounds" : "assumes-arguments", access,
                             NULL, "%s%s%s %s%s", is_certain ? "" : "for some arguments, ", subject,
                             iteration_text(arena, shown, &solution),
                             limit ? "is outside " : "is not positive", limit ? limit : ""));
}

/* The index is often plainer in terms of the block's axes, if those keep to their domains. */
static bool stays_inside_by_axes(Program *program, const Access *access, int dim)
{
    Arena *arena = program->arena;
    const Subst bindings = access_bindings(arena, access);
    const Expr *index = access->cell.items[dim];
    if (index->dtype.lanes != 1 || expr_reads_memory(index))
        return false;
    Domain axes = {0};
    EACH (i, access->scope_axes) {
        const Axis axis = access->scope_axes.items[i];
        if (!expr_uses(index, axis.var))
            continue;
        if (!premises_imply(
                premises_at(program, access),
                range_holds(arena, range_subst(arena, axis.domain, &bindings), axis.value)))
            return false;
        PUSH(arena, axes, (VarRange){axis.var, axis.domain});
    }
    return axes.count > 1 &&
           premises_imply(
               premises_new(arena, axes, program->facts),
               range_holds(arena, range_from_zero(arena, access->buffer->shape.items[dim]), index));
}

static void require(Program *program, Proof *proof, Hazard hazard, const Expr *claim,
                    Findings *findings)
{
    if (!premises_imply(premises_at(program, hazard.access), claim) &&
        !(hazard.end && stays_inside_by_axes(program, hazard.access, hazard.dim)) &&
        !(proof && is_excused(proof, &hazard)))
        report(program, proof != NULL, &hazard, claim, findings);
}

/* Intrinsics load all the rows of a compact tile as one vector. */
static bool runs_across_rows(const Access *access, bool is_view)
{
    return access->spelled->dtype.lanes != 1 &&
           (is_view || access->spelled->buffer != access->buffer);
}

void find_hazards(Program *program, Proof *proof, Findings *findings)
{
    Arena *arena = program->arena;
    for (int i = 0; i < access_count(&program->footprint); i++) {
        const Access *access = access_at(&program->footprint, i);
        const bool is_view = i >= program->footprint.list.count;
        if (access->is_opaque || runs_across_rows(access, is_view))
            continue;
        const Premises known = access->indices.count ? premises_at(program, access) : (Premises){0};
        EACH (d, access->indices) {
            const Expr *index = access->indices.items[d], *end = access->buffer->shape.items[d];
            if (is_view && end->kind != EXPR_INT) /* a match gives its other sizes their values */
                continue;
            premises_restore(known);
            const Bounds bounds = const_bounds(known.an, index);
            if (end->kind == EXPR_INT && dtype_is_index(index->dtype) && bounds.min >= 0 &&
                bounds.max < end->value)
                continue;
            const Subst bindings = access_bindings(arena, access);
            const Expr *inside = expr_and(arena, expr_op_int(arena, OP_GE, index, 0),
                                          expr_lt(arena, index, expr_subst(arena, end, &bindings)));
            require(program, proof, (Hazard){access, d, end}, inside, findings);
        }
    }
    /* The arithmetic of indices takes divisors to be positive. */
    EACH (i, program->footprint.divisions) {
        const Access *access = &program->footprint.divisions.items[i];
        const Expr *divisor = access->indices.items[0];
        require(program, proof, (Hazard){.access = access},
                expr_op_int(arena, expr_reads_memory(divisor) ? OP_NE : OP_GT, divisor, 0),
                findings);
    }
}
