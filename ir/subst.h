/* The shared rewrites: substitution, replacement and copying. */
#ifndef IR_SUBST_H
#define IR_SUBST_H

#include "ir/stmt.h"

/* A simultaneous substitution; `{0}` is empty. Nothing is folded. */
typedef struct {
    Exprs vars, values;
    Mentions mentions;
} Subst;

/* The value is converted to the variable's type, unless it is a variable itself. */
void subst_add(Arena *arena, Subst *subst, const Expr *var, const Expr *value);
/* The value keeps its type, and the expressions around it adapt. */
void subst_add_retyped(Arena *arena, Subst *subst, const Expr *var, const Expr *value);
Subst subst_of(Arena *arena, Exprs vars, Exprs values);
Subst subst_bindings(Arena *arena, const Block *block);      /* each axis to its value */
const Expr *subst_find(const Subst *subst, const Expr *var); /* NULL if absent */

const Expr *expr_subst(Arena *arena, const Expr *e, const Subst *subst);
const Expr *expr_subst_var(Arena *arena, const Expr *e, const Expr *var, const Expr *value);
Exprs exprs_subst(Arena *arena, Exprs list, const Subst *subst);
Range range_subst(Arena *arena, Range range, const Subst *subst);
Region region_subst(Arena *arena, Region region, const Subst *subst);
Regions regions_subst(Arena *arena, Regions list, const Subst *subst);
/* A buffer declared in `s` whose shape mentions a substituted variable is declared anew. */
const Stmt *stmt_subst(Arena *arena, const Stmt *s, const Subst *subst);

/* `e` with each subexpression that `from` lists replaced by its partner in `to`. */
const Expr *expr_replace(Arena *arena, const Expr *e, Exprs from, Exprs to);
const Stmt *stmt_replace_exprs(Arena *arena, const Stmt *s, Exprs from, Exprs to);

/* `tree` with the node `old` replaced; by nothing, if `replacement` is NULL and `old` is a part of
 * a sequence. */
const Stmt *stmt_replace(Arena *arena, const Stmt *tree, const Stmt *old, const Stmt *replacement);

/* In loads, stores, `.data`, regions, allocations and match-buffers alike. A match-buffer follows
 * its source into another scope or element type. */
const Stmt *stmt_replace_buffer(Arena *arena, const Stmt *tree, const Buffer *old,
                                const Buffer *replacement);

/* The buffer in another scope, under the name NAME_SCOPE. */
const Buffer *buffer_in_scope(Arena *arena, const Buffer *buffer, StorageScope scope);

/* A copy that may stand beside the original: fresh ids, and fresh variables and buffers for those
 * that `s` itself defines. */
const Stmt *stmt_clone(Arena *arena, const Stmt *s);

#endif
