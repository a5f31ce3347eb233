/* The loops and blocks of a function, each with the selector that names it in a recipe. */
#ifndef CLI_OUTLINE_OUTLINE_H
#define CLI_OUTLINE_OUTLINE_H

#include "ir/base/text.h"
#include "ir/stmt.h"

typedef struct OutlineNode OutlineNode;
typedef LIST_OF(const OutlineNode *) OutlineNodes;

struct OutlineNode {
    const Stmt *stmt;
    const char *selector; /* NULL for a loop that holds no block */
    OutlineNodes children;
};

typedef struct {
    const Func *func;
    const char *label; /* its name, or "main#2" where that repeats */
    const char *kind;  /* of kernel: "matmul" */

    OutlineNodes nodes;
} Outline;
typedef LIST_OF(Outline) Outlines;

Outline outline_of(Arena *arena, const Func *func);

const char *loop_kind_name(LoopKind kind);
const char *buffer_summary(Arena *arena, const Buffer *buffer); /* "A: float32[n, 16]" */

void outlines_add_summaries(Text *out, Outlines outlines); /* a line each */
void outlines_add_trees(Text *out, Outlines outlines);
void outlines_add_json(Text *out, Outlines outlines);
void outlines_add_dot(Text *out, Outlines outlines);

#endif
