@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def min_plus(A: T.Buffer((500, 65), "float32"), B: T.Buffer((65, 500), "float32"), C: T.Buffer((500, 500), "float32")):
        for i, j, k in T.grid(500, 500, 65):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.max_value("float32")
                C[vi, vj] = T.min(C[vi, vj], A[vi, vk] + B[vk, vj])

    @T.prim_func(s_tir=True)
    def product_then_pad(A: T.Buffer((256, 256), "float32"), B: T.Buffer((256, 256), "float32"), D: T.Buffer((258, 256), "float32")):
        C = T.sblock_alloc_buffer((256, 256))
        for i, j, k in T.grid(256, 256, 256):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0.0
                C[vi, vj] += A[vi, vk] * B[vk, vj]
        for i, j in T.grid(258, 256):
            with T.sblock("D"):
                vi, vj = T.axis.remap("SS", [i, j])
                D[vi, vj] = T.if_then_else(1 <= vi and vi < 257, C[vi - 1, vj], 0.0)
