@T.prim_func(s_tir=True)
def main(A: T.Buffer((9,), "float32"), C: T.Buffer((9,), "float32"), s: T.int32):
    P = T.sblock_alloc_buffer((9,), "float32")
    for i in range(9):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = A[vi] * 2.0
    for i in range(9):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = P[vi] + T.Cast("float32", s)
