n = TypeVar("n")
m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((m, n, 4), "int32"), B1: T.Buffer((m, n, 4), "int32")):
    P1 = T.sblock_alloc_buffer((m, n, 4), "int32")
    for i0 in range(m):
        for i1 in range(n):
            for i2 in range(4):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(m, i0)
                    v1 = T.axis.spatial(n, i1)
                    v2 = T.axis.spatial(4, i2)
                    T.where(i0 < 3)
                    P1[v0, v1, v2] = A0[v0, v1, v2] + 1
    for i0 in range(m):
        for i1 in range(n):
            for i2 in range(4):
                with T.sblock("S1p"):
                    v0 = T.axis.spatial(m, i0)
                    v1 = T.axis.spatial(n, i1)
                    v2 = T.axis.spatial(4, i2)
                    T.where(i0 < 3)
                    B1[v0, v1, v2] = P1[v0, v1, v2] * 2
