# Kernels as people write them get the schedule for their kind, whatever the order of their loops
# and the start of their sums. No loop starts threads for a few iterations at a time.
tirsched by-hand.py --rules default -t 'llvm -mcpu=haswell' --verify --werror \
    --trace "$SCRATCH/trace.py" -o "$SCRATCH/ruled.py"
grep -E '^ *(def|for) ' "$SCRATCH/ruled.py" | sed 's/(.*: T\.Buffer.*//'
tirsched by-hand.py -r "$SCRATCH/trace.py" --werror | tirsched fmt - | diff -B - <(grep -v T.func_attr "$SCRATCH/ruled.py")
