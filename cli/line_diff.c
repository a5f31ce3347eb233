/* Patience diff: lines that stand once on each side anchor the comparison, which keeps it quick on
 * whole models. Between anchors, a table of common subsequences settles what is left. */
#include "cli/line_diff.h"

#include "ir/base/map.h"

/* Past this many pairs of lines, a stretch without anchors counts as replaced. */
enum { MAX_TABLE_CELLS = 1 << 22 };

/* A distinct line, with its occurrences in the stretch at hand. */
typedef struct {
    int old_count, new_count, new_position;
} Tally;

typedef struct {
    Arena *arena;
    LineDiff *diff;
    Tally **old, **new;
} Differ;

static Lines split_lines(Arena *arena, const Source *source)
{
    Lines lines = {0};
    for (size_t start = 0; start < source->length;) {
        const char *line = source->text + start, *end = memchr(line, '\n', source->length - start);
        PUSH(arena, lines, (Line){line, end ? (size_t)(end + 1 - line) : source->length - start});
        start += LAST(lines).length;
    }
    return lines;
}

static Tally **intern_lines(Arena *arena, Map *tallies, Lines lines)
{
    Tally **interned = NEW_ARRAY(arena, Tally *, lines.count);
    EACH (i, lines) {
        const char *text = arena_strndup(arena, lines.items[i].text, lines.items[i].length);
        interned[i] = map_get_text(tallies, text);
        if (!interned[i])
            map_put_text(arena, tallies, text, interned[i] = NEW(arena, Tally));
    }
    return interned;
}

static void add_edit(Differ *d, Edit edit)
{
    Edit *last = d->diff->edits.count ? &LAST(d->diff->edits) : NULL;
    if (last && last->old_end == edit.old_start && last->new_end == edit.new_start)
        *last = (Edit){last->old_start, edit.old_end, last->new_start, edit.new_end};
    else if (edit.old_start < edit.old_end || edit.new_start < edit.new_end)
        PUSH(d->arena, d->diff->edits, edit);
}

static void compare_by_table(Differ *d, Edit span)
{
    const int rows = span.old_end - span.old_start, columns = span.new_end - span.new_start;
    if (rows == 0 || columns == 0 || (int64_t)rows * columns > MAX_TABLE_CELLS) {
        add_edit(d, span);
        return;
    }
    Tally **old = d->old + span.old_start, **new = d->new + span.new_start;
    Arena *scratch = arena_new();
    const int below = columns + 1;
    uint16_t *common = NEW_ARRAY(scratch, uint16_t, (rows + 1) * below);
    for (int i = rows - 1; i >= 0; i--) {
        uint16_t *row = &common[(size_t)i * (size_t)below];
        for (int k = columns - 1; k >= 0; k--) {
            const int best = row[k + below] > row[k + 1] ? row[k + below] : row[k + 1];
            row[k] = (uint16_t)(old[i] == new[k] ? row[k + below + 1] + 1 : best);
        }
    }
    int i = 0, k = 0;
    while (i < rows && k < columns) {
        const int at_old = span.old_start + i, at_new = span.new_start + k, cell = i * below + k;
        const bool is_common = old[i] == new[k], removes = common[cell + below] >= common[cell + 1];
        if (!is_common)
            add_edit(d, (Edit){at_old, at_old + removes, at_new, at_new + !removes});
        i += is_common || removes;
        k += is_common || !removes;
    }
    add_edit(d, (Edit){span.old_start + i, span.old_end, span.new_start + k, span.new_end});
    arena_free(scratch);
}

typedef struct Anchor {
    int old, new;
    const struct Anchor *next;
} Anchor;

static void count_lines(Differ *d, Edit span)
{
    for (int i = span.old_start; i < span.old_end; i++)
        *d->old[i] = (Tally){0};
    for (int k = span.new_start; k < span.new_end; k++)
        *d->new[k] = (Tally){.new_position = k};
    for (int i = span.old_start; i < span.old_end; i++)
        d->old[i]->old_count++;
    for (int k = span.new_start; k < span.new_end; k++)
        d->new[k]->new_count++;
}

/* The longest chain of unique lines that is in order on both sides. It is built from the end:
 * heads[n] starts, as late as possible, a chain of n + 1. */
static const Anchor *find_anchors(Differ *d, Edit span)
{
    count_lines(d, span);
    LIST_OF(const Anchor *) heads = {0};
    for (int i = span.old_end - 1; i >= span.old_start; i--) {
        const Tally *tally = d->old[i];
        if (tally->old_count != 1 || tally->new_count != 1)
            continue;
        int low = 0;
        for (int high = heads.count; low < high;) {
            const int middle = low + (high - low) / 2;
            if (heads.items[middle]->new > tally->new_position)
                low = middle + 1;
            else
                high = middle;
        }
        Anchor *anchor = NEW(d->arena, Anchor);
        *anchor = (Anchor){i, tally->new_position, low ? heads.items[low - 1] : NULL};
        if (low == heads.count)
            PUSH(d->arena, heads, anchor);
        else
            heads.items[low] = anchor;
    }
    return heads.count ? LAST(heads) : NULL;
}

static void compare(Differ *d, Edit span)
{
    while (span.old_start < span.old_end && span.new_start < span.new_end &&
           d->old[span.old_start] == d->new[span.new_start])
        span.old_start++, span.new_start++;
    while (span.old_start < span.old_end && span.new_start < span.new_end &&
           d->old[span.old_end - 1] == d->new[span.new_end - 1])
        span.old_end--, span.new_end--;

    const Anchor *anchor = find_anchors(d, span);
    if (!anchor) {
        compare_by_table(d, span);
        return;
    }
    for (; anchor; anchor = anchor->next) {
        compare(d, (Edit){span.old_start, anchor->old, span.new_start, anchor->new});
        span.old_start = anchor->old + 1;
        span.new_start = anchor->new + 1;
    }
    compare(d, span);
}

LineDiff line_diff(Arena *arena, const Source *old, const Source *new)
{
    LineDiff diff = {.old = split_lines(arena, old), .new = split_lines(arena, new)};
    Map tallies = {0};
    Differ differ = {.arena = arena, .diff = &diff};
    differ.old = intern_lines(arena, &tallies, diff.old);
    differ.new = intern_lines(arena, &tallies, diff.new);
    compare(&differ, (Edit){0, diff.old.count, 0, diff.new.count});
    return diff;
}
