@T.prim_func(s_tir=True)
def double(X: T.Buffer((4096, 512), "float32"), Y: T.Buffer((4096, 512), "float32")):
    for i, j in T.grid(4096, 512):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = X[vi, vj] * T.float32(2)
