/* A growing string in an arena, and helpers for words. */
#ifndef IR_BASE_TEXT_H
#define IR_BASE_TEXT_H

#include "ir/base/list.h"

#include <string.h>

/* Start with `Text text = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_reserve(Text *text, size_t more);
static inline void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    if (text->length + length >= text->capacity)
        text_reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
}
static inline void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}
static inline void text_add_char(Text *text, char c)
{
    text_add_bytes(text, &c, 1);
}
void text_add_int(Text *text, int64_t value);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
const char *text_string(Text *text); /* terminated; valid until the next addition */

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}
static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int strings_find(Strings list, const char *text); /* -1 if absent */
uint32_t text_hash(const char *text);
const char *text_concat(Arena *arena, const char *a, const char *b);
const char *text_numbered(Arena *arena, const char *prefix, int number); /* "ax" and 0: "ax0" */

/* "; did you mean 'split'?" for the candidate nearest to a misspelt word, or "" if none is near. */
const char *text_suggestion(Arena *arena, const char *word, Strings candidates);

bool has_extension(const char *path, const char *extension); /* ".json", in any case */

/* Whether a word, or its first `length` bytes, stands in a list such as " a b c ". */
bool lists_prefix(const char *list, const char *word, size_t length);
bool lists_word(const char *list, const char *word);

#endif
