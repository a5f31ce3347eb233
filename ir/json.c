#include "ir/json.h"

/* The length of the well-formed character at `c`, or 0. */
static int decode_character(const unsigned char *c, uint32_t *decoded)
{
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

/* JSON allows most of these bare, but YAML refuses them or takes them for line breaks. */
static bool is_unprintable(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
           code == 0xfeff || code == 0xfffe || code == 0xffff;
}

void json_add_string(Text *out, const char *string)
{
    if (!string) {
        text_add(out, "null");
        return;
    }
    text_add_char(out, '"');
    for (const unsigned char *c = (const unsigned char *)string; *c;) {
        uint32_t code;
        const int length = decode_character(c, &code);
        if (length == 0)
            text_add(out, "\\ufffd");
        else if (*c == '\n')
            text_add(out, "\\n");
        else if (*c == '"' || *c == '\\')
            text_printf(out, "\\%c", *c);
        else if (is_unprintable(code))
            text_printf(out, "\\u%04x", code);
        else
            text_add_bytes(out, (const char *)c, (size_t)length);
        c += length ? length : 1;
    }
    text_add_char(out, '"');
}
