@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def foreign(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        B = T.sblock_alloc_buffer((8,), scope="local")
        for b in T.thread_binding(1, thread="blockIdx.x"):
            for t in T.thread_binding(8, thread="threadIdx.x"):
                B[t] = A[t]
            for t in T.thread_binding(8, thread="threadIdx.x"):
                C[t] = B[7 - t]

    @T.prim_func(s_tir=True)
    def diagonal(A: T.Buffer((8, 8), "float32")):
        for i in T.thread_binding(8, thread="threadIdx.x"):
            for j in T.thread_binding(8, thread="threadIdx.x"):
                A[i, j] = T.float32(0)

    @T.prim_func(s_tir=True)
    def broadcast(A: T.Buffer((1,), "float32"), C: T.Buffer((1,), "float32")):
        for t in T.thread_binding(8, thread="threadIdx.x"):
            C[0] = A[0]
