@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "int32"), C: T.Buffer((10,), "int32")):
    P = T.sblock_alloc_buffer((10,), "int32")
    for i in range(10):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = 100 // (A[vi] + 1)
    for i in range(10):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = P[vi]
