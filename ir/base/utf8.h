/* Characters of UTF-8. */
#ifndef IR_BASE_UTF8_H
#define IR_BASE_UTF8_H

#include <stdint.h>

/* The length of the well-formed character at `text`, or 0. */
int utf8_decode(const char *text, uint32_t *decoded);

/* Returns the end of what it wrote, which is at most four bytes. */
char *utf8_encode(char *out, uint32_t code);

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#endif
