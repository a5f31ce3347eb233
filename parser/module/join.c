/* Joins printed and copied functions into one file. Besides them only the preamble changes, as far
 * as their new text needs: TVM's commented imports, a user's real ones, and the TypeVars. */
#include "parser/module/print.h"

#include "parser/lines.h"

static const char *find_word(Span span, const char *word)
{
    const size_t length = strlen(word);
    const char *start = span_bytes(span), *end = start + span.length;
    for (const char *c = start; (c = memchr(c, *word, (size_t)(end - c))); c++)
        if (strncmp(c, word, length) == 0 && (c == start || !is_name_char(c[-1])) &&
            !is_name_char(c[length]))
            return c;
    return NULL;
}

static bool some_item_says(const Module *module, ItemKind kind, const char *word)
{
    EACH (i, module->items)
        if (module->items.items[i].kind == kind && find_word(module->items.items[i].span, word))
            return true;
    return false;
}

typedef struct {
    Text out;
    const ModuleText *text;
    const Module *module;
    Strings type_vars;
    Map listed; /* the same names */
    bool in_preamble;
    bool has_header; /* TVM's commented imports */
} Joiner;

static void list_type_var(Joiner *j, const char *name)
{
    if (!map_get_text(&j->listed, name)) {
        map_put_text(j->out.arena, &j->listed, name, name);
        PUSH(j->out.arena, j->type_vars, name);
    }
}

/* In TVM's order, by first use. But a copied PrimFunc is not read, so it keeps them all. */
static void list_type_vars(Joiner *j)
{
    const Module *module = j->module;
    const bool copies = j->text->layout != LAYOUT_ONLY_PRINTED;
    bool keeps_all = false;
    EACH (i, module->items)
        keeps_all |=
            copies && module->items.items[i].kind == ITEM_PRIM_FUNC && !j->text->printed[i].data;
    EACH (i, module->items)
        if (keeps_all && module->items.items[i].kind == ITEM_TYPE_VAR)
            list_type_var(j, module->items.items[i].name);
    EACH (i, module->items)
        EACH (k, j->text->printed[i].type_vars)
            list_type_var(j, j->text->printed[i].type_vars.items[k]);
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (copies && item->kind == ITEM_TYPE_VAR && !map_get_text(&j->listed, item->name) &&
            some_item_says(module, ITEM_VERBATIM, item->name))
            list_type_var(j, item->name);
    }
}

static void add_type_vars(Joiner *j)
{
    EACH (i, j->type_vars) {
        text_add(&j->out, j->type_vars.items[i]);
        text_add(&j->out, " = TypeVar(");
        print_quoted(&j->out, j->type_vars.items[i]);
        text_add(&j->out, ")\n");
    }
}

static const char *const header_lines[] = {
    "# from typing import TypeVar\n",       "# from tvm.script import ir as I\n",
    "# from tvm.script import tir as T\n",  "# from tvm.script import tirx as T\n",
    "# from tvm.tirx.layout import Axis\n", "# from tvm.script import relax as R\n",
};
enum { LINE_TYPE_VAR, LINE_IR, LINE_TIR, LINE_TIRX, LINE_AXIS, LINE_RELAX };

static bool is_header_line(const char *line)
{
    for (int i = 0; i < COUNT_OF(header_lines); i++) {
        const size_t length = strlen(header_lines[i]) - 1;
        if (strncmp(line, header_lines[i], length) == 0 &&
            line[length + strspn(line + length, " \t")] == '\n')
            return true;
    }
    return false;
}

static bool has_relax(const Module *module)
{
    EACH (i, module->items)
        if (item_is_relax(&module->items.items[i]))
            return true;
    return false;
}

static void add_header(Joiner *j)
{
    if (j->has_header)
        return;
    const bool is_new = j->text->layout == LAYOUT_ONLY_PRINTED;
    const bool is_classic = j->text->dialect == DIALECT_CLASSIC;
    const bool wanted[] = {
        [LINE_TYPE_VAR] = j->type_vars.count > 0,
        [LINE_IR] = is_new || j->module->has_class,
        [LINE_TIR] = is_classic,
        [LINE_TIRX] = !is_classic,
        [LINE_AXIS] = !is_classic,
        [LINE_RELAX] = !is_new && has_relax(j->module),
    };
    for (int i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i])
            text_add(&j->out, header_lines[i]);
    text_add_char(&j->out, '\n');
    j->has_header = true;
}

/* A tab that indents counts as one level, so that copied and printed lines agree. */
static void add_copy(Joiner *j, Span span)
{
    const char *line = span_bytes(span), *end = line + span.length;
    if (*line != '\t') {
        text_add_bytes(&j->out, line, span.length);
        return;
    }
    while (line < end) {
        for (; *line == '\t'; line++)
            text_add(&j->out, "    ");
        const size_t length = strcspn(line, "\n");
        text_add_bytes(&j->out, line, length);
        text_add_char(&j->out, '\n');
        line += length + 1;
    }
}

static int trailing_blank_lines(const Text *out)
{
    size_t end = out->length;
    while (end > 0 && out->data[end - 1] == '\n')
        end--;
    return end == 0 ? INT32_MAX : (int)(out->length - end) - 1;
}

static Span part_of(Span span, size_t start, size_t end)
{
    return (Span){span.source, span.offset + (uint32_t)start, (uint32_t)(end - start)};
}

/* Blank lines and comments. TVM's header is renewed where it stands. */
static void add_gap(Joiner *j, Span gap, int indent, int most_blanks)
{
    bool follows_header = false;
    for (size_t start = 0, end; start < gap.length; start = end) {
        const char *line = span_bytes(gap) + start, *words = line + strspn(line, " \t");
        const int length = (int)strcspn(words, "\n");
        end = (size_t)(words + length + 1 - span_bytes(gap));
        if (j->in_preamble && is_header_line(line)) {
            add_header(j);
            follows_header = true;
        } else if (follows_header && length == 0) {
            continue;
        } else if (j->text->layout == LAYOUT_KEEP) {
            add_copy(j, part_of(gap, start, end));
        } else if (length > 0) {
            text_printf(&j->out, "%*s%.*s\n", indent, "", length, words);
        } else if (trailing_blank_lines(&j->out) < most_blanks) {
            text_add_char(&j->out, '\n');
        }
        follows_header &= is_header_line(line);
    }
}

/* The header and the TypeVars go above the comments that touch the first item after them. */
static void end_preamble(Joiner *j, const ModuleItem *item, bool imports_tvm)
{
    size_t touching = 0;
    for (size_t start = 0; start < item->gap.length;) {
        const char *line = span_bytes(item->gap) + start;
        const size_t length = strcspn(line, "\n");
        start += length + 1;
        if (strspn(line, " \t") == length || starts_with(line, "#!") || is_header_line(line))
            touching = start;
    }
    add_gap(j, part_of(item->gap, 0, touching), 0, 2);
    if (!imports_tvm)
        add_header(j);
    j->in_preamble = false;
    if (item->kind != ITEM_TYPE_VAR)
        add_type_vars(j);
    add_gap(j, part_of(item->gap, touching, item->gap.length), 0, 0);
    if (item->kind == ITEM_TYPE_VAR)
        add_type_vars(j);
}

static void add_import(Joiner *j, const ModuleItem *item)
{
    const bool is_classic = j->text->dialect == DIALECT_CLASSIC;
    const char *start = span_bytes(item->span), *other = is_classic ? "tirx" : "tir";
    const char *word = find_word(item->span, "tvm") ? find_word(item->span, other) : NULL;
    if (!word || (j->module->dialect == DIALECT_CLASSIC) == is_classic) {
        add_copy(j, item->span);
        return;
    }
    const char *rest = word + strlen(other);
    text_printf(&j->out, "%.*s%s%.*s", (int)(word - start), start, is_classic ? "tir" : "tirx",
                (int)(start + item->span.length - rest), rest);
}

/* The header's lines, without their "# ". */
static void add_missing_imports(Joiner *j)
{
    if (j->type_vars.count > 0 && !some_item_says(j->module, ITEM_IMPORT, "TypeVar"))
        text_add(&j->out, header_lines[LINE_TYPE_VAR] + 2);
    if (!some_item_says(j->module, ITEM_IMPORT, "T"))
        text_add(&j->out,
                 header_lines[j->text->dialect == DIALECT_CLASSIC ? LINE_TIR : LINE_TIRX] + 2);
}

static bool is_definition(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    return item->kind != ITEM_CLASS &&
           (span_starts_with(code, "@") || span_starts_with(code, "def "));
}

static bool follows_preamble(const ModuleItem *item)
{
    return item->kind == ITEM_TYPE_VAR || item->kind == ITEM_CLASS || item->holds_nested ||
           item->is_nested || is_definition(item);
}

static void add_gap_above(Joiner *j, int position)
{
    const ModuleItem *item = &j->module->items.items[position];
    const ModuleItem *previous = position > 0 ? item - 1 : NULL;
    if (item->is_nested) {
        text_add_bytes(&j->out, span_bytes(item->gap), item->gap.length);
        return;
    }
    if (j->text->layout == LAYOUT_TIDY && previous && is_definition(previous))
        text_add_char(&j->out, '\n');
    const bool is_attached =
        previous && (previous->kind == ITEM_CLASS || previous->kind == ITEM_TYPE_VAR);
    add_gap(j, item->gap, j->text->styles[position].indent,
            is_attached      ? 0
            : item->in_class ? 1
                             : 2);
}

/* With the indentation of the Python around it, whether that is of tabs or of spaces. */
static void add_nested(Joiner *j, const ModuleItem *item, const Printed *printed)
{
    const char *margin = span_bytes(item->span), *end = printed->data + printed->length;
    for (const char *line = printed->data, *next; line < end; line = next) {
        next = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
        const bool is_indented =
            *margin == '\t' && next - line > item->indent && (int)strspn(line, " ") >= item->indent;
        text_add_bytes(&j->out, margin, is_indented ? strspn(margin, " \t") : 0);
        line += is_indented ? item->indent : 0;
        text_add_bytes(&j->out, line, (size_t)(next - line));
    }
}

static void add_items(Joiner *j)
{
    const Module *module = j->module;
    const bool imports_tvm = some_item_says(module, ITEM_IMPORT, "tvm");
    int last_import = -1;
    for (int i = 0; i < module->items.count && !follows_preamble(&module->items.items[i]); i++)
        last_import = module->items.items[i].kind == ITEM_IMPORT ? i : last_import;

    j->in_preamble = true;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        const Printed *printed = &j->text->printed[i];
        if (j->in_preamble && follows_preamble(item))
            end_preamble(j, item, imports_tvm);
        else
            add_gap_above(j, i);
        if (printed->data && item->is_nested)
            add_nested(j, item, printed);
        else if (printed->data)
            text_add_bytes(&j->out, printed->data, printed->length);
        else if (item->kind == ITEM_IMPORT)
            add_import(j, item);
        else if (item->is_nested || item->holds_nested)
            text_add_bytes(&j->out, span_bytes(item->span), item->span.length);
        else if (item->kind != ITEM_TYPE_VAR)
            add_copy(j, item->span);
        if (i == last_import && imports_tvm)
            add_missing_imports(j);
    }
    add_gap(j, module->tail, 0, 2);
    while (j->text->layout == LAYOUT_TIDY && j->out.length > 0 && trailing_blank_lines(&j->out) > 0)
        j->out.length--;
}

static void add_only_printed(Joiner *j)
{
    add_header(j);
    add_type_vars(j);
    text_add(&j->out, "@I.ir_module\nclass Module:\n");
    int count = 0;
    EACH (i, j->module->items) {
        const Printed *printed = &j->text->printed[i];
        if (!printed->data)
            continue;
        text_add(&j->out, count++ ? "\n" : "");
        text_add_bytes(&j->out, printed->data, printed->length);
    }
    text_add(&j->out, count ? "" : "    pass\n");
}

Text module_text_join(Arena *arena, const ModuleText *text)
{
    const Module *module = text->module;
    Joiner joiner = {.out = {.arena = arena}, .text = text, .module = module};
    size_t printed = 0, replaced = 0;
    EACH (i, module->items) {
        printed += text->printed[i].length;
        replaced += text->printed[i].data ? module->items.items[i].span.length : 0;
    }
    enum { PREAMBLE_ROOM = 1024 };
    text_reserve(&joiner.out, module->source->length - replaced + printed + PREAMBLE_ROOM);
    list_type_vars(&joiner);
    if (text->layout == LAYOUT_ONLY_PRINTED)
        add_only_printed(&joiner);
    else if (printed > 0)
        add_items(&joiner);
    else
        text_add_bytes(&joiner.out, module->source->text, module->source->length);
    return joiner.out;
}
