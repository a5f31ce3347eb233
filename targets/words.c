/* Splitting and searching the word lists of the tables. */
#include "targets/words.h"

Strings words_split(Arena *arena, const char *text, const char *separators)
{
    Strings words = {0};
    while (*(text += strspn(text, separators))) {
        const size_t length = strcspn(text, separators);
        PUSH(arena, words, arena_strndup(arena, text, length));
        text += length;
    }
    return words;
}

bool words_include(const char *blank_separated, const char *word)
{
    const size_t length = strlen(word);
    if (length == 0 || strchr(word, ' '))
        return false;
    for (const char *at = blank_separated; (at = strstr(at, word)); at++)
        if ((at == blank_separated || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}
