n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, n), "int32"), P4: T.Buffer((), "int32"), B4: T.Buffer((), "int32")):
    B1 = T.sblock_alloc_buffer((4,), "int32")
    B2 = T.sblock_alloc_buffer((4,), "int32")
    B3 = T.sblock_alloc_buffer((4,), "int32")
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(n, i1)
                with T.init():
                    B1[v0] = 0
                B1[v0] = B1[v0] + A0[v0, v1]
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
                P4[()] = -1
                B4[()] = T.min_value("int32")
            p: T.let = T.Select(B4[()] >= T.min(B3[v0], 0), P4[()], T.Cast("int32", v0))
            x: T.let = T.Select(B4[()] >= T.min(B3[v0], 0), B4[()], T.min(B3[v0], 0))
            P4[()] = p
            B4[()] = x
