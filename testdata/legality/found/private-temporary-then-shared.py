@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), B2: T.Buffer((5,), "int32")):
    B1 = T.sblock_alloc_buffer((5,), "int32")
    for i0 in range(4):
        with T.sblock("S1"):
            v0 = T.axis.spatial(4, i0)
            B1[v0 + 1] = A0[v0] + 1
            B1[v0] = 5 - A0[v0]
    for i0 in range(5):
        with T.sblock("S2"):
            v0 = T.axis.spatial(5, i0)
            B2[v0] = B1[v0] + 1
