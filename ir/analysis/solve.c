/* A question is first put as it is. If products or divisors keep it from being linear, it is put
 * again: multiplied by the sizes, case by case, or with trial values for the sizes. */
#include "ir/analysis/solve.h"

#include "ir/analysis/answers.h"
#include "ir/analysis/linearize.h"
#include "ir/analysis/monomials.h"
#include "ir/query.h"

enum { MOST_CASES = 64 };

/* The variables of those expressions that are among the loops', or those that are not. */
static Exprs vars_of(Question q, Exprs list, bool of_loops)
{
    Exprs all = {0}, kept = {0};
    EACH (i, list)
        expr_collect_vars(q.arena, list.items[i], &all);
    EACH (i, all)
        if ((domain_find(q.domain, all.items[i]) >= 0) == of_loops && is_wide(all.items[i]))
            PUSH(q.arena, kept, all.items[i]);
    return kept;
}

static int innermost_loop(Question q, const Expr *e)
{
    int at = q.domain.count - 1;
    while (at >= 0 && !expr_uses(e, q.domain.items[at].var))
        at--;
    return at;
}

/* With values for these loop variables, the tangled expressions are linear: they stand in the
 * divisors, and in the factors that change less often. */
static Exprs untangling_loops(Question q, Exprs tangled)
{
    Exprs operands = {0};
    EACH (i, tangled) {
        const Expr *e = tangled.items[i];
        if (expr_is_op(e, OP_MUL))
            PUSH(q.arena, operands,
                 innermost_loop(q, e->a) < innermost_loop(q, e->b) ? e->a : e->b);
        else if (expr_is_op(e, OP_FLOORDIV) || expr_is_op(e, OP_FLOORMOD))
            PUSH(q.arena, operands, e->b);
    }
    return vars_of(q, operands, true);
}

/* Tries the first values of the loops that tangle the question, as in the tiles of a triangle; the
 * answer is exact if they have no others. */
static Solution attempt_by_cases(Question q, Exprs pinned, Ints values, Exprs tangled)
{
    const Exprs loops = untangling_loops(q, tangled);
    Ints counts = {0}, firsts = {0};
    int64_t cases = 1;
    bool is_exact = true;
    EACH (i, loops) {
        const Range range = q.domain.items[domain_find(q.domain, loops.items[i])].range;
        const bool is_fixed = range.min->kind == EXPR_INT && range.extent->kind == EXPR_INT;
        const int64_t most = loops.count > 3 ? 2 : loops.count > 2 ? 4 : 8;
        const bool fits = is_fixed && range.extent->value <= most;
        is_exact &= fits;
        PUSH(q.arena, counts, fits && range.extent->value > 0 ? range.extent->value : most);
        PUSH(q.arena, firsts, range.min->kind == EXPR_INT ? range.min->value : 0);
        PUSH(q.arena, pinned, loops.items[i]);
        PUSH(q.arena, values, 0);
        if ((cases *= LAST(counts)) > MOST_CASES)
            return (Solution){.answer = ANSWER_UNDECIDED};
    }
    for (int64_t n = 0; loops.count && n < cases; n++) {
        int64_t rest = n;
        EACH (i, loops) {
            values.items[values.count - loops.count + i] = firsts.items[i] + rest % counts.items[i];
            rest /= counts.items[i];
        }
        const Solution solution = solve_linearized(q, pinned, values.items, &tangled);
        if (solution.answer >= ANSWER_DATA)
            return solution;
        is_exact &= solution.answer == ANSWER_NEVER;
    }
    return (Solution){.answer = is_exact && loops.count ? ANSWER_NEVER : ANSWER_UNDECIDED};
}

static bool is_impossible_with_products(Question q)
{
    Exprs tangled;
    Analyzer *an = analyzer_new(q.arena);
    EACH (i, q.conditions)
        if (!expr_uses_domain(q.conditions.items[i], q.domain))
            analyzer_assume(an, q.conditions.items[i]);
    analyzer_bind_domain(an, q.domain);
    q.multiplies = true;
    if (solve_linearized(q, (Exprs){0}, NULL, &tangled).answer == ANSWER_NEVER)
        return true;
    const Exprs stated = q.conditions;
    UNSHARE(q.arena, q.conditions);
    EACH (i, stated)
        q.conditions.items[i] = cancel_sizes(an, stated.items[i]);
    return !exprs_equal(stated, q.conditions) &&
           solve_linearized(q, (Exprs){0}, NULL, &tangled).answer == ANSWER_NEVER;
}

static Solution refute(Arena *arena, Domain domain, Exprs conditions)
{
    const Question q = {arena, domain, conditions, false};
    Exprs tangled;
    const Answer answer = solve_linearized(q, (Exprs){0}, NULL, &tangled).answer;
    const bool is_refuted =
        answer == ANSWER_NEVER ||
        (tangled.count &&
         (vars_of(q, tangled, false).count
              ? is_impossible_with_products(q)
              : answer == ANSWER_UNDECIDED &&
                    attempt_by_cases(q, (Exprs){0}, (Ints){0}, tangled).answer == ANSWER_NEVER));
    return (Solution){.answer = is_refuted ? ANSWER_NEVER : ANSWER_UNDECIDED};
}

bool is_impossible(Arena *arena, Domain domain, Exprs conditions)
{
    return answer_once(arena, domain, conditions, refute, 'r').answer == ANSWER_NEVER;
}

static Solution find_example(Arena *arena, Domain domain, Exprs conditions)
{
    static const int64_t trials[][3] = {{2, 3, 5}, {3, 2, 2}, {1, 1, 1},    {4, 6, 3},
                                        {5, 4, 7}, {7, 5, 9}, {37, 11, 64}, {2053, 1031, 1033}};
    const Question q = {arena, domain, conditions, false};
    Exprs tangled;
    const Solution general = solve_linearized(q, (Exprs){0}, NULL, &tangled);
    if (general.answer == ANSWER_NEVER)
        return general;
    const Exprs sizes = vars_of(q, tangled, false);
    if (!sizes.count)
        return general.answer == ANSWER_UNDECIDED ? attempt_by_cases(q, sizes, (Ints){0}, tangled)
                                                  : general;

    for (int t = 0; t < COUNT_OF(trials); t++) {
        Ints values = {0};
        EACH (i, sizes)
            PUSH(arena, values, trials[t][i % COUNT_OF(trials[t])]);
        Solution solution = solve_linearized(q, sizes, values.items, &tangled);
        if (solution.answer == ANSWER_UNDECIDED)
            solution = attempt_by_cases(q, sizes, values, tangled);
        if (solution.answer >= ANSWER_DATA)
            return solution;
    }
    return (Solution){.answer = ANSWER_UNDECIDED};
}

Solution solve(Arena *arena, Domain domain, Exprs conditions)
{
    return answer_once(arena, domain, conditions, find_example, 'e');
}

int64_t solution_value(const Solution *solution, const Expr *var)
{
    const int at = exprs_find(solution->vars, var);
    return at < 0 ? 0 : solution->values.items[at];
}
