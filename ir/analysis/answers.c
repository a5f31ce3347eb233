/* A question is written out with its variables and buffers numbered as they come, and that text is
 * the key. So nothing rests on a hash. */
#include "ir/analysis/answers.h"

#include "ir/base/map.h"
#include "ir/base/text.h"

enum { MOST_ANSWERS = 4096, LONGEST_KEY = 8192 };

typedef struct {
    Arena *arena;
    Map numbers; /* of the nodes, each of which is spelt once */
    Exprs vars;
    Buffers buffers;
    int length;
    bool is_unfit; /* too long, or with a node that has no spelling here */
    char text[LONGEST_KEY];
} Key;

/* Seven bits to a byte, and no byte is 0. */
static void add_number(Key *key, uint64_t number)
{
    enum { MOST_BYTES = 11 };
    if ((key->is_unfit |= key->length > LONGEST_KEY - MOST_BYTES - 1))
        return;
    for (; number >= 127; number >>= 7)
        key->text[key->length++] = (char)(number | 128);
    key->text[key->length++] = (char)(number + 1);
}

static void add_expr(Key *key, const Expr *e)
{
    if (!e || key->is_unfit)
        return;
    const uintptr_t seen = (uintptr_t)map_get(&key->numbers, e);
    add_number(key, seen);
    if (seen)
        return;
    map_put(key->arena, &key->numbers, e, id_key(key->numbers.count + 1));
    add_number(key, (uint64_t)e->kind | (uint64_t)e->op << 5);
    add_number(key, (uint64_t)e->dtype.bits | (uint64_t)e->dtype.code << 8 |
                        (uint64_t)(uint16_t)(e->dtype.lanes - 1) << 16);
    if (e->kind == EXPR_INT || e->kind == EXPR_FLOAT) {
        add_number(key, (uint64_t)e->value);
    } else if (e->kind == EXPR_VAR) {
        PUSH(key->arena, key->vars, e);
    } else if (e->kind == EXPR_LOAD) {
        const int at = buffers_find(key->buffers, e->buffer);
        add_number(key, (uint64_t)(at < 0 ? key->buffers.count : at));
        if (at < 0)
            PUSH(key->arena, key->buffers, e->buffer);
    } else if (e->kind == EXPR_CALL && !e->callee) {
        add_number(key, e->builtin);
    } else if (e->kind == EXPR_STRING || e->kind > EXPR_LOAD) {
        key->is_unfit = true;
    } else {
        add_expr(key, e->a);
        add_expr(key, e->b);
        add_expr(key, e->c);
    }
    if (e->kind >= EXPR_LOAD) {
        add_number(key, (uint64_t)e->args.count);
        EACH (i, e->args)
            add_expr(key, e->args.items[i]);
    }
}

/* A solution whose variables go by their numbers in the key. */
typedef struct {
    Answer answer;
    Ints vars, values;
} Remembered;

static void remember(Arena *home, const Key *key, Solution solution)
{
    Remembered *kept = NEW(home, Remembered);
    kept->answer = solution.answer;
    EACH (i, solution.vars) {
        const int at = exprs_find(key->vars, solution.vars.items[i]);
        if (at < 0)
            return;
        PUSH(home, kept->vars, at);
        PUSH(home, kept->values, solution.values.items[i]);
    }
    map_put_text(home, home->answers, arena_strdup(home, key->text), kept);
}

Solution answer_once(Arena *arena, Domain domain, Exprs conditions, Solver solver, char tag)
{
    Key key;
    memset(&key, 0, offsetof(Key, text));
    key.arena = arena;
    key.text[key.length++] = tag;
    add_number(&key, (uint64_t)domain.count);
    EACH (i, domain) {
        add_expr(&key, domain.items[i].var);
        add_expr(&key, domain.items[i].range.min);
        add_expr(&key, domain.items[i].range.extent);
    }
    EACH (i, conditions)
        add_expr(&key, conditions.items[i]);
    if (key.is_unfit)
        return solver(arena, domain, conditions);
    key.text[key.length] = '\0';

    Arena *home = arena->home;
    home->answers = home->answers ? home->answers : NEW(home, Map);
    const Remembered *known = map_get_text(home->answers, key.text);
    if (!known) {
        const Solution solution = solver(arena, domain, conditions);
        if (home->answers->count < MOST_ANSWERS)
            remember(home, &key, solution);
        return solution;
    }
    Solution solution = {known->answer,
                         .values = SLICE(Ints, known->values, 0, known->values.count)};
    EACH (i, known->vars)
        PUSH(arena, solution.vars, key.vars.items[known->vars.items[i]]);
    return solution;
}
