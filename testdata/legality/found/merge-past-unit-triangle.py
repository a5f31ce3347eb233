@T.prim_func(s_tir=True)
def main(A0: T.Buffer((1, 4), "int32"), B2: T.Buffer((1, 4), "int32"), B3: T.Buffer((1, 4), "int32")):
    B1 = T.sblock_alloc_buffer((1, 4), "int32")
    P2 = T.sblock_alloc_buffer((1, 4), "int32")
    for i0 in range(1):
        for i1 in range(4):
            with T.sblock("S1"):
                v0 = T.axis.spatial(1, i0)
                v1 = T.axis.spatial(4, i1)
                B1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(1):
        for i1 in range(4):
            with T.sblock("S2"):
                v0 = T.axis.spatial(1, i0)
                v1 = T.axis.spatial(4, i1)
                P2[v0, v1] = B1[v0, v1] + 1
    for i0 in range(1):
        for i1 in range(0, T.min(i0 + 1, 4)):
            with T.sblock("S2p"):
                v0 = T.axis.spatial(1, i0)
                v1 = T.axis.spatial(4, i1)
                B2[v0, v1] = P2[v0, v1] * 2
    for i0 in range(1):
        for i1 in range(4):
            with T.sblock("S3"):
                v0 = T.axis.spatial(1, i0)
                v1 = T.axis.spatial(4, i1)
                B3[v0, v1] = B2[v0, v1] + 1
