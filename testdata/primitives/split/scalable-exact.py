@T.prim_func(s_tir=True)
def clear(A: T.Buffer((64,), "float32")):
    for i in range(64):
        with T.sblock("A"):
            vi = T.axis.spatial(64, i)
            A[vi] = 0.0
