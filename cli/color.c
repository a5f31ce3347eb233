/* Highlighting only adds escape codes: with those removed, the text is what it was. */
#include "cli/color.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define BLUE "\033[34m"
#define MAGENTA "\033[35m"
#define CYAN "\033[36m"
#define FAINT "\033[2m"

enum { WHEN_AUTO, WHEN_ALWAYS, WHEN_NEVER };

bool color_wanted(const Cli *cli, int descriptor)
{
    const int64_t when = option_number(&cli->options, OPT_COLOR, WHEN_AUTO);
    if (when != WHEN_AUTO)
        return when == WHEN_ALWAYS;
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_color && *no_color) && !(terminal && same_text(terminal, "dumb")) &&
           isatty(descriptor);
}

void color_add(Text *out, const char *color, const char *data, size_t length)
{
    if (color)
        text_add(out, color);
    text_add_bytes(out, data, length);
    if (color)
        text_add(out, "\033[0m");
}

static bool is_keyword(const char *word, size_t length)
{
    static const char *const keywords[] = {"and", "as",   "assert", "class",  "def", "else",
                                           "for", "from", "if",     "import", "in",  "lambda",
                                           "not", "or",   "return", "while",  "with"};
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == length && memcmp(keywords[i], word, length) == 0)
            return true;
    return false;
}

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || (c & 0x80);
}

/* Moves `*at` past one token of the line, and returns its colour. */
static const char *scan_token(const char **at, const char *end)
{
    const char *start = *at, *c = start + 1, *color = NULL;
    if (*start == '#') {
        c = end;
        color = FAINT;
    } else if (*start == '"' || *start == '\'') {
        while (c < end && *c != *start)
            c += *c == '\\' && c + 1 < end ? 2 : 1;
        c += c < end;
        color = GREEN;
    } else if (is_word_byte(*start) || *start == '@') {
        while (c < end && is_word_byte(*c))
            c++;
        if (isdigit((unsigned char)*start))
            color = CYAN;
        else if (*start == '@')
            color = YELLOW;
        else if (is_keyword(start, (size_t)(c - start)))
            color = MAGENTA;
        else if (c - start > 2 && start[1] == '.' && strchr("TIR", *start))
            color = BLUE;
    }
    *at = c;
    return color;
}

static void color_python_line(Text *out, const char *line, const char *end)
{
    while (line < end) {
        const char *token = line, *color = scan_token(&line, end);
        color_add(out, color, token, (size_t)(line - token));
    }
}

static const char *color_of_diff_line(const char *line, size_t length)
{
    if (length > 4 && (memcmp(line, "--- ", 4) == 0 || memcmp(line, "+++ ", 4) == 0))
        return COLOR_BOLD;
    return *line == '-' ? RED : *line == '+' ? GREEN : *line == '@' ? CYAN : NULL;
}

void color_text(Text *out, const char *data, size_t length, Syntax syntax)
{
    for (size_t start = 0; start < length;) {
        const char *line = data + start, *newline = memchr(line, '\n', length - start);
        const size_t size = newline ? (size_t)(newline - line) : length - start;
        if (syntax == SYNTAX_PYTHON)
            color_python_line(out, line, line + size);
        else
            color_add(out, syntax == SYNTAX_DIFF ? color_of_diff_line(line, size) : NULL, line,
                      size);
        if (newline)
            text_add_char(out, '\n');
        start += size + 1;
    }
}
