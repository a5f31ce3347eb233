@T.prim_func(s_tir=True)
def reverse(A: T.Buffer((30,), "float32"), C: T.Buffer((30,), "float32")):
    B = T.sblock_alloc_buffer((30,), scope="shared")
    for b in T.thread_binding(1, thread="blockIdx.x"):
        for t in T.thread_binding(32, thread="threadIdx.x"):
            if t < 30:
                B[t] = A[t]
        for t in T.thread_binding(32, thread="threadIdx.x"):
            if t < 30:
                C[t] = B[29 - t]
