/* A program is its kernels, a device, and the driver that serves requests. */
#include "cli/native/toolchain.h"

#ifdef __APPLE__
#define OPENCL_LIBRARY "-framework OpenCL"
#else
#define OPENCL_LIBRARY "-lOpenCL"
#endif

static const Piece files[] = {
#include "cli/native/driver.inc"
};

/* The shell splits the variables into words, as make would. Libraries among the flags follow the
 * source. */
static const Toolchain toolchains[] = {
    [LANG_C] = {"C", "CC", "cc", ".c", "exec ${CC:-cc} -O2 $2 -o \"$1\" \"$1.c\" $CFLAGS -lm",
                .device = "cpu"},
    [LANG_CUDA] = {"CUDA",
                   "NVCC",
                   "nvcc",
                   ".cu",
                   "exec ${NVCC:-nvcc} -O2 $2 -o \"$1\" \"$1.cu\" $NVCCFLAGS",
                   "cuda",
                   {"Cannot find valid GPU"},
                   "CUDA finds no device to compile for, or no driver for it"},
    [LANG_OPENCL] = {"C",
                     "CC",
                     "cc",
                     ".c",
                     "exec ${CC:-cc} -O2 $2 -o \"$1\" \"$1.c\" $CFLAGS -lm " OPENCL_LIBRARY,
                     "opencl",
                     {"CL/cl.h", OPENCL_LIBRARY},
                     "OpenCL's headers or its library are not installed; Debian has them in "
                     "ocl-icd-opencl-dev"},
};

const Toolchain *toolchain_of(Language language)
{
    return &toolchains[language];
}

static void add_file(Text *out, const char *name)
{
    for (int i = 0; i < COUNT_OF(files); i++)
        text_add(out, same_text(files[i].name, name) ? files[i].text : "");
}

static void add_packers(Arena *arena, Text *out, const Kernel *kernel)
{
    Text rows = {.arena = arena};
    EACH (i, kernel->packers) {
        const Packer *packer = &kernel->packers.items[i];
        const char *entry = arena_printf(arena, "tirsched_packer_%d", i);
        emit_entry(out, &packer->pack, entry);
        text_printf(&rows, "{%s, %d, %lld}, ", entry, packer->param, (long long)packer->bytes);
    }
    text_printf(out, "#define TIRSCHED_PACKERS {%s{0, 0, 0}}\n", text_string(&rows));
}

const char *program_source(Arena *arena, Kernels kernels)
{
    const Emitted *first = &kernels.items[0]->emitted;
    const DeviceReport *report = NULL;
    Text source = {.arena = arena};
    text_printf(&source,
                "#define _DEFAULT_SOURCE 1\n#define TIRSCHED_NO_MEMORY %d\n"
                "#define TIRSCHED_CODE_SIZE %zu\n#define TIRSCHED_TEXT_SIZE %zu\n",
                EXIT_NO_MEMORY, sizeof report->code, sizeof report->text);
    add_file(&source, "reports");
    emit_source(&source, kernels_emitted(arena, kernels));
    const int slots = emit_entry(&source, first, "tirsched_entry");
    text_printf(&source, "\n#define TIRSCHED_SLOTS %d\n#define TIRSCHED_IS_BUFFER {", slots);
    EACH (i, first->lowered->params)
        text_add(&source, first->lowered->params.items[i].buffer ? "1, " : "0, ");
    text_add(&source, "0}\n");
    add_packers(arena, &source, kernels.items[0]);
    add_file(&source, toolchains[first->language].device);
    add_file(&source, "driver");
    return text_string(&source);
}

/* A runner may lead to a machine of another architecture, which the target then names. */
const char *compiler_flags(Arena *arena, const Workshop *shop, const Kernel *kernel,
                           const char *source)
{
    const Target *target = shop->runner ? kernel->target : NULL;
    if (kernel->emitted.language == LANG_CUDA)
        return text_concat(arena, "-arch=",
                           target && *target_string(target, "arch") ? target_string(target, "arch")
                                                                    : "native");
    if (kernel->emitted.language == LANG_OPENCL)
        return "";
    return text_concat(arena, target && *target_string(target, "mtriple") ? "" : "-march=native",
                       !shop->is_serial && strstr(source, "_OPENMP") ? " -fopenmp" : "");
}
