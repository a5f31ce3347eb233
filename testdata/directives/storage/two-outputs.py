@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
    P = T.sblock_alloc_buffer((8,), "float32")
    Q = T.sblock_alloc_buffer((8,), "float32")
    for i in range(8):
        with T.sblock("both"):
            vi = T.axis.remap("S", [i])
            P[vi] = A[vi] + 1.0
            Q[vi] = A[vi] * 2.0
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = P[vi] * Q[vi]
