@T.prim_func(s_tir=True)
def main(A0: T.Buffer((1,), "int32"), B2: T.Buffer((1,), "int32"), B4: T.Buffer((1,), "int32")):
    B1 = T.sblock_alloc_buffer((1,), "int32")
    P2 = T.sblock_alloc_buffer((2,), "int32")
    B3 = T.sblock_alloc_buffer((1,), "int32")
    for i0 in range(0, 1):
        with T.sblock("S1"):
            v0 = T.axis.spatial(1, i0)
            B1[v0] = A0[v0] + 1
    for i0 in range(0, 2):
        with T.sblock("S2"):
            v0 = T.axis.spatial(2, i0)
            P2[v0] = B1[T.min(v0, 0)] + 1
    for i0 in range(0, 1):
        with T.sblock("S2w"):
            v0 = T.axis.spatial(1, i0)
            B2[v0] = P2[v0] - P2[v0 + 1]
    for i0 in range(0, 1):
        with T.sblock("S3"):
            v0 = T.axis.spatial(1, i0)
            B3[v0] = B1[v0] + 1
    for i0 in range(0, 1):
        with T.sblock("S4"):
            v0 = T.axis.spatial(1, i0)
            B4[v0] = B3[v0] + 1
