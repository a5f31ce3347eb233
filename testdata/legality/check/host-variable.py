@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
    offset: T.int32 = 7
    for i in T.thread_binding(4, thread="threadIdx.x"):
        scale: T.int32 = 3
        B[i] = A[i] * scale + offset
