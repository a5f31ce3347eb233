@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), N2: T.Buffer((4,), "int32")):
    B2 = T.sblock_alloc_buffer((), "int32")
    with T.sblock("S1"):
        T.reads()
        T.writes()
        A0[0] = 11
    for i0 in range(4):
        with T.sblock("S2"):
            v0 = T.axis.reduce(4, i0)
            T.where(i0 != 3)
            with T.init():
                B2[()] = 0
            B2[()] = B2[()] + A0[v0]
    for i0 in range(4):
        with T.sblock("S2n"):
            v0 = T.axis.spatial(4, i0)
            N2[v0] = A0[v0] - B2[()]
