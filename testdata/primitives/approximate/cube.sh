# A cube is multiplied out, and is still a power to verify. LLVM does as much for a square.
cd "$SCRATCH"
for exponent in 2 3 4; do
    cat >power.py <<PY
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32")):
    for i in range(2048):
        B[i] = T.pow(A[i] + T.float32(1), T.float32($exponent)) - T.float32(1)
PY
    echo "to the power of $exponent"
    tirsched check power.py -t llvm 2>&1 | grep -o 'scalar calls.*' || true
    tirsched power.py --fast-math --verify | grep -oE 'T\.pow|x \* x \* x'
done
