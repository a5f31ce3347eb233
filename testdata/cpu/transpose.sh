# Rows that lie a multiple of 2 KiB apart share places in the L1 cache, so fewer are read at once.
for width in 400 512; do
    tirsched --rules default -t 'llvm -mcpu=haswell' --verify <<PY | grep -E '^ *for '
@T.prim_func(s_tir=True)
def transpose(A: T.Buffer((64, $width), "float32"), B: T.Buffer(($width, 64), "float32")):
    for i, j in T.grid($width, 64):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vj, vi]
PY
done
