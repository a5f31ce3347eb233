m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, m), "int32"), W3: T.Buffer((m, 4), "int32"), C3: T.Buffer((4, 4), "int32"), E3: T.Buffer((4, 4), "int32")):
    B1 = T.sblock_alloc_buffer((4, m), "int32")
    B3 = T.sblock_alloc_buffer((4, 4), "int32")
    for i0 in range(4):
        for i1 in range(m):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(m, i1)
                B1[v0, v1] = A0[v0, v1] + 1
    A0[0, 0] = 11
    for i0 in range(4):
        for i1 in range(4):
            for i2 in range(m):
                with T.sblock("S3"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(4, i1)
                    v2 = T.axis.reduce(m, i2)
                    with T.init():
                        B3[v0, v1] = 0
                    B3[v0, v1] = B3[v0, v1] + B1[v0, v2] * W3[v2, v1]
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S3e"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                E3[v0, v1] = B3[v0, v1] + C3[v0, v1]
