@T.prim_func(s_tir=True)
def positives(A: T.Buffer((8,), "float32"), B: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            T.where(A[i] > 0.0)
            B[vi] = A[vi]
