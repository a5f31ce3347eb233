# A matrix-vector product takes several rows at once, but not short rows that stream from memory.
for shape in '256, 256' '4096, 256' '256, 4096'; do
    echo "== $shape"
    tirsched --rules default -t 'llvm -mcpu=haswell' --verify-native --werror <<PY | grep -E '^ *for .*(parallel|unroll)'
@T.prim_func(s_tir=True)
def gemv(A: T.Buffer(($shape), "float32"), X: T.Buffer((${shape#*,},), "float32"), Y: T.Buffer((${shape%,*},), "float32")):
    for i, k in T.grid($shape):
        with T.sblock("Y"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Y[vi] = T.float32(0)
            Y[vi] = Y[vi] + A[vi, vk] * X[vk]
PY
done
