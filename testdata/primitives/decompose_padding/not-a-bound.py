@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), P: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = T.if_then_else(vi % 2 == 0, A[vi], 0.0)
