/* Appending to text, and the edit distance behind "did you mean". */
#include "ir/base/text.h"
#include <strings.h>

enum { LONGEST_SUGGESTION = 96 };

void text_reserve(Text *text, size_t more)
{
    const size_t needed = text->length + more + 1;
    if (needed <= text->capacity)
        return;
    text->capacity = needed > text->capacity * 2 ? needed + 48 : text->capacity * 2;
    char *data = arena_alloc_raw(text->arena, text->capacity);
    text->data = text->length ? memcpy(data, text->data, text->length) : data;
}

void text_add_int(Text *text, int64_t value)
{
    char digits[20], *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    text_add_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

void text_printf(Text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_add(text, arena_vprintf(text->arena, format, args));
    va_end(args);
}

const char *text_string(Text *text)
{
    text_reserve(text, 0);
    text->data[text->length] = '\0';
    return text->data;
}

uint32_t text_hash(const char *text)
{
    uint32_t hash = 2166136261U;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 16777619U;
    return hash ^ hash >> 15;
}

const char *text_concat(Arena *arena, const char *a, const char *b)
{
    const size_t first = strlen(a), second = strlen(b);
    char *both = arena_alloc_raw(arena, first + second + 1);
    memcpy(both, a, first + 1);
    memcpy(both + first, b, second + 1);
    return both;
}

const char *text_numbered(Arena *arena, const char *prefix, int number)
{
    char digits[24];
    Text text = {.arena = arena, .data = digits, .capacity = sizeof digits};
    text_add_int(&text, number);
    return text_concat(arena, prefix, text_string(&text));
}

static bool same_letter(char a, char b)
{
    return a == b || ((a | 32) == (b | 32) && (a | 32) >= 'a' && (a | 32) <= 'z');
}

/* Insertions, deletions, replacements and swaps of neighbours; case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int rows[3][LONGEST_SUGGESTION + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = (int)int_min((int)int_min(above[j], row[j - 1]) + 1,
                                  above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = (int)int_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *text_suggestion(Arena *arena, const char *word, Strings candidates)
{
    const int length = (int)strnlen(word, LONGEST_SUGGESTION);
    const int far = length / 3 + 2;
    const char *best = NULL;
    int best_cost = 2 * far;
    EACH (i, candidates) {
        const char *candidate = candidates.items[i];
        const int other = (int)strnlen(candidate, LONGEST_SUGGESTION);
        const bool may_be_near = other > length - far && other < length + far;
        int cost = 2 * (may_be_near ? edit_distance(word, length, candidate, other) : far);
        if (length > 2 && strstr(candidate, word)) /* "Matmul" for "gpu.Matmul" */
            cost = (int)int_min(cost, 2 * far - 1);
        if (cost < best_cost && !same_text(candidate, word)) {
            best = candidate;
            best_cost = cost;
        }
    }
    return best ? arena_printf(arena, "; did you mean '%s'?", best) : "";
}

int strings_find(Strings list, const char *text)
{
    EACH (i, list)
        if (same_text(list.items[i], text))
            return i;
    return -1;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool lists_prefix(const char *list, const char *word, size_t length)
{
    for (const char *blank = list; length && (blank = strchr(blank, ' ')); blank++)
        if (blank[1] == *word && strncmp(blank + 1, word, length) == 0 && blank[1 + length] == ' ')
            return true;
    return false;
}

bool lists_word(const char *list, const char *word)
{
    return lists_prefix(list, word, strlen(word));
}
