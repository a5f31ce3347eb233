/* A file of TVMScript, cut into items by indentation. In a dump no function is parsed until it is
 * asked for. A file with other Python is run first, for the values that its kernels use. Either
 * way, a kernel that we cannot read stops only a command that needs it. */
#ifndef PARSER_MODULE_MODULE_H
#define PARSER_MODULE_MODULE_H

#include "parser/eval/eval.h"
#include "parser/tvmscript/file_scope.h"

/* NULL after adding an error. `source` must outlive the result; `options` may be NULL. */
const Module *module_read(Arena *arena, const Source *source, const PyOptions *options,
                          Diags *diags);

/* Reads a PrimFunc into `arena`, or returns NULL after adding a diagnostic. Threads may share
 * `module`, each with an arena and diagnostics of its own. */
const Func *module_read_func(Arena *arena, const Module *module, const ModuleItem *item,
                             Diags *diags);

/* The first PrimFunc of `text`, bare or in a module; NULL after adding a diagnostic. `diags` may be
 * NULL for a text of our own, and a fault in it is then fatal. */
const Func *read_func(Arena *arena, const char *text, Diags *diags);

/* The first constant, macro or other Python in a PrimFunc that printing it would write out; or
 * nothing. */
Span item_python(Arena *arena, const ModuleItem *item);

/* The parts of module_read. */
#define STRAY_STATEMENT "this statement stands outside the function; indent it"
Module *module_split(Arena *arena, const Source *source, Diags *diags);
Dialect detect_dialect(const Module *module);
bool module_run(Arena *arena, Module *module, const PyOptions *options, Diags *diags);
bool module_is_dump(const Module *module);

/* The dialect of any Python. */
Dialect source_dialect(Arena *arena, const Source *source);
/* False after adding a diagnostic, if the text is TileLang's. */
bool check_is_tvmscript(const Source *source, Diags *diags);

#endif
