m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((m,), "int32"), X1: T.Buffer((m,), "int32"), B2: T.Buffer((m,), "int32")):
    B1 = T.sblock_alloc_buffer((m,), "int32")
    for i0 in range(m):
        with T.sblock("S1"):
            v0 = T.axis.spatial(m, i0)
            B1[v0] = A0[X1[v0]]
    for i0 in range(m):
        with T.sblock("S2"):
            v0 = T.axis.spatial(m, i0)
            B2[v0] = B1[v0] + 1
