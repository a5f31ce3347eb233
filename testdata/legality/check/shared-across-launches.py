@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "int32"), B: T.Buffer((4, 4), "int32")):
    S = T.alloc_buffer((4,), "int32", scope="shared")
    for i in range(4):
        for t in T.thread_binding(1, thread="threadIdx.x"):
            for k in range(8):
                with T.sblock("S"):
                    vi = T.axis.spatial(4, i)
                    vk = T.axis.reduce(8, t * 8 + k)
                    with T.init():
                        S[vi] = 0
                    S[vi] = S[vi] + A[vi, vk]
            for j in range(i + 1):
                B[i, j] = S[j]
