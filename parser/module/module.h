/* A file of TVMScript, cut into items by indentation. No function is parsed until it is asked for,
 * so a construct that we cannot read stops only a run that needs it. */
#ifndef PARSER_MODULE_MODULE_H
#define PARSER_MODULE_MODULE_H

#include "parser/tvmscript/file_scope.h"

/* NULL after adding a diagnostic. `source` must outlive the result. */
const Module *module_split(Arena *arena, const Source *source, Diags *diags);

Dialect detect_dialect(const Module *module);

/* The first PrimFunc of `text`, bare or in a module; NULL after adding a diagnostic. `diags` may be
 * NULL for a text of our own, and a fault in it is then fatal. */
const Func *read_func(Arena *arena, const char *text, Diags *diags);

#endif
