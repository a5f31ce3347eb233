@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 8), "int32"), B2: T.Buffer((4, 8), "int32")):
    B1 = T.sblock_alloc_buffer((4, 8), "int32")
    for i0 in range(4):
        for i1 in range(8):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(8, i1)
                B1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(8):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(8, i1)
                B2[v0, v1] = B1[v0, v1] + 1
