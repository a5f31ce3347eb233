@T.prim_func(s_tir=True)
def scale(A: T.Buffer((840, 2), "int32"), B: T.Buffer((840,), "int32")):
    for i in range(840):
        with T.sblock("B"):
            v = T.axis.spatial(840, i)
            B[v] = A[v, 0] * 1234
