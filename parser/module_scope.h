/* What a function can see of its file. */
#ifndef PARSER_MODULE_SCOPE_H
#define PARSER_MODULE_SCOPE_H

#include "ir/map.h"
#include "parser/module.h"

/* Each maps names to the module's items. */
struct ModuleScope {
    Map globals; /* TypeVars, constants, macros, classes and bare functions */
    Map members; /* the functions of the classes */
};

Dialect detect_dialect(const Module *module);

#endif
