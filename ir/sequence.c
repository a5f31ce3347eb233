/* Building and editing sequences, with or without runs. */
#include "ir/sequence.h"

/* A longer run would fill its Bloom filter. */
enum { LONG_SEQUENCE = 48, RUN_LENGTH = 8, LONGEST_RUN = 2 * RUN_LENGTH };

static bool is_run(const Stmt *item)
{
    return item->kind == STMT_SEQ;
}

/* `parts` has room for them. */
static void append_parts(Stmts *parts, const Stmt *s)
{
    if (!is_run(s))
        parts->items[parts->count++] = s;
    else
        EACH (i, s->seq)
            append_parts(parts, s->seq.items[i]);
}

Stmts stmt_parts(Arena *arena, const Stmt *s)
{
    if (is_run(s) && s->part_count == s->seq.count)
        return s->seq;
    Stmts parts = {.items = arena_alloc_raw(arena, sizeof s * (size_t)stmt_part_count(s))};
    append_parts(&parts, s);
    return parts;
}

const Stmt *stmt_seq(Arena *arena, Stmts parts)
{
    const Stmt *only = NULL;
    int count = 0, present = 0;
    EACH (i, parts)
        if (parts.items[i]) {
            only = parts.items[i];
            present++;
            count += stmt_part_count(only);
        }
    if (present <= 1)
        return only ? only : stmt_evaluate(arena, expr_int(arena, DT_INT32, 0));

    Stmts flat = {.items = arena_alloc_raw(arena, sizeof only * (size_t)count)};
    EACH (i, parts)
        if (parts.items[i])
            append_parts(&flat, parts.items[i]);
    return stmt_new(arena, (Stmt){.kind = STMT_SEQ, .seq = flat});
}

/* Keeps the runs among the items, which must live in the arena. NULL if there are none. */
static const Stmt *seq_of_items(Arena *arena, Stmts items)
{
    return items.count > 1 ? stmt_new(arena, (Stmt){.kind = STMT_SEQ, .seq = items})
           : items.count   ? items.items[0]
                           : NULL;
}

/* A statement that defines something does so for the rest of its sequence, so it joins no run. */
static bool may_join_run(const Stmt *item)
{
    return item->id || is_run(item);
}

static Stmts gathered_in_runs(Arena *arena, Stmts items)
{
    Stmts runs = {0};
    for (int start = 0, end; start < items.count; start = end) {
        end = start + 1;
        while (end < items.count && end - start < RUN_LENGTH && may_join_run(items.items[start]) &&
               may_join_run(items.items[end]))
            end++;
        Stmts run = SLICE(Stmts, items, start, end);
        UNSHARE(arena, run);
        PUSH(arena, runs, seq_of_items(arena, run));
    }
    return runs;
}

static bool is_worth_gathering(Stmts items)
{
    if (items.count < LONG_SEQUENCE)
        return false;
    int neighbours = 0;
    for (int i = 1; i < items.count; i++)
        neighbours += may_join_run(items.items[i - 1]) && may_join_run(items.items[i]);
    return neighbours >= items.count / 2;
}

const Stmt *seq_in_runs(Arena *arena, const Stmt *s)
{
    while (is_run(s) && is_worth_gathering(s->seq))
        s = seq_of_items(arena, gathered_in_runs(arena, s->seq));
    return s;
}

/* The item that holds the part at `*at`, which becomes a position within that item. */
static int item_holding(const Stmt *s, int *at)
{
    int i = 0;
    while (i < s->seq.count - 1 && *at >= stmt_part_count(s->seq.items[i]))
        *at -= stmt_part_count(s->seq.items[i++]);
    return i;
}

const Stmt *stmt_part(const Stmt *s, int at)
{
    while (is_run(s))
        s = s->seq.items[item_holding(s, &at)];
    return s;
}

int seq_find(const Stmt *s, const Stmt *part)
{
    if (!is_run(s) || part->id < s->least_id || part->id > s->greatest_id ||
        !stmt_may_hold(s, part))
        return -1;
    int before = 0;
    EACH (i, s->seq) {
        const Stmt *item = s->seq.items[i];
        const int within = item == part ? 0 : seq_find(item, part);
        if (within >= 0)
            return before + within;
        before += stmt_part_count(item);
    }
    return -1;
}

static Stmts with_items(Arena *arena, Stmts items, int from, int to, Stmts come)
{
    Stmts edited = {
        .items = arena_alloc_raw(arena, sizeof *items.items * (size_t)(items.count + come.count))};
    const Stmts pieces[] = {SLICE(Stmts, items, 0, from), come,
                            SLICE(Stmts, items, to, items.count)};
    for (int k = 0; k < COUNT_OF(pieces); k++)
        EACH (i, pieces[k])
            edited.items[edited.count++] = pieces[k].items[i];
    return edited;
}

/* The items of `s`, with `come` in the place of so many parts, none or one, from `at` on. A run
 * that grows long is split, as in a B-tree. */
static Stmts spliced_items(Arena *arena, const Stmt *s, int at, int gone, Stmts come)
{
    const int i = item_holding(s, &at);
    if (!is_run(s->seq.items[i]))
        return with_items(arena, s->seq, i + at, i + at + gone, come);
    Stmts items = spliced_items(arena, s->seq.items[i], at, gone, come);
    bool stays_whole = items.count <= LONGEST_RUN;
    EACH (k, items)
        stays_whole &= may_join_run(items.items[k]);
    return with_items(arena, s->seq, i, i + 1,
                      stays_whole ? STMTS(seq_of_items(arena, items))
                                  : gathered_in_runs(arena, items));
}

static const Stmt *spliced(Arena *arena, const Stmt *s, int at, int gone, const Stmt *stmt)
{
    const Stmts come = stmt ? stmt_parts(arena, stmt) : (Stmts){0};
    return seq_of_items(arena, spliced_items(arena, s, at, gone, come));
}

const Stmt *seq_replace(Arena *arena, const Stmt *s, const Stmt *part, const Stmt *replacement)
{
    return spliced(arena, s, seq_find(s, part), 1, replacement);
}

const Stmt *seq_insert(Arena *arena, const Stmt *s, int at, const Stmt *inserted)
{
    return is_run(s) ? spliced(arena, s, at, 0, inserted)
                     : stmt_seq(arena, at ? STMTS(s, inserted) : STMTS(inserted, s));
}

static void drop_common_ends(Stmts *a, Stmts *b)
{
    const int most = a->count < b->count ? a->count : b->count;
    int head = 0, tail = 0;
    while (head < most && a->items[head] == b->items[head])
        head++;
    while (head + tail < most && a->items[a->count - 1 - tail] == b->items[b->count - 1 - tail])
        tail++;
    *a = SLICE(Stmts, *a, head, a->count - tail);
    *b = SLICE(Stmts, *b, head, b->count - tail);
}

static int longest_run(Stmts items)
{
    int longest = 1;
    EACH (i, items)
        longest = (int)int_max(longest, stmt_part_count(items.items[i]));
    return longest;
}

/* Each run of at least so many parts gives way to its items. */
static Stmts with_runs_opened(Arena *arena, Stmts items, int least)
{
    if (items.count == 1 && is_run(items.items[0]) && items.items[0]->part_count >= least)
        return items.items[0]->seq;
    Stmts opened = {0};
    EACH (i, items) {
        const Stmt *item = items.items[i];
        const Stmts inner = is_run(item) && item->part_count >= least ? item->seq : STMTS(item);
        PUSH_ALL(arena, opened, inner);
    }
    return opened;
}

static void compare_items(Arena *arena, Stmts old, Stmts new, PartPair differ, void *context)
{
    drop_common_ends(&old, &new);
    const int longest = (int)int_max(longest_run(old), longest_run(new));
    if (old.count == new.count && old.count > 1) {
        EACH (i, old)
            seq_compare(arena, old.items[i], new.items[i], differ, context);
    } else if (longest > 1) {
        compare_items(arena, with_runs_opened(arena, old, longest / 2),
                      with_runs_opened(arena, new, longest / 2), differ, context);
    } else if (old.count == 1 && new.count == 1) {
        differ(context, old.items[0], new.items[0]);
    } else {
        EACH (i, old)
            differ(context, old.items[i], NULL);
        EACH (i, new)
            differ(context, NULL, new.items[i]);
    }
}

void seq_compare(Arena *arena, const Stmt *old, const Stmt *new, PartPair differ, void *context)
{
    if (old != new && (is_run(old) || is_run(new)))
        compare_items(arena, STMTS(old), STMTS(new), differ, context);
    else if (old != new)
        differ(context, old, new);
}
