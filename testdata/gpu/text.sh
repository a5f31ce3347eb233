# The source of a few kernels, without the runtime.
tirsched emit threads.py -f centred -f reused -f steered -f virtual --lang cuda | sed -n '/^static __global__/,$p'
tirsched emit threads.py -f ragged -f sized --header "$SCRATCH/k.h" | sed -n '/^static Program/,$p'
grep tir_ "$SCRATCH/k.h"
