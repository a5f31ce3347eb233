@T.prim_func(s_tir=True)
def main(A0: T.Buffer((2,), "int32"), V3: T.Buffer((2,), "int32"), B4: T.Buffer((2,), "int32")):
    B1 = T.sblock_alloc_buffer((2,), "int32")
    B2 = T.sblock_alloc_buffer((2,), "int32")
    B3 = T.sblock_alloc_buffer((2,), "int32")
    P4 = T.sblock_alloc_buffer((2,), "int32")
    for i0 in range(2):
        with T.sblock("S1"):
            v0 = T.axis.spatial(2, i0)
            B1[v0] = A0[v0] + 1
    for i0 in range(2):
        with T.sblock("S2"):
            v0 = T.axis.spatial(2, i0)
            B2[v0] = B1[v0] + 1
    for i0 in range(2):
        with T.sblock("S3"):
            v0 = T.axis.spatial(2, 1 - i0)
            B3[v0] = B2[v0] - V3[v0]
    for i0 in range(2):
        with T.sblock("S4"):
            v0 = T.axis.spatial(2, i0)
            P4[v0] = B3[v0] + 1
    for i0 in range(2):
        with T.sblock("S4p"):
            v0 = T.axis.spatial(2, i0)
            T.where(0 < i0)
            B4[v0] = P4[v0] * 2
