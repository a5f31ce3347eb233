# Short rows go through each stage in stacks. A task takes several long ones, which share their temporary.
# The last task may have fewer.
# With 512-bit vectors longer rows count as short, and their lanes are folded in two steps.
for case in 'haswell 256, 32' 'haswell 64, 1024' 'haswell 293, 520' 'znver4 64, 512'; do
    shape=${case#* }
    echo "== $case"
    tirsched --rules default -t "llvm -mcpu=${case%% *}" --verify --werror <<PY | grep -E '^ {4,8}for '
@T.prim_func(s_tir=True)
def normalize(A: T.Buffer(($shape), "float32"), B: T.Buffer(($shape), "float32")):
    E = T.sblock_alloc_buffer(($shape))
    S = T.sblock_alloc_buffer((${shape%,*},))
    for i, j in T.grid($shape):
        with T.sblock("E"):
            vi, vj = T.axis.remap("SS", [i, j])
            E[vi, vj] = T.exp(A[vi, vj])
    for i, k in T.grid($shape):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = T.float32(0)
            S[vi] = S[vi] + E[vi, vk]
    for i, j in T.grid($shape):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = E[vi, vj] / S[vi]
PY
done
