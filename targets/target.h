/* Targets: a kind of device with its keys, attributes and limits. They come from tables and from
 * the user's text; only `native` asks the machine. A target is immutable, so threads may share one.
 */
#ifndef TARGETS_TARGET_H
#define TARGETS_TARGET_H

#include "ir/base/text.h"
#include "ir/stmt.h"

/* Bits, so that a row of a table can name several. */
typedef enum {
    TARGET_CUDA = 1 << 0,
    TARGET_ROCM = 1 << 1,
    TARGET_METAL = 1 << 2,
    TARGET_VULKAN = 1 << 3,
    TARGET_OPENCL = 1 << 4,
    TARGET_WEBGPU = 1 << 5,
    TARGET_LLVM = 1 << 6,
    TARGET_C = 1 << 7,
    TARGET_HEXAGON = 1 << 8,
} TargetKind;

typedef struct Target {
    TargetKind kind;
    const char *kind_name;     /* "cuda" */
    const char *tag;           /* "nvidia/nvidia-a100", or "" */
    Strings keys;              /* "cuda", "gpu" */
    Attrs attrs;               /* all else that was given, and the kind's defaults */
    const struct Target *host; /* or NULL */
} Target;

/* A kind, a tag, TVM's JSON or `llvm -mcpu=...`. On bad input: NULL, and an error at `span`. */
const Target *target_parse(Arena *arena, const char *text, Span span, Diags *diags);

/* The same from an attribute: T.target({...}), a map or a string. */
const Target *target_from_attr(Arena *arena, const Attr *attr, Span span, Diags *diags);

/* Sets `*target` to the function's own, if it has that attribute. False if it is not valid. */
bool target_of_func(Arena *arena, const Func *func, const Target **target, Diags *diags);

bool target_has_key(const Target *target, const char *key);
int64_t target_int(const Target *target, const char *name, int64_t fallback); /* booleans too */
const char *target_string(const Target *target, const char *name);            /* "" if absent */

/* The limits of one thread block; 0 where the target has none. */
int64_t target_max_threads(const Target *target);
int64_t target_max_shared_bytes(const Target *target);

/* For `list`, `help` and completion. */
Strings target_names(Arena *arena); /* the kinds, then the tags */
void targets_list(Text *out);
bool target_help(Text *out, const char *name); /* false if it is neither a kind nor a tag */

#endif
