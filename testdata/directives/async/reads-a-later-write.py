@T.prim_func(s_tir=True)
def main(A: T.Buffer((18,), "float32"), C: T.Buffer((16,), "float32")):
    P = T.sblock_alloc_buffer((18,), "float32")
    for y in range(16):
        for a in range(3):
            with T.sblock("P"):
                v = T.axis.spatial(18, y + a)
                P[v] = A[v] * 2.0
        with T.sblock("C"):
            v = T.axis.spatial(16, y)
            C[v] = P[v] + P[v + 2]
        with T.sblock("feedback"):
            v = T.axis.spatial(16, y)
            A[v + 1] = C[v]
