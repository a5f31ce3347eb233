# Rows that lie about a multiple of 2 KiB apart share places in the L1 cache, so fewer of the input are read at once,
# and those of the output are written for longer; where both do, a tile is small.
for sides in 64,400 260,300 64,512 70,1023 512,96 1021,40 512,256 512,512 1024,512; do
    height=${sides%,*} width=${sides#*,}
    tirsched --rules default -t 'llvm -mcpu=haswell' --verify <<PY | grep -E '^ *for ' | head -4
@T.prim_func(s_tir=True)
def transpose(A: T.Buffer(($height, $width), "float32"), B: T.Buffer(($width, $height), "float32")):
    for i, j in T.grid($width, $height):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vj, vi]
PY
done
