@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "int32"), B: T.Buffer((1,), "int32")):
    for k in T.thread_binding(8, thread="threadIdx.x"):
        with T.sblock("sum"):
            vk = T.axis.reduce(8, k)
            B[0] = B[0] + A[vk]
