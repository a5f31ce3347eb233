/* Jupyter notebooks, as the Python of their cells. */
#ifndef PARSER_NOTEBOOK_H
#define PARSER_NOTEBOOK_H

#include "ir/base/diag.h"

/* Each line of a code cell gives one line; magics become Python. NULL after adding a diagnostic. */
const Source *notebook_read(Arena *arena, const Source *json, Diags *diags);

#endif
