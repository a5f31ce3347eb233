/* Telling the dialects apart by their spellings. Where a text fits several, the newest wins. */
#include "parser/lines.h"
#include "parser/module/module.h"

#include <string.h>

static Span without_comment(Span code)
{
    const int64_t comment = span_find(code, " #");
    return comment < 0 ? code : (Span){code.source, code.offset, (uint32_t)comment};
}

static bool code_holds(Span text, const char *spelling)
{
    if (span_find(text, spelling) < 0)
        return false;
    for (uint32_t at = text.offset; at < text.offset + text.length;) {
        const Line line = line_at(text.source, at);
        if (line.kind == LINE_CODE &&
            span_find(without_comment(line_code(text.source, line)), spelling) >= 0)
            return true;
        at = line.end;
    }
    return false;
}

static bool functions_hold(const Module *module, const char *spelling)
{
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind == ITEM_PRIM_FUNC && code_holds(item->span, spelling))
            return true;
    }
    return false;
}

/* TVM prints the imports as comments. */
static bool imports(const Module *module, const char *spelling)
{
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        const bool may_import =
            item->kind == ITEM_IMPORT || (item->kind == ITEM_VERBATIM && !item->in_class);
        if (span_find(item->gap, spelling) >= 0 || (may_import && code_holds(item->span, spelling)))
            return true;
    }
    return false;
}

static bool is_classic(const Module *module)
{
    static const struct {
        const char *spelling;
        bool is_classic;
    } marks[] = {
        {"s_tir", false},  {".sblock", false},   {".block(", true},  {"T.allocate(", true},
        {"T.let[", false}, {"T.LetStmt(", true}, {"\"tirx.", false}, {"'tirx.", false},
        {"\"tir.", true},  {"'tir.", true},
    };
    if (imports(module, "tvm.script import tirx as"))
        return false;
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (functions_hold(module, marks[i].spelling))
            return marks[i].is_classic;
    return imports(module, "tvm.script import tir as") || imports(module, " tir as T") ||
           imports(module, ".tir as T");
}

static bool quotes_name(Span signature, Span name)
{
    const char *text = span_bytes(signature);
    bool is_quoted = false;
    for (uint32_t at = 0; at < signature.length;) {
        const Span word = span_leading_name(span_from(signature, at));
        if (is_quoted && word.length == name.length &&
            memcmp(text + at, span_bytes(name), name.length) == 0)
            return true;
        is_quoted ^= text[at] == '"' || text[at] == '\'';
        at += word.length ? word.length : 1;
    }
    return false;
}

/* Whether the body opens by declaring as int64 a size that the signature quotes, where 0.27 would
 * have a TypeVar. */
static bool declares_quoted_size(const ModuleItem *func)
{
    Span signature = {0};
    for (uint32_t at = func->span.offset; at < func->span.offset + func->span.length;) {
        const Line line = line_at(func->span.source, at);
        const Span code = line_code(func->span.source, line);
        at = line.end;
        if (line.kind != LINE_CODE)
            continue;
        if (line.indent == func->indent)
            signature = code;
        else if (span_starts_with_word(code, "for") || span_starts_with_word(code, "with"))
            return false;
        else if (span_find(code, "T.int64()") >= 0)
            for (Span rest = code; span_leading_name(rest).length;) {
                const Span name = span_leading_name(rest);
                if (quotes_name(signature, name))
                    return true;
                rest = span_skip_blanks(span_from(rest, name.length));
                if (span_starts_with(rest, ","))
                    rest = span_skip_blanks(span_from(rest, 1));
            }
    }
    return false;
}

/* A TypeVar proves nothing, for a converted module keeps those that its Relax functions need. */
Dialect detect_dialect(const Module *module)
{
    if (is_classic(module))
        return DIALECT_CLASSIC;
    if (!strstr(module->source->text, "T.int64()"))
        return DIALECT_0_27;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind == ITEM_PRIM_FUNC && declares_quoted_size(item))
            return DIALECT_0_26;
    }
    return DIALECT_0_27;
}
