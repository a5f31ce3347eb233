/* Strings in JSON. */
#ifndef IR_BASE_JSON_H
#define IR_BASE_JSON_H

#include "ir/base/text.h"

/* With its quotes, or `null` for NULL. Bytes that are not UTF-8 become U+FFFD. */
void json_add_string(Text *out, const char *string);

/* Decodes the string that starts at a quote, and returns what follows it; or NULL if it is cut
 * short. `out` may be NULL. With `is_strict` it also refuses what JSON forbids and a C string
 * cannot hold, for which it otherwise puts a blank. */
const char *json_read_string(const char *quote, Text *out, bool is_strict);

#endif
