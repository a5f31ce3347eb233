# Float16 is converted alike by this CPU's instructions and, on a plain x86-64, by arithmetic.
. ./build.bash
tirsched emit halves.py -t 'llvm -mcpu=x86-64-v4' -o "$SCRATCH/kernels.c" --header "$SCRATCH/kernels.h"
for arch in native "$plain_arch"; do
    build halves -march="$arch" halves.c "$SCRATCH/kernels.c"
    "$SCRATCH/halves"
done
