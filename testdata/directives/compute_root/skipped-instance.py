@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "float32"), C: T.Buffer((4,), "float32")):
    P = T.sblock_alloc_buffer((3,), "float32")
    for i in range(1, 4):
        with T.sblock("P"):
            v = T.axis.spatial(4, i)
            P[v - 1] = A[v] + 1.0
        with T.sblock("C"):
            v = T.axis.spatial(4, i)
            C[v] = P[v - 1] * 2.0
