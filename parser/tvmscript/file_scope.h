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
    int indent;             /* columns */
    const char *class_name; /* of a member */
    const char *label;      /* of a PrimFunc: its name, with #2, #3... where that repeats */
    /* Within other Python, which its kernels cut into several items. */
    bool is_nested, holds_nested;
    bool is_suspect; /* it follows a kernel, and looks like a part of that */

    /* Of a PrimFunc in a file that was run; then one of the first two is set. */
    const Func *func;
    const Diag *failure;
    Span borrowed;  /* its first use of a name of the file's Python */
    bool is_shared; /* its text gave several kernels; all but the first are items without text */
} ModuleItem;

typedef struct {
    const Source *source;
    LIST_OF(ModuleItem) items;
    Span tail;
    Dialect dialect;
    bool has_class; /* false for bare functions */
    /* Each maps a name to the last such item. */
    Map globals; /* TypeVars and classes */
    Map members; /* the functions of the classes, as "Class.name" */
} Module;

bool item_is_definition(const ModuleItem *item); /* a `def` or a class */
Span item_head(const ModuleItem *item);          /* its first line */
bool item_is_relax(const ModuleItem *item);
/* Whether a glob matches a PrimFunc's name, its label, or "Class.name". */
bool item_matches(const ModuleItem *item, const char *glob);
/* Outside a class (`class_name` is NULL), of any class. */
const ModuleItem *module_member(Arena *arena, const Module *module, const char *class_name,
                                const char *name);

#endif
