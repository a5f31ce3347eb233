@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4,), "int32"), X3: T.Buffer((4,), "int32"), B3: T.Buffer((4,), "int32")):
    B2 = T.sblock_alloc_buffer((4,), "int32")
    with T.sblock("S1"):
        T.reads()
        T.writes()
        A0[0] = 11
    for i0 in range(0, 4):
        with T.sblock("S2"):
            v0 = T.axis.spatial(4, i0)
            B2[v0] = T.if_then_else(T.min(A0[v0], 1) > 2, T.call_pure_extern("int32", "transform", A0[v0]), A0[v0])
    for i0 in range(0, 4):
        with T.sblock("S3"):
            v0 = T.axis.spatial(4, i0)
            B3[v0] = 0
    for i0 in range(0, 4):
        with T.sblock("S3u"):
            v0 = T.axis.spatial(4, i0)
            B3[X3[v0]] = B2[v0]
