/* Tags: the names by which TVM knows particular devices. Devices that are alike share a row. */
#include "targets/kinds.h"
#include "targets/words.h"

#define NVIDIA(arch, registers)                                                                    \
    "cuda -max_threads_per_block=1024 -max_shared_memory_per_block=49152 -arch=" #arch             \
    " -registers_per_block=" #registers

static const TagGroup groups[] = {
    {"apple/", "m1-gpu", "metal -max_threads_per_block=1024 -thread_warp_size=32",
     "llvm -mcpu=apple-m1 -mtriple=arm64-apple-macos"},
    {"apple/", "m2-gpu", "metal -max_threads_per_block=1024 -thread_warp_size=32",
     "llvm -mcpu=apple-m2 -mtriple=arm64-apple-macos"},
    {"apple/", "m1-gpu-restricted", "metal -thread_warp_size=32",
     "llvm -mcpu=apple-m1 -mtriple=arm64-apple-macos"},
    {"arm/", "rasp4b64",
     "llvm -device=arm_cpu -mattr=+neon -mcpu=cortex-a72 -model=bcm2711 -mtriple=aarch64-linux-gnu",
     NULL},
    {"arm/", "rasp4b",
     "llvm -device=arm_cpu -mattr=+neon -mcpu=cortex-a72 -model=bcm2711 "
     "-mtriple=armv8l-linux-gnueabihf",
     NULL},
    {"arm/", "rasp3b",
     "llvm -device=arm_cpu -mattr=+neon -model=bcm2837 -mtriple=armv7l-linux-gnueabihf", NULL},
    {"arm/", "mate10",
     "llvm -device=arm_cpu -mattr=+neon -model=kirin970 -mtriple=arm64-linux-android", NULL},
    {"arm/", "pynq", "llvm -device=arm_cpu -mattr=+neon -model=pynq -mtriple=armv7a-linux-eabi",
     NULL},
    {"arm/", "rk3399", "llvm -device=arm_cpu -mattr=+neon -model=rk3399 -mtriple=aarch64-linux-gnu",
     NULL},
    {"arm/", "pixel2",
     "llvm -device=arm_cpu -mattr=+neon -model=snapdragon835 -mtriple=arm64-linux-android", NULL},
    {"arm/", "ultra96",
     "llvm -device=arm_cpu -mattr=+neon -model=ultra96 -mtriple=aarch64-linux-gnu", NULL},
    {"arm/", "thunderx",
     "llvm -device=arm_cpu -mattr=+neon,+crc,+lse -mcpu=thunderxt88 -model=thunderx "
     "-mtriple=aarch64-linux-gnu",
     NULL},
    {"arm/", "beagleai",
     "llvm -device=arm_cpu -mattr=+neon,+vfp4,+thumb2 -mcpu=cortex-a15 -model=beagleai "
     "-mtriple=armv7a-linux-gnueabihf",
     NULL},
    {"arm/", "stm32mp1",
     "llvm -device=arm_cpu -mattr=+neon,+vfp4,+thumb2 -mcpu=cortex-a7 -model=stm32mp1 "
     "-mtriple=armv7a-linux-gnueabihf",
     NULL},
    {"aws/cpu/", "c5.12xlarge", "llvm -keys=x86,cpu -mcpu=cascadelake -num-cores=24", NULL},
    {"aws/cpu/", "c5.24xlarge", "llvm -keys=x86,cpu -mcpu=cascadelake -num-cores=48", NULL},
    {"aws/cpu/", "c5.large", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=1", NULL},
    {"aws/cpu/", "c5.9xlarge", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=18", NULL},
    {"aws/cpu/", "c5.xlarge", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=2", NULL},
    {"aws/cpu/", "c5.18xlarge", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=36", NULL},
    {"aws/cpu/", "c5.2xlarge", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=4", NULL},
    {"aws/cpu/", "c5.4xlarge", "llvm -keys=x86,cpu -mcpu=skylake-avx512 -num-cores=8", NULL},
    {"nvidia/", "nvidia-b100", NVIDIA(sm_100a, 65536) " -l2_cache_size_bytes=52428800", NULL},
    {"nvidia/", "geforce-rtx-5060-ti", NVIDIA(sm_120, 65536) " -l2_cache_size_bytes=33554432",
     NULL},
    {"nvidia/",
     "geforce-gtx-465 geforce-gtx-470 geforce-gtx-480 geforce-gtx-480m geforce-gtx-570 "
     "geforce-gtx-580 geforce-gtx-590 quadro-plex-7000 tesla-c2050 tesla-c2070 tesla-c2075",
     NVIDIA(sm_20, 32768), NULL},
    {"nvidia/",
     "geforce-410m geforce-610m geforce-705m geforce-710m geforce-800m geforce-820m "
     "geforce-gt-415m geforce-gt-420m geforce-gt-430 geforce-gt-435m geforce-gt-440 "
     "geforce-gt-445m geforce-gt-520 geforce-gt-520m geforce-gt-520mx geforce-gt-525m "
     "geforce-gt-540m geforce-gt-550m geforce-gt-555m geforce-gt-610 geforce-gt-620 "
     "geforce-gt-620m geforce-gt-625m geforce-gt-630 geforce-gt-630m geforce-gt-635m "
     "geforce-gt-640-gddr3 geforce-gt-720m geforce-gt-730-ddr3,128bit geforce-gts-450 "
     "geforce-gtx-460 geforce-gtx-460m geforce-gtx-470m geforce-gtx-485m geforce-gtx-550-ti "
     "geforce-gtx-560-ti geforce-gtx-560m geforce-gtx-570m geforce-gtx-580m geforce-gtx-670m "
     "geforce-gtx-675m nvidia-nvs-310 nvidia-nvs-315 nvs-4200m nvs-5200m nvs-5400m",
     NVIDIA(sm_21, 32768), NULL},
    {"nvidia/",
     "geforce-gt-640m geforce-gt-640m-le geforce-gt-645m geforce-gt-650m geforce-gt-730m "
     "geforce-gt-735m geforce-gt-740 geforce-gt-740m geforce-gt-745m geforce-gt-750m "
     "geforce-gt-755m geforce-gtx-650 geforce-gtx-650-ti geforce-gtx-650-ti-boost "
     "geforce-gtx-660 geforce-gtx-660-ti geforce-gtx-660m geforce-gtx-670 geforce-gtx-670mx "
     "geforce-gtx-675mx geforce-gtx-680 geforce-gtx-680m geforce-gtx-680mx geforce-gtx-690 "
     "geforce-gtx-760 geforce-gtx-760m geforce-gtx-765m geforce-gtx-770 geforce-gtx-770m "
     "geforce-gtx-780m geforce-gtx-860m-sm-30 geforce-gtx-870m geforce-gtx-880m nvidia-nvs-510"
     " quadro-410 quadro-k1100m quadro-k2000 quadro-k2000d quadro-k2100m quadro-k2200m "
     "quadro-k3100m quadro-k4000 quadro-k4100m quadro-k420 quadro-k4200 quadro-k4200m "
     "quadro-k5000 quadro-k500m quadro-k5100m quadro-k5200m quadro-k600 quadro-k6000m "
     "tesla-k10",
     NVIDIA(sm_30, 65536), NULL},
    {"nvidia/",
     "geforce-920m geforce-gt-640-gddr5 geforce-gt-705 geforce-gt-720 geforce-gt-730 "
     "geforce-gtx-780 geforce-gtx-780-ti geforce-gtx-titan geforce-gtx-titan-black "
     "geforce-gtx-titan-z quadro-k510m quadro-k5200 quadro-k6000 quadro-k610m tesla-k20 "
     "tesla-k40",
     NVIDIA(sm_35, 65536), NULL},
    {"nvidia/", "tesla-k80", NVIDIA(sm_37, 65536), NULL},
    {"nvidia/",
     "geforce-830m geforce-840m geforce-930m geforce-940m geforce-gtx-750 geforce-gtx-750-ti "
     "geforce-gtx-850m geforce-gtx-860m-sm-50 geforce-gtx-950m geforce-gtx-960m nvidia-nvs-810"
     " quadro-k1200 quadro-k2200 quadro-k620 quadro-k620m quadro-m1000m quadro-m1200 "
     "quadro-m2000m quadro-m3000m quadro-m4000m quadro-m5000m quadro-m500m quadro-m520 "
     "quadro-m600m",
     NVIDIA(sm_50, 65536), NULL},
    {"nvidia/",
     "geforce-910m geforce-gtx-950 geforce-gtx-960 geforce-gtx-965m geforce-gtx-970 "
     "geforce-gtx-970m geforce-gtx-980 geforce-gtx-980-ti geforce-gtx-980m geforce-gtx-titan-x"
     " quadro-m2000 quadro-m2200 quadro-m4000 quadro-m5000 quadro-m5500m quadro-m6000 "
     "quadro-m6000-24gb quadro-m620 tesla-m40 tesla-m60",
     NVIDIA(sm_52, 65536), NULL},
    {"nvidia/", "jetson-nano jetson-tx1 tegra-x1", NVIDIA(sm_53, 32768), NULL},
    {"nvidia/", "quadro-gp100 tesla-p100", NVIDIA(sm_60, 65536), NULL},
    {"nvidia/",
     "geforce-gtx-1050 geforce-gtx-1060 geforce-gtx-1070 geforce-gtx-1070-ti geforce-gtx-1080 "
     "geforce-gtx-1080-ti nvidia-titan-x nvidia-titan-xp p520 p620 quadro-p1000 quadro-p2000 "
     "quadro-p2200 quadro-p3000 quadro-p3200 quadro-p400 quadro-p4000 quadro-p4200 quadro-p500"
     " quadro-p5000 quadro-p5200 quadro-p600 quadro-p6000 quadro-p620 tesla-p4 tesla-p40",
     NVIDIA(sm_61, 65536), NULL},
    {"nvidia/", "jetson-tx2", NVIDIA(sm_62, 32768), NULL},
    {"nvidia/", "nvidia-titan-v nvidia-v100 quadro-gv100", NVIDIA(sm_70, 65536), NULL},
    {"nvidia/", "jetson-agx-xavier", NVIDIA(sm_72, 65536),
     "llvm -mcpu=carmel -mtriple=aarch64-linux-gnu -num-cores=8"},
    {"nvidia/",
     "geforce-rtx-2060 geforce-rtx-2070 geforce-rtx-2080 geforce-rtx-2080-ti nvidia-t4 "
     "nvidia-titan-rtx quadro-rtx-4000 quadro-rtx-5000 quadro-rtx-6000 quadro-rtx-8000 "
     "rtx-3000 rtx-4000 rtx-5000 t1000 t2000",
     NVIDIA(sm_75, 65536), NULL},
    {"nvidia/", "nvidia-a30", NVIDIA(sm_80, 65536), NULL},
    {"nvidia/", "nvidia-a100", NVIDIA(sm_80, 65536) " -l2_cache_size_bytes=41943040", NULL},
    {"nvidia/",
     "geforce-rtx-3060 geforce-rtx-3070 geforce-rtx-3070-ti geforce-rtx-3080 "
     "geforce-rtx-3080-ti geforce-rtx-3090 geforce-rtx-3090-ti nvidia-a10 nvidia-a10g "
     "nvidia-a16 nvidia-a2 nvidia-a40 rtx-a6000",
     NVIDIA(sm_86, 65536), NULL},
    {"nvidia/", "jetson-orin-nano", NVIDIA(sm_87, 65536),
     "llvm -mcpu=carmel -mtriple=aarch64-linux-gnu -num-cores=6"},
    {"nvidia/", "jetson-agx-orin-64gb", NVIDIA(sm_87, 65536),
     "llvm -mcpu=cortex-a78 -mtriple=aarch64-linux-gnu -num-cores=12"},
    {"nvidia/", "jetson-agx-orin-32gb", NVIDIA(sm_87, 65536),
     "llvm -mcpu=cortex-a78 -mtriple=aarch64-linux-gnu -num-cores=8"},
    {"nvidia/", "geforce-rtx-4090", NVIDIA(sm_89, 65536) " -l2_cache_size_bytes=75497472", NULL},
    {"nvidia/", "nvidia-h100", NVIDIA(sm_90a, 65536) " -l2_cache_size_bytes=52428800", NULL},
    {"nvidia/", "jetson-agx-thor",
     "cuda -arch=sm_110a -l2_cache_size_bytes=33554432 -max_shared_memory_per_block=232448 "
     "-max_threads_per_block=1024 -registers_per_block=65536",
     "llvm -mcpu=neoverse-v3ae -mtriple=aarch64-linux-gnu -num-cores=14"},
    {"qcom/", "hexagon-v68",
     "hexagon -llvm-options=-force-hvx-float "
     "-mattr=+hvxv68,+hvx-length128b,+hvx-qfloat,-hvx-ieee-fp -mcpu=hexagonv68 -mtriple=hexagon "
     "-num-cores=4 -vtcm-capacity=4194304",
     NULL},
    {"qcom/", "hexagon-v65",
     "hexagon -mattr=+hvxv65,+hvx-length128b -mcpu=hexagonv65 -mtriple=hexagon -num-cores=4 "
     "-vtcm-capacity=262144",
     NULL},
    {"qcom/", "hexagon-v66",
     "hexagon -mattr=+hvxv66,+hvx-length128b -mcpu=hexagonv66 -mtriple=hexagon -num-cores=4 "
     "-vtcm-capacity=262144",
     NULL},
    {"qcom/", "hexagon-v69",
     "hexagon -mattr=+hvxv69,+hvx-length128b,+hvx-qfloat,-hvx-ieee-fp -mcpu=hexagonv69 "
     "-mtriple=hexagon -num-cores=4 -vtcm-capacity=8388608",
     NULL},
    {"qcom/", "hexagon-v73",
     "hexagon -mattr=+hvxv73,+hvx-length128b,+hvx-qfloat,-hvx-ieee-fp -mcpu=hexagonv73 "
     "-mtriple=hexagon -num-cores=4 -vtcm-capacity=8388608",
     NULL},
    {"qcom/", "hexagon-v75",
     "hexagon -mattr=+hvxv75,+hvx-length128b,+hvx-qfloat,-hvx-ieee-fp -mcpu=hexagonv75 "
     "-mtriple=hexagon -num-cores=4 -vtcm-capacity=8388608",
     NULL},
    {"qcom/", "adreno-opencl", "opencl -device=adreno", NULL},
    {"qcom/", "adreno-opencl-clml", "opencl -device=adreno -keys=adreno,opencl,gpu,clml", NULL},
    {"qcom/", "adreno-opencl-texture", "opencl -device=adreno -keys=adreno,opencl,gpu,texture",
     NULL},
    {"qcom/", "adreno-vulkan", "vulkan -device=adreno", NULL},
    {"qcom/", "adreno-vulkan-texture", "vulkan -device=adreno -keys=adreno,vulkan,gpu,texture",
     NULL},
    {"raspberry-pi/", "4b-aarch64",
     "llvm -mattr=+neon -mcpu=cortex-a72 -mtriple=aarch64-linux-gnu -num-cores=4",
     "llvm -mattr=+neon -mcpu=cortex-a72 -mtriple=aarch64-linux-gnu -num-cores=4"},
    {"riscv/", "sifive-e31",
     "llvm -device=riscv_cpu -mabi=ilp32 -mcpu=sifive-e31 -model=sifive-e31 "
     "-mtriple=riscv32-unknown-linux-gnu",
     NULL},
    {"riscv/", "sifive-e76",
     "llvm -device=riscv_cpu -mabi=ilp32 -mcpu=sifive-e76 -model=sifive-e76 "
     "-mtriple=riscv32-unknown-linux-gnu",
     NULL},
    {"riscv/", "sifive-u54",
     "llvm -device=riscv_cpu -mabi=lp64d -mcpu=sifive-u54 -model=sifive-u54 "
     "-mtriple=riscv64-unknown-linux-gnu",
     NULL},
    {"riscv/", "sifive-u74",
     "llvm -device=riscv_cpu -mabi=lp64d -mcpu=sifive-u74 -model=sifive-u74 "
     "-mtriple=riscv64-unknown-linux-gnu",
     NULL},
    {"riscv/", "spacemit-k3",
     "llvm -device=riscv_cpu -mabi=lp64d -mcpu=spacemit-x100 -mfloat-abi=hard "
     "-mtriple=riscv64-unknown-linux-gnu -num-cores=8",
     NULL},
    {"riscv/", "licheepi3a",
     "llvm -device=riscv_cpu -mabi=lp64d -mcpu=spacemit-x60 -mfloat-abi=hard "
     "-mtriple=riscv64-unknown-linux-gnu -num-cores=8",
     NULL},
};

const TagGroup *tag_group(const char *tag)
{
    for (int i = 0; i < COUNT_OF(groups); i++) {
        const TagGroup *group = &groups[i];
        if (starts_with(tag, group->prefix) &&
            words_include(group->names, tag + strlen(group->prefix)))
            return group;
    }
    return NULL;
}

Strings tag_names(Arena *arena)
{
    Strings tags = {0};
    for (int i = 0; i < COUNT_OF(groups); i++) {
        const Strings names = words_split(arena, groups[i].names, " ");
        EACH (k, names)
            PUSH(arena, tags, arena_printf(arena, "%s%s", groups[i].prefix, names.items[k]));
    }
    return tags;
}
