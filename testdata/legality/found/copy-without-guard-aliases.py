@T.prim_func(s_tir=True)
def main(A0: T.Buffer((2,), "int32"), B1: T.Buffer((1,), "int32")):
    for i0 in range(1):
        with T.sblock("S1"):
            v0 = T.axis.spatial(1, i0)
            B1[v0] = A0[v0 + 0]
