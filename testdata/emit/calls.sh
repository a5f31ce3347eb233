# Calls, assertions under a parallel loop, and names and strings that C would misread.
. ./build.bash
tirsched emit calls.py -f main --prefix my_ -o "$SCRATCH/calls.c" --header "$SCRATCH/calls.h"
cat "$SCRATCH/calls.h"
sed -n '/^int my_clamped.*)$/,$p' "$SCRATCH/calls.c"
build calls calls.c "$SCRATCH/calls.c" -fopenmp -std=c11
"$SCRATCH/calls"
