/* Lowered functions as source code: C, CUDA, or C that holds OpenCL. Functions are printed one by
 * one, on any thread, and then joined. */
#ifndef TARGETS_EMIT_EMIT_H
#define TARGETS_EMIT_EMIT_H

#include "ir/base/map.h"
#include "ir/base/text.h"
#include "targets/emit/lowered.h"

/* What an emitted function returns, if not 0 or the line of a failed assertion. An error of CUDA
 * or OpenCL is negative. */
enum { EMITTED_OUT_OF_MEMORY = 1 };

/* A definition that several functions may need, and that the file holds once. */
typedef struct {
    const char *name, *text;
} Piece;

typedef struct {
    const char *name; /* by which others call it */
    const Func *lowered;
    const char *symbol;
    Language language; /* for which it was lowered; all the functions of a file have the same */
    /* emit_func sets these. */
    const char *declarations, *code;
    bool calls_others;
    LIST_OF(Piece) pieces; /* each after those that it uses */
} Emitted;
typedef LIST_OF(Emitted *) EmittedList;

/* Gives each function its symbol, and returns them by the name under which others call them. */
Map emit_name_funcs(Arena *arena, EmittedList funcs, const char *prefix);

/* `arena` is that of the lowered function. False after adding a diagnostic. */
bool emit_func(Arena *arena, Emitted *func, const Map *by_name, Diags *diags);

void emit_source(Text *out, EmittedList funcs);
void emit_header(Text *out, EmittedList funcs, const char *file_name);

/* `int name(void **slots)`, which calls the function on what the slots point to. Returns their
 * number. For a GPU, the slot of a buffer is device memory, and one more holds the stream or queue.
 */
int emit_entry(Text *out, const Emitted *func, const char *name);

/* Sets of buffers. One whose address is taken is in both. */
typedef struct {
    Map read, written;
} BufferUses;
BufferUses buffer_uses(Arena *arena, const Func *lowered);

const char *c_scalar_type(DType dtype); /* NULL if it has none; a narrow float is its bits */
bool is_c_identifier(const char *text);

#endif
