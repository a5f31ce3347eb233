@T.prim_func(s_tir=True)
def main(A0: T.Buffer((6, 4), "int32"), P1: T.Buffer((6,), "int32"), X3: T.Buffer((6,), "int32"), B3: T.Buffer((6,), "int32")):
    B1 = T.sblock_alloc_buffer((6,), "int32")
    B2 = T.sblock_alloc_buffer((6,), "int32")
    for i0 in range(6):
        for i1 in range(4):
            with T.sblock("S1"):
                v0 = T.axis.spatial(6, i0)
                v1 = T.axis.reduce(4, i1)
                with T.init():
                    P1[v0] = -1
                    B1[v0] = T.min_value("int32")
                p: T.let = T.Select(B1[v0] >= T.min(A0[v0, v1], 0), P1[v0], T.Cast("int32", v1))
                x: T.let = T.Select(B1[v0] >= T.min(A0[v0, v1], 0), B1[v0], T.min(A0[v0, v1], 0))
                P1[v0] = p
                B1[v0] = x
    for i0 in range(6):
        with T.sblock("S2"):
            v0 = T.axis.spatial(6, i0)
            B2[v0] = B1[v0] + 1
    for i0 in range(6):
        with T.sblock("S3"):
            v0 = T.axis.spatial(6, i0)
            B3[v0] = B2[X3[v0]]
