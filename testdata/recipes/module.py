n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def dense(A: T.Buffer((16, 32)), B: T.Buffer((32, 64)), C: T.Buffer((16, 64))):
        for i, j, k in T.grid(16, 64, 32):
            with T.sblock("out"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] += A[vi, vk] * B[vk, vj]

    @T.prim_func(s_tir=True)
    def row_sum(A: T.Buffer((12, 32)), B: T.Buffer((12,))):
        for i, k in T.grid(12, 32):
            with T.sblock("out"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[vi] = 0
                B[vi] += A[vi, vk]

    @T.prim_func(s_tir=True)
    def row_scale(A: T.Buffer((n, 8), "float16"), B: T.Buffer((n, 8), "float16")):
        for i, j in T.grid(n, 8):
            with T.sblock("out"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vi, vj] = A[vi, vj] + A[vi, vj]
