@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 1), "int32"), B1: T.Buffer((4, 1), "int32"), B2: T.Buffer((4, 1), "int32")):
    P1 = T.sblock_alloc_buffer((4, 1), "int32")
    for i0 in range(4):
        for i1 in range(1, 1):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                P1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(1, 1):
            with T.sblock("S1p"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                B1[v0, v1] = P1[v0, v1] * 2
    for i0 in range(4):
        for i1 in range(1):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                B2[v0, v1] = B1[v0, v1] + 1
