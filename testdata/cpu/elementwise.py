@T.prim_func(s_tir=True)
def main(A: T.Buffer((256, 64), "float32"), C: T.Buffer((256, 64), "float32")):
    B = T.sblock_alloc_buffer((256, 64), "float32")
    for i, j in T.grid(256, 64):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] * 2.0
    for i, j in T.grid(256, 64):
        with T.sblock("C"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = B[vi, vj] + 1.0
