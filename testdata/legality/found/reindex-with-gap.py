n = TypeVar("n")
m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((n + 2, 33), "int32"), W1: T.Buffer((33, m), "int32"), B1: T.Buffer((n + 2, m), "int32")):
    for i0 in range(n + 2):
        for i1 in range(m):
            for i2 in range(33):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(n + 2, i0)
                    v1 = T.axis.spatial(m, i1)
                    v2 = T.axis.reduce(33, i2)
                    T.where(i1 != 3)
                    with T.init():
                        B1[v0, v1] = 0
                    B1[v0, v1] = B1[v0, v1] + A0[v0, v2] * W1[v2, v1]
