@T.prim_func(s_tir=True)
def main(A: T.Buffer((10,), "float32"), C: T.Buffer((10,), "float32")):
    P = T.sblock_alloc_buffer((10,), "float32")
    Q = T.sblock_alloc_buffer((10,), "float32")
    for i in range(10):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = A[vi] * 2.0
    for i in range(10):
        with T.sblock("Q"):
            vi = T.axis.remap("S", [i])
            Q[vi] = P[vi] + 1.0
    for i in range(10):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = Q[vi] * P[vi]
