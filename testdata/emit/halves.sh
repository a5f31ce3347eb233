# Float16 is converted alike by this CPU's instructions and, on a plain x86-64, by arithmetic.
. ./build.bash
tirsched emit halves.py -t 'llvm -mcpu=x86-64-v4' -o "$SCRATCH/kernels.c" --header "$SCRATCH/kernels.h"
for arch in native "$(uname -m | sed 's/x86_64/x86-64/; s/aarch64\|arm64/armv8-a/')"; do
    build halves -march="$arch" halves.c "$SCRATCH/kernels.c"
    "$SCRATCH/halves"
done
