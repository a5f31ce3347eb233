@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 4, 5), "int32"), W1: T.Buffer((5, 4), "int32"), B1: T.Buffer((4, 4, 4), "int32")):
    for i0 in range(4):
        for i1 in range(4):
            for i2 in range(4):
                for i3 in range(5):
                    with T.sblock("S1"):
                        v0 = T.axis.spatial(4, i0)
                        v1 = T.axis.spatial(4, i1)
                        v2 = T.axis.spatial(4, i2)
                        v3 = T.axis.reduce(5, i3)
                        with T.init():
                            B1[v0, v1, v2] = 0
                        B1[v0, v1, v2] = B1[v0, v1, v2] + A0[v0, v1, v3] * W1[v3, v2]
