# float64, bfloat16 and other functions stay calls. A function needs no block, and is not marked.
tirsched types.py --fast-math --verify -o "$SCRATCH/fast.py" --trace "$SCRATCH/trace.py"
grep -oE 'T\.(exp|log|tanh|erf|sigmoid|sin)\(.|is_scheduled' "$SCRATCH/fast.py"
tirsched types.py -r "$SCRATCH/trace.py" | cmp - "$SCRATCH/fast.py"
echo 'fast_math: true' | tirsched types.py -r - | cmp - "$SCRATCH/fast.py"
tirsched "$SCRATCH/fast.py" --fast-math | cmp - "$SCRATCH/fast.py"
tirsched check "$SCRATCH/fast.py"
tirsched verify types.py "$SCRATCH/fast.py" >/dev/null
tirsched verify --native types.py "$SCRATCH/fast.py" >/dev/null
