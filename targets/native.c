/* The CPU that tirsched runs on. */
#include "targets/cpu.h"

#include <unistd.h>
#if defined __aarch64__ && defined __linux__
#include <sys/auxv.h>
#endif

#ifdef _SC_LEVEL1_DCACHE_SIZE
static int cache_kib(int name, int fallback)
{
    const long bytes = sysconf(name);
    return bytes > 0 ? (int)(bytes >> 10) : fallback;
}
#endif

Cpu cpu_native(void)
{
    Cpu cpu = {128, 16, 32, 256, DOTS_NONE};
#if defined __x86_64__
    cpu.vector_bits = __builtin_cpu_supports("avx512f") ? 512
                      : __builtin_cpu_supports("avx")   ? 256
                                                        : 128;
    cpu.registers = cpu.vector_bits == 512 ? 32 : 16;
    if (cpu.vector_bits == 512 ? __builtin_cpu_supports("avx512bw")
                               : __builtin_cpu_supports("avx2"))
        cpu.dots = __builtin_cpu_supports("avx512vnni") ? DOTS_VNNI : DOTS_PAIRS;
#elif defined __aarch64__
    cpu.registers = 32;
#ifdef HWCAP_ASIMDDP
    cpu.dots = getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? DOTS_ARM : DOTS_NONE;
#endif
#endif
#ifdef _SC_LEVEL1_DCACHE_SIZE
    cpu.l1_kib = cache_kib(_SC_LEVEL1_DCACHE_SIZE, cpu.l1_kib);
    cpu.l2_kib = cache_kib(_SC_LEVEL2_CACHE_SIZE, cpu.l2_kib);
#endif
    return cpu;
}
