/* The instances of a block: the loops that run it and the conditions that let it run. */
#ifndef PASSES_REWRITE_NEST_H
#define PASSES_REWRITE_NEST_H

#include "ir/subst.h"
#include "passes/schedule/scope.h"

typedef struct {
    const Stmt *block;
    Stmts loops;    /* outermost first */
    Exprs branches; /* the conditions of the `if`s between them and the block */
    Exprs locals;   /* the variables that T.let binds there */
    bool has_other; /* a `while`, an attribute or a thread launch stands there too */
} Nest;

/* From `top`, a loop around the block or the block of its scope, down to the block. */
Nest nest_of(Schedule *s, const Stmt *top, const Stmt *block);
Domain nest_domain(Arena *arena, const Nest *nest);
/* The conjuncts of the branches and of the block's predicate. */
Exprs nest_guards(Arena *arena, const Nest *nest);
/* Refuses a nest with anything but loops between its top and the block. */
void require_plain_nest(Schedule *s, const Nest *nest);

const Stmt *only_block_under(Schedule *s, const Stmt *loop); /* refuses if there are more */
Domain axis_domain(Arena *arena, const Block *block);

/* An analyzer for the inside of the nest, which takes symbolic sizes to be positive. */
Analyzer *nest_analyzer(Schedule *s, const Nest *nest);

/* Each loop that `dropped` lists, at its first iteration. */
Subst first_iteration(Arena *arena, Stmts dropped);

/* The init of the nest's block as a block of its own, with its spatial axes, under
 * copies of the loops that those use. It runs wherever the init did. */
typedef struct {
    const char *axis_suffix, *loop_suffix;
    Attrs annotations;
    bool drops_unused_axes;
    bool may_exceed; /* it may also run for cells that had no init, if they lie in the domain */
} InitStyle;
const Stmt *nest_extract_init(Schedule *s, Analyzer *an, const Nest *nest, InitStyle style,
                              const Stmt **init_block);

/* A loop like `loop` with a fresh id around `body`; `names` gives its variable and renames its
 * bounds. */
const Stmt *loop_copy(Arena *arena, const Stmt *loop, const Subst *names, const Stmt *body);

#endif
