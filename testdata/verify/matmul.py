n = TypeVar("n")

@T.prim_func(s_tir=True)
def matmul(A: T.Buffer((n, 24), "float32"), B: T.Buffer((24, 8), "float32"), C: T.Buffer((n, 8), "float32")):
    for i, j, k in T.grid(n, 8, 24):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = 0.0
            C[vi, vj] += A[vi, vk] * B[vk, vj]
