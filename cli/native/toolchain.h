/* How a program of each language is put together and built. */
#ifndef CLI_NATIVE_TOOLCHAIN_H
#define CLI_NATIVE_TOOLCHAIN_H

#include "cli/kernels.h"
#include "cli/native/workshop.h"

enum { EXIT_NO_MEMORY = 71 };

/* What a program has to say: the name of its device, or why that failed. */
typedef struct {
    char code[16], text[4000];
} DeviceReport;

typedef struct {
    const char *kind;               /* of its compiler, for messages */
    const char *variable, *program; /* the variable that names the compiler, and its default */
    const char *extension;
    const char *script; /* for sh, with the program's path and further flags as arguments */
    const char *device; /* its file in driver/ */
    /* Words in the compiler's output that mean that the language is not installed, and advice. */
    const char *signs[2], *advice;
} Toolchain;

const Toolchain *toolchain_of(Language language);
/* `kernels` are printed already, and the first is the one to call. */
const char *program_source(Arena *arena, Kernels kernels);
const char *compiler_flags(Arena *arena, const Workshop *shop, const Kernel *kernel,
                           const char *source);

#endif
