# On each width of vector, every kernel is scheduled without a warning, keeps its result, passes
# `check`, and has a trace that replays to the same IR.
for input in products.py convolutions.py streams.py; do
    for cpu in haswell znver4 neoverse-n1; do
        tirsched $input --rules default -t "llvm -mcpu=$cpu" --require-scheduled --werror --verify \
            --trace "$SCRATCH/trace.py" -o "$SCRATCH/ruled.py"
        tirsched check --werror "$SCRATCH/ruled.py"
        tirsched $input -r "$SCRATCH/trace.py" --werror | grep -v T.func_attr |
            diff - <(grep -v T.func_attr "$SCRATCH/ruled.py")
    done
    tirsched $input --rules default -t llvm --report 2>&1 >/dev/null | cut -d' ' -f1,2
done
