/* A model gives all sizes; features then widen or narrow its vectors, in the order written. */
#include "targets/cpu.h"

#define SSE 128, 16
#define AVX2 256, 16
#define AVX512 512, 32
#define NEON 128, 32

/* Under LLVM's names. Models of one row differ in nothing that a schedule uses. */
static const struct {
    const char *names;
    Cpu cpu;
} models[] = {
    {"x86-64 x86-64-v2 core2 penryn nehalem corei7 westmere", {SSE, 32, 256, DOTS_NONE}},
    {"silvermont goldmont goldmont-plus tremont", {SSE, 24, 512, DOTS_NONE}},
    {"sandybridge ivybridge", {AVX2, 32, 256, DOTS_NONE}},
    {"x86-64-v3 haswell core-avx2 broadwell skylake", {AVX2, 32, 256, DOTS_PAIRS}},
    {"alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake",
     {AVX2, 48, 1280, DOTS_VNNI}},
    {"gracemont sierraforest grandridge clearwaterforest", {AVX2, 32, 512, DOTS_VNNI}},
    {"znver1 znver2 znver3", {AVX2, 32, 512, DOTS_PAIRS}},
    {"x86-64-v4 cannonlake", {AVX512, 32, 256, DOTS_PAIRS}},
    {"skylake-avx512 skx", {AVX512, 32, 1024, DOTS_PAIRS}},
    {"cascadelake cooperlake znver4", {AVX512, 32, 1024, DOTS_VNNI}},
    {"icelake-client rocketlake", {AVX512, 48, 512, DOTS_VNNI}},
    {"icelake-server tigerlake", {AVX512, 48, 1280, DOTS_VNNI}},
    {"znver5", {AVX512, 48, 1024, DOTS_VNNI}},
    {"sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids",
     {AVX512, 48, 2048, DOTS_VNNI}},
    {"cortex-a35 cortex-a53", {NEON, 32, 128, DOTS_NONE}},
    {"cortex-a55 cortex-a510 cortex-a520", {NEON, 32, 128, DOTS_ARM}},
    {"cortex-a57 cortex-a72 cortex-a73", {NEON, 32, 256, DOTS_NONE}},
    {"cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-a710 cortex-a715 cortex-a720",
     {NEON, 32, 256, DOTS_ARM}},
    {"carmel", {NEON, 64, 512, DOTS_NONE}},
    {"cortex-x1 cortex-x2 cortex-x3 cortex-x4", {NEON, 64, 512, DOTS_ARM}},
    {"neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 neoverse-n3 neoverse-v3 grace ampere1",
     {NEON, 64, 1024, DOTS_ARM}},
    {"apple-a14 apple-a15 apple-a16 apple-a17 apple-m1 apple-m2 apple-m3 apple-m4 apple-latest",
     {NEON, 128, 2048, DOTS_ARM}},
    {"cortex-a7 cortex-a8 cortex-a9 cortex-a15", {SSE, 32, 128, DOTS_NONE}},
};

static const Cpu generic = {SSE, 32, 256, DOTS_NONE};

/* What the features that start so give with `+`, since each implies those below it. Without the
 * `base` of a row, the vectors become narrower than that. */
static const struct {
    const char *start, *base;
    int vector_bits, registers;
} features[] = {{"avx", "avx", AVX2}, {"fma", "", AVX2},        {"f16c", "", AVX2},
                {"vaes", "", AVX2},   {"vpclmulqdq", "", AVX2}, {"avx512", "avx512f", AVX512},
                {"avx10", "", AVX512}};

static bool has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* Vectors of a new width have only the instructions that a feature then names. */
static void apply_dot_feature(Cpu *cpu, const char *feature, int old_bits)
{
    static const struct {
        const char *name;
        int vector_bits;
        DotInstructions dots;
    } rows[] = {{"avx2", 256, DOTS_PAIRS},
                {"avx512bw", 512, DOTS_PAIRS},
                {"avxvnni", 256, DOTS_VNNI},
                {"avx512vnni", 512, DOTS_VNNI},
                {"dotprod", 128, DOTS_ARM}};
    if (cpu->vector_bits != old_bits)
        cpu->dots = DOTS_NONE;
    for (int i = 0; *feature && i < COUNT_OF(rows); i++)
        if (same_text(feature + 1, rows[i].name) && cpu->vector_bits == rows[i].vector_bits)
            cpu->dots = *feature == '-'            ? DOTS_NONE
                        : cpu->dots > rows[i].dots ? cpu->dots
                                                   : rows[i].dots;
}

static void apply_feature(Cpu *cpu, const char *feature)
{
    const int old_bits = cpu->vector_bits;
    for (int i = 0; *feature && i < COUNT_OF(features); i++) {
        if (!starts_with(feature + 1, features[i].start))
            continue;
        const bool is_base = *feature == '-' && same_text(feature + 1, features[i].base);
        if (*feature == '+' && cpu->vector_bits < features[i].vector_bits) {
            cpu->vector_bits = features[i].vector_bits;
            cpu->registers = features[i].registers;
        } else if (is_base && cpu->vector_bits >= features[i].vector_bits) {
            cpu->vector_bits = features[i].vector_bits / 2;
            cpu->registers = generic.registers;
        }
    }
    apply_dot_feature(cpu, feature, old_bits);
}

bool cpu_of_target(const Target *target, Cpu *cpu)
{
    const char *name = target_string(target, "mcpu"), *triple = target_string(target, "mtriple");
    bool is_known = !*name || same_text(name, "generic") || same_text(name, "native");
    *cpu = same_text(name, "native") ? cpu_native() : generic;
    if (starts_with(triple, "aarch64") || starts_with(triple, "arm64"))
        *cpu = (Cpu){NEON, generic.l1_kib, generic.l2_kib, DOTS_NONE};
    for (int i = 0; !is_known && i < COUNT_OF(models); i++)
        if ((is_known = has_word(models[i].names, name)))
            *cpu = models[i].cpu;
    /* 32-bit Arm code reaches only half of the registers, on any model. */
    const bool is_arm32 = starts_with(triple, "armv") || starts_with(triple, "arm-");
    if (is_arm32)
        cpu->registers = generic.registers;
    const Attr *list = attrs_find(target->attrs, "mattr");
    for (int i = 0; list && i < list->array.count; i++)
        apply_feature(cpu, attr_as_string(list->array.items[i]));
    if (is_arm32)
        cpu->dots = DOTS_NONE;
    return is_known;
}

Strings cpu_names(Arena *arena)
{
    Strings names = {0};
    for (int i = 0; i < COUNT_OF(models); i++)
        for (const char *at = models[i].names; *at; at += strspn(at, " ")) {
            const size_t length = strcspn(at, " ");
            PUSH(arena, names, arena_strndup(arena, at, length));
            at += length;
        }
    return names;
}
