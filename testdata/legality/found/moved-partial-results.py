@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), P2: T.Buffer((4,), "int32"), B4: T.Buffer((4,), "int32")):
    B1 = T.sblock_alloc_buffer((4, 1), "int32")
    B2 = T.sblock_alloc_buffer((4,), "int32")
    B3 = T.sblock_alloc_buffer((4,), "int32")
    for i0 in range(4):
        for i1 in range(1):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(1, i1)
                B1[v0, v1] = A0[v0]
    for i0 in range(4):
        for i1 in range(1):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(1, i1)
                with T.init():
                    P2[v0] = -1
                    B2[v0] = T.min_value("int32")
                p: T.let = T.Select(B2[v0] >= T.min(B1[v0, v1], 0), P2[v0], T.Cast("int32", v1))
                x: T.let = T.Select(B2[v0] >= T.min(B1[v0, v1], 0), B2[v0], T.min(B1[v0, v1], 0))
                P2[v0] = p
                B2[v0] = x
    for i0 in range(4):
        with T.sblock("S3"):
            v0 = T.axis.spatial(4, i0)
            B3[v0] = B2[v0] + 1
    for i0 in range(4):
        with T.sblock("S4"):
            v0 = T.axis.spatial(4, i0)
            B4[v0] = B3[v0] + 1
