@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 4, 4), "int32"), X1: T.Buffer((4,), "int32"), B1: T.Buffer((4, 4, 4), "int32")):
    for i0 in range(4):
        for i1 in range(4):
            for i2 in range(4):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(4, i1)
                    v2 = T.axis.spatial(4, i2)
                    B1[v0, v1, v2] = A0[X1[v0], v1, v2]
