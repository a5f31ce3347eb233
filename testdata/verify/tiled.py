n = TypeVar("n")

@T.prim_func(s_tir=True)
def matmul(A: T.Buffer((n, 24), "float32"), B: T.Buffer((24, 8), "float32"), C: T.Buffer((n, 8), "float32")):
    for io in T.parallel((n + 3) // 4):
        for ki, ko, ii, j in T.grid(6, 4, 4, 8):
            with T.sblock("C"):
                vi = T.axis.spatial(n, io * 4 + ii)
                vj = T.axis.spatial(8, j)
                vk = T.axis.reduce(24, ko * 6 + ki)
                T.where(io * 4 + ii < n)
                with T.init():
                    C[vi, vj] = 0.0
                C[vi, vj] += A[vi, vk] * B[vk, vj]
