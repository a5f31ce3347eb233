# A stage that nothing reads, and the stage before it.
tirsched - --rules default -t 'llvm -mcpu=znver3' --report -o /dev/null 2>&1 <<'END' | sed 's/ (.*//'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((64,), "float32"), Y: T.Buffer((64,), "float32")):
    B = T.sblock_alloc_buffer((64,))
    C = T.sblock_alloc_buffer((64,))
    for i in range(64):
        with T.sblock("B"):
            v = T.axis.spatial(64, i)
            B[v] = A[v] + 1.0
    for i in range(64):
        with T.sblock("Y"):
            v = T.axis.spatial(64, i)
            Y[v] = B[v]
    for i in range(64):
        with T.sblock("C"):
            v = T.axis.spatial(64, i)
            C[v] = B[v] * 2.0
END
