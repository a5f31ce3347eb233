@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 12), "int32"), B1: T.Buffer((4, 12), "int32"), X2: T.Buffer((4,), "int32"), B4: T.Buffer((4, 12), "int32")):
    P1 = T.sblock_alloc_buffer((4, 12), "int32")
    B2 = T.sblock_alloc_buffer((4, 12), "int32")
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                P1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S1p"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                T.where(i0 != 3)
                B1[v0, v1] = P1[v0, v1] * 2
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                B2[v0, v1] = 0
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S2u"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                B2[X2[v0], v1] += B1[v0, v1]
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S3"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                B2[v0, v1] = B2[v0, v1] * 2 + 1
    for i0 in range(4):
        for i1 in range(12):
            with T.sblock("S4"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(12, i1)
                B4[v0, v1] = B2[v0, v1] + 1
