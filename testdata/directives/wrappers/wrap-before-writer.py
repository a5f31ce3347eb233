@T.prim_func(s_tir=True)
def main(A: T.Buffer((10,), "float32"), C: T.Buffer((10,), "float32"), D: T.Buffer((10,), "float32")):
    P = T.sblock_alloc_buffer((10,), "float32")
    for i in range(10):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = A[vi] * 2.0
    for i in range(10):
        with T.sblock("W"):
            vi = T.axis.remap("S", [i])
            A[vi] = 1.0
    for i in range(10):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = P[vi] + A[vi]
    for i in range(10):
        with T.sblock("D"):
            vi = T.axis.remap("S", [i])
            D[vi] = P[vi] + 2.0
