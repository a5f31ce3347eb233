m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, m), "int32"), W1: T.Buffer((m, m), "int32"), C1: T.Buffer((4, m), "int32"), B3: T.Buffer((4, m), "int32")):
    B1 = T.sblock_alloc_buffer((4, m), "int32")
    E1 = T.sblock_alloc_buffer((4, m), "int32")
    B2 = T.sblock_alloc_buffer((4,), "int32")
    N2 = T.sblock_alloc_buffer((4, m), "int32")
    for i0 in range(4):
        for i1 in range(m):
            for i2 in range(m):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(m, i1)
                    v2 = T.axis.reduce(m, i2)
                    T.writes(B1[v0, v1])
                    with T.init():
                        B1[v0, v1] = 0
                    B1[v0, v1] = B1[v0, v1] + A0[v0, v2] * W1[v2, v1]
    for i1 in range(m):
        for i0 in range(4):
            with T.sblock("S1e"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(m, i1)
                E1[v0, v1] = B1[v0, v1] + C1[v0, v1]
    for i0 in range(4):
        for i1 in range(m):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(m, i1)
                T.where(i1 < 3)
                with T.init():
                    B2[v0] = 1
                B2[v0] = -B2[v0] + E1[v0, v1]
    for i0 in range(4):
        for i1 in range(m):
            with T.sblock("S2n"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(m, i1)
                N2[v0, v1] = E1[v0, v1] - B2[v0]
    for i0 in range(4):
        for i1 in range(m):
            with T.sblock("S3"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(m, i1)
                B3[v0, v1] = N2[v0, v1] + 1
