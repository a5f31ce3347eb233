/* Building and editing sequences, with or without runs. */
#include "ir/sequence.h"

/* A longer run would fill its Bloom filter. */
enum { LONG_SEQUENCE = 48, RUN_LENGTH = 8 };

static bool is_run(const Stmt *part)
{
    return part->kind == STMT_SEQ;
}

Stmts stmt_parts(Arena *arena, const Stmt *s)
{
    if (s->kind != STMT_SEQ)
        return (Stmts){arena_copy(arena, &s, sizeof s), 1, 0};
    int count = 0;
    EACH (i, s->seq)
        count += is_run(s->seq.items[i]) ? s->seq.items[i]->seq.count : 1;
    if (count == s->seq.count)
        return s->seq;
    Stmts parts = {.items = arena_alloc_raw(arena, sizeof *parts.items * (size_t)count)};
    EACH (i, s->seq) {
        const Stmts run =
            is_run(s->seq.items[i]) ? s->seq.items[i]->seq : SLICE(Stmts, s->seq, i, i + 1);
        memcpy(parts.items + parts.count, run.items, sizeof *run.items * (size_t)run.count);
        parts.count += run.count;
    }
    return parts;
}

const Stmt *stmt_seq(Arena *arena, Stmts parts)
{
    Stmts flat = {0};
    const Stmt *only = NULL;
    int count = 0, present = 0;
    EACH (i, parts)
        if (parts.items[i]) {
            only = parts.items[i];
            present++;
            count += is_run(only) ? stmt_parts(arena, only).count : 1;
        }
    if (present <= 1)
        return only ? only : stmt_evaluate(arena, expr_int(arena, DT_INT32, 0));

    flat.items = arena_alloc_raw(arena, sizeof *flat.items * (size_t)count);
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        const Stmts inner = !part          ? (Stmts){0}
                            : is_run(part) ? stmt_parts(arena, part)
                                           : SLICE(Stmts, parts, i, i + 1);
        EACH (j, inner)
            flat.items[flat.count++] = inner.items[j];
    }
    return stmt_new(arena, (Stmt){.kind = STMT_SEQ, .seq = flat});
}

/* A statement that defines something does so for the rest of its sequence, so it joins no run. */
const Stmt *seq_in_runs(Arena *arena, const Stmt *s)
{
    if (s->kind != STMT_SEQ || s->seq.count < LONG_SEQUENCE ||
        !s->seq.items[s->seq.count / 2]->id || !s->seq.items[s->seq.count / 2 - 1]->id)
        return s;
    const Stmts parts = stmt_parts(arena, s);
    Stmts runs = {0};
    for (int start = 0, end; start < parts.count; start = end) {
        end = start + 1;
        while (end < parts.count && end - start < RUN_LENGTH && parts.items[start]->id &&
               parts.items[end]->id)
            end++;
        PUSH(arena, runs, stmt_seq(arena, SLICE(Stmts, parts, start, end)));
    }
    return runs.count < 2 ? s : stmt_new(arena, (Stmt){.kind = STMT_SEQ, .seq = runs});
}

int seq_find(const Stmt *s, const Stmt *part)
{
    for (int i = 0; s->kind == STMT_SEQ && i < s->seq.count; i++) {
        const Stmt *item = s->seq.items[i];
        if (item == part ||
            (is_run(item) && stmt_may_hold(item, part) && stmts_find(item->seq, part) >= 0))
            return i;
    }
    return -1;
}

bool seq_precedes(const Stmt *s, const Stmt *a, const Stmt *b)
{
    const int at_a = seq_find(s, a), at_b = seq_find(s, b);
    return at_a == at_b && a != b ? seq_precedes(s->seq.items[at_a], a, b) : at_a < at_b;
}

Stmt *stmt_copy_for_child(Arena *arena, const Stmt *node, const Stmt *old, const Stmt *child)
{
    Stmt *copy = arena_copy(arena, node, sizeof *node);
    copy->size = size_sum(node->size - old->size, child ? child->size : 0);
    if (!child)
        return copy;
    if (child->depth >= copy->depth)
        copy->depth = child->depth + 1;
    copy->mentions |= child->mentions;
    copy->outputs |= child->outputs;
    copy->holds |= child->holds;
    return copy;
}

/* `item` may be a run, or NULL. */
static const Stmt *with_item(Arena *arena, const Stmt *s, int at, const Stmt *item)
{
    if (!item && s->seq.count == 2)
        return s->seq.items[1 - at];
    Stmt *copy = stmt_copy_for_child(arena, s, s->seq.items[at], item);
    if (item) {
        UNSHARE(arena, copy->seq);
        copy->seq.items[at] = item;
    } else {
        REMOVE(arena, copy->seq, at);
    }
    return copy;
}

/* `stmt` in the place of the items [from, to), with no runs left. */
static const Stmt *spliced(Arena *arena, const Stmt *s, int from, int to, const Stmt *stmt)
{
    Stmts parts = SLICE(Stmts, s->seq, 0, from);
    PUSH(arena, parts, stmt);
    PUSH_ALL(arena, parts, SLICE(Stmts, s->seq, to, s->seq.count));
    return stmt_seq(arena, parts);
}

/* Loops and blocks, and so fit to stand in a run. */
static bool defines_nothing(Arena *arena, const Stmt *s)
{
    const Stmts parts = s ? stmt_parts(arena, s) : (Stmts){0};
    EACH (i, parts)
        if (!parts.items[i]->id)
            return false;
    return true;
}

const Stmt *seq_replace(Arena *arena, const Stmt *s, const Stmt *part, const Stmt *replacement)
{
    const int at = seq_find(s, part);
    const Stmt *item = s->seq.items[at];
    if (item == part)
        return replacement && is_run(replacement) ? spliced(arena, s, at, at + 1, replacement)
                                                  : with_item(arena, s, at, replacement);
    const int place = stmts_find(item->seq, part);
    const Stmt *run = spliced(arena, item, place, place + 1, replacement);
    return defines_nothing(arena, replacement) ? with_item(arena, s, at, run)
                                               : spliced(arena, s, at, at + 1, run);
}

const Stmt *seq_insert(Arena *arena, const Stmt *s, int at, const Stmt *inserted)
{
    if (s->kind != STMT_SEQ)
        return stmt_seq(arena, at ? STMTS(s, inserted) : STMTS(inserted, s));
    EACH (i, s->seq) {
        const Stmt *item = s->seq.items[i];
        const int count = is_run(item) ? item->seq.count : 1;
        if (is_run(item) && at <= count) {
            const Stmt *run = spliced(arena, item, at, at, inserted);
            return defines_nothing(arena, inserted) ? with_item(arena, s, i, run)
                                                    : spliced(arena, s, i, i + 1, run);
        }
        if (at == 0)
            return spliced(arena, s, i, i, inserted);
        at -= count;
    }
    return spliced(arena, s, s->seq.count, s->seq.count, inserted);
}
