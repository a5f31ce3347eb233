/* Strings in JSON. */
#ifndef IR_BASE_JSON_H
#define IR_BASE_JSON_H

#include "ir/base/text.h"

/* With its quotes, or `null` for NULL. Bytes that are not UTF-8 become U+FFFD. */
void json_add_string(Text *out, const char *string);

#endif
