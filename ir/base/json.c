/* Escapes text for JSON, so that any name of the user's stays one string; and reads it back. */
#include "ir/base/json.h"

#include "ir/base/utf8.h"

#include <stdlib.h>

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

/* Of the escape \uXXXX at `at`; 0 if there is none. */
static uint32_t code_unit(const char *at)
{
    char digits[5] = {0};
    if (!starts_with(at, "\\u") || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    memcpy(digits, at + 2, 4);
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Moves past an escape. 0 if it is not valid. */
static uint32_t read_escape(const char **at)
{
    static const char letters[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
    const char *letter = (*at)[1] ? strchr(letters, (*at)[1]) : NULL;
    const uint32_t code = code_unit(*at);
    *at += code ? 6 : (*at)[1] ? 2 : 1;
    if (code < 0xd800 || code > 0xdfff)
        return letter ? (uint32_t)meanings[letter - letters] : code;
    const uint32_t low = code_unit(*at);
    if (code >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return 0;
    *at += 6;
    return 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
}

const char *json_read_string(const char *quote, Text *out, bool is_strict)
{
    const char *at = quote + 1;
    for (;;) {
        const char *start = at;
        while (*at >= ' ' && *at != '"' && *at != '\\' && !(*at & 0x80))
            at++;
        if (out)
            text_add_bytes(out, start, (size_t)(at - start));
        if (*at == '"' || !*at)
            return *at ? at + 1 : NULL;
        uint32_t code = 0;
        const int length = *at == '\\' ? 0 : utf8_decode(at, &code);
        const bool is_valid =
            *at == '\\' ? (code = read_escape(&at)) != 0 : (at += length ? length : 1, length > 1);
        char bytes[4];
        if (is_strict && !is_valid)
            return NULL;
        if (out)
            text_add_bytes(
                out, bytes,
                (size_t)(utf8_encode(bytes, is_valid || length == 1 ? code : ' ') - bytes));
    }
}
