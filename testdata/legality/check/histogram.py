@T.prim_func(s_tir=True)
def histogram(X: T.Buffer((8,), "int32"), H: T.Buffer((4,), "int32")):
    for i in T.parallel(8):
        with T.sblock("H"):
            vi = T.axis.spatial(8, i)
            H[X[vi]] = H[X[vi]] + 1
