m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, m), "int32"), X1: T.Buffer((m,), "int32"), B1: T.Buffer((4, m), "int32")):
    for i0 in range(4):
        for i1 in range(m):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(m, i1)
                B1[v0, v1] = A0[v0, X1[v1]]
