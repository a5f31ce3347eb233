@T.prim_func(s_tir=True)
def main(A0: T.Buffer((1, 4), "float32"), W1: T.Buffer((4, 4), "float32"), B1: T.Buffer((1, 4), "float32")):
    for i0 in range(0, 1):
        for i1 in range(0, 4):
            for i2 in range(0, 4):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(1, i0)
                    v1 = T.axis.spatial(4, i1)
                    v2 = T.axis.reduce(4, i2)
                    T.writes(B1[0:1, 0:4])
                    with T.init():
                        B1[v0, v1] = 0
                    B1[v0, v1] = B1[v0, v1] + A0[v0, v2] * W1[v2, v1]
