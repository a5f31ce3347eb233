@T.prim_func(s_tir=True)
def prefix_sum(A: T.Buffer((8,), "float32"), B: T.Buffer((9,), "float32")):
    for i in T.parallel(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            B[vi + 1] = B[vi] + A[vi]
