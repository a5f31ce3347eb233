# Rows that lie a multiple of 2 KiB apart share places in the L1 cache, so fewer are read or written at once.
for sides in 64,400 64,512 512,96; do
    height=${sides%,*} width=${sides#*,}
    tirsched --rules default -t 'llvm -mcpu=haswell' --verify <<PY | grep -E '^ *for '
@T.prim_func(s_tir=True)
def transpose(A: T.Buffer(($height, $width), "float32"), B: T.Buffer(($width, $height), "float32")):
    for i, j in T.grid($width, $height):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vj, vi]
PY
done
