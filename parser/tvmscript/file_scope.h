/* What a function can see of its file. */
#ifndef PARSER_TVMSCRIPT_FILE_SCOPE_H
#define PARSER_TVMSCRIPT_FILE_SCOPE_H

#include "ir/base/map.h"
#include "parser/module/module.h"

/* An item that gives a name its meaning. */
typedef struct Definition {
    const ModuleItem *item;
    const struct Definition *earlier; /* of the same name */
} Definition;

/* Each maps a name to its last Definition. */
struct ModuleScope {
    Map globals; /* TypeVars, constants, macros, classes and bare functions */
    Map members; /* the functions of the classes */
};

bool item_is_definition(const ModuleItem *item); /* a `def` or a class */
Dialect detect_dialect(const Module *module);

#endif
