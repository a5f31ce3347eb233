@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 4), "float32"), B4: T.Buffer((4, 4), "float32")):
    B2 = T.sblock_alloc_buffer((), "float32")
    N2 = T.sblock_alloc_buffer((4, 4), "float32")
    B3 = T.sblock_alloc_buffer((4, 4), "float32")
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                A0[v0, v1] = A0[v0, v1] * 2 + 1
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S2"):
                v0 = T.axis.reduce(4, i0)
                v1 = T.axis.reduce(4, i1)
                T.reads(A0[0:4, 0:4])
                with T.init():
                    B2[()] = 0
                B2[()] = B2[()] + A0[v0, v1]
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S2n"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                N2[v0, v1] = A0[v0, v1] - B2[()]
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S3"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                B3[v0, v1] = N2[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S4"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                B4[v0, v1] = B3[v0, v1] + 1
