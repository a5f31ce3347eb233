@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), B1: T.Buffer((6,), "int32")):
    for i0 in range(6):
        with T.sblock("S1"):
            v0 = T.axis.spatial(6, i0)
            B1[v0] = T.if_then_else(1 <= v0 and v0 < 5, A0[v0 - 1], 0)
