@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 2), "int32"), W1: T.Buffer((2, 4), "int32"), C1: T.Buffer((4, 4), "int32"), B2: T.Buffer((3, 4), "int32")):
    B1 = T.sblock_alloc_buffer((4, 4), "int32")
    E1 = T.sblock_alloc_buffer((4, 4), "int32")
    for i1 in range(4):
        for i2 in range(2):
            for i0 in range(4):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(4, i1)
                    v2 = T.axis.reduce(2, i2)
                    with T.init():
                        B1[v0, v1] = 0
                    B1[v0, v1] = B1[v0, v1] + A0[v0, v2] * W1[v2, v1]
    for i0 in range(2, 6):
        for i1 in range(4):
            with T.sblock("S1e"):
                v0 = T.axis.spatial(4, i0 - 2)
                v1 = T.axis.spatial(4, i1)
                E1[v0, v1] = B1[v0, v1] + C1[v0, v1]
    for i0 in range(3):
        for i1 in range(4):
            with T.sblock("S2"):
                v0 = T.axis.spatial(3, i0)
                v1 = T.axis.spatial(4, i1)
                B2[v0, v1] = E1[v0, v1] + E1[v0 + 1, v1]
