/* Decodes and encodes single characters, for escapes and for counting columns. */
#include "ir/base/utf8.h"

#include <stdbool.h>

int utf8_decode(const char *text, uint32_t *decoded)
{
    const unsigned char *c = (const unsigned char *)text;
    if ((*decoded = *c) < 0x80)
        return 1;
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const int length = *c >= 0xf8 ? 0 : *c >= 0xf0 ? 4 : *c >= 0xe0 ? 3 : *c >= 0xc0 ? 2 : 0;
    uint32_t code = *c & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (c[i] & 0x3f);
    }
    *decoded = code;
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

char *utf8_encode(char *out, uint32_t code)
{
    static const unsigned char first_bytes[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(first_bytes[more] | code >> 6 * more);
    for (int i = more - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (code >> 6 * i & 0x3f));
    return out;
}
