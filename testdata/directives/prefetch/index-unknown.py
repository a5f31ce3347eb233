@T.prim_func(s_tir=True)
def main(W: T.Buffer((4, 40,), "float32"), X: T.Buffer((7,), "int32"), C: T.Buffer((7, 40,), "float32")):
    for i, j in T.grid(7, 40):
        with T.sblock("C"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = W[X[vi],vj]
