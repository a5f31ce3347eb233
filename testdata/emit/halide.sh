# memoize caches, async takes another thread, and atomic loses no update.
. ./build.bash
tirsched emit halide.py -r halide.recipe -o "$SCRATCH/halide.c" --header "$SCRATCH/halide.h"
build halide halide.c "$SCRATCH/halide.c" -fopenmp
OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive "$SCRATCH/halide"
echo '== output for TVM keeps the warnings'
tirsched halide.py -r halide.recipe --diagnostics json 2>&1 >/dev/null | grep -o '"code": "[a-z-]*"'
