n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, n), "int32"), B1: T.Buffer((4, n), "int32"), B2: T.Buffer((4, n), "int32"), B3: T.Buffer((4,), "int32"), N4: T.Buffer((4, n), "int32")):
    N3 = T.sblock_alloc_buffer((4, n), "int32")
    B4 = T.sblock_alloc_buffer((4,), "int32")
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(n, i1)
                B1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(n, i1)
                B2[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(n - 1):
            with T.sblock("S3"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(n, i1)
                with T.init():
                    B3[v0] = 0
                B3[v0] = B3[v0] + A0[v0, v1]
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S3n"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(n, i1)
                N3[v0, v1] = A0[v0, v1] - B3[v0]
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S4"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(n, i1)
                with T.init():
                    B4[v0] = 0
                B4[v0] = B4[v0] + N3[v0, v1]
    for i0 in range(4):
        for i1 in range(n):
            with T.sblock("S4n"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(n, i1)
                N4[v0, v1] = N3[v0, v1] - B4[v0]
