/* Python's line structure. Outside brackets a line break ends a statement, and a change of
 * indentation opens or closes blocks. Blank lines and comments count for nothing. */
#include "ir/base/text.h"
#include "parser/grammar.h"

#include <string.h>

/* `line` must hold something other than blanks. */
Indent measure_indent(const char *line)
{
    Indent indent = {0};
    for (;; line++) {
        if (*line == '\f')
            indent = (Indent){0};
        else if (*line == ' ')
            indent = (Indent){indent.columns + 1, indent.characters + 1};
        else if (*line == '\t')
            indent = (Indent){indent.columns / 8 * 8 + 8, indent.characters + 1};
        else
            return indent;
    }
}

static Indent line_indent(const Parser *p)
{
    return measure_indent(p->text.source->text + p->line_start);
}

void layout_note_comment(Parser *p)
{
    const bool follows_code = p->code_end > p->line_start;
    PUSH(p->arena, p->comments,
         (SourceComment){p->token, follows_code ? -1 : line_indent(p).columns});
}

void layout_open_bracket(Parser *p)
{
    if (p->bracket_depth == MAX_BRACKET_DEPTH)
        parse_fail(p, "limit", p->token, "brackets are nested more than %d deep",
                   MAX_BRACKET_DEPTH);
    p->brackets[p->bracket_depth++] = p->token.offset;
}

void layout_close_bracket(Parser *p, char closer)
{
    if (!p->bracket_depth)
        parse_fail(p, "syntax", p->token, "this '%c' closes nothing", closer);
    const char opener = p->text.source->text[p->brackets[p->bracket_depth - 1]];
    if (opener != (closer == ')' ? '(' : closer == ']' ? '[' : '{'))
        parse_fail(p, "syntax", p->token, "this '%c' does not match the open '%c'", closer, opener);
    p->bracket_depth--;
}

/* Returns whether the line opens a block; counts those that it closes. */
static bool begin_line(Parser *p)
{
    const Indent indent = line_indent(p);
    if (!p->indents.count)
        PUSH(p->arena, p->indents, indent);
    while (p->indents.count > 1 && indent.columns < LAST(p->indents).columns) {
        TRUNCATE(p->indents, p->indents.count - 1);
        p->pending_dedents++;
    }
    const Indent outer = LAST(p->indents);
    const bool opens = indent.columns > outer.columns && !p->pending_dedents;
    if (!opens && indent.columns != outer.columns)
        parse_fail(p, "syntax", p->token, "this line's indentation matches no enclosing block");
    if (opens ? indent.characters <= outer.characters : indent.characters != outer.characters)
        parse_fail(p, "syntax", p->token,
                   "the indentation mixes tabs and spaces, so its depth is ambiguous");
    if (!opens)
        return false;
    if (p->indents.count > MAX_INDENT_DEPTH)
        parse_fail(p, "limit", p->token, "blocks are nested more than %d deep", MAX_INDENT_DEPTH);
    PUSH(p->arena, p->indents, indent);
    return true;
}

/* The last line needs no line break, and open blocks close by themselves. */
static int end_input(Parser *p)
{
    if (p->bracket_depth) {
        const uint32_t opener = p->brackets[p->bracket_depth - 1];
        parse_fail(p, "syntax", (Location){opener, opener + 1}, "this '%c' is never closed",
                   p->text.source->text[opener]);
    }
    if (!p->at_line_start && !p->is_expression) {
        p->at_line_start = true;
        return NEWLINE;
    }
    if (p->indents.count <= 1)
        return GRAMMAR_EOF;
    TRUNCATE(p->indents, p->indents.count - 1);
    return DEDENT;
}

/* Returns the token to give in place of the first of a line. */
static int indent_or_dedent(Parser *p, int first)
{
    p->at_line_start = false;
    const bool opens = begin_line(p);
    if (!opens && !p->pending_dedents)
        return first;
    p->held_token = first;
    p->pending_dedents -= !opens;
    return opens ? INDENT : DEDENT;
}

static int advance(Parser *p)
{
    int token;
    while ((token = scan_token(p->scanner)) == NEWLINE) {
        p->line_start = p->token.offset + 1;
        if (!p->at_line_start && !p->bracket_depth && !p->is_expression) {
            p->at_line_start = true;
            return NEWLINE;
        }
    }
    if (token == GRAMMAR_EOF)
        return end_input(p);
    return p->at_line_start ? indent_or_dedent(p, token) : token;
}

int next_token(Parser *p, const Node **value, Location *where)
{
    int token = p->held_token;
    if (!token) {
        token = advance(p);
    } else if (p->pending_dedents) {
        p->pending_dedents--;
        token = DEDENT;
    } else {
        p->held_token = 0;
    }
    *value = p->leaf;
    *where = p->token;
    if (token == NEWLINE || token == DEDENT || token == GRAMMAR_EOF)
        *where = (Location){p->code_end, p->code_end};
    else if (token != INDENT)
        p->code_end = p->token.end;
    return token;
}

void reject_foreign_line(Parser *p, Location where)
{
    static const struct {
        const char *start, *problem;
    } lines[] = {
        {">>>",
         "this text has the prompts of an interactive session; remove each '>>> ' and '... '"},
        {"In [", "this text has the prompts of IPython; remove each 'In [1]: ' and '...: '"},
        {"%", "this is a notebook's magic, which is read only in an .ipynb file"},
        {"async ", "'async' is not supported"},
        {"match ", "'match' is not supported; write it with 'if'"},
    };
    const char *text = p->text.source->text;
    uint32_t start = where.offset;
    while (start > p->text.offset && text[start - 1] != '\n')
        start--;
    start += (uint32_t)strspn(text + start, " \t");
    for (int i = 0; i < COUNT_OF(lines) && !p->is_expression; i++)
        if (starts_with(text + start, lines[i].start))
            parse_fail(p, "syntax", (Location){start, start + (uint32_t)strlen(lines[i].start)},
                       "%s", lines[i].problem);
}
