m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((m,), "int32"), B1: T.Buffer((m,), "int32"), B2: T.Buffer((m,), "int32")):
    P2 = T.sblock_alloc_buffer((m,), "int32")
    for i0 in range(m):
        with T.sblock("S1"):
            v0 = T.axis.spatial(m, i0)
            B1[v0] = A0[v0] + 1
    for i0 in range(m):
        with T.sblock("S2"):
            v0 = T.axis.spatial(m, i0)
            P2[v0] = A0[v0] + 1
    for i0 in range(1, m, 1):
        with T.sblock("S2p"):
            v0 = T.axis.spatial(m, i0)
            B2[v0] = P2[v0] * 2
