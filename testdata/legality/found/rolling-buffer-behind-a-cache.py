n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((n, n), "int32"), B1: T.Buffer((n, n), "int32")):
    P1 = T.sblock_alloc_buffer((n + 1, n), "int32")
    for i0 in range(0, n + 1):
        for i1 in range(0, n):
            with T.sblock("S1"):
                v0 = T.axis.spatial(n + 1, i0)
                v1 = T.axis.spatial(n, i1)
                P1[v0, v1] = A0[T.min(v0, n - 1), v1] + 1
    for i0 in range(0, n):
        for i1 in range(0, n):
            with T.sblock("S1w"):
                v0 = T.axis.spatial(n, i0)
                v1 = T.axis.spatial(n, i1)
                B1[v0, v1] = P1[v0, v1] - P1[v0 + 1, v1]
