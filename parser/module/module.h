/* A file of TVMScript, cut into items by indentation. No function is parsed until it is asked for,
 * so a construct that we cannot read stops only a run that needs it. */
#ifndef PARSER_MODULE_MODULE_H
#define PARSER_MODULE_MODULE_H

#include "ir/print/print.h"

typedef enum {
    ITEM_IMPORT,    /* `import ...`, `from ... import ...` */
    ITEM_TYPE_VAR,  /* name = TypeVar("name") */
    ITEM_CLASS,     /* `@I.ir_module` and `class name:`; its members follow as items */
    ITEM_PRIM_FUNC, /* from the first decorator to the end of the body */
    ITEM_VERBATIM,  /* all else: Relax functions, metadata, I.module_attrs, docstrings */
} ItemKind;

/* Whole lines. The items' `gap` and `span`, and then the module's `tail`, tile the source. */
typedef struct {
    ItemKind kind;
    Span gap;         /* the blank lines and comments before it, TVM's `# from ...` lines too */
    Span span;        /* with its indentation and its last line break */
    const char *name; /* of a class, a `def` or an assignment; else NULL. A PrimFunc has the name
                         of its `def` here, and that of its `global_symbol` in Func */
    bool in_class;
    int indent; /* columns */
} ModuleItem;

typedef struct {
    const Source *source;
    LIST_OF(ModuleItem) items;
    Span tail;
    Dialect dialect;
    bool has_class; /* false for bare functions */
    struct ModuleScope *scope;
} Module;

/* NULL after adding a diagnostic. `source` must outlive the result. */
const Module *module_split(Arena *arena, const Source *source, Diags *diags);

/* Reads a PrimFunc into `arena`, or returns NULL after adding a diagnostic. Threads may share
 * `module`, each with an arena and diagnostics of its own. */
const Func *module_read_func(Arena *arena, const Module *module, const ModuleItem *item,
                             Diags *diags);

#endif
