@T.prim_func(s_tir=True)
def main(A0: T.Buffer((33,), "int32"), B1: T.Buffer((33,), "int32")):
    for i0 in range(33):
        with T.sblock("S1"):
            v0 = T.axis.spatial(33, i0)
            B1[v0] = A0[v0] + 1
