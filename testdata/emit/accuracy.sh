# Within 4 ulp, with fused multiply-adds and without. `accuracy 1` tries every float32.
. ./build.bash
tirsched emit functions.py -o "$SCRATCH/functions.c" --header "$SCRATCH/functions.h"
for contraction in fast off; do
    build accuracy -ffp-contract=$contraction accuracy.c "$SCRATCH/functions.c"
    "$SCRATCH/accuracy" 20011 >/dev/null && echo "within 4 ulp, with -ffp-contract=$contraction"
done
