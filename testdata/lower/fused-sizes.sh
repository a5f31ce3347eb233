# Loops of symbolic sizes that were fused: offsets need no division, those that remain stand outside
# the inner loop and keep no vector from being made, and data is not widened to be compared.
. ./lower.bash
steps=(-f '*' -e 'sch.parallel(sch.fuse(*sch.get_loops("Y")[:3]))')
tirsched fused-sizes.py "${steps[@]}" --verify-native -t 'llvm -mcpu=x86-64' -o "$SCRATCH/out.py"
for name in halved causal bordered chosen; do
    echo "== $name"
    lowered_body "$SCRATCH/out.py" -f $name
done
