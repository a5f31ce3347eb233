@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), X: T.Buffer((8,), "int32"), B: T.Buffer((9,), "float32"), C: T.Buffer((8,), "float32"), D: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("scan"):
            vi = T.axis.spatial(8, i)
            T.reads(A[vi])
            B[vi + 1] = B[vi] + A[vi]
    for i in range(8):
        with T.sblock("scatter"):
            vi = T.axis.spatial(8, i)
            C[X[vi]] = A[vi]
    for i in range(8):
        with T.sblock("double"):
            vi = T.axis.spatial(8, i)
            D[vi] = D[vi] * T.float32(2)
