/* What argument.c and map_argument.c share. */
#ifndef PASSES_SCRIPT_ARGUMENT_H
#define PASSES_SCRIPT_ARGUMENT_H

#include "passes/script/host.h"

typedef struct {
    Runner *runner;
    Object object;
    const Instr *instr;
    bool takes_map;
    DType dtype; /* of a mapping function's parameters */
    int rank;    /* for `lambda *i` */
    Value value, as_traced;
} Conversion;

const Expr *import_expr(Py *py, const Runner *r, const Expr *e, Subst subst);
void choose_map_shape(Runner *r, Conversion *c, const Value *earlier);
void convert_map(Py *py, Conversion *c);

#endif
