@T.prim_func(s_tir=True)
def main(A: T.Buffer((64,), "float32"), C: T.Buffer((64,), "float32")):
    B = T.sblock_alloc_buffer((64,))
    y = T.float32()
    for i in range(64):
        with T.sblock("B"):
            v = T.axis.remap("S", [i])
            B[v] = T.Let(y * y, where={y: A[v] + T.float32(1)})
    for i in T.vectorized(64):
        with T.sblock("C"):
            v = T.axis.remap("S", [i])
            C[v] = B[v] + B[63-v]
