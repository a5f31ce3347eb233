@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "float32"), C: T.Buffer((8,), "float32")):
    B = T.sblock_alloc_buffer((4,), "int32")
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            B[vi] = 3 - vi
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = A[B[vi % 4]]
