# What remains of a row is one more vector, which reaches back; but not where the loop reads its output.
cd "$SCRATCH"
for input in A B; do
    for size in 13 n; do
        cat >row.py <<PY
@T.prim_func(s_tir=True)
def main(a: T.handle, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, ($size,), "float32")
    B = T.match_buffer(b, ($size,), "float32")
    for i in range($size):
        B[i] = $input[i] / T.float32(3)
PY
        [ $size = n ] || sed -i '/n = T.int32/d' row.py
        tirsched emit row.py -t 'llvm -mcpu=haswell' | sed -n '/^int tir_main/,$p' | grep -E 'if|B\[|\(B,'
        tirsched verify --native row.py row.py >/dev/null
        echo
    done
done
# Nor in a temporary that could live in registers.
cat >pairs.py <<'PY'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((14,), "float32"), B: T.Buffer((14,), "float32")):
    S = T.sblock_alloc_buffer((14,), "float32")
    for i in T.vectorized(14):
        S[i] = A[i] + T.float32(1)
    for i in T.vectorized(14):
        B[i] = S[i] * A[i]
PY
tirsched emit pairs.py -t 'llvm -mcpu=znver4' | grep -o 'store_f32x[0-9]*(&*S[^,]*'
