/* What a vectorized loop does that a loop over its lanes does not.
 *
 * Built code runs each statement for all the lanes at once, but for one whose control flow differs
 * between lanes: that is scalarized, and gets a loop of its own. A temporary that lives inside has
 * one copy for all lanes, which is right only if they all store the same values to it. */
#include "ir/interp/compiler.h"

#include "ir/query.h"

#define DIGEST_MULTIPLIER INT64_C(0x5851f42d4c957f2d)

typedef struct {
    const Storage *storage;
    int digest, previous; /* registers: what this lane and the last one stored, or 0 for nothing */
    const Stmt *scalarized; /* the one statement that holds all its uses, or NULL */
    const Stmt *reader;
} LaneTemporary;

struct VectorLoop {
    const Stmt *stmt;
    Exprs varying; /* its variable, and those that derive from it */
    LIST_OF(const Storage *) declared;
    LIST_OF(LaneTemporary) temporaries;
};

VectorLoop *open_vector_loop(Compiler *c, const Stmt *loop)
{
    if (loop->loop.kind != LOOP_VECTORIZED || c->place.vector)
        return NULL;
    VectorLoop *vector = c->place.vector = NEW(c->arena, VectorLoop);
    vector->stmt = loop;
    PUSH(c->arena, vector->varying, loop->loop.var);
    return vector;
}

bool varies_by_lane(const Compiler *c, const Expr *e)
{
    return c->place.vector && !c->place.scalarized && expr_uses_any(e, c->place.vector->varying);
}

void note_lane_binding(Compiler *c, const Expr *var, const Expr *value)
{
    if (varies_by_lane(c, value))
        PUSH(c->arena, c->place.vector->varying, var);
}

void note_lane_declaration(Compiler *c, const Storage *storage)
{
    if (c->place.vector)
        PUSH(c->arena, c->place.vector->declared, storage);
}

static bool diverges(const Compiler *c, const Stmt *s)
{
    if (s->kind == STMT_BLOCK)
        return varies_by_lane(c, s->block->predicate);
    if (s->kind == STMT_IF)
        return varies_by_lane(c, s->branch.condition);
    if (s->kind == STMT_FOR)
        return varies_by_lane(c, s->loop.extent);
    if (s->kind != STMT_STORE)
        return s->kind == STMT_WHILE;
    const Exprs calls =
        find_exprs(c->arena, s, (NodeQuery){.kinds = KIND(EXPR_CALL), .holds = HAS_CALL});
    EACH (i, calls)
        if (expr_is_call(calls.items[i], BUILTIN_IF_THEN_ELSE) &&
            varies_by_lane(c, calls.items[i]->args.items[0]))
            return true;
    return false;
}

void scalarize_if_needed(Compiler *c, const Stmt *s)
{
    if (c->place.vector && !c->place.scalarized && diverges(c, s))
        c->place.scalarized = s;
}

bool is_lane_temporary(const Compiler *c, const Storage *storage)
{
    const VectorLoop *vector = c->place.vector;
    if (!vector || c->mode.as_written)
        return false;
    for (const OpenLoop *loop = open_home(c, storage); loop; loop = loop->outer)
        if (loop->stmt == vector->stmt)
            return true;
    EACH (i, vector->declared)
        if (vector->declared.items[i] == storage)
            return true;
    return false;
}

static LaneTemporary *lane_temporary(Compiler *c, VectorLoop *vector, const Storage *storage)
{
    EACH (i, vector->temporaries)
        if (vector->temporaries.items[i].storage == storage)
            return &vector->temporaries.items[i];
    const int digest = in_register(c, new_register(c, ANY_VALUE, 0));
    const int previous = in_register(c, new_register(c, ANY_VALUE, 0));
    PUSH(c->arena, vector->temporaries,
         (LaneTemporary){storage, digest, previous, .scalarized = c->place.scalarized});
    return &LAST(vector->temporaries);
}

void note_lane_access(Compiler *c, const Storage *storage, const Instruction *store)
{
    if (!is_lane_temporary(c, storage))
        return;
    LaneTemporary *t = lane_temporary(c, c->place.vector, storage);
    if (t->scalarized != c->place.scalarized)
        t->scalarized = NULL;
    if (!store) {
        t->reader = c->place.stmt;
        return;
    }
    const int addends[] = {store->dst, in_register(c, CONSTANT(1))};
    for (int i = 0; i < COUNT_OF(addends); i++)
        emit_code(
            c, (Instruction){I_MULADD, t->digest, addends[i], t->digest, .imm = DIGEST_MULTIPLIER});
}

/* Register 0 holds 0. */
void close_lane(Compiler *c, const VectorLoop *vector)
{
    EACH (i, vector->temporaries) {
        const LaneTemporary t = vector->temporaries.items[i];
        if (t.scalarized || !t.reader)
            continue;
        const int agrees = new_label(c), done = new_label(c);
        emit_code(c, (Instruction){I_JUMP_EQ, .a = t.digest, .target = done});
        emit_code(c, (Instruction){I_JUMP_EQ, .a = t.previous, .target = agrees});
        emit_code(c, (Instruction){I_JUMP_EQ, .a = t.previous, .b = t.digest, .target = agrees});
        c->place.stmt = t.reader;
        emit_fault(c, FAULT_LANES,
                   "the lanes of loop %s store different values to %s, but built code gives them "
                   "one copy of it",
                   vector->stmt->loop.var->name, t.storage->buffer->name);
        emit_label(c, agrees);
        emit_code(c, (Instruction){I_MOVE, t.previous, .a = t.digest});
        emit_code(c, (Instruction){I_MOVE, .dst = t.digest});
        emit_label(c, done);
    }
}

void close_vector_loop(Compiler *c, const VectorLoop *vector)
{
    EACH (i, vector->temporaries)
        emit_code(c, (Instruction){I_MOVE, .dst = vector->temporaries.items[i].previous});
}
