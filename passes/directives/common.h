/* What the directives share: checks on arguments, traced handles and annotations. */
#ifndef PASSES_DIRECTIVES_COMMON_H
#define PASSES_DIRECTIVES_COMMON_H

#include "passes/rewrite/sliding_window.h"

#define WORDS(...) LIST_LITERAL(Strings, const char *, __VA_ARGS__)

/* The position of `word` among `known`; an unknown one is bad input. */
int word_index(Schedule *s, const char *key, const char *word, Strings known);
void require_positive(Schedule *s, const char *key, int64_t value);
/* A constant of the type of `like`; refuses one that does not fit. */
const Expr *fitting_int(Schedule *s, const char *key, int64_t value, const Expr *like);

/* Directives go by T.writes, so it must name each buffer that the block stores to. */
void require_writes_declared(Schedule *s, const Stmt *block);

const Buffer *only_output(Schedule *s, const Stmt *block);   /* refuses several */
const Buffer *stored_output(Schedule *s, const Stmt *block); /* refuses a parameter too */
int buffer_axis(Schedule *s, const Buffer *buffer, int64_t axis);
bool is_pinned(
    const Stmt *block); /* it has an opaque axis of several values that it does not use */
void require_unpinned(Schedule *s, const Stmt *block);
/* A parameter or an allocated buffer; else the output of the block with that name. */
const Buffer *buffer_named(Schedule *s, const char *name);

/* The loads of the block that may go outside valid data where `condition` holds. */
Exprs invalid_loads(Schedule *s, const Stmt *block, const Expr *condition);

/* Handles that the trace can name, through the look-ups that it then shows. */
Value traced_block(Schedule *s, const Stmt *block);
Value traced_loop(Schedule *s, Value block, const Stmt *loop);

/* Sets an annotation through `unannotate` and `annotate`; None removes it. */
void set_annotation(Schedule *s, Value node, const char *key, Value value);

/* atomic.c: it has that note, and combines a term into a cell that the data chooses. */
bool is_atomic_scatter(Schedule *s, const Stmt *block);

#endif
