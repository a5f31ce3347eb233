/* How a family of built-in intrinsics says what it has.
 *
 * A family runs through its parameters and offers the name of each combination. Only for the name
 * that is wanted does it fill in a sketch, from which the two functions are written as TVMScript.
 * Names of buffers and variables are those that TVM prints, since they end up in the output. */
#ifndef TARGETS_INTRINSICS_SKETCH_H
#define TARGETS_INTRINSICS_SKETCH_H

#include "ir/base/text.h"
#include "ir/device.h"

typedef struct {
    const char *name, *dtype;
    int rows, columns; /* no columns for a vector */
    ScopeKind scope;
    int offset_factor;
    const char *strides; /* `"s1", "s0"`, or NULL for a compact operand */
    int align;
} Operand;

typedef enum { SKETCH_FILL, SKETCH_COPY, SKETCH_ACCUMULATE } SketchKind;

/* The description has one axis, vi, vj, vk, for each extent, and the last one of an accumulation
 * reduces. It clears the output, copies the other operand to it, or adds the product of the two. */
typedef struct {
    SketchKind kind;
    int extents[3];
    Operand operands[3];
    const char *indices[3]; /* of each operand in the description */
    int output;
    const char *code; /* the implementation's lines */
} Sketch;

typedef struct {
    Arena *arena;
    const char *wanted; /* NULL to list all names */
    bool as_executed;   /* where the two differ, describe what the hardware does */
    Strings names;
    Sketch sketch;
} Catalog;

/* True for the wanted name: then the family sets catalog->sketch. */
bool catalog_offer(Catalog *catalog, const char *format, ...) PRINTF_LIKE(2, 3);

/* The number of the tile that an operand starts at, among those of its size in its buffer. */
const char *operand_tile_index(Arena *arena, const Operand *operand, int rows, int columns);
/* A pointer to an operand's rows, for reading or for writing. */
const char *operand_pointer(Arena *arena, const Operand *operand, bool writes);

const char *sketch_description(Arena *arena, const Sketch *sketch);
const char *sketch_implementation(Arena *arena, const Sketch *sketch);

/* An element type, as TVMScript spells it and as the names of intrinsics do. */
typedef struct {
    const char *name, *tag;
} Element;

/* A storage scope, and how the names of intrinsics spell it. */
typedef struct {
    ScopeKind scope;
    const char *tag;
} Memory;

void offer_wmma(Catalog *catalog);
void offer_simdgroup(Catalog *catalog);
void offer_mma(Catalog *catalog);
void offer_dot_products(Catalog *catalog);

#endif
