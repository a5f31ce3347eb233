@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), W1: T.Buffer((4, 7), "int32"), B3: T.Buffer((7,), "int32")):
    B1 = T.sblock_alloc_buffer((7,), "int32")
    B2 = T.sblock_alloc_buffer((7,), "int32")
    for i1 in range(4):
        for i0 in range(7):
            with T.sblock("S1"):
                v0 = T.axis.spatial(7, i0)
                v1 = T.axis.reduce(4, i1)
                with T.init():
                    B1[v0] = 0
                B1[v0] = B1[v0] + A0[v1] * W1[v1, v0]
    for i0 in range(7):
        with T.sblock("S2"):
            v0 = T.axis.spatial(7, i0)
            B2[v0] = B1[v0] + 1
    for i0 in range(7):
        with T.sblock("S3"):
            v0 = T.axis.spatial(7, i0)
            B3[v0] = B2[v0] + 1
