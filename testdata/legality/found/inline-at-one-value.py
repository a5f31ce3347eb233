@T.prim_func(s_tir=True)
def main(A0: T.Buffer((3,), "int32"), B2: T.Buffer((3,), "int32"), B3: T.Buffer((3,), "int32")):
    B1 = T.sblock_alloc_buffer((3,), "int32")
    for i0 in range(3):
        with T.sblock("S1"):
            v0 = T.axis.spatial(3, i0)
            B1[v0] = A0[v0] + 1
    for i0 in range(3):
        with T.sblock("S2"):
            v0 = T.axis.spatial(3, i0)
            B2[v0] = B1[v0] + 1
    for i0 in range(3):
        with T.sblock("S3"):
            v0 = T.axis.spatial(3, i0)
            B3[v0] = B2[v0] + 1
