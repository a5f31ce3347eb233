/* The files of runtime/, which emitted code takes in whole where it needs them. */
#include "targets/emit/printer.h"

static const Piece files[] = {
#include "targets/emit/runtime.inc"
};

static void use_file(CPrinter *p, const char *name)
{
    for (int i = 0; i < COUNT_OF(files); i++)
        if (same_text(files[i].name, name) && !has_piece(p, name))
            add_piece(p, name, text_concat(p->arena, "\n", files[i].text));
}

void use_runtime(CPrinter *p, Runtime part)
{
    static const struct {
        const char *name, *needs;
    } parts[] = {[RUNTIME_OPENMP] = {"openmp", ""},
                 [RUNTIME_ROOMS] = {"rooms", ""},
                 [RUNTIME_MEMOS] = {"memos", "rooms"},
                 [RUNTIME_CUDA] = {"cuda", "grid"},
                 [RUNTIME_OPENCL] = {"opencl", "grid"}};
    use_file(p, parts[part].needs);
    use_file(p, parts[part].name);
}
