@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), C: T.Buffer((4,), "int32")):
    B = T.sblock_alloc_buffer((4,), "int32")
    for i in range(4):
        with T.sblock("outer"):
            v = T.axis.spatial(4, i)
            T.reads(A[v])
            T.writes(B[v])
            Staged = T.sblock_alloc_buffer((1,), "int32", scope="shared")
            with T.sblock("load"):
                Staged[0] = A[v]
            with T.sblock("B"):
                B[v] = Staged[0] + 1
    for i in T.thread_binding(4, thread="threadIdx.x"):
        with T.sblock("C"):
            v = T.axis.spatial(4, i)
            C[v] = B[v] + 1
