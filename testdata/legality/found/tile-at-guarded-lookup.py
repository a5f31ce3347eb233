n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((n,), "int32"), X2: T.Buffer((n,), "int32"), B3: T.Buffer((n,), "int32")):
    B1 = T.sblock_alloc_buffer((), "int32")
    N1 = T.sblock_alloc_buffer((n,), "int32")
    B2 = T.sblock_alloc_buffer((n,), "int32")
    for i0 in range(n):
        with T.sblock("S1"):
            v0 = T.axis.reduce(n, i0)
            with T.init():
                B1[()] = 0
            B1[()] = B1[()] + A0[v0]
    for i0 in range(n):
        with T.sblock("S1n"):
            v0 = T.axis.spatial(n, i0)
            N1[v0] = A0[v0] - B1[()]
    for i0 in range(n):
        with T.sblock("S2"):
            v0 = T.axis.spatial(n, i0)
            B2[v0] = N1[X2[v0]]
    for i0 in range(n):
        with T.sblock("S3"):
            v0 = T.axis.spatial(n, i0)
            B3[v0] = B2[v0] + 1
