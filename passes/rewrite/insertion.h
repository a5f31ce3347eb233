/* Who uses a buffer within a scope, where a copy of it fits between them, and putting it there. */
#ifndef PASSES_REWRITE_INSERTION_H
#define PASSES_REWRITE_INSERTION_H

#include "passes/schedule/scope.h"

/* The scope allocates the buffer. */
bool is_temporary(const Stmt *scope, const Buffer *buffer);

/* A span over the loops around `block`, for use outside it: everything, if an end has a lookup
 * or a division that is right only where the block runs. */
Interval outside_guards(Schedule *s, const Stmt *block, Interval span);

/* The thread loops around `loop`, itself included, whose threads share a buffer in `scope` that is
 * made there. */
Domain threads_sharing(Schedule *s, const Stmt *loop, StorageScope scope);

/* A block of a scope, or a statement outside its blocks, that mentions a buffer. */
typedef struct {
    const Stmt *stmt;
    Stmts path;  /* the statements from the scope's body down to `stmt`, both included */
    bool writes; /* by declaration or in fact; so does the statement that declares the buffer */
} User;
typedef LIST_OF(User) Users;

Users scope_users(Schedule *s, const Stmt *scope, const Buffer *buffer); /* in program order */
/* The same; but of a buffer that the scope does not write, perhaps only these blocks. */
Users scope_users_for(Schedule *s, const Stmt *scope, const Buffer *buffer, Stmts blocks);
int users_find(Users users, const Stmt *stmt);                  /* -1 if absent */
int user_position(Schedule *s, Users users, const Stmt *block); /* refuses one that is absent */
/* The position of the block that writes the buffer, or -1; refuses several. */
int only_writer(Schedule *s, Users users, const Buffer *buffer);

/* The statement of its scope's body that holds `node`. */
const Stmt *top_nest(Schedule *s, const Stmt *node);

/* A gap in a sequence: before its part `at`. A lone statement counts as a sequence. */
typedef struct {
    const Stmt *holder; /* the innermost loop around the gap, or else the scope */
    const Stmt *sequence;
    int at;
} InsertionPoint;

/* In the body of `holder`, around the part that holds `node`. */
InsertionPoint point_before(Schedule *s, const Stmt *holder, const Stmt *node);
InsertionPoint point_after(Schedule *s, const Stmt *holder, const Stmt *node);

/* The users [from, to) see the same contents: the one before them, if any, wrote them. A writer
 * counts as seeing its own results. */
typedef struct {
    int from, to;
} Version;
Version version_seen_by(Schedule *s, Users users, const Stmt *block);
/* `first`, or an earlier user of another output of `writer`: TVM keeps a copy ahead of those too.
 * A user without a statement stands for none. */
User first_dependent(Schedule *s, const Stmt *scope, User writer, User first, Stmts ignored);
/* Where to copy a version for `readers`, which are among its users. */
InsertionPoint point_for_version(Schedule *s, const Stmt *scope, Users users, Version version,
                                 Users readers);
/* Where to copy back the results of a writer: before the next user that is not in `cached`. */
InsertionPoint point_for_copy_back(Schedule *s, const Stmt *scope, Users users, int writer,
                                   Stmts cached);

/* A rewrite of one scope. */
typedef struct {
    Buffers allocs;
    LIST_OF(InsertionPoint) points;
    Stmts inserted; /* one for each point */
    Stmts old, replacements;
} ScopeEdit;

void edit_insert(Schedule *s, ScopeEdit *edit, InsertionPoint point, const Stmt *stmt);
void edit_replace(Schedule *s, ScopeEdit *edit, const Stmt *old, const Stmt *replacement);
/* Applies the edit to the schedule; the result is the new scope. Refuses to insert a statement
 * before a variable that it uses is bound. */
const Stmt *edit_apply(Schedule *s, const Stmt *scope, const ScopeEdit *edit);

#endif
