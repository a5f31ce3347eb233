# The threads of an innermost parallel loop share its vectors.
cd "$SCRATCH"
for size in 1003 n 5; do
    cat >map.py <<PY
@T.prim_func(s_tir=True)
def main(n: T.int32, A: T.Buffer(($size,), "float32"), B: T.Buffer(($size,), "float32")):
    for i in T.parallel($size):
        B[i] = T.tanh(A[i])
PY
    tirsched emit map.py -t 'llvm -mcpu=haswell' | sed -n '/^int tir_main/,$p' | grep -E 'OMP|for|B\['
    tirsched verify --native map.py map.py >/dev/null
    echo
done
