@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), B2: T.Buffer((4, 1), "int32")):
    B1 = T.sblock_alloc_buffer((4, 1), "int32")
    P2 = T.sblock_alloc_buffer((4, 2), "int32")
    B1_view2 = T.decl_buffer((4, 1), "int32", data=B1.data)
    for i0 in range(0, 4):
        for i1 in range(0, 1):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                B1[v0, v1] = A0[v0]
    for i0 in range(0, 4):
        for i1 in range(0, 2):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(2, i1)
                P2[v0, v1] = B1_view2[v0, T.min(v1, 0)] + 1
    for i0 in range(0, 4):
        for i1 in range(0, 1):
            with T.sblock("S2w"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                B2[v0, v1] = P2[v0, v1] - P2[v0, v1 + 1]
