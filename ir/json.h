/* Strings in JSON. */
#ifndef IR_JSON_H
#define IR_JSON_H

#include "ir/text.h"

/* With its quotes, or `null` for NULL. Bytes that are not UTF-8 become U+FFFD. */
void json_add_string(Text *out, const char *string);

#endif
