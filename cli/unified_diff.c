/* The unified format. Hunks never overlap, and have as much context after as before: patch takes
 * an uneven hunk for one at the edge of the file. */
#include "cli/line_diff.h"
#include "ir/base/utf8.h"
#include "ir/print/print.h"

enum { CONTEXT = 3 };

static size_t indent_of(Line line)
{
    return strspn(line.text, " \t");
}

/* For each line, the `def` line of the function that it belongs to, with its decorators; or NULL.
 */
static const Line **find_owners(Arena *arena, Lines lines)
{
    const Line **owners = NEW_ARRAY(arena, const Line *, lines.count), *owner = NULL;
    EACH (i, lines) {
        const size_t indent = indent_of(lines.items[i]);
        const char *words = lines.items[i].text + indent;
        if (owner && indent <= indent_of(*owner) && !strchr("\r\n#)", *words))
            owner = NULL;
        if (!owner && lines.items[i].length > indent + 4 && starts_with(words, "def ")) {
            owner = &lines.items[i];
            for (int k = i - 1; k >= 0 && lines.items[k].text[indent_of(lines.items[k])] == '@';
                 k--)
                owners[k] = owner;
        }
        owners[i] = owner;
    }
    return owners;
}

typedef struct {
    Text *out;
    const LineDiff *diff;
    const Line **old_owners, **new_owners;
} Hunker;

/* The "def NAME" of the first function that an edit touches; empty if there is none. */
static Line title_of(const Hunker *h, Edit edit)
{
    const Line *owner = NULL;
    for (int i = edit.old_start; !owner && i < edit.old_end; i++)
        owner = h->old_owners[i];
    for (int k = edit.new_start; !owner && k < edit.new_end; k++)
        owner = h->new_owners[k];
    if (!owner)
        return (Line){"", 0};
    const char *words = owner->text + indent_of(*owner);
    return (Line){words, strcspn(words, "([\r\n")};
}

static bool share_hunk(const Hunker *h, Edit first, Edit second)
{
    const int gap = second.old_start - first.old_end;
    if (gap < 2 || gap > 2 * CONTEXT)
        return gap < 2;
    const Line a = title_of(h, first), b = title_of(h, second);
    return !a.length || !b.length || (a.length == b.length && !memcmp(a.text, b.text, a.length));
}

static void add_lines(Text *out, char sign, Lines lines, int start, int end)
{
    for (int i = start; i < end; i++) {
        text_add_char(out, sign);
        text_add_bytes(out, lines.items[i].text, lines.items[i].length);
        if (out->data[out->length - 1] != '\n')
            text_add(out, "\n\\ No newline at end of file\n");
    }
}

static void add_range(Text *out, char sign, Ints numbers, int start, int end)
{
    const int number = numbers.count ? (int)numbers.items[start] : start;
    text_printf(out, " %c%d,%d", sign, number + (end > start), end - start);
}

/* Of the edits [first, end). */
static void add_hunk(const Hunker *h, int first, int end)
{
    const LineDiff *diff = h->diff;
    const Edit *edits = diff->edits.items, head = edits[first], tail = edits[end - 1];
    int context = CONTEXT;
    if (first > 0)
        context = (int)int_min(context, (head.old_start - edits[first - 1].old_end) / 2);
    if (end < diff->edits.count)
        context = (int)int_min(context, (edits[end].old_start - tail.old_end) / 2);
    const int before = (int)int_min(context, head.old_start);
    const int after = (int)int_min(context, diff->old.count - tail.old_end);

    text_add(h->out, "@@");
    add_range(h->out, '-', diff->old_numbers, head.old_start - before, tail.old_end + after);
    add_range(h->out, '+', diff->new_numbers, head.new_start - before, tail.new_end + after);
    Line title = {"", 0};
    for (int i = first; i < end && !title.length; i++)
        title = title_of(h, edits[i]);
    text_printf(h->out, " @@%s%.*s\n", title.length ? " " : "", (int)title.length, title.text);

    int shown = head.old_start - before;
    for (int i = first; i < end; i++) {
        add_lines(h->out, ' ', diff->old, shown, edits[i].old_start);
        add_lines(h->out, '-', diff->old, edits[i].old_start, edits[i].old_end);
        add_lines(h->out, '+', diff->new, edits[i].new_start, edits[i].new_end);
        shown = edits[i].old_end;
    }
    add_lines(h->out, ' ', diff->old, shown, shown + after);
}

void diff_add_hunks(Text *out, const LineDiff *diff)
{
    const Hunker h = {out, diff, find_owners(out->arena, diff->old),
                      find_owners(out->arena, diff->new)};
    const Edit *edits = diff->edits.items;
    for (int first = 0, end = 1; first < diff->edits.count; first = end++) {
        while (end < diff->edits.count && share_hunk(&h, edits[end - 1], edits[end]))
            end++;
        add_hunk(&h, first, end);
    }
}

static void add_file_line(Text *out, const char *signs, const char *name)
{
    text_add(out, signs);
    if (strpbrk(name, "\"\\\n\r\t"))
        print_quoted(out, name);
    else
        text_add(out, name);
    text_add(out, strchr(name, ' ') ? "\t\n" : "\n"); /* patch reads a name up to a tab */
}

/* With the byte order mark and the line ends of a file as it was saved. */
static Source saved_like(Arena *arena, const Source *source, const char *saved)
{
    const char *first_end = strchr(saved, '\n');
    const bool has_returns = first_end && first_end > saved && first_end[-1] == '\r';
    const bool is_unended = saved[strlen(saved) - 1] != '\n';
    Text text = {.arena = arena};
    text_add(&text, starts_with(saved, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "");
    for (size_t i = 0; i + is_unended < source->length; i++) {
        if (has_returns && source->text[i] == '\n')
            text_add_char(&text, '\r');
        text_add_char(&text, source->text[i]);
    }
    text_string(&text);
    return source_named(source->name, text);
}

void diff_add_patch(Text *out, const Source *old, const Source *new)
{
    const bool differs = old->length != new->length ||
                         (old->length && memcmp(old->text, new->text, old->length) != 0);
    const Source before =
        old->saved ? (Source){old->name, old->saved, .length = strlen(old->saved)} : *old;
    const Source after = old->saved ? saved_like(out->arena, new, old->saved) : *new;
    const LineDiff diff = differs ? line_diff(out->arena, &before, &after) : (LineDiff){0};
    if (diff.edits.count == 0)
        return;
    add_file_line(out, "--- ", old->name);
    add_file_line(out, "+++ ", new->name);
    diff_add_hunks(out, &diff);
}

void diff_add_stat(Text *out, const char *name, const Source *old, const Source *new)
{
    const LineDiff diff = line_diff(out->arena, old, new);
    int added = 0, removed = 0;
    EACH (i, diff.edits) {
        added += diff.edits.items[i].new_end - diff.edits.items[i].new_start;
        removed += diff.edits.items[i].old_end - diff.edits.items[i].old_start;
    }
    const char *remark = !old->length ? " (added)" : !new->length ? " (removed)" : "";
    text_printf(out, "%s | +%d -%d%s\n", name, added, removed, remark);
}
