/* A function of many nests is a head, a line for each allocation, and the nests. One printer stays
 * open after the head, with the names of the allocations, so any nest can be printed by itself. */
#include "ir/print/abridge.h"

#include "ir/allocations.h"
#include "ir/print/printer.h"
#include "ir/sequence.h"

enum { MANY_NESTS = 48, MARGIN = 4 /* items kept beside a change: more than a diff shows */ };

struct Abridger {
    Arena *arena;
    Dialect dialect;
    Map line_counts; /* of nests and runs */

    /* The open printer, in an arena of its own. */
    Printer printer;
    Scope outside, scope;
    Text head;
    int head_lines;
    const Block *root; /* whose allocations have names */
    Buffers allocs;
};

Abridger *abridger_new(Dialect dialect)
{
    Arena *arena = arena_new();
    return arena_copy(arena, &(Abridger){arena, dialect, .head_lines = 0}, sizeof(Abridger));
}

void abridger_free(Abridger *abridger)
{
    arena_free(abridger->printer.arena);
    arena_free(abridger->arena);
}

static int count_lines(const Text *text, size_t from)
{
    int count = 0;
    for (const char *at = text->data + from, *end = text->data + text->length; at < end; count++)
        at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
    return count;
}

static bool is_long(const Func *func)
{
    const Stmt *root = func->body, *body = is_implied_root(root) ? root->block->body : root;
    return body != root && body->kind == STMT_SEQ && body->least_id &&
           body->part_count >= MANY_NESTS && !root->comments &&
           !(func->comments && func->comments->after.count);
}

static bool have_one_head(const Func *a, const Func *b)
{
    return a->params.items == b->params.items && a->attrs.items == b->attrs.items &&
           a->attrs.count == b->attrs.count;
}

static bool same_allocs(const Block *a, const Block *b)
{
    return a->allocs.items == b->allocs.items && a->allocs.count == b->allocs.count &&
           a->retired.count == b->retired.count &&
           (!a->retired.count || a->retired.items == b->retired.items);
}

static void keep_allocs(Abridger *a, const Block *root, Buffers allocs)
{
    a->root = root;
    TRUNCATE(a->allocs, 0);
    PUSH_ALL(a->arena, a->allocs, allocs);
}

static void open_printer(Abridger *a, const Func *func, Buffers allocs)
{
    arena_free(a->printer.arena);
    Arena *arena = arena_new();
    a->head = (Text){.arena = arena};
    a->printer = (Printer){arena, &a->head, {.dialect = a->dialect}, func, .scope = NULL};
    print_head(&a->printer, &a->outside, &a->scope);
    print_root_reminder(&a->printer, func->body);
    a->head_lines = count_lines(&a->head, 0);
    EACH (i, allocs)
        name_define(&a->printer, allocs.items[i], allocs.items[i]->name);
}

/* The items [from, to) of a version. */
typedef struct {
    int from, to;
} Stretch;
typedef LIST_OF(Stretch) Stretches;

static void find_changed_allocs(const Buffers allocs[2], Stretch changed[2])
{
    const int most = (int)int_min(allocs[0].count, allocs[1].count);
    int head = allocs[0].items == allocs[1].items ? most : 0, tail = 0;
    while (head < most && allocs[0].items[head] == allocs[1].items[head])
        head++;
    while (head + tail < most && allocs[0].items[allocs[0].count - 1 - tail] ==
                                     allocs[1].items[allocs[1].count - 1 - tail])
        tail++;
    for (int side = 0; side < 2; side++)
        changed[side] = (Stretch){head, allocs[side].count - tail};
}

/* False if other names may change too, as the numbers that tell equal ones apart do. */
static bool rename_allocs(Printer *p, const Buffers allocs[2], const Stretch changed[2])
{
    for (int i = changed[0].from; i < changed[0].to; i++)
        if (!name_release(name_find(p, allocs[0].items[i])))
            return false;
    for (int i = changed[1].from; i < changed[1].to; i++) {
        const Buffer *buffer = allocs[1].items[i];
        if (!same_text(name_define(p, buffer, buffer->name)->text, buffer->name) &&
            changed[1].to < allocs[1].count)
            return false;
    }
    return true;
}

/* The lines of the first `count` parts of `s`. */
static int lines_of(Abridger *a, Arena *arena, const Stmt *s, int count)
{
    const bool is_whole = count >= stmt_part_count(s);
    int lines = is_whole ? (int)(uintptr_t)map_get(&a->line_counts, s) : 0;
    if (lines || count <= 0)
        return lines;
    if (s->kind != STMT_SEQ) {
        Text *out = a->printer.out, text = {.arena = arena};
        a->printer.out = &text;
        print_body(&a->printer, s);
        a->printer.out = out;
        lines = count_lines(&text, 0);
    }
    for (int i = 0; s->kind == STMT_SEQ && i < s->seq.count; i++) {
        lines += lines_of(a, arena, s->seq.items[i], count);
        count -= stmt_part_count(s->seq.items[i]);
    }
    if (is_whole)
        map_put(a->arena, &a->line_counts, s, id_key((uint32_t)lines));
    return lines;
}

/* The items of a version are its head, its allocations and its nests. */
typedef struct {
    Arena *arena;
    const Stmt *nests;
    Buffers allocs;
    Stretches changes; /* the first is that of the allocations */
    bool has_new_allocs;
} Version;

static int item_count(const Version *v)
{
    return 1 + v->allocs.count + v->nests->part_count;
}

static int line_of_item(Abridger *a, const Version *v, int item)
{
    return item ? a->head_lines + (int)int_min(item - 1, v->allocs.count) +
                      lines_of(a, v->arena, v->nests, item - 1 - v->allocs.count)
                : 0;
}

/* A nest that only one version has is also noted in the other, at the place where it would be. */
static void note_change(void *context, const Stmt *old, const Stmt *new)
{
    Version *versions = context;
    const int known = !old;
    const int at =
        1 + versions[known].allocs.count + seq_find(versions[known].nests, known ? new : old);
    const int unchanged = (int)int_max(at - LAST(versions[known].changes).to, 0);
    for (int side = 0; side < 2; side++) {
        const int from = LAST(versions[side].changes).to + unchanged;
        PUSH(versions[side].arena, versions[side].changes,
             (Stretch){from, from + ((side ? new : old) != NULL)});
    }
}

static void print_items(Abridger *a, const Version *v, Stretch items, Abridged *out)
{
    const size_t start = out->text.length;
    for (int i = items.from; i < items.to; i++) {
        if (i > v->allocs.count)
            print_body(&a->printer, stmt_part(v->nests, i - 1 - v->allocs.count));
        else if (i)
            print_allocation(&a->printer, v->allocs.items[i - 1]);
        else
            text_add_bytes(&out->text, a->head.data, a->head.length);
    }
    const int first = line_of_item(a, v, items.from), count = count_lines(&out->text, start);
    for (int i = 0; i < count; i++)
        PUSH(v->arena, out->numbers, first + i);
}

static Abridged print_version(Abridger *a, const Version *v)
{
    Abridged out = {{.arena = v->arena}, {0}};
    a->printer.out = &out.text;
    int done = 0;
    EACH (i, v->changes) {
        const Stretch change = v->changes.items[i];
        if (!i && !v->has_new_allocs)
            continue;
        if (change.from - MARGIN > done) {
            /* The first stands for the `def` line, by which a diff names the function. */
            text_printf(&out.text, done ? "    %s %d\n" : "def %s(%d\n", a->printer.func->name, i);
            PUSH(v->arena, out.numbers, line_of_item(a, v, done));
            done = change.from - MARGIN;
        }
        const int end = (int)int_min(change.to + MARGIN, item_count(v));
        print_items(a, v, (Stretch){done, end}, &out);
        done = end;
    }
    PUSH(v->arena, out.numbers, line_of_item(a, v, done));
    a->printer.out = NULL;
    return out;
}

void print_abridged(Abridger *a, Arena *arena, const Func *const funcs[2], Abridged texts[2])
{
    if (!is_long(funcs[0]) || !is_long(funcs[1]) || !have_one_head(funcs[0], funcs[1])) {
        for (int side = 0; side < 2; side++) {
            texts[side] = (Abridged){{.arena = arena}, {0}};
            print_func(&texts[side].text, funcs[side], (PrintStyle){.dialect = a->dialect});
        }
        return;
    }
    const Block *roots[] = {funcs[0]->body->block, funcs[1]->body->block};
    if (!a->root || !have_one_head(a->printer.func, funcs[0]) || !same_allocs(a->root, roots[0])) {
        keep_allocs(a, roots[0], block_allocs(arena, roots[0]));
        open_printer(a, funcs[0], a->allocs);
    }
    const bool has_new_allocs = !same_allocs(roots[0], roots[1]);
    const Buffers allocs[] = {a->allocs,
                              has_new_allocs ? block_allocs(arena, roots[1]) : a->allocs};
    Stretch changed[2];
    find_changed_allocs(allocs, changed);
    Version versions[2];
    for (int side = 0; side < 2; side++) {
        versions[side] = (Version){arena, roots[side]->body, allocs[side], {0}, has_new_allocs};
        PUSH(arena, versions[side].changes,
             (Stretch){1 + changed[side].from, 1 + changed[side].to});
    }
    seq_compare(arena, roots[0]->body, roots[1]->body, note_change, versions);

    texts[0] = print_version(a, &versions[0]);
    if (!rename_allocs(&a->printer, allocs, changed))
        open_printer(a, funcs[1], allocs[1]);
    texts[1] = print_version(a, &versions[1]);
    if (has_new_allocs)
        keep_allocs(a, roots[1], allocs[1]);
}
