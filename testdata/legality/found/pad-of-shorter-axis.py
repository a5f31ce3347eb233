n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((n + 2,), "int32"), B1: T.Buffer((n + 2,), "int32")):
    P1 = T.sblock_alloc_buffer((n + 2,), "int32")
    for i0 in range(n + 2):
        with T.sblock("S1"):
            v0 = T.axis.spatial(n + 2, i0)
            P1[v0] = A0[v0] + 1
    for i0 in range(n + 2):
        with T.sblock("S1p"):
            v0 = T.axis.spatial(n + 2, i0)
            T.where(i0 < 3)
            B1[v0] = P1[v0] * 2
