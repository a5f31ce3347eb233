# The instruction that each CPU gets. Emitted C has a loop for one that this machine lacks.
for cpu in nehalem haswell alderlake skylake-avx512 znver4 neoverse-n1 'haswell -mattr=+avx512f' 'cortex-a53 -mattr=+dotprod'; do
    rules=(--rules default -t "llvm -mcpu=$cpu" --werror)
    tirsched bytes.py "${rules[@]}" --verify --trace "$SCRATCH/trace.py" -o "$SCRATCH/out.py"
    echo "$cpu:" $(grep -o 'dot_[0-9a-z_]*' "$SCRATCH/trace.py" | uniq)
    case $cpu in haswell | znver4 | neoverse-n1) tirsched bytes.py "${rules[@]}" --verify-native -o "$SCRATCH/out.py" ;; esac
done
