# Masks, divisions and conversions give in vectors of each width what plain C does, both with this
# CPU's instructions and without. None is made lane by lane.
. ./build.bash
for cpu in x86-64 x86-64-v3 x86-64-v4; do
    tirsched emit lanes.py -t "llvm -mcpu=$cpu" -o "$SCRATCH/kernels.c" --header "$SCRATCH/kernels.h"
    grep -E 'strided|\[lane\]' "$SCRATCH/kernels.c" || true
    for arch in native "$plain_arch"; do
        build lanes -march="$arch" lanes.c "$SCRATCH/kernels.c"
        "$SCRATCH/lanes"
    done
done
