@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
    total = T.sblock_alloc_buffer((), "int32", scope="shared")
    for i, t in T.grid(4, 1):
        with T.sblock("sum"):
            k = T.axis.reduce(4, i + t)
            with T.init():
                total[()] = 0
            total[()] = total[()] + A[k]
        for j in range(4):
            with T.sblock("spread"):
                v = T.axis.spatial(4, j)
                B[v] = total[()]
