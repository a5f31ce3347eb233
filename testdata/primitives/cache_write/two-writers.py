@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
    B = T.sblock_alloc_buffer((8,))
    for i in range(4):
        with T.sblock("low"):
            vi = T.axis.remap("S", [i])
            B[vi] = A[vi]
    for i in range(4):
        with T.sblock("high"):
            vi = T.axis.remap("S", [i])
            B[vi + 4] = A[vi]
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi] + 1.0
