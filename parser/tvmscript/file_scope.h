/* What a kernel can see of its file: the items that parser/module/ has cut it into, and the names
 * that they define. */
#ifndef PARSER_TVMSCRIPT_FILE_SCOPE_H
#define PARSER_TVMSCRIPT_FILE_SCOPE_H

#include "ir/base/map.h"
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

/* An item that gives a name its meaning. */
typedef struct Definition {
    const ModuleItem *item;
    const struct Definition *earlier; /* of the same name */
} Definition;

typedef struct {
    const Source *source;
    LIST_OF(ModuleItem) items;
    Span tail;
    Dialect dialect;
    bool has_class; /* false for bare functions */
    /* Each maps a name to its last Definition. */
    Map globals; /* TypeVars, constants, macros, classes and bare functions */
    Map members; /* the functions of the classes */
} Module;

bool item_is_definition(const ModuleItem *item); /* a `def` or a class */
bool item_is_relax(const ModuleItem *item);

/* Reads a PrimFunc into `arena`, or returns NULL after adding a diagnostic. Threads may share
 * `module`, each with an arena and diagnostics of its own. */
const Func *module_read_func(Arena *arena, const Module *module, const ModuleItem *item,
                             Diags *diags);

#endif
