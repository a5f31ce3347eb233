@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
    P = T.sblock_alloc_buffer((8,), "float32", scope="shared")
    for t in T.thread_binding(8, thread="threadIdx.x"):
        with T.sblock("P"):
            v = T.axis.spatial(8, t)
            P[v] = A[v] + 1.0
        with T.sblock("C"):
            v = T.axis.spatial(8, t)
            C[v] = P[v] * 2.0
