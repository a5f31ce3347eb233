@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 6), "float32"), C: T.Buffer((4,), "float32")):
    B = T.sblock_alloc_buffer((4, 6))
    for i, j in T.grid(4, 6):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = T.exp(A[vi, vj])
    for i, k in T.grid(4, 6):
        with T.sblock("C"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                C[vi] = 0.0
            C[vi] += B[vi, vk]
