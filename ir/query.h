/* Questions about what a tree holds. Lists come in source order. */
#ifndef IR_QUERY_H
#define IR_QUERY_H

#include "ir/stmt.h"

bool expr_uses(const Expr *e, const Expr *var);
bool expr_uses_any(const Expr *e, Exprs vars);
bool exprs_use(Exprs list, const Expr *var);
bool stmt_uses(const Stmt *s, const Expr *var);
bool expr_is_prefetch(const Expr *e); /* a hint that takes an address and touches nothing */
bool expr_uses_buffer(const Expr *e, const Buffer *buffer);
bool stmt_uses_buffer(const Stmt *s, const Buffer *buffer);   /* declared regions count */
bool stmt_really_uses(const Stmt *s, const Buffer *buffer);   /* they do not */
bool stmt_really_writes(const Stmt *s, const Buffer *buffer); /* through a match-buffer too */
bool stmt_takes_address(const Stmt *s, const Buffer *buffer); /* uses `buffer.data` */

/* Whether any node passes its test; either test may be NULL. */
typedef bool (*StmtTest)(const Stmt *);
typedef bool (*ExprTest)(const Expr *);
bool stmt_has(const Stmt *s, StmtTest stmt_test, ExprTest expr_test);
bool stmt_has_threads(const Stmt *s); /* a thread loop or a launch */
bool expr_has(const Expr *e, ExprTest test);

/* A search for the nodes of some kinds. The last two fields only spare work: a subtree that cannot
 * have one of `holds`, or mention one of `mentions`, is not entered. 0 enters everything. */
typedef struct {
    unsigned kinds; /* KIND(...) bits, of a StmtKind or an ExprKind as the search goes */
    bool outermost; /* a match is not entered */
    unsigned holds;
    Mentions mentions;
} NodeQuery;
#define KIND(kind) (1U << (kind))
#define ANY_KIND (~0U)

/* The root counts too. Outer nodes come first, and an expression is listed each time it occurs. */
Stmts find_stmts(Arena *arena, const Stmt *s, NodeQuery query);
Exprs find_exprs(Arena *arena, const Stmt *s, NodeQuery query);
Exprs find_subexprs(Arena *arena, const Expr *e, NodeQuery query);

/* These three list no expression twice. */
void expr_collect_vars(Arena *arena, const Expr *e, Exprs *vars);
void expr_collect_loads(Arena *arena, const Expr *e, Exprs *loads);
Exprs stmt_loads(Arena *arena, const Stmt *s);
Stmts stmt_stores(Arena *arena, const Stmt *s);
Exprs stmt_defined_vars(Arena *arena, const Stmt *s); /* of its loops, axes and T.let bindings */
Strings func_callees(Arena *arena, const Func *func); /* a copy of the name for each call */

Stmts stmt_blocks(Arena *arena, const Stmt *s);       /* at any depth, `s` included; outer first */
Stmts stmt_outer_blocks(Arena *arena, const Stmt *s); /* those inside no other; `s`, if a block */
Stmts stmt_child_blocks(Arena *arena, const Stmt *loop_or_block); /* the outer ones of its body */

/* Whether `body` holds one of `jumps`, KIND(...) bits, outside all of its own loops. */
bool stmt_jumps_out(Arena *arena, const Stmt *body, unsigned jumps);

/* The loop or block with this id in `tree`, or NULL. */
const Stmt *stmt_find_id(const Stmt *tree, uint32_t id);

/* Whether `var` is in the value of an axis of that kind. */
bool binds_axis_kind(const Block *block, const Expr *var, AxisKind kind);

#endif
