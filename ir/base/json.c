/* Escapes text for JSON, so that any name of the user's stays one string. */
#include "ir/base/json.h"

#include "ir/base/utf8.h"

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
        const int length = utf8_decode((const char *)c, &code);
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
