@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), N4: T.Buffer((4,), "int32")):
    B1 = T.sblock_alloc_buffer((4,), "int32")
    B2 = T.sblock_alloc_buffer((4,), "int32")
    B3 = T.sblock_alloc_buffer((4,), "int32")
    B4 = T.sblock_alloc_buffer((), "int32")
    for i0 in range(4):
        with T.sblock("S1"):
            v0 = T.axis.spatial(4, i0)
            B1[v0] = A0[v0] + 1
    for i0 in range(4):
        with T.sblock("S2"):
            v0 = T.axis.spatial(4, i0)
            B2[v0] = B1[v0] + 1
    for i0 in range(4):
        with T.sblock("S3"):
            v0 = T.axis.spatial(4, i0)
            B3[v0] = B2[v0] + 1
    for i0 in range(4):
        with T.sblock("S4"):
            v0 = T.axis.reduce(4, i0)
            with T.init():
                B4[()] = 0
            B4[()] = B4[()] + B3[v0]
    for i0 in range(4):
        with T.sblock("S4n"):
            v0 = T.axis.spatial(4, i0)
            N4[v0] = B3[v0] - B4[()]
