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
    {"x86-64 x86-64-v2 core2 penryn nehalem corei7 westmere", {SSE, 32, 256}},
    {"silvermont goldmont goldmont-plus tremont", {SSE, 24, 512}},
    {"x86-64-v3 sandybridge ivybridge haswell core-avx2 broadwell skylake", {AVX2, 32, 256}},
    {"alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake",
     {AVX2, 48, 1280}},
    {"gracemont sierraforest grandridge clearwaterforest", {AVX2, 32, 512}},
    {"znver1 znver2 znver3", {AVX2, 32, 512}},
    {"x86-64-v4 cannonlake", {AVX512, 32, 256}},
    {"skylake-avx512 skx cascadelake cooperlake znver4", {AVX512, 32, 1024}},
    {"icelake-client rocketlake", {AVX512, 48, 512}},
    {"icelake-server tigerlake", {AVX512, 48, 1280}},
    {"znver5", {AVX512, 48, 1024}},
    {"sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids",
     {AVX512, 48, 2048}},
    {"cortex-a35 cortex-a53 cortex-a55 cortex-a510 cortex-a520", {NEON, 32, 128}},
    {"cortex-a57 cortex-a72 cortex-a73 cortex-a75", {NEON, 32, 256}},
    {"cortex-a76 cortex-a77 cortex-a78 cortex-a710 cortex-a715 cortex-a720", {NEON, 32, 256}},
    {"cortex-x1 cortex-x2 cortex-x3 cortex-x4 carmel", {NEON, 64, 512}},
    {"neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 neoverse-n3 neoverse-v3 grace ampere1",
     {NEON, 64, 1024}},
    {"apple-a14 apple-a15 apple-a16 apple-a17 apple-m1 apple-m2 apple-m3 apple-m4 apple-latest",
     {NEON, 128, 2048}},
    {"cortex-a7 cortex-a8 cortex-a9 cortex-a15", {SSE, 32, 128}},
};

static const Cpu generic = {SSE, 32, 256};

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

static void apply_feature(Cpu *cpu, const char *feature)
{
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
}

bool cpu_of_target(const Target *target, Cpu *cpu)
{
    const char *name = target_string(target, "mcpu"), *triple = target_string(target, "mtriple");
    bool is_known = !*name || same_text(name, "generic") || same_text(name, "native");
    *cpu = same_text(name, "native") ? cpu_native() : generic;
    if (starts_with(triple, "aarch64") || starts_with(triple, "arm64"))
        *cpu = (Cpu){NEON, generic.l1_kib, generic.l2_kib};
    for (int i = 0; !is_known && i < COUNT_OF(models); i++)
        if ((is_known = has_word(models[i].names, name)))
            *cpu = models[i].cpu;
    /* 32-bit Arm code reaches only half of the registers, on any model. */
    if (starts_with(triple, "armv") || starts_with(triple, "arm-"))
        cpu->registers = generic.registers;
    const Attr *list = attrs_find(target->attrs, "mattr");
    for (int i = 0; list && i < list->array.count; i++)
        apply_feature(cpu, attr_as_string(list->array.items[i]));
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
